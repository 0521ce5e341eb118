"""Arrays to and from the files that the program reads."""

from __future__ import annotations

from pathlib import Path

import nibabel
import numpy as np
import tifffile
from PIL import Image

from .cases import Array


def write(path: Path, array: Array, voxel_mm: float = 2.0) -> Path:
    if array.dtype == bool:
        array = array.astype(np.uint8) * 255
    if path.suffix == ".nii":
        nibabel.save(nibabel.Nifti1Image(array, np.diag([voxel_mm] * 3 + [1.0])), path)
    elif path.suffix == ".tif":
        tifffile.imwrite(path, array, photometric="rgb" if array.shape[-1] == 3 else "minisblack")
    else:
        Image.fromarray(array).save(path)
    return path


def read(path: Path) -> Array:
    if ".nii" in path.suffixes:
        return np.asarray(nibabel.load(path).get_fdata())
    return np.asarray(tifffile.imread(path) if path.suffix == ".tif" else Image.open(path))


def read_rgb(path: Path) -> Array:
    return np.array(Image.open(path).convert("RGB"))
