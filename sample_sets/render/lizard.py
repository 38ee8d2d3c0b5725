"""A lizard on sand, from above: at any heading, with a bending spine and legs, and a tongue that is seldom out."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.random import Generator

from aamcore.geometry import as_points
from aamcore.shapes import Landmark, LandmarkPath, Scheme, Shape
from aamcore.support.arrays import Array
from sample_sets.render.studio import Picture

_SIZE = 320, 256
_OVERSAMPLING = 2
_SPINE = np.linspace(0, 1, 61)
"""From the snout to the tail's tip, in body lengths."""
_RADII = np.interp(
    _SPINE, [0, 0.04, 0.1, 0.16, 0.33, 0.5, 0.58, 1], [0.012, 0.032, 0.047, 0.031, 0.06, 0.042, 0.024, 0.005]
)
_NECK, _SHOULDERS, _HIPS, _TAIL = 10, 14, 30, 45
_NAMES = ["snout", "neck", "hips", "tail", "tail tip", "tongue"] + [
    f"{side} {part}" for limb in (("elbow", "hand"), ("knee", "foot")) for side in ("left", "right") for part in limb
]

LIZARD = Scheme(
    (LandmarkPath(1),) * len(_NAMES),
    tuple(map(Landmark, _NAMES)),
    mirror_pairs=((6, 8), (7, 9), (10, 12), (11, 13)),
    edges=(
        (1, 0),
        (0, 5),
        (1, 2),
        (2, 3),
        (3, 4),
        (1, 6),
        (6, 7),
        (1, 8),
        (8, 9),
        (2, 10),
        (10, 11),
        (2, 12),
        (12, 13),
    ),
)


def lizard(number: int) -> Picture:
    """One animal in one pose. Its tongue is out in every third picture, and missing in the others."""
    random = np.random.default_rng([7, number])
    canvas, length = _sand(random), random.uniform(135, 175) * _OVERSAMPLING
    bend = random.uniform(0.15, 0.5) * np.sin(7 * _SPINE + random.uniform(0, 7)) + random.normal(0, 1) * _SPINE**2
    backwards = np.exp(1j * (random.uniform(0, 2 * np.pi) + bend))
    spine = backwards.cumsum() * length / len(_SPINE)
    limbs = [
        _limb(spine[root], backwards[root], side, length, random) for root in (_SHOULDERS, _HIPS) for side in (1, -1)
    ]
    tongue = spine[0] - backwards[0] * length * random.uniform(0.07, 0.1) * np.exp(1j * random.normal(0, 0.2))
    points = np.array([*spine[[0, _NECK, _HIPS, _TAIL, -1]], tongue, *(joint for limb in limbs for joint in limb[1:])])
    low, high = as_points(points).min(axis=0), as_points(points).max(axis=0)
    shift = complex(*random.uniform(24 - low, np.array(canvas.shape[1::-1]) - 24 - high))
    points, spine, limbs = points + shift, spine + shift, [limb + shift for limb in limbs]

    skin = np.array([85, 100, 55]) + random.normal(0, 14, 3)
    if number % 3 == 0:
        _stroke(canvas, spine[0], points[5], 0.007 * length, (175, 45, 60))
    else:
        points[5] = complex(np.nan, np.nan)
    for root, joint, end in limbs:
        _stroke(canvas, root, joint, 0.018 * length, 0.85 * skin)
        _stroke(canvas, joint, end, 0.012 * length, 0.9 * skin)
        for spread in -0.9, -0.3, 0.3, 0.9:
            _stroke(canvas, end, end + 0.35 * (end - joint) * np.exp(1j * spread), 0.004 * length, 0.8 * skin)
    bands = 1 + 0.22 * np.sign(np.sin(random.uniform(45, 65) * _SPINE)) * (_SPINE > 0.16)
    for width, light in (1, 0.7), (0.78, 1), (0.35, 1.25):
        for start, end, radius, band in zip(spine, spine[1:], _RADII, bands, strict=False):
            _stroke(canvas, start, end, width * radius * length, light * band * skin)
    for side in 1j, -1j:
        eye = spine[4] + side * backwards[4] * 0.027 * length
        _stroke(canvas, eye, eye, 0.01 * length, (20, 18, 12))

    image = cv2.resize(canvas, _SIZE, interpolation=cv2.INTER_AREA) * random.uniform(0.8, 1.1)
    image = (image + random.normal(0, 2.5, image.shape)).clip(0, 255).astype(np.uint8)
    return Picture(image, Shape((as_points(points) + 0.5) / _OVERSAMPLING - 0.5, LIZARD))


def _limb(root: complex, backwards: complex, side: int, length: float, random: Generator) -> Array:
    """Its root, joint and end. `side` is 1 for the animal's left."""
    upper = backwards * np.exp(1j * side * random.uniform(0.9, 2.1))
    joint = root + 0.11 * length * upper
    return np.array([root, joint, joint + 0.08 * length * upper * np.exp(1j * side * random.uniform(0.2, 1.2))])


def _sand(random: Generator) -> Array:
    """With pebbles, and twigs that could pass for a tail."""
    size = np.array(_SIZE) * _OVERSAMPLING
    shades = sum(
        cv2.resize(random.normal(0, 6, (cells, cells)), size.tolist(), interpolation=cv2.INTER_CUBIC)
        for cells in (4, 24, 160)
    )
    canvas = (
        (np.array([196, 176, 138]) + random.normal(0, 8, 3) + np.asarray(shades)[..., None])
        .clip(0, 255)
        .astype(np.uint8)
    )
    for reach, radius in [(8, 9)] * 14 + [(60, 3)] * 4:
        start, colour = complex(*random.uniform(0, size)), random.uniform(0.6, 1.4) * np.array([120, 105, 85])
        _stroke(canvas, start, start + complex(*random.normal(0, reach, 2)), radius * random.uniform(0.5, 1.4), colour)
    return np.asarray(canvas)


def _stroke(canvas: Array, start: complex, end: complex, radius: float, colour: Array | tuple[int, ...]) -> None:
    ends = [(round(16 * place.real), round(16 * place.imag)) for place in (start, end)]
    cv2.line(canvas, *ends, np.clip(colour, 0, 255).tolist(), max(round(2 * radius), 1), cv2.LINE_AA, 4)  # type: ignore[call-overload]
