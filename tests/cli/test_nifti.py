"""NIfTI, written and read back by nibabel."""

import gzip
import struct
from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from program import (
    frames,
    light,
    light_error,
    load_nifti,
    refused,
    result_for,
    save,
    save_nifti,
    save_pages,
    scene,
    unshade,
)

SHAPE = (35, 12, 33)
OBLIQUE = np.array([[0, -1.2, 1.5, 10], [-0.9, 0, 0, -20], [0, 0.9, 2, 5], [0, 0, 0, 1]])


def patch(name, offset, layout, *values):
    data = bytearray(Path(name).read_bytes())
    struct.pack_into(layout, data, offset, *values)
    Path(name).write_bytes(data)


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
@pytest.mark.parametrize(("name", "order"), [("head.nii", ">"), ("head.nii.gz", "<")])
def test_header_survives(kind, name, order):
    voxels = scene(SHAPE, dtype=np.int16)
    image = kind(voxels, OBLIQUE, kind.header_class(endianness=order), dtype=np.int16)
    image.set_qform(OBLIQUE, "scanner")
    image.header["descrip"] = "T1"
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"a remark"))
    image.to_filename(name)
    unshade(name, "-o", "out/", "--shading", "shading.nii")

    source, result, shading = (nibabel.load(path) for path in (name, f"out/{name}", "shading.nii"))
    assert type(result) is type(shading) is kind
    assert result.header.binaryblock == source.header.binaryblock
    assert result.header.extensions[0].get_content() == b"a remark"
    assert_array_equal(shading.affine, source.affine)
    assert shading.get_data_dtype() == np.float32
    assert_allclose(result.get_fdata() * shading.get_fdata(), voxels, rtol=1e-4, atol=1)


def test_axes_reach_the_library_as_nibabel_shows_them():
    voxels = scene(SHAPE, dtype=np.float32)
    mask = np.zeros(SHAPE, np.uint8)
    mask[:25, 2:, 5:] = 1
    unshade(save_nifti("in.nii", voxels), "-o", "out.nii", "--mask", save_nifti("mask.nii", mask))
    tifffile.imwrite("in.tif", voxels)
    tifffile.imwrite("mask.tif", mask)
    unshade("in.tif", "-o", "out.tif", "--mask", "mask.tif")
    assert_array_equal(load_nifti("out.nii"), tifffile.imread("out.tif"))


def test_spacing_belongs_to_its_axis():
    voxels = scene((20, 20, 20), dtype=np.float32)
    save_nifti("even.nii", voxels)
    save_nifti("thick.nii", voxels, np.diag([1, 1, 30, 1]))
    options = ("--preset", "paper", "--gamma", "1e6", "--components", "2", "--max-iterations", "5")
    unshade("even.nii", "thick.nii", "-o", "out", "--shading", "out", options=options)

    def share_along_z(name):
        shading = load_nifti(f"out/{name}-shading.nii.gz")
        return shading.mean(axis=(0, 1)).std() / shading.mean(axis=(1, 2)).std()

    assert share_along_z("thick") > 5 * share_along_z("even")


def test_slope_and_intercept_are_applied():
    stored = scene(SHAPE, dtype=np.int16)
    patch(save_nifti("scaled.nii", stored), 112, "=ff", 0.25, 100)
    save_nifti("floats.nii", (stored * 0.25 + 100).astype(np.float32))
    unshade("scaled.nii", "floats.nii", "-o", "out")
    assert_array_equal(load_nifti("out/scaled.nii"), load_nifti("out/floats.nii"))


def test_doubles_and_nan_survive():
    voxels = scene(SHAPE, dtype=np.float64)
    voxels[:3] = np.nan
    unshade(save_nifti("in.nii", voxels), "-o", "out.nii", "--figure", "figure.png")
    result = load_nifti("out.nii")
    assert result.dtype == np.float64
    assert_array_equal(np.isnan(result), np.isnan(voxels))


def test_to_and_from_other_formats():
    unshade(save_nifti("in.nii", scene(SHAPE)), "-o", "out.nii")
    unshade("in.nii", "-o", "out.tif")
    assert_array_equal(tifffile.imread("out.tif"), load_nifti("out.nii").T)
    unshade(save("in.png", scene()), "-o", "flat.nii.gz")
    assert_array_equal(load_nifti("flat.nii.gz").T, result_for(scene()))


