"""Small scenes whose shading is known."""

import numpy as np

# Tests of arguments don't need a converged fit.
QUICK = {"max_iterations": 3, "components": 3}


def light(shape):
    """Falls along every axis, each at its own rate, so that no flip or swap of axes leaves it the same."""
    return np.exp(-sum(rate * i / n for rate, i, n in zip((0.3, 0.6, 0.2), np.indices(shape), shape, strict=False)))


def scene(shape=(40, 56), channels=None, dtype=np.float64):
    """Two colours at random, under `light`. Integers go up to near their type's largest value."""
    random = np.random.default_rng(1)
    colours = np.linspace([0.25, 0.9], [0.2, 0.7], channels or 1).T
    values = colours[random.integers(2, size=shape)] * light(shape)[..., None]
    values *= random.normal(1, 0.005, values.shape)
    if np.dtype(dtype).kind in "iu":
        values *= np.iinfo(dtype).max
    return (values if channels else values[..., 0]).astype(dtype)


def stack(frames=6, shape=(24, 32), channels=None, dtype=np.float64):
    """Frames under `light`, each with a brightness and a specimen of its own."""
    random = np.random.default_rng(2)
    values = random.choice([0.6, 0.9], (frames, *shape, channels or 1)) * light(shape)[..., None]
    values = (values.T * random.uniform(0.5, 1, frames)).T
    if np.dtype(dtype).kind in "iu":
        values *= np.iinfo(dtype).max
    return (values if channels else values[..., 0]).astype(dtype)


def error_of(shading):
    """The root-mean-square error of the logarithm, apart from a constant."""
    return np.std(np.log(shading / light(shading.shape)))
