"""Any real array gives what a plain copy of it gives, in its own shape and dtype."""

import gc
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scenes import QUICK, scene

import sfumato


def unshaded(image, **keywords):
    return sfumato.unshade(image, **QUICK, **keywords).image


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("code", "bBhHiIlLqQefdg")
def test_dtype_and_units_are_kept(code, order):
    dtype = np.dtype(code).newbyteorder(order)
    image = scene(dtype=dtype)
    result = sfumato.unshade(image, transfer="linear", **QUICK)
    assert result.image.dtype == dtype
    assert np.ptp(np.log(result.shading)) > 0.3
    expected = image / result.shading.astype(np.float64)
    if dtype.kind == "f":
        assert_allclose(result.image, expected, rtol=max(1e-6, np.finfo(dtype).eps))
    else:
        assert_allclose(result.image, np.minimum(expected, float(np.iinfo(dtype).max)), rtol=1e-6, atol=0.501)


def test_negative_integers_keep_their_sign():
    image = scene(dtype=np.int16) - np.int16(20000)
    result = sfumato.unshade(image, preset="paper", **QUICK)
    assert_allclose(result.image + result.shading, image, atol=0.51)
    assert result.mixture.means.min() < 0


def test_float16_is_clipped_and_counted():
    image = scene() * 50000
    image[-1, -1] = 65000
    result = sfumato.unshade(image.astype(np.float16), mask=image < 65000, **QUICK)
    assert (result.image[-1, -1], result.clipped) == (65504, 1)


def test_bools_and_lists():
    binary = scene() > 0.3
    assert_array_equal(unshaded(binary), binary, strict=True)
    assert_array_equal(unshaded(scene().tolist()), unshaded(scene()), strict=True)


def read_only(image, _):
    return np.frombuffer(image.tobytes(), image.dtype).reshape(image.shape)


def unaligned(image, _):
    return np.frombuffer(b"-" + image.tobytes(), image.dtype, offset=1).reshape(image.shape)


def field_of_records(image, _):
    records = np.zeros(image.shape, [("flag", np.uint8), ("value", image.dtype)])
    records["value"] = image
    return records["value"]


def mapped(image, folder):
    np.save(folder / "image.npy", image)
    return np.load(folder / "image.npy", mmap_mode="r")


LAYOUTS = {
    "plain": lambda image, _: image.copy(),
    "fortran": lambda image, _: np.asfortranarray(image),
    "reversed": lambda image, _: image[::-1, ::-1, ::-1],
    "strided": lambda image, _: image[::2, 1::2],
    "broadcast": lambda image, _: np.broadcast_to(image[:1, :, :1], image.shape),
    **{layout.__name__: layout for layout in (read_only, unaligned, field_of_records, mapped)},
}


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float64])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout, dtype, tmp_path):
    image = LAYOUTS[layout](scene(channels=3, dtype=dtype), tmp_path)
    plain = np.array(image, order="C")
    mask = image[..., 0]
    result = unshaded(image, mask=mask)
    assert_array_equal(image, plain)
    assert_array_equal(result, unshaded(plain, mask=mask != 0), strict=True)
    assert result.flags.writeable
    assert not np.shares_memory(result, image)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_copy_is_made(layout, tmp_path):
    image = LAYOUTS[layout](scene((400, 500), 3, np.float32), tmp_path)
    mask = np.ones(image.shape[:2], bool, order="F")
    # NumPy's allocations are traced, and the library's are not.
    tracemalloc.start()
    try:
        unshaded(image, mask=mask)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < mask.nbytes


@pytest.mark.parametrize("axis", [0, 1, 2, -1, -3, np.int64(1)])
def test_channel_axis(axis):
    image = scene(channels=2)
    moved = sfumato.unshade(np.moveaxis(image, -1, axis), channel_axis=axis, **QUICK)
    assert_array_equal(moved.image, np.moveaxis(unshaded(image, channel_axis=-1), -1, axis), strict=True)
    for separate, shape in ((False, (40, 56)), (True, moved.image.shape)):
        keywords = {"channel_axis": axis, "separate_channels": separate, "tint": False, **QUICK}
        assert sfumato.unshade(moved.image, **keywords).shading.shape == shape


@pytest.mark.parametrize(
    ("shape", "keywords", "grid"),
    [
        ((9, 3), {}, (9, 3)),
        ((9, 8, 3), {}, (9, 8)),
        ((9, 8, 4), {}, (9, 8)),
        ((9, 8, 2), {}, (9, 8, 2)),
        ((9, 8, 7, 3), {}, (9, 8, 7)),
        ((9, 8, 3), {"channel_axis": None}, (9, 8, 3)),
        ((9, 8, 1), {"channel_axis": -1}, (9, 8)),
        ((1, 1), {}, (1, 1)),
    ],
)
def test_which_axis_is_channels(shape, keywords, grid):
    result = sfumato.unshade(np.random.default_rng(0).uniform(0.5, 1, shape), preset="mri", **QUICK, **keywords)
    assert (result.image.shape, result.shading.shape) == (shape, grid)


def test_arrays_outlive_their_result():
    image = unshaded(scene())
    kept = image.copy()
    gc.collect()
    for _ in range(3):
        unshaded(2 * scene())
    assert_array_equal(image, kept)
