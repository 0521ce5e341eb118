"""The program and Python give the same pixels."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from scenes import scene

import sfumato

PROGRAM = Path(os.environ.get("SFUMATO_PROGRAM", Path(__file__).parents[2] / "build" / "sfumato")).resolve()


@pytest.mark.parametrize(
    ("shape", "channels", "dtype", "options"),
    [
        ((420, 400), 3, np.uint8, {}),
        ((40, 56), 4, np.uint8, {"seed": 5, "components": 4}),
        ((40, 56), 3, np.uint16, {"prior": "tv", "scale": 0.1}),
        ((40, 56), None, np.uint16, {"gamma": 300, "min_variance": 1e-4, "threads": 1}),
        ((40, 56), None, np.float32, {"preset": "paper", "prior": "tv", "max_iterations": 8}),
        ((12, 20, 24), None, np.int16, {}),
    ],
)
@pytest.mark.parametrize("masked", [False, True])
def test_same_result(shape, channels, dtype, options, masked, tmp_path):
    image = scene(shape, channels, dtype)
    tifffile.imwrite(tmp_path / "in.tif", image, photometric="rgb" if channels else "minisblack")
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    mask = None
    if masked:
        mask = np.random.default_rng(0).integers(2, size=shape, dtype=np.uint8)
        tifffile.imwrite(tmp_path / "mask.tif", mask, photometric="minisblack")
        flags.append("--mask=mask.tif")
    outputs = ["--output=out.tif", "--shading=shading.tif", "--report=report.json"]
    subprocess.run([PROGRAM, "unshade", "in.tif", *outputs, *flags], cwd=tmp_path, check=True)

    result = sfumato.unshade(image, mask=mask, **options)
    assert_array_equal(result.image, tifffile.imread(tmp_path / "out.tif"), strict=True)
    assert_array_equal(result.shading, tifffile.imread(tmp_path / "shading.tif"), strict=True)
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["version"], report["options"]) == (sfumato.__version__, result.options)
    assert report["summary"]["energies"] == result.summary.energies.tolist()
    assert report["mixture"]["covariances"] == result.mixture.covariances.tolist()
