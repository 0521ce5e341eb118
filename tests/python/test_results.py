"""What `unshade` finds, and the results that hold it."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scenes import QUICK, error_of, light, scene

import sfumato


@pytest.mark.parametrize(("shape", "channels"), [((900,), None), ((64, 80), None), ((64, 80), 3), ((20, 24, 28), None)])
def test_finds_a_known_shading(shape, channels):
    image = scene(shape, channels)
    result = sfumato.unshade(image, components=2, tint=False)
    assert (result.shading.shape, result.shading.dtype) == (shape, np.float32)
    assert error_of(result.shading) < 0.2 * error_of(np.ones(shape))
    assert_allclose(result.image * (result.shading[..., None] if channels else result.shading), image, rtol=1e-6)


def test_paper_preset_is_additive():
    image = scene()
    result = sfumato.unshade(image, preset="paper", **QUICK)
    assert result.field.model == "additive"
    assert np.ptp(result.shading) > 0.05
    assert_allclose(result.image + result.shading, image, atol=1e-12)


def test_palette_holds_the_colours_of_the_result():
    result = sfumato.unshade(scene(channels=3, dtype=np.uint8), preset="texture", components=2)
    bright = result.image[..., 0] > result.image[..., 0].mean()
    colours = [result.image[~bright].mean(axis=0), result.image[bright].mean(axis=0)]
    order = np.argsort(result.palette[:, 0])
    assert_allclose(result.palette[order], colours, atol=1.5)
    assert result.mixture.covariances.shape == (2, 3, 3)


def test_weights_are_the_shares_of_the_colours():
    image = scene(channels=3)
    mixture = sfumato.unshade(image, preset="paper", components=2).mixture
    share = np.mean(image[..., 0] / light((40, 56)) > 0.5)
    assert_allclose(mixture.weights[np.argsort(mixture.means[:, 0])], [1 - share, share], atol=1e-3)


def test_summary_and_options_tell_what_was_done():
    result = sfumato.unshade(scene(), max_iterations=2, tolerance=0, prior="tv", seed=np.int16(7))
    assert (result.summary.iterations, result.summary.stop_reason) == (2, "max_iterations")
    assert result.summary.energies.shape == (2,)
    assert result.summary.energies[-1] == result.summary.energy
    assert {"prior": "tv", "seed": 7, "alpha": False, "transfer": "linear"}.items() <= result.options.items()
    assert result.options["gamma"] > 0


@pytest.mark.parametrize("dtype", [bool, np.uint8, ">i4", np.float16])
def test_mask_hides_pixels_from_the_fit(dtype):
    image = scene()
    mask = np.ones(image.shape, dtype)
    mask[10:20, 5:30] = 0
    with_holes = sfumato.unshade(np.where(mask, image, np.nan), preset="microscopy", **QUICK)
    masked = sfumato.unshade(np.where(mask, image, 50), mask=mask, preset="microscopy", **QUICK)
    assert_array_equal(masked.shading, with_holes.shading)
    assert_array_equal(np.isnan(with_holes.image), mask == 0)


def test_spacing_follows_the_axes():
    image = scene()
    wide = sfumato.unshade(image, spacing=(1, 8), components=2).shading
    turned = sfumato.unshade(image.T, spacing=np.array([8, 1]), components=2).shading.T
    tall = sfumato.unshade(image, spacing=[8, 1], components=2).shading
    assert np.abs(wide - turned).max() < 0.1 * np.abs(wide - tall).max()


def test_starts_from_what_is_given():
    start = sfumato.Mixture([0.25, 0.75], [[-1.4], [-0.1]], [[[0.01]], [[0.02]]])
    shading = light((40, 56))
    result = sfumato.unshade(scene(), preset="mri", initial_shading=shading, initial_mixture=start, max_iterations=0)
    # The exposure is chosen afresh, which moves one constant from the shading to the means.
    shift = np.log(result.shading / shading).mean()
    assert_allclose(result.shading, shading * np.exp(shift), rtol=1e-5)
    assert_allclose(result.mixture.means + shift, start.means, atol=1e-4)
    for part in ("weights", "covariances"):
        assert_allclose(getattr(result.mixture, part), getattr(start, part), atol=1e-4)


def test_last_of_four_channels_is_alpha():
    image = scene(channels=4)
    assert_array_equal(sfumato.unshade(image, **QUICK).image[..., 3], image[..., 3])
    assert sfumato.unshade(image, alpha=np.False_, **QUICK).mixture.means.shape == (3, 4)


@pytest.mark.parametrize("image", [np.zeros((8, 9, 3), np.uint8), np.full((8, 9), np.nan)])
def test_nothing_to_fit(image):
    result = sfumato.unshade(image)
    assert_array_equal(result.image, image)
    assert_array_equal(result.shading, np.ones((8, 9)))
    assert result.options["gamma"] is None
    assert "components=0" in repr(result)


def test_repr_is_short_and_tells_the_outcome():
    text = repr(sfumato.unshade(scene(channels=3, dtype=np.uint8), tolerance=0, transfer="srgb", **QUICK))
    for part in ("uint8 (40, 56, 3)", "components=3", "'max_iterations'", "iterations=3", "'srgb'"):
        assert part in text
    assert len(text) < 400


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda result: pickle.loads(pickle.dumps(result))])
def test_results_pickle(duplicate):
    result = sfumato.unshade(scene(channels=3), **QUICK)
    twin = duplicate(result)
    assert repr(twin) == repr(result)
    assert twin.options == result.options
    assert_array_equal(twin.image, result.image)
    assert_array_equal(twin.shading, result.shading)
    assert_array_equal(twin.mixture.covariances, result.mixture.covariances)


def test_pickle_holds_neither_the_input_nor_the_shading():
    result = sfumato.unshade(scene((170, 170, 170), dtype=np.float32), max_iterations=0)
    assert result.shading.nbytes == result.image.nbytes
    assert len(pickle.dumps(result)) < 1.3 * result.image.nbytes
    assert len(pickle.dumps(result.field)) < 0.2 * result.image.nbytes
