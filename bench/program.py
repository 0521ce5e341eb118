"""Runs the sfumato program on arrays."""

from __future__ import annotations

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tifffile
from native import BUILD
from numpy.typing import NDArray


@dataclass(frozen=True)
class Outcome:
    image: NDArray[Any]
    shading: NDArray[Any]
    report: dict[str, Any]


def unshade(image: NDArray[Any], flags: str = "", initial_shading: NDArray[Any] | None = None) -> Outcome:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tifffile.imwrite(folder / "in.tif", image, photometric="rgb" if image.shape[-1] == 3 else "minisblack")
        files = "in.tif -o out.tif --shading shading.tif --report report.json --quiet"
        if initial_shading is not None:
            tifffile.imwrite(folder / "start.tif", initial_shading)
            files += " --initial-shading start.tif"
        subprocess.run([BUILD / "sfumato", "unshade", *files.split(), *flags.split()], cwd=folder, check=True)
        report = json.loads((folder / "report.json").read_text())
        return Outcome(tifffile.imread(folder / "out.tif"), tifffile.imread(folder / "shading.tif"), report)
