"""Runs the program under test, and makes small shaded scenes for it."""

import json
import os
import subprocess
from pathlib import Path

import nibabel
import numpy as np
import tifffile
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


def apply(*arguments):
    process = run("apply", *arguments)
    assert (process.returncode, process.stderr) == (0, "")


def files():
    """All that is in the working folder, hidden files too."""
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refused(*arguments, command="unshade", status=1, **keywords):
    """Runs the command, which must print one line and leave every file as it was. Returns the line."""
    before = files()
    process = run(command, *arguments, **keywords)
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


def frames(count=5, shape=(40, 56), dtype=np.uint16):
    """Different textures, each with a brightness of its own, under one `light`."""
    random = np.random.default_rng(1)
    textures = random.choice([0.3, 0.8], (count, *shape)) * random.normal(1, 0.005, (count, *shape))
    stack = np.stack([gain * texture for gain, texture in zip(np.linspace(0.6, 1, count), textures, strict=True)])
    return (30000 * stack * light(shape)).astype(dtype)


def light_error(shading, truth):
    """What is left of the truth's variation, from 0 for a perfect shading to 1 for a flat one."""
    return np.log(shading / truth).std() / np.log(truth).std()


def save_pages(name, stack, axes=None, metadata=(), **keywords):
    described = {"axes": axes, **dict(metadata)} if axes else {}
    tifffile.imwrite(name, stack, photometric="minisblack", metadata=described, **keywords)
    return name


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
