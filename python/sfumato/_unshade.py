"""Unshading."""

from typing import Literal

from numpy.typing import ArrayLike

from . import _core
from ._apply import correct
from ._arrays import real_array, restored
from ._fit import Fit
from ._options import document_options
from ._preview import Preview
from ._progress import ProgressArgument, reporter
from ._results import Mixture, UnshadeResult


@document_options(_core.unshade_options)
def unshade(
    image: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    regions: ArrayLike | None = None,
    dark: ArrayLike | None = None,
    spacing: ArrayLike | None = None,
    axes: str | None = None,
    channel_axis: int | Literal["auto"] | None = "auto",
    preset: Literal["auto", "photo", "document", "texture", "object", "mri", "microscopy", "paper"] = "auto",
    strength: float | None = None,
    scale: float | None = None,
    white: bool | None = None,
    tileable: bool | None = None,
    max_gain: float | None = None,
    prior: Literal["quadratic", "tv", "thin-plate"] | None = None,
    tv_solver: Literal["primal", "dual"] | None = None,
    gamma: float | None = None,
    epsilon: float | None = None,
    shadows: bool | None = None,
    tint: bool | None = None,
    separate_channels: bool | None = None,
    region_jumps: bool | None = None,
    estimate_dark: bool | None = None,
    components: int | None = None,
    min_variance: float | None = None,
    flatness: float | None = None,
    potts: float | None = None,
    outliers: bool | None = None,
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
    """Estimate the shading of a picture, a volume or a stack of either, and take it out.

    A Gaussian mixture of the image's colours and a smooth shading are fitted together. The preset fills in the options
    left at None, and the result's `options` tells the values used.

    Parameters
    ----------
    image : array_like
        Real numbers on 1 to 3 axes of space, and perhaps one of channels and one of frames. Pixels that aren't finite
        are left out of the fit. It is never changed.
    mask : array_like, optional
        The fit sees only the pixels where this is nonzero. The correction applies everywhere. It has the image's
        shape without the channels and the frames, as do `weights` and `regions`.
    weights : array_like, optional
        How much each pixel counts in the fit. Not negative; only their ratios matter.
    regions : array_like, optional
        Each distinct value marks a region with colours of its own.
    dark : float or array_like, optional
        What the camera records with no light, in the image's units: a number, one for each channel, or an array with
        the shape of one frame, with or without the channels. It is taken off the result.
    spacing : sequence of float, optional
        The distance between pixels along each axis of space, in the image's order and in any one unit.
    axes : str, optional
        A letter for each axis: t for frames that share one field, z, y and x for space, c for channels; such as "tyx",
        "tcyx" or "xyzt". Without it, three axes besides the channels are a volume, except under the "microscopy"
        preset, where the first is frames.
    channel_axis : int, None or "auto", optional
        None means no channels. "auto" is the c of `axes` or, without that, the last axis if it has length 3 or 4 and
        the image has 3 or more axes.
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
    >>> result = sfumato.unshade(image, preset="mri", components=2)
    >>> round(float(result.shading[32, -1] / result.shading[32, 0]))
    2
    >>> np.allclose(result.image * result.shading, image)
    True
    """
    keywords = locals()
    given = real_array("image", image)
    fit = Fit(keywords, given.shape)
    layout = fit.layout

    with reporter(progress, "unshade") as report:
        if len(layout.stack(given)) != 1:
            shared = fit.shared()
            for frame in layout.frames(given):
                shared.add(frame, fit.spacing)
            found = shared.fit(report)
            unshaded, clipped = correct(given, layout, found["field"], {"threads": found["options"]["threads"]})
        else:
            found = _core.unshade(next(layout.frames(given)), fit.spacing, fit.arrays, fit.start, fit.options, report)
            stack, beyond = restored(found["image"][None], given.dtype)
            unshaded, clipped = layout.unstack(stack), found["clipped"] + beyond

    preview = Preview(layout.stack(given), fit.spacing)
    return UnshadeResult(**fit.attributes(found), image=unshaded, clipped=clipped, axes=layout.letters, _input=preview)
