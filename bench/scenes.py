"""Synthetic pictures with a known shading, for the experiments and the docs."""

from __future__ import annotations

import numpy as np
from matplotlib import font_manager
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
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


def waves(shape: tuple[int, ...], rng: np.random.Generator, width: float) -> Floats:
    """Noise with features of this many pixels, and a standard deviation of 1."""
    noise = ndimage.gaussian_filter(rng.normal(size=shape), width)
    return np.asarray(noise / noise.std())


def photograph(clean: Floats, light: Floats, rng: np.random.Generator) -> Bytes:
    """An sRGB picture from 0 to 1 under a linear light, with a level of noise."""
    lit = light * np.where(clean <= 0.04045, clean / 12.92, ((clean + 0.055) / 1.055) ** 2.4)
    encoded = np.where(lit <= 0.0031308, 12.92 * lit, 1.055 * lit ** (1 / 2.4) - 0.055)
    return to_bytes(encoded + rng.normal(0, 1 / 255, encoded.shape))


def lamp(shape: tuple[int, ...], reach: float) -> Floats:
    """Light that falls off from the upper left."""
    y, x = np.mgrid[0 : 1 : shape[0] * 1j, 0 : 1 : shape[1] * 1j]
    return np.asarray((1 + ((x - 0.2) ** 2 + (y - 0.15) ** 2) / reach**2) ** -1.5)[..., None]


def hand_shadow(shape: tuple[int, ...], penumbra: float) -> Floats:
    """A bluish shadow that reaches in from the lower right."""
    y, x = np.mgrid[0 : 1 : shape[0] * 1j, 0 : 1 : shape[1] * 1j]
    hand = np.hypot(x - 0.95, 1.2 * (y - 0.85)) < 0.34 + 0.2 * np.sin(9 * np.arctan2(y - 1, x - 1.1)) ** 2
    return np.asarray(1 - ndimage.gaussian_filter(hand * 1.0, penumbra)[..., None] * np.array([0.7, 0.67, 0.6]))


PAGE_TEXT = """\
Light never falls evenly on a page. The lamp stands to one side, the
lens darkens the corners, and the hand that holds the phone casts a
shadow of its own. The eye discounts all this, but a camera does not.

A page has few colours, and light changes slowly or at soft edges.
Estimating both together tells one from the other: what is left when
the light is divided out should be paper, ink and little else."""


def page(rng: np.random.Generator) -> Floats:
    """Text, a highlighted line, a tinted box and a picture."""
    sheet = Image.new("RGB", (900, 720), (240, 238, 232))
    draw = ImageDraw.Draw(sheet)
    serif = font_manager.findfont("DejaVu Serif")
    draw.rectangle((48, 158, 560, 186), (250, 236, 110))
    draw.rectangle((420, 400, 840, 660), (196, 218, 240))
    sheet.paste(Image.fromarray(to_bytes(mosaic(260, rng))), (50, 400))
    draw.text((50, 44), "On uneven light", (120, 30, 30), ImageFont.truetype(serif, 46))
    draw.multiline_text((50, 126), PAGE_TEXT, (35, 35, 40), ImageFont.truetype(serif, 22), spacing=12)
    note = "Boxes, pictures and marks\nare part of the page, so\nthey keep their colours\nwhile the light is evened."
    draw.multiline_text((450, 450), note, (20, 40, 90), ImageFont.truetype(serif, 26), spacing=16)
    return np.asarray(ndimage.gaussian_filter(np.asarray(sheet) / 255, (0.6, 0.6, 0)))


def painted_ball(side: int) -> tuple[Floats, Floats]:
    """The paint of a dented ball on black, and the light on it."""
    y, x = np.mgrid[-1.1 : 1.1 : side * 1j, -1.1 : 1.1 : side * 1j]
    inside = x**2 + y**2 < 0.98
    depth = np.sqrt(np.maximum(1 - x**2 - y**2, 0))
    light = 0.12 + 0.88 * np.clip(0.75 * depth - 0.45 * x - 0.45 * y + 0.12 * np.sin(14 * x + 5 * y), 0, 1)
    colours = np.array([[0.92, 0.9, 0.85], [0.85, 0.3, 0.2], [0.92, 0.9, 0.85], [0.2, 0.45, 0.75]])
    paint = colours[(2.5 * np.arcsin(np.clip(y + 0.3 * x * depth, -1, 1)) + 8).astype(int) % 4]
    return paint * inside[..., None], light[..., None]


def head(side: int, rng: np.random.Generator) -> NDArray[np.float32]:
    """Three tissues in folds, under a bias field, with noise."""
    z, y, x = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j, -1 : 1 : side * 1j]
    radius = np.sqrt((x / 0.78) ** 2 + (y / 0.92) ** 2 + (z / 0.8) ** 2)
    tissue = np.array([320.0, 730, 1000])[np.digitize(waves(x.shape, rng, 2.5) + 2.5 * (0.75 - radius), [-1.2, 0])]
    signal = ndimage.gaussian_filter(tissue * (radius < 1), 0.6) * np.exp(0.4 * x - 0.3 * y**2 + 0.2 * y)
    return np.asarray(np.hypot(signal + rng.normal(0, 25, x.shape), rng.normal(0, 25, x.shape)), np.float32)


def tiles(count: int, side: int, rng: np.random.Generator) -> NDArray[np.uint16]:
    """A section scanned as count x count vignetted tiles."""
    y, x = np.mgrid[-1 : 1 : count * side * 1j, -1 : 1 : count * side * 1j]
    section = np.hypot(x, 1.15 * y) + 0.06 * waves(x.shape, rng, 25) < 0.85
    specimen = section * (4000 + 300 * waves(x.shape, rng, 1.5) + 200 * waves(x.shape, rng, 12))
    frames = specimen.reshape(count, side, count, side).swapaxes(1, 2).reshape(-1, side, side)
    v, u = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    return np.asarray(rng.poisson(frames * np.exp(-0.45 * ((u - 0.2) ** 2 + v**2)) + 500 + 150 * u), np.uint16)
