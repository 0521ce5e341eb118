"""The `progress` argument."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

import numpy as np


class Progress(NamedTuple):
    """What a `progress` callback gets, after each iteration and about every 50 ms within a long one.

    Attributes
    ----------
    iteration : int
        Iterations finished so far.
    max_iterations : int
        Their limit.
    energy : float
        The energy after the last of them; NaN before the first.
    """

    iteration: int
    max_iterations: int
    energy: float


ProgressArgument: TypeAlias = Callable[[Progress], object] | bool | None


@contextmanager
def reporter(progress: ProgressArgument, label: str) -> Iterator[Callable[[int, int, float], bool] | None]:
    """Gives what the library calls with its progress, which returns whether to go on."""
    if progress is None or progress is False:
        yield None
    elif progress is True:
        from tqdm.auto import tqdm

        with tqdm(desc=label) as bar:

            def draw(iteration: int, max_iterations: int, energy: float) -> bool:
                bar.total = max_iterations
                bar.set_postfix(energy=f"{energy:.7g}", refresh=False)
                bar.update(iteration - bar.n)
                return True

            yield draw
            # Converging before the limit is finishing.
            bar.total = bar.n
    elif callable(progress):

        def ask(iteration: int, max_iterations: int, energy: float) -> bool:
            answer = progress(Progress(iteration, max_iterations, energy))
            return answer is not False and answer is not np.False_

        yield ask
    else:
        raise TypeError(f"progress must be a callable, a bool or None, not {type(progress).__name__}")
