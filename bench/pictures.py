"""Makes examples/page.jpg, and the before and after pictures in docs/images."""

from __future__ import annotations

from typing import Any

import numpy as np
import scenes
import skimage.data
from native import ROOT
from numpy.typing import NDArray
from PIL import Image
from program import unshade


def save(name: str, before: NDArray[Any], after: NDArray[Any]) -> None:
    """Side by side and on one scale."""
    pair = np.hstack([before, np.zeros_like(before[:, :8]), after])
    if pair.dtype != np.uint8:
        pair = scenes.to_bytes(pair / np.percentile(pair, 99.8))
    pair[:, before.shape[1] : before.shape[1] + 8] = 255
    picture = Image.fromarray(pair)
    picture.resize((900, 900 * picture.height // picture.width), Image.Resampling.LANCZOS).save(
        ROOT / "docs" / "images" / f"{name}.jpg", quality=88
    )


def stitch(frames: NDArray[Any], count: int) -> NDArray[Any]:
    return np.vstack([np.hstack(list(row)) for row in np.split(frames, count)])


def main() -> None:
    rng = np.random.default_rng(0)
    clean = scenes.page(rng)
    example = ROOT / "examples" / "page.jpg"
    light = scenes.lamp(clean.shape, 1.2) * scenes.hand_shadow(clean.shape, 7)
    Image.fromarray(scenes.photograph(clean, light, rng)).save(example, quality=90)
    page = np.asarray(Image.open(example))
    save("document", page, unshade(page).image)

    stones = skimage.data.gravel()[..., None] / 255 * np.array([1.0, 0.93, 0.8])
    texture = scenes.photograph(stones, scenes.lamp(stones.shape, 1.1) * scenes.hand_shadow(stones.shape, 4), rng)
    save("texture", texture, unshade(texture).image)

    cup = skimage.data.coffee() / 255
    photo = scenes.photograph(cup, scenes.lamp(cup.shape, 0.55), rng)
    save("photo", photo, unshade(photo).image)

    paint, shading = scenes.painted_ball(400)
    ball = scenes.photograph(paint, shading, rng) * (paint > 0)
    save("object", ball, unshade(ball, "--preset object").image)

    scan = scenes.head(112, rng)
    save("mri", scan[56], unshade(scan).image[56])

    frames = scenes.tiles(6, 96, rng)
    save("microscopy", stitch(frames, 6), stitch(unshade(frames, "--preset microscopy").image, 6))


if __name__ == "__main__":
    main()
