"""A cluttered room behind the sitter, a little out of focus."""

from __future__ import annotations

import colorsys

import cv2
import numpy as np
from numpy.random import Generator

from aamcore.support.arrays import Array
from sample_sets.render.fields import blur, linear, noise

_HEIGHT = 200
"""The room is painted at this height, and enlarged."""


def room(random: Generator, size: tuple[int, int]) -> Array:
    """A backdrop of (width, height), in linear light."""
    width = round(_HEIGHT * size[0] / size[1])
    wall = np.full((_HEIGHT, width, 3), _colour(random, 0.18, 140, 220), np.float32)
    left = int(random.integers(-30, 0))
    while left < width:
        right = left + int(random.integers(50, 90))
        (_shelves, _window, _pictures)[random.integers(3)](wall, random, left, right)
        left = right + int(random.integers(6, 26))
    _plant(wall, random, random.choice([0.05, 0.95]) * width)
    wall *= np.exp(0.16 * noise(random, wall.shape, 130) + 0.03 * noise(random, wall.shape, 5))[..., None]
    return cv2.resize(blur(0.8 * wall, random.uniform(0.7, 1.5)), size)


def _colour(random: Generator, saturation: float, darkest: float, lightest: float) -> Array:
    hue = random.normal(random.choice([0.06, 0.58]), 0.06) % 1  # mostly reds to ochres, and blues
    return linear(colorsys.hsv_to_rgb(hue, random.uniform(0.05, saturation), random.uniform(darkest, lightest)))


def _box(wall: Array, left: float, top: float, right: float, bottom: float, colour: Array) -> None:
    cv2.rectangle(wall, (int(left), int(top)), (int(right), int(bottom)), colour.tolist(), cv2.FILLED)


def _shelves(wall: Array, random: Generator, left: int, right: int) -> None:
    wood, spacing = linear((160, 122, 86)) * random.uniform(0.4, 1.4), int(random.integers(36, 50))
    _box(wall, left, 0, right, _HEIGHT, wood * 0.25)
    for shelf in range(int(random.integers(spacing)), _HEIGHT + spacing, spacing):
        edge = left + 3
        while (beyond := edge + int(random.integers(4, 9))) < right:
            if random.random() < 0.85:
                top, cover = shelf - spacing * random.uniform(0.5, 0.85), _colour(random, 0.6, 60, 190)
                _box(wall, edge, top, beyond - 2, shelf, cover)
                _box(wall, edge, top + 5, beyond - 2, top + 7, 0.5 * cover + 0.25)
            edge = beyond
        _box(wall, left, shelf, right, shelf + 3, wood)
    for side in left, right:
        _box(wall, side - 2, 0, side + 2, _HEIGHT, wood)


def _window(wall: Array, random: Generator, left: int, right: int) -> None:
    sill, frame = random.uniform(100, 160), linear((226, 224, 218))
    _box(wall, left - 3, 0, right + 3, sill + 5, frame * 0.8)
    view = wall[: int(sill), max(left, 0) : max(right, 0)]
    trees = noise(random, wall.shape, 9)[: view.shape[0], : view.shape[1]] + np.linspace(-3, 2, len(view))[:, None]
    view[:] = np.where(trees[..., None] > 0, linear((128, 160, 112)), linear((216, 234, 255)))
    _box(wall, (left + right) / 2 - 1, 0, (left + right) / 2 + 1, sill, frame * 0.5)
    _box(wall, left, sill / 2 - 1, right, sill / 2 + 1, frame * 0.5)


def _pictures(wall: Array, random: Generator, left: int, right: int) -> None:
    top = random.uniform(-10, 30)
    while top < _HEIGHT - 50:
        bottom = top + random.uniform(36, 64)
        _box(wall, left + 4, top, right - 4, bottom, _colour(random, 0.4, 30, 110))
        _box(wall, left + 7, top + 3, right - 7, bottom - 3, linear((228, 224, 214)))
        for _ in range(5):
            across, down = random.uniform(left + 11, right - 11, 2), random.uniform(top + 7, bottom - 7, 2)
            _box(wall, across[0], down[0], across[1], down[1], _colour(random, 0.55, 90, 200))
        top = bottom + random.uniform(10, 30)


def _plant(wall: Array, random: Generator, middle: float) -> None:
    for _ in range(random.integers(50)):
        centre = int(random.normal(middle, 15)), int(random.normal(0.75 * _HEIGHT, 26))
        green = linear((66, 112, 58)) * random.uniform(0.3, 1.6)
        cv2.ellipse(wall, centre, (13, 5), random.uniform(0, 180), 0, 360, green.tolist(), cv2.FILLED)
