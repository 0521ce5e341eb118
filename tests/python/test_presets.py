"""The presets, and the further inputs of a fit."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scenes import QUICK, error_of, light, scene

import sfumato
from sfumato import _core

PRESETS = [name for name in _core.unshade_options["preset"]["choices"] if name != "auto"]


@pytest.mark.parametrize("preset", PRESETS)
def test_result_tells_its_preset(preset):
    result = sfumato.unshade(scene(channels=3, dtype=np.uint8), preset=preset, **QUICK)
    assert result.preset == preset
    assert f"preset={preset!r}" in repr(result)


@pytest.mark.parametrize("image", [scene(channels=3, dtype=np.uint8), scene(), scene((9, 10, 11))])
def test_auto_is_the_preset_that_it_names(image):
    picked = sfumato.unshade(image, **QUICK)
    assert picked.preset in PRESETS
    assert_array_equal(picked.image, sfumato.unshade(image, preset=picked.preset, **QUICK).image)


@pytest.mark.parametrize("name", [name for name, info in _core.unshade_options.items() if info["type"] == "bool"])
@pytest.mark.parametrize("value", [False, True])
def test_switches_reach_the_library(name, value):
    assert sfumato.unshade(scene(channels=3), preset="photo", **QUICK, **{name: value}).options[name] is value


def test_strength_blends():
    full, half, none = (sfumato.unshade(scene(), preset="mri", strength=s, **QUICK) for s in (1, 0.5, 0))
    assert_allclose(half.shading**2, full.shading, rtol=1e-5)
    assert_allclose(none.image, scene(), rtol=1e-6)


def test_left_out_counts_unusable_pixels_in_the_mask():
    image = scene()
    image[:2, :4] = 0, -1, np.nan, np.inf
    mask = np.ones(image.shape, bool)
    mask[0] = False
    result = sfumato.unshade(image, mask=mask, **QUICK)
    assert result.left_out == 4
    assert "left_out=4" in repr(result)


def test_weights():
    weights = np.ones((40, 56))
    weights[10:20, 5:30] = 0

    def shading(**keywords):
        return sfumato.unshade(np.where(weights, scene(), 5), preset="mri", **QUICK, **keywords).shading

    assert_array_equal(shading(weights=8 * weights), shading(mask=weights))
    assert not np.array_equal(shading(weights=weights * light((40, 56))), shading(mask=weights))


def test_regions_keep_their_own_colours():
    regions = np.indices((40, 56))[1] >= 28
    image = np.where(regions, 0.9, 0.6) * light((40, 56))
    apart, together = (sfumato.unshade(image, preset="mri", components=1, regions=r) for r in (regions, None))
    assert error_of(apart.shading) < 0.2 * error_of(together.shading)


@pytest.mark.parametrize("dark", [0.3, [0.1, 0.2, 0.3], light((40, 56, 1)), light((40, 56, 3))])
def test_dark_is_taken_off_first(dark):
    image = scene(channels=3)
    result = sfumato.unshade(image + dark, dark=np.squeeze(dark), preset="microscopy", **QUICK)
    assert_allclose(result.image * result.shading, image, atol=1e-6)
    assert_allclose(result.shading, sfumato.unshade(image, preset="microscopy", **QUICK).shading, rtol=0.01)


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_shading_with_channels_can_start_a_fit(axis):
    shading = np.stack([light((40, 56))] * 2, axis)
    image = np.moveaxis(scene(channels=2), -1, axis)
    result = sfumato.unshade(image, channel_axis=axis, preset="microscopy", initial_shading=shading, max_iterations=0)
    assert_allclose(result.shading / result.shading.mean(), shading / shading.mean(), rtol=1e-5)
