"""Synthetic pictures with a known shading, for the experiments and the docs."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Floats = NDArray[np.float64]
Bytes = NDArray[np.uint8]


def to_bytes(values: Floats) -> Bytes:
    return np.round(255 * np.clip(values, 0, 1)).astype(np.uint8)


def mosaic(side: int, rng: np.random.Generator) -> Floats:
    """Small tesserae of six colours, with grain."""
    colours = np.array([[65, 30, 28], [30, 52, 32], [28, 36, 66], [70, 62, 30], [62, 60, 64], [52, 30, 58]]) / 100
    seeds = rng.random((side, side)) < 0.02
    rows, columns = ndimage.distance_transform_edt(~seeds, return_distances=False, return_indices=True)
    tesserae = colours[rng.integers(len(colours), size=(side, side))[rows, columns]]
    return np.asarray(tesserae + rng.normal(0, 0.02, tesserae.shape))


def broken_shading(side: int) -> Floats:
    """A slope with a bright disc and a dark wedge, to be added to a picture."""
    y, x = np.mgrid[:side, :side] / side
    disc, wedge = np.hypot(x - 0.35, y - 0.38) < 0.22, x + 0.6 * y > 1.15
    return np.asarray(0.12 * (y - 0.5) + 0.2 * disc - 0.18 * wedge)


def checker_shadow() -> tuple[Floats, NDArray[np.int64], NDArray[np.int64]]:
    """A board under a soft shadow that gives a light square the value of a lit dark one.

    Returns the picture and the (row, column) centres of the light squares and of those two, the dark one first.
    """
    square, count, light, dark = 40, 7, 0.78, 0.47
    y, x = np.mgrid[: square * count, : square * count]
    board = np.where((y // square + x // square) % 2 == 0, light, dark)
    middle = square * count // 2
    along, across = (x + y - 2 * middle) / 110, (x - y) / 70
    shadow = 1 - (1 - dark / light) * np.exp(-((along**2 + across**2) ** 1.5))
    centres = np.array([(r, c) for r in range(count) for c in range(count) if (r + c) % 2 == 0])
    pair = np.array([(0, 3), (3, 3)])
    return (
        np.repeat((board * shadow)[..., None], 3, axis=2),
        centres * square + square // 2,
        pair * square + square // 2,
    )
