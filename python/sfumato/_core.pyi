from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Mixture: TypeAlias = Sequence[Sequence[float]]
_Options: TypeAlias = Mapping[str, object]
_Report: TypeAlias = Callable[[int, int, float], bool] | None

version: str
unshade_options: dict[str, dict[str, Any]]
mixture_options: dict[str, dict[str, Any]]

def unshade(
    image: NDArray[Any],
    axes: int,
    spacing: Sequence[float],
    arrays: Mapping[str, NDArray[Any]],
    initial_mixture: _Mixture | None,
    options: _Options,
    report: _Report,
    /,
) -> dict[str, Any]: ...
def render_shading(field: Mapping[str, Any], shape: Sequence[int], threads: int, /) -> NDArray[np.float32]: ...
def fit_mixture(
    points: NDArray[Any], initial_mixture: _Mixture | None, options: _Options, report: _Report, /
) -> dict[str, Any]: ...
def log_density(points: NDArray[Any], mixture: _Mixture, options: _Options, /) -> NDArray[np.float64]: ...
def responsibilities(points: NDArray[Any], mixture: _Mixture, options: _Options, /) -> NDArray[np.float32]: ...
def labels(points: NDArray[Any], mixture: _Mixture, options: _Options, /) -> NDArray[np.int32]: ...
