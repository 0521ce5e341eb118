"""Runs the program under test, and makes small shaded scenes for it."""

import json
import os
import subprocess
from pathlib import Path

import nibabel
import numpy as np
from PIL import Image

PROGRAM = str(Path(os.environ.get("SFUMATO_PROGRAM", Path(__file__).parents[2] / "build" / "sfumato")).resolve())
# Tests of files don't need a converged fit.
QUICK = ("--max-iterations", "3", "--components", "3")


def run(*arguments, **keywords):
    return subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, errors="replace", **keywords)


def unshade(*arguments, options=QUICK, **keywords):
    """Runs the command, which must succeed in silence."""
    process = run("unshade", *options, *arguments, **keywords)
    assert (process.returncode, process.stderr) == (0, "")
    return process


def files():
    """All that is in the working folder, hidden files too."""
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refused(*arguments, status=1, **keywords):
    """Runs the command, which must print one line and leave every file as it was. Returns the line."""
    before = files()
    process = run("unshade", *arguments, **keywords)
    assert process.returncode == status, process.stderr
    assert process.stdout == ""
    assert process.stderr.startswith("sfumato: ")
    assert process.stderr.count("\n") == 1, process.stderr
    assert files() == before
    return process.stderr


def light(shape):
    """Falls along every axis, each at its own rate, so that no flip or swap of axes leaves it the same."""
    ramps = np.meshgrid(*(np.linspace(0, 1, size) for size in shape), indexing="ij")
    return np.exp(-sum(rate * ramp for rate, ramp in zip((0.15, 0.4, 0.25), ramps, strict=False)))


def scene(shape=(40, 56), channels=None, dtype=np.uint8):
    """A texture of two colours under `light`."""
    random = np.random.default_rng(0)
    colours = np.linspace([0.3, 0.85], [0.2, 0.65], channels or 1).T
    values = colours[random.integers(2, size=shape)] * light(shape)[..., None]
    values = values + random.normal(0, 0.003, values.shape)
    if np.issubdtype(dtype, np.integer):
        values = np.round(values * np.iinfo(dtype).max)
    return (values if channels else values[..., 0]).astype(dtype)


def save(name, pixels, **keywords):
    Image.fromarray(pixels).save(name, **keywords)
    return name


def load(name):
    with Image.open(name) as image:
        return np.asarray(image)


def save_nifti(name, voxels, affine=None):
    nibabel.Nifti1Image(voxels, np.eye(4) if affine is None else affine, dtype=voxels.dtype).to_filename(name)
    return name


def load_nifti(name):
    return np.asarray(nibabel.load(name, mmap=False).dataobj)


def load_json(name):
    return json.loads(Path(name).read_text())


def result_for(pixels, *arguments):
    """What the program makes of these 8-bit pixels in a plain PNG file."""
    unshade(save("twin.png", np.ascontiguousarray(pixels)), "-o", "twin-out.png", *arguments)
    return load("twin-out.png")
