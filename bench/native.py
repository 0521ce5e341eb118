"""Runs `sfumato_bench`, the C++ side of the benchmarks."""

from __future__ import annotations

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"


def measure(what: str, image: NDArray[np.uint8], gamma: float, min_variance: float) -> Any:
    with tempfile.NamedTemporaryFile() as pixels:
        image.tofile(pixels.name)
        arguments = (BUILD / "sfumato_bench", what, pixels.name, *image.shape[:2], gamma, min_variance)
        return json.loads(subprocess.check_output([str(argument) for argument in arguments]))
