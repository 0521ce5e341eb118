"""Unshading."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import channels_back, channels_last, find_channel_axis, real_array, restored, spacing_list, viewable
from ._options import document_options, given_options
from ._preview import Preview
from ._progress import ProgressArgument, reporter
from ._results import Field, Mixture, UnshadeResult, mixture_from, mixture_lists, summary_from

_ARRAYS = ("mask", "initial_shading")


@document_options(_core.unshade_options)
def unshade(
    image: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    spacing: ArrayLike | None = None,
    channel_axis: int | Literal["auto"] | None = "auto",
    preset: Literal["auto", "paper"] = "auto",
    prior: Literal["quadratic", "tv"] | None = None,
    tv_solver: Literal["primal", "dual"] | None = None,
    scale: float | None = None,
    gamma: float | None = None,
    components: int | None = None,
    min_variance: float | None = None,
    epsilon: float | None = None,
    transfer: Literal["linear", "srgb"] | None = None,
    alpha: bool | None = None,
    max_iterations: int | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    initial_shading: ArrayLike | None = None,
    initial_mixture: Mixture | None = None,
    progress: ProgressArgument = None,
) -> UnshadeResult:
    """Estimate the shading of a picture or a volume, and take it out.

    A Gaussian mixture of the image's colours and a smooth shading are fitted together. The preset fills in the options
    left at None, and the result's `options` tells the values used.

    Parameters
    ----------
    image : array_like
        Real numbers on 1 to 3 axes, and perhaps an axis of channels. Pixels that aren't finite are left out of the
        fit. It is never changed.
    mask : array_like, optional
        The fit sees only the pixels where this is nonzero. The correction applies everywhere. It has the image's
        shape without the channels.
    spacing : sequence of float, optional
        The distance between pixels along each axis but the channels', in any one unit.
    channel_axis : int, None or "auto", optional
        None means no channels. "auto" is the last axis if it has length 3 or 4 and the image has 3 or more axes.
    {options}
    initial_shading : array_like, optional
        Start from this, in the form of a result's `shading`.
    initial_mixture : Mixture, optional
        Start from this, in the form of a result's `mixture`. It sets the number of components.
    progress : callable or bool, optional
        Called with a `Progress`. If it returns False, the fit stops with what it has. True shows a tqdm bar.

    Returns
    -------
    UnshadeResult
        Its `image` has the input's shape, dtype and units.

    Raises
    ------
    TypeError, ValueError
        For a bad argument, which the message names.

    References
    ----------
    .. [1] A. Shekhovtsov and V. Hlavac, "Joint Image GMM and Shading MAP Estimation", CTU-CMP-2010-03.

    Examples
    --------
    The right edge of this chequerboard gets twice the light of the left:

    >>> import numpy as np
    >>> import sfumato
    >>> squares = np.indices((64, 64)).sum(axis=0) % 2 * 0.5 + 0.3
    >>> image = squares * np.linspace(0.5, 1, 64)
    >>> result = sfumato.unshade(image, components=2)
    >>> round(float(result.shading[32, -1] / result.shading[32, 0]))
    2
    >>> np.allclose(result.image * result.shading, image)
    True
    """
    keywords = locals()
    options = given_options(keywords, _core.unshade_options)
    arrays = {name: viewable(name, keywords[name]) for name in _ARRAYS if keywords[name] is not None}
    start = None if initial_mixture is None else mixture_lists("initial_mixture", initial_mixture)
    steps = spacing_list(spacing)
    given = real_array("image", image)
    axis = find_channel_axis(channel_axis, given.shape)
    pixels = channels_last(given, axis)
    axes = pixels.ndim - (axis is not None)

    with reporter(progress, "unshade") as report:
        found = _core.unshade(viewable("image", pixels), axes, steps, arrays, start, options, report)

    unshaded, clipped = restored(found["image"], given.dtype)
    mixture = mixture_from(found["mixture"])
    return UnshadeResult(
        image=channels_back(unshaded, axis),
        field=Field(**found["field"]),
        mixture=mixture,
        palette=np.array(found["palette"]).reshape(mixture.means.shape),
        summary=summary_from(found["summary"]),
        options=found["options"],
        clipped=found["clipped"] + clipped,
        channel_axis=axis,
        _input=Preview(pixels, axis is not None, steps),
    )
