"""Images as small pictures to look at."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LONGEST_SIDE = 960


class Preview:
    """Refers to the middle frame of a stack, as `Axes.stack` gives it. It pickles as its thumbnail."""

    def __init__(self, stack: NDArray[Any], spacing: Sequence[float] = ()) -> None:
        self.image = stack[len(stack) // 2]
        self.spacing = spacing

    def thumbnail(self) -> NDArray[np.float64]:
        """The middle slice as (rows, columns, channels), averaged over blocks if it is large."""
        page = self.image[len(self.image) // 2] if self.image.ndim == 4 else self.image
        page = page[None] if page.ndim == 2 else page
        tall, wide = (-(-size // _LONGEST_SIDE) for size in page.shape[:2])
        rows, columns = page.shape[0] // tall, page.shape[1] // wide
        blocks = page[: rows * tall, : columns * wide].reshape(rows, tall, columns, wide, -1)
        with np.errstate(all="ignore"):
            return np.asarray(blocks.mean(axis=(1, 3), dtype=np.float64))

    def __reduce__(self) -> tuple[Any, ...]:
        with np.errstate(all="ignore"):
            return Preview, (self.thumbnail().astype(self.image.dtype)[None], self.spacing)