def test_a_fourth_axis_of_one_frame_survives_and_a_fifth_is_refused():
    voxels = scene(SHAPE)[..., None]
    unshade(save_nifti("one.nii", voxels), "-o", "out.nii")
    assert load_nifti("out.nii").shape == voxels.shape
    assert "5-D" in refused(save_nifti("five.nii", voxels[..., None].repeat(2, axis=4)), "-o", "out.nii")


def test_series_gets_one_field_with_a_mask_of_three_axes():
    series = np.moveaxis(frames(3, SHAPE, np.float32), 0, -1)
    mask = np.ones(SHAPE, np.uint8)
    mask[:2] = 0
    save_nifti("in.nii", series, OBLIQUE)
    extras = ("--mask", save_nifti("mask.nii", mask, OBLIQUE), "--shading", "shading.nii", "--figure", "figure.png")
    unshade("in.nii", "-o", "out.nii", "--preset", "mri", *extras, options=())
    shading = load_nifti("shading.nii")
    assert shading.shape == SHAPE
    assert light_error(shading, light(SHAPE)) < 0.3
    assert_allclose(load_nifti("out.nii") * shading[..., None], series, rtol=1e-4)
    assert nibabel.load("out.nii").header.binaryblock == nibabel.load("in.nii").header.binaryblock
    assert "has 3 frames" in refused("in.nii", "-o", "out.nii", "--mask", "in.nii")
    assert "leave out --axes" in refused("in.nii", "-o", "out.nii", "--axes", "tzyx")


def test_series_to_and_from_tiff():
    stack = frames(2, (5, 12, 14))
    unshade(save_pages("in.tif", stack, "TZYX"), "-o", "out.nii", "--strength", "0")
    assert_array_equal(load_nifti("out.nii"), stack.T)
    unshade("out.nii", "-o", "back.tif", "--strength", "0")
    with tifffile.TiffFile("back.tif") as back:
        assert back.series[0].axes == "TZYX"
        assert_array_equal(back.asarray(), stack)
    assert "can't hold the axes ztyx" in refused(save_pages("in.tif", stack, "ZTYX"), "-o", "out.nii")


def test_mask_that_is_off_by_a_sliver_is_accepted():
    save_nifti("in.nii", scene(SHAPE), OBLIQUE)
    mask = np.zeros(SHAPE, np.uint8)
    mask[:25] = 1
    nearly = OBLIQUE.copy()
    nearly[:3] += [1e-4, 1e-4, 1e-4, 0.02]
    unshade("in.nii", "-o", "exact.nii", "--mask", save_nifti("mask.nii", mask, OBLIQUE))
    unshade("in.nii", "-o", "nearly.nii", "--mask", save_nifti("mask.nii", mask, nearly))
    assert_array_equal(load_nifti("nearly.nii"), load_nifti("exact.nii"))


def test_flipped_mask_is_refused():
    save_nifti("in.nii", scene(SHAPE), OBLIQUE)
    save_nifti("mask.nii", np.ones(SHAPE, np.uint8), OBLIQUE @ np.diag([-1, 1, 1, 1]))
    assert "mask.nii: has another position or orientation" in refused("in.nii", "-o", "out.nii", "--mask", "mask.nii")


@pytest.mark.parametrize(
    ("offset", "layout", "values", "cause"),
    [
        (40, "=h", [9], "9 axes"),
        (42, "=h", [-4], "size -4"),
        (42, "=3h", [32000] * 3, "pixels"),
        (70, "=h", [32], "COMPLEX64"),
        (108, "=f", [np.nan], "offset"),
        (344, "4s", [b"ni1"], "pair"),
    ],
)
def test_bad_headers(offset, layout, values, cause):
    patch(save_nifti("in.nii", scene(SHAPE)), offset, layout, *values)
    assert cause in refused("in.nii", "-o", "out.nii")


def test_wrong_checksum_is_refused():
    data = bytearray(gzip.compress(Path(save_nifti("in.nii", scene(SHAPE))).read_bytes()))
    data[-6] ^= 0xFF
    Path("in.nii.gz").write_bytes(data)
    assert "damaged" in refused("in.nii.gz", "-o", "out.nii")
