"""Smooth functions, noise and colour mixing, from which everything is modelled and painted."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from aamcore.support.arrays import Array

GAMMA = 2.2


def bump(offset: Array, width: Array | float) -> Array:
    """1 at no offset, and 1/e at `width`."""
    return np.asarray(np.exp(-np.minimum(np.square(offset / width), 30)))  # denormal floats are slow


def ramp(value: Array, start: Array | float, end: Array | float) -> Array:
    """A smooth step from 0 at `start` to 1 at `end`, which may be the smaller."""
    along = np.clip((value - start) / (end - start), 0, 1)
    return np.asarray(along * along * (3 - 2 * along))


def arch(along: Array, power: float = 1) -> Array:
    """1 at 0, falling to 0 at ±1 and beyond. A low power gives blunt ends."""
    return np.asarray(np.maximum(1 - along * along, 0) ** power)


def blur(values: Array, across: float, down: float | None = None) -> Array:
    return cv2.GaussianBlur(values, (0, 0), sigmaX=across, sigmaY=down or across)


def noise(random: Generator, shape: tuple[int, ...], across: float, down: float | None = None) -> Array:
    """(h, w) smooth noise of about unit variance, whose grains have the given size in pixels."""
    height, width = shape[:2]
    coarse = random.standard_normal((int(height / (down or across)) + 2, int(width / across) + 2), np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def look_up(grid: Array, places: Array) -> Array:
    """Interpolate a grid at (h, w, 2) places, each a column and a row."""
    return cv2.remap(grid, np.asarray(places, np.float32), None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def vector(*values: float) -> Array:
    """In single precision, so that it does not widen the arrays that it meets."""
    return np.array(values, np.float32)


def linear(colour: ArrayLike) -> Array:
    """An RGB colour from 0 to 255 as amounts of light from 0 to 1."""
    return (np.asarray(colour, np.float32) / 255) ** np.float32(GAMMA)


def mix(under: Array, over: Array, cover: Array) -> Array:
    """Lay one colour over another. `cover` has no colour axis."""
    return np.asarray(under + (over - under) * cover[..., None], np.float32)
