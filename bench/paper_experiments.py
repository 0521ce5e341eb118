"""Repeats the paper's experiments: prints their tables, and draws their pictures into docs/images."""

from __future__ import annotations

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import scenes
from native import ROOT, measure
from numpy.typing import NDArray
from program import Outcome, unshade

IMAGES = ROOT / "docs" / "images"
ALGORITHMS = {
    "Algorithm 1 (quadratic)": "--prior quadratic",
    "Algorithm 2P (TV, primal)": "--prior tv --tv-solver primal",
    "Algorithm 2D (TV, dual)": "--prior tv --tv-solver dual",
}


def draw(name: str, columns: dict[str, tuple[NDArray[Any], NDArray[Any] | None]]) -> None:
    """Each picture above its shading, in levels."""
    figure, axes = plt.subplots(2, len(columns), figsize=(2.3 * len(columns), 4.8), layout="constrained")
    for (title, (image, shading)), (top, bottom) in zip(columns.items(), axes.T, strict=True):
        top.set_title(title, fontsize=10)
        top.imshow(image)
        if shading is not None:
            bottom.imshow(shading - shading.mean(), cmap="gray", vmin=-75, vmax=75)
        top.axis("off")
        bottom.axis("off")
    figure.savefig(IMAGES / name, dpi=100, pil_kwargs={"quality": 88})


def texture() -> None:
    """As in the paper, each prior gets its best gamma."""
    clean, shading = scenes.mosaic(256, np.random.default_rng(0)), 255 * scenes.broken_shading(256)
    image = scenes.to_bytes(clean + shading[..., None] / 255)
    best: dict[str, Outcome] = {}
    for name, flags in ALGORITHMS.items():
        gammas = (300, 1e3, 3e3, 1e4, 3e4) if "quadratic" in flags else (10, 30, 100, 300, 1e3)
        runs = [unshade(image, f"--preset paper {flags} --gamma {gamma}") for gamma in gammas]
        run = best[name] = min(runs, key=lambda run: float(np.std(run.shading - shading)))
        summary = run.report["summary"]
        print(
            f"| {name} | {run.report['options']['gamma']:g} | {np.std(run.shading - shading):.2f} |"
            f" {summary['energy'] / shading.size:.5f} | {summary['iterations']} |"
        )
    results = {name: (run.image, run.shading) for name, run in best.items()}
    draw("paper-texture.jpg", {"Input and true shading": (image, shading), **results})

    figure, (left, right) = plt.subplots(1, 2, figsize=(9.2, 3.3), layout="constrained")
    for name, run in best.items():
        energies = np.array(run.report["summary"]["energies"]) / shading.size
        left.semilogx(np.arange(1, len(energies) + 1), energies, "--" if "2D" in name else "-", label=name)
    gamma = best["Algorithm 1 (quadratic)"].report["options"]["gamma"]
    joint = unshade(image, f"--preset paper --gamma {gamma} --max-iterations 60 --tolerance 0").report["summary"]
    for name, curve in (("Joint", joint["energies"]), ("Alternating", measure("alternating", image, gamma, 0.01))):
        energies = np.array(curve) / shading.size
        right.plot(np.arange(1, len(energies) + 1), energies, label=name)
        print(f"| {name} |", " | ".join(f"{energies[min(i, len(energies)) - 1]:.4f}" for i in (1, 5, 10, 20, 60)), "|")
    for axis, title in ((left, "The three algorithms"), (right, "Algorithm 1: shading and means")):
        axis.set(title=title, xlabel="Iteration", ylabel="Energy per pixel")
        axis.legend()
    figure.savefig(IMAGES / "paper-energies.png", dpi=100)


def checker() -> None:
    picture, light_squares, pair = scenes.checker_shadow()
    image = scenes.to_bytes(picture)
    columns: dict[str, tuple[NDArray[Any], NDArray[Any] | None]] = {"Input": (image, None)}
    # Wide components let the shadowed light square join the other light ones.
    start = unshade(image, "--preset paper --gamma 1e4 --min-variance 0.03").shading
    for name, flags in ALGORITHMS.items():
        gamma = 1e4 if "quadratic" in flags else 100
        run = unshade(image, f"--preset paper {flags} --gamma {gamma}", start)
        columns[name] = (run.image, run.shading)
    for name, (result, _) in columns.items():
        dark, light = result[pair[:, 0], pair[:, 1], 0]
        print(f"| {name} | {dark} | {light} | {np.ptp(result[light_squares[:, 0], light_squares[:, 1], 0])} |")
    draw("paper-checker.jpg", columns)


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    texture()
    checker()
