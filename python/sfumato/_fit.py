"""What `unshade` and `fit_field` share: their arguments as the library takes them, and its answer."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core
from ._axes import Axes, find_axes, is_auto
from ._field import Field
from ._options import given_options
from ._results import mixture_from, mixture_lists, summary_from

COMPANIONS = ("mask", "weights", "regions", "initial_shading")


class Fit:
    """The keywords of a call, read for an image of `shape`."""

    def __init__(self, keywords: Mapping[str, object], shape: tuple[int, ...]) -> None:
        self.options = given_options(keywords, _core.unshade_options)
        self._axes, self._channel_axis = keywords["axes"], keywords["channel_axis"]
        self.layout = self.axes_of(shape)
        self.spacing = self.layout.spacing(keywords["spacing"])
        self.arrays = {
            name: self.layout.companion(name, keywords[name]) for name in COMPANIONS if keywords[name] is not None
        }
        if keywords["dark"] is not None:
            self.arrays["dark"] = self.layout.dark(keywords["dark"])
        mixture = keywords["initial_mixture"]
        self.start = None if mixture is None else mixture_lists("initial_mixture", mixture)

    def axes_of(self, shape: tuple[int, ...]) -> Axes:
        return find_axes(shape, self._axes, self._channel_axis, frames=self.options.get("preset") == "microscopy")

    def shared(self) -> _core.SharedFit:
        return _core.SharedFit(self.arrays, self.start, self.options)

    def attributes(self, found: Mapping[str, Any]) -> dict[str, Any]:
        """Those of a `FieldFit`, from the library's answer."""
        named = self._axes is not None or not is_auto(self._channel_axis)
        mixture = mixture_from(found["mixture"])
        return {
            "field": Field(found["field"], self.layout.letters if named else None),
            "mixture": mixture,
            "palette": np.array(found["palette"]).reshape(mixture.means.shape),
            "summary": summary_from(found["summary"]),
            "options": found["options"],
            "left_out": found["left_out"],
        }
