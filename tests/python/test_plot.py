"""`result.plot()`."""

import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scenes import QUICK, scene, stack

import sfumato


def panels_of(result):
    figure = result.plot(Figure())
    figure.draw_without_rendering()
    return {axes.get_title("left"): axes for axes in figure.axes}


def picture(axes):
    return axes.images[0].get_array()


def test_shows_the_fit():
    image = scene(channels=3, dtype=np.uint8)
    result = sfumato.unshade(image, tint=False, **QUICK)
    panels = panels_of(result)
    assert_allclose(picture(panels["Input"]), image / 255)
    assert_allclose(picture(panels["Result"]), result.image / 255)
    shading = (result.shading - result.shading.min()) / np.ptp(result.shading)
    assert_allclose(picture(panels["Shading"])[..., 0], shading, atol=1e-6)
    assert_array_equal(panels["Energy"].lines[0].get_ydata(), result.summary.energies)
    bars = panels["Palette"].patches
    assert_allclose([bar.get_width() for bar in bars], sorted(result.mixture.weights, reverse=True))
    assert_allclose(bars[0].get_facecolor()[:3], result.palette[result.mixture.weights.argmax()] / 255)


def test_volume_shows_its_middle_slice_in_proportion():
    volume = scene((5, 20, 30))
    axes = panels_of(sfumato.unshade(volume, spacing=(1, 3, 2), **QUICK))["Input"]
    assert np.corrcoef(picture(axes)[..., 0].ravel(), volume[2].ravel())[0, 1] > 0.999
    assert list(axes.images[0].get_extent()) == [0, 1, 1, 0]


def test_stack_shows_its_middle_frame_and_the_colours_of_its_shading():
    frames = stack(5, channels=3, dtype=np.uint8)
    result = sfumato.unshade(np.moveaxis(frames, (0, 3), (3, 0)), axes="cyxt", preset="microscopy", **QUICK)
    panels = panels_of(result)
    assert_allclose(picture(panels["Input"]), frames[2] / 255)
    assert_allclose(picture(panels["Result"]), np.moveaxis(result.image[..., 2], 0, -1) / 255)
    shading = (result.shading - result.shading.min()) / np.ptp(result.shading)
    assert_allclose(picture(panels["Shading"]), np.moveaxis(shading, 0, -1), atol=1e-6)
    assert panels["Input"].get_title("right") == "32 x 24, middle frame"


def test_large_picture_is_averaged_also_after_pickling():
    image = scene((30, 1900), dtype=np.uint8)
    result = sfumato.unshade(image, **QUICK)
    expected = (image[:, ::2] / 255 + image[:, 1::2] / 255) / 2
    for shown in (result, pickle.loads(pickle.dumps(result))):
        assert_allclose(picture(panels_of(shown)["Input"])[..., 0], expected, atol=1 / 255)


@pytest.mark.parametrize(
    ("image", "keywords"),
    [
        (np.zeros((8, 9, 3), np.uint8), {}),
        (np.full((8, 9), np.nan), {}),
        (np.ones((1, 1)), {}),
        (scene((50,)), {}),
        (scene() > 0.3, {}),
        (scene(dtype=">u2"), {"preset": "paper"}),
        (scene(channels=4, dtype=np.uint16), {}),
        (scene(channels=2, dtype=np.float16), {"channel_axis": -1, "alpha": True}),
        (stack(3, (5, 6, 7), 2), {"axes": "tzyxc", "preset": "microscopy"}),
        (scene(channels=5).T, {"channel_axis": 0, "max_iterations": 0}),
    ],
)
def test_draws_any_result(image, keywords):
    panels = panels_of(sfumato.unshade(image, **QUICK | keywords))
    assert list(panels) == ["Input", "Shading", "Result", "Palette", "Energy"]
    levels = picture(panels["Result"])
    assert levels.shape == picture(panels["Input"]).shape == picture(panels["Shading"]).shape
    assert 0 <= levels.min() <= levels.max() <= 1
