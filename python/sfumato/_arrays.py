"""From the caller's arrays to those that the library can view, and back."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray


def real_array(name: str, value: object) -> NDArray[Any]:
    """`value` as an array of real numbers; the same memory if it is one already."""
    # Naming np.ma imports it, which plain arrays needn't wait for.
    if type(value) is not np.ndarray and isinstance(value, np.ma.MaskedArray):
        raise TypeError(f"{name} is a masked array, whose mask would be ignored; pass its filled() values")
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} must be an array of real numbers: {error}") from error
    if array.dtype.kind not in "biuf":
        found = array.dtype if isinstance(value, np.ndarray | list | tuple) else type(value).__name__
        raise TypeError(f"{name} must be an array of real numbers, not {found}")
    return array


def viewable(name: str, value: object) -> NDArray[Any]:
    """`value` in a type that the library reads. Only foreign byte order, float16 and longdouble are copied."""
    array = real_array(name, value)
    code = array.dtype.char
    if code == "?":
        return array.view(np.uint8)
    if code == "e":
        return array.astype(np.float32)
    if code == "g":
        return _narrowed(name, array)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def _narrowed(name: str, array: NDArray[Any]) -> NDArray[np.float64]:
    try:
        with np.errstate(over="raise"):
            return array.astype(np.float64)
    except FloatingPointError:
        raise ValueError(f"{name} has values beyond the range of float64") from None


def restored(array: NDArray[Any], dtype: np.dtype[Any]) -> tuple[NDArray[Any], int]:
    """Undoes `viewable` on a result, which it may overwrite. Also counts the samples that it clipped to fit."""
    clipped = 0
    if dtype.char == "e":
        largest = np.finfo(np.float16).max
        beyond = np.isfinite(array) & (np.abs(array) > largest)
        array[beyond] = np.copysign(largest, array[beyond])
        clipped = int(np.count_nonzero(beyond))
    return array.astype(dtype, copy=False), clipped


def find_channel_axis(channel_axis: object, shape: tuple[int, ...]) -> int | None:
    """The axis of channels, counted from 0, or None."""
    axes = len(shape)
    if channel_axis is None:
        return None
    if isinstance(channel_axis, str) and channel_axis == "auto":
        return axes - 1 if axes >= 3 and shape[-1] in (3, 4) else None
    if isinstance(channel_axis, bool) or not isinstance(channel_axis, Integral):
        raise TypeError(f'channel_axis must be an integer, None or "auto", not {channel_axis!r}')
    if not -axes <= int(channel_axis) < axes:
        raise ValueError(f"channel_axis is {channel_axis}, but the image has {axes} axes")
    return int(channel_axis) % axes


def channels_last(array: NDArray[Any], axis: int | None) -> NDArray[Any]:
    """A view with the channels, if any, on the last axis."""
    return array if axis is None or axis == array.ndim - 1 else np.moveaxis(array, axis, -1)


def channels_back(array: NDArray[Any], axis: int | None) -> NDArray[Any]:
    """From a result of the library, which always ends in an axis of channels, to a view in the caller's layout."""
    if axis is None:
        return array[..., 0]
    return array if axis == array.ndim - 1 else np.moveaxis(array, -1, axis)


def spacing_list(spacing: object) -> list[float]:
    """Empty for None."""
    if spacing is None:
        return []
    steps = real_array("spacing", spacing)
    if steps.ndim != 1 or steps.size == 0:
        raise ValueError(f"spacing must be a sequence of one value for each axis, not {spacing!r}")
    return [float(step) for step in steps]
