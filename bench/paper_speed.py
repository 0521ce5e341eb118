"""Times the paper's algorithms on a photograph: Algorithm 1 against scikit-learn, and the two dual solvers."""

from __future__ import annotations

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
from native import measure
from numpy.typing import NDArray
from PIL import Image
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

GAMMA, MIN_VARIANCE, REPEATS = 1e4, 1e-3, 5


def resized(path: Path, side: int) -> NDArray[np.uint8]:
    return np.asarray(Image.open(path).convert("RGB").resize((side, side), Image.Resampling.LANCZOS))


def sklearn_iteration(points: NDArray[np.floating]) -> float:
    """Seconds per iteration, without the start and the final labelling."""

    def fit(iterations: int) -> float:
        mixture = GaussianMixture(
            10, max_iter=iterations, tol=0, reg_covar=MIN_VARIANCE, init_params="random_from_data"
        )
        start = time.perf_counter()
        with threadpool_limits(2):
            mixture.fit(points)
        return time.perf_counter() - start

    return (min(fit(6), fit(6)) - min(fit(1), fit(1))) / 5


def algorithm_1(path: Path) -> None:
    per_pixel = []
    for side in (1000, 3162):
        image = resized(path, side)
        run = min(
            (measure("iterations", image, GAMMA, MIN_VARIANCE) for _ in range(REPEATS)), key=lambda r: r["seconds"]
        )
        iteration = run["seconds"] / run["iterations"]
        per_pixel.append(iteration / side**2)
        excess = (run["energy"] - measure("tight", image, GAMMA, MIN_VARIANCE)["energy"]) / side**2
        print(
            f"{side} x {side}: {1e3 * iteration:.1f} ms per iteration,"
            f" {run['peak_bytes'] / side**2:.0f} bytes per pixel,"
            f" energy {excess:+.1e} per pixel from that of tight solves"
        )
        if side == 1000:
            for dtype in (np.float64, np.float32):
                peer = sklearn_iteration((image.reshape(-1, 3) / 255).astype(dtype))
                print(f"  scikit-learn, {dtype.__name__}: {1e3 * peer:.0f} ms, {peer / iteration:.1f} times as long")
    print(f"Time per iteration per pixel, 10 MP over 1 MP: {per_pixel[1] / per_pixel[0]:.2f}")


def dual_solvers(path: Path) -> None:
    for gamma in (30, 300):
        for run in measure("dual", resized(path, 400), gamma, 0.01):
            print(
                f"gamma {gamma}: projected gradient, {run['plain_iterations']} iterations"
                f" in {run['plain_seconds']:.2f} s,"
                f" ends {run['plain_excess']:.1e} per pixel above the optimum; ours gets there in {run['iterations']}"
                f" iterations, {run['plain_seconds'] / run['seconds']:.0f} times as fast"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photograph", type=Path)
    photograph = parser.parse_args().photograph
    warnings.simplefilter("ignore", ConvergenceWarning)
    algorithm_1(photograph)
    dual_solvers(photograph)
