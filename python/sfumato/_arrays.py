"""From the caller's arrays to those that the library can view, and back."""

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
