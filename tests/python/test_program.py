"""The program and Python give the same pixels."""

import json
import os
import subprocess
from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from scenes import light, scene, stack

import sfumato

PROGRAM = Path(os.environ.get("SFUMATO_PROGRAM", Path(__file__).parents[2] / "build" / "sfumato")).resolve()


def flag(name, value):
    name = name.replace("_", "-")
    return f"--{name}" if value is True else f"--no-{name}" if value is False else f"--{name}={value}"


def run(folder, command, *flags, **options):
    flags += tuple(flag(name, value) for name, value in options.items())
    subprocess.run([PROGRAM, *command.split(), *flags], cwd=folder, check=True)


def write(path, array, colour=False):
    tifffile.imwrite(path, array, photometric="rgb" if colour else "minisblack")


@pytest.mark.parametrize(
    ("shape", "channels", "dtype", "options"),
    [
        ((420, 400), 3, np.uint8, {}),
        ((40, 56), 4, np.uint8, {"seed": 5, "components": 4}),
        ((40, 56), 3, np.uint16, {"prior": "tv", "scale": 0.1}),
        ((40, 56), None, np.uint16, {"gamma": 300, "min_variance": 1e-4, "threads": 1}),
        ((40, 56), None, np.float32, {"preset": "paper", "prior": "tv", "max_iterations": 8}),
        ((12, 20, 24), None, np.int16, {}),
        ((40, 56), 3, np.uint8, {"preset": "document", "white": True, "strength": 0.8}),
        ((40, 56), 3, np.uint8, {"preset": "texture", "tileable": True, "shadows": False}),
        ((40, 56), 3, np.uint8, {"preset": "photo", "max_gain": 2}),
        ((40, 56), 3, np.float32, {"preset": "object"}),
        ((40, 56), 3, np.uint16, {"preset": "microscopy", "dark": 100}),
    ],
)
@pytest.mark.parametrize("masked", [False, True])
def test_same_result(shape, channels, dtype, options, masked, tmp_path):
    image = scene(shape, channels, dtype)
    write(tmp_path / "in.tif", image, channels)
    flags = []
    mask = None
    if masked:
        mask = np.random.default_rng(0).integers(2, size=shape, dtype=np.uint8)
        write(tmp_path / "mask.tif", mask)
        flags.append("--mask=mask.tif")
    run(tmp_path, "unshade in.tif -o out.tif --shading shading.tif --report report.json --field f", *flags, **options)

    result = sfumato.unshade(image, mask=mask, **options)
    assert_array_equal(result.image, tifffile.imread(tmp_path / "out.tif"), strict=True)
    assert_array_equal(result.shading, tifffile.imread(tmp_path / "shading.tif"), strict=True)
    assert (tmp_path / "f").read_bytes() == result.field.to_bytes()
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["version"], report["options"]) == (sfumato.__version__, result.options)
    assert report["summary"]["energies"] == result.summary.energies.tolist()
    assert report["mixture"]["covariances"] == result.mixture.covariances.tolist()


def test_same_weights_regions_and_dark_frame(tmp_path):
    image = scene(dtype=np.uint16)
    inputs = {
        "weights": light((40, 56)).astype(np.float32),
        "regions": (np.indices((40, 56))[1] // 28).astype(np.uint8),
        "dark": (200 * light((40, 56))).astype(np.uint16),
    }
    for name, array in {"in": image, **inputs}.items():
        write(tmp_path / f"{name}.tif", array)
    run(tmp_path, "unshade in.tif -o out.tif --preset mri", **{name: f"{name}.tif" for name in inputs})
    expected = sfumato.unshade(image, preset="mri", **inputs).image
    assert_array_equal(tifffile.imread(tmp_path / "out.tif"), expected, strict=True)


@pytest.mark.parametrize(
    ("frames", "options"),
    [
        (stack(dtype=np.uint16), {"preset": "microscopy"}),
        (stack(1, dtype=np.uint16), {"preset": "microscopy"}),
        (stack(channels=3, dtype=np.uint8), {"preset": "microscopy"}),
        (stack(dtype=np.float32), {"axes": "tyx"}),
    ],
)
def test_same_stack(frames, options, tmp_path):
    write(tmp_path / "in.tif", frames, frames.ndim == 4)
    run(tmp_path, "unshade in.tif -o out.tif --shading shading.tif", **options)
    result = sfumato.unshade(frames, **options)
    assert_array_equal(tifffile.imread(tmp_path / "out.tif").reshape(frames.shape), result.image, strict=True)
    assert_array_equal(tifffile.imread(tmp_path / "shading.tif"), result.shading, strict=True)


@pytest.mark.parametrize(
    ("frames", "axes"),
    [(np.moveaxis(stack(channels=2, dtype=np.uint16), -1, 1), "TCYX"), (stack(3, (6, 8, 10), dtype=np.uint16), "TZYX")],
)
def test_same_hyperstack(frames, axes, tmp_path):
    tifffile.imwrite(tmp_path / "in.tif", frames, imagej=True, metadata={"axes": axes})
    run(tmp_path, "unshade in.tif -o out.tif --preset microscopy")
    expected = sfumato.unshade(frames, axes=axes, preset="microscopy").image
    assert_array_equal(tifffile.imread(tmp_path / "out.tif"), expected, strict=True)


def test_same_series_of_scans(tmp_path):
    series = np.moveaxis(stack(3, (10, 12, 14), dtype=np.float32), 0, -1)
    nibabel.save(nibabel.Nifti1Image(series, np.diag([1.0, 2.0, 3.0, 1.0])), tmp_path / "in.nii")
    run(tmp_path, "unshade in.nii -o out.nii --preset mri --field f")
    result = sfumato.unshade(series, axes="xyzt", spacing=(1, 2, 3), preset="mri")
    assert_array_equal(np.asarray(nibabel.load(tmp_path / "out.nii").dataobj), result.image, strict=True)
    assert (tmp_path / "f").read_bytes() == result.field.to_bytes()


def test_fit_field_is_shared(tmp_path):
    frames = stack(dtype=np.uint16)
    names = [f"{index}.tif" for index in range(len(frames))]
    for name, frame in zip(names, frames, strict=True):
        write(tmp_path / name, frame)
    run(tmp_path, "unshade -o out/ --preset microscopy --shared --field f", *names)
    field = sfumato.Field.load(tmp_path / "f")
    assert field.to_bytes() == sfumato.fit_field(frames, preset="microscopy").field.to_bytes()
    assert_array_equal([tifffile.imread(tmp_path / "out" / name) for name in names], sfumato.apply(frames, field))


def test_program_applies_a_field_from_python(tmp_path):
    field = sfumato.unshade(scene(channels=3, dtype=np.uint8), preset="document").field
    field.save(tmp_path / "f")
    larger = scene((100, 140), 3, np.uint8)
    write(tmp_path / "in.tif", larger, colour=True)
    run(tmp_path, "apply in.tif -o out.tif --field f")
    assert_array_equal(tifffile.imread(tmp_path / "out.tif"), sfumato.apply(larger, field), strict=True)


def test_same_flat_field_correction(tmp_path):
    frames, flat = stack(dtype=np.uint16), (100 + 3000 * light((24, 32))).astype(np.uint16)
    write(tmp_path / "in.tif", frames)
    write(tmp_path / "flat.tif", flat)
    run(tmp_path, "apply in.tif -o out.tif --shading flat.tif --dark 100")
    assert_array_equal(tifffile.imread(tmp_path / "out.tif"), sfumato.apply(frames, flat, 100), strict=True)
