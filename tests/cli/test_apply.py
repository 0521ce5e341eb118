"""sfumato apply: saved fields and measured flat fields."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from program import (
    apply,
    frames,
    light,
    light_error,
    load,
    load_nifti,
    refused,
    save,
    save_nifti,
    save_pages,
    scene,
    unshade,
)

VOLUME = (18, 12, 25)


def turned_jpeg():
    exif = Image.Exif()
    exif[0x0112] = 6
    return save("in.jpg", scene(channels=3), exif=exif)


def four_dyes():
    tifffile.imwrite("in.tif", scene(channels=4, dtype=np.uint16), photometric="rgb", extrasamples=[0])
    return "in.tif"


def series():
    return save_nifti("in.nii", np.moveaxis(frames(2, VOLUME), 0, -1), np.diag([1, 1, 3, 1]))


@pytest.mark.parametrize(
    ("make", "arguments"),
    [
        (turned_jpeg, ["--preset", "document", "--white"]),
        (lambda: save("in.png", scene(channels=4)), ["--preset", "texture", "--transfer", "linear"]),
        (lambda: save("in.png", scene()), ["--preset", "paper"]),
        (four_dyes, ["--preset", "microscopy"]),
        (lambda: save_pages("in.tif", frames()), ["--preset", "microscopy", "--dark", "100"]),
        (lambda: save_pages("in.tif", frames()), []),
        (
            lambda: save_pages("in.tif", frames(6).reshape(3, 2, 40, 56), "TCYX", imagej=True),
            ["--preset", "microscopy"],
        ),
        (lambda: save_nifti("in.nii", scene()), ["--preset", "mri"]),
        (lambda: save_nifti("in.nii.gz", scene(VOLUME, dtype=np.int16)), []),
        (series, ["--dark", "100"]),
    ],
)
def test_saved_field_reproduces_unshade(make, arguments):
    name = make()
    unshade(name, "-o", "fitted/", "--field", "light.sfield", *arguments)
    apply(name, "-o", "applied/", "--field", "light.sfield")
    assert Path("applied", name).read_bytes() == Path("fitted", name).read_bytes()


def test_saved_shading_reproduces_unshade_up_to_rounding():
    unshade(series(), "-o", "fitted.nii", "--shading", "shading.tif")
    apply("in.nii", "-o", "applied.nii", "--shading", "shading.tif")
    assert_allclose(load_nifti("applied.nii"), load_nifti("fitted.nii"), atol=1)

    save_pages("in.tif", frames(8).reshape(2, 4, 40, 56), "TCYX")
    unshade("in.tif", "-o", "fitted.tif", "--shading", "shading.tif", "--preset", "microscopy", "--dark", "50")
    apply("in.tif", "-o", "applied.tif", "--shading", "shading.tif", "--dark", "50")
    assert_allclose(tifffile.imread("applied.tif"), tifffile.imread("fitted.tif"), atol=1)


def test_field_serves_any_resolution_and_each_page():
    unshade(save_pages("in.tif", frames()), "-o", "out.tif", "--field", "f.sfield", options=("--preset", "microscopy"))
    save("large.tif", np.ones((120, 168), np.float32))
    save_pages("slices.tif", np.ones((2, 5, 20, 28), np.float32), "TZYX", imagej=True)
    apply("large.tif", "slices.tif", "--in-place", "--field", "f.sfield")
    for page in (load("large.tif"), *tifffile.imread("slices.tif").reshape(-1, 20, 28)):
        assert light_error(1 / page, light(page.shape)) < 0.3


def test_measured_flat_field_and_dark_frame():
    stack = frames()
    dark = (300 * light(stack.shape[1:])[::-1]).astype(np.uint16)
    flat = (20000 * light(stack.shape[1:])).astype(np.uint16)
    extras = ("--shading", save("flat.tif", flat + dark), "--dark", save("dark.tif", dark))
    apply(save_pages("in.tif", stack + dark), "-o", "out.tif", *extras)
    assert_allclose(tifffile.imread("out.tif"), stack / flat * np.exp(np.log(flat, dtype=float).mean()), atol=1)


def test_grey_flat_field_leaves_alpha_alone():
    pixels = scene(channels=2)
    flat = save("flat.tif", np.full((4, 4), 2, np.float32))
    apply(save("in.png", pixels), "-o", "out.png", "--shading", flat, "--transfer", "linear")
    assert_allclose(load("out.png")[..., 0], pixels[..., 0] / 2, atol=0.51)
    assert_array_equal(load("out.png")[..., 1], pixels[..., 1])


def test_nifti_shading_of_another_resolution_must_lie_in_the_same_place():
    save_nifti("in.nii", np.full((8, 12, 16), 6, np.float32))
    coarse = np.diag([2.0, 2, 2, 1])
    coarse[:3, 3] = 0.5
    shading = np.full((4, 6, 8), 2, np.float32)
    apply("in.nii", "-o", "out.nii", "--shading", save_nifti("shading.nii", shading, coarse))
    assert_allclose(load_nifti("out.nii"), 3, rtol=1e-5)
    save_nifti("shading.nii", shading, coarse @ np.diag([-1, 1, 1, 1]))
    assert "another position" in refused("in.nii", "-o", "out.nii", "--shading", "shading.nii", command="apply")


def test_fields_that_do_not_fit():
    unshade(save("in.png", scene()), "-o", "out.png", "--field", "flat.sfield")
    unshade(save_nifti("in.nii", scene(VOLUME)), "-o", "volume.tif", "--field", "deep.sfield")
    Path("cut.sfield").write_bytes(Path("flat.sfield").read_bytes()[:-9])
    for name, field, cause in [
        ("in.png", "missing.sfield", "missing.sfield: can't read"),
        ("in.png", "cut.sfield", "cut.sfield: the field is damaged"),
        ("in.png", "out.png", "out.png: the field isn't"),
        ("in.png", "deep.sfield", "axes"),
        ("in.nii", "flat.sfield", "axes"),
        ("volume.tif", "deep.sfield", "axes reversed"),
        (save("turned.png", np.rot90(scene())), "flat.sfield", "axes reversed"),
    ]:
        assert cause in refused(name, "-o", "new.tif", "--field", field, command="apply")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-o out.png", "either --field or --shading"),
        ("-o out.png --field f.sfield --shading flat.tif", "either --field or --shading"),
        ("-o out.png --field f.sfield --dark 3", "--dark goes with --shading"),
        ("-o out.png --field f.sfield --transfer log", "--transfer must be"),
        ("-o in.png --field f.sfield", "--in-place"),
        ("-o flat.tif --shading flat.tif", "would overwrite the input flat.tif"),
    ],
)
def test_wrong_usage(arguments, cause):
    assert cause in refused("in.png", *arguments.split(), command="apply", status=2)
