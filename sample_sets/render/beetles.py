"""Look-alike beetles, seen from above, that walk over each other and out of the picture."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from aamcore.geometry import as_points
from aamcore.shapes import Landmark, LandmarkPath, PointState, Scheme, Shape
from aamcore.support.arrays import Array, Image

_NAMES = ("head", "thorax", "tail", *(f"{s} {p}" for p in ("feeler", "foreleg", "hind leg") for s in ("left", "right")))
BEETLE = Scheme(
    (LandmarkPath(1),) * len(_NAMES),
    tuple(map(Landmark, _NAMES)),
    mirror_pairs=((3, 4), (5, 6), (7, 8)),
    edges=((1, 0), (1, 2), (0, 3), (0, 4), (1, 5), (1, 6), (1, 7), (1, 8)),
)

# Places on the body are complex, in pixels, with the head towards +x.
_HEAD, _THORAX, _TAIL = 21, 9, -25
_LIMBS = ((19 - 2j, 15 - 9j, 0.25), (9 - 5j, 9 - 17j, 0.4), (-6 - 8j, -11 - 15j, 0.35))
"""The left feeler and legs: root, reach and swing in radians."""
_SHELLS = ((-9, 16, 11, 70), (9, 7, 8, 120), (17, 4, 5, 45))
"""Ellipses: place, half length, half width and grey level."""
_SPOTS = (-4 - 5j, -4 + 5j, -15 - 5j, -15 + 5j)
_FINE = 3
"""Drawn this many times larger, and reduced."""
_LAP = 200
"""Frames for one figure of eight, on which two beetles meet twice."""


@dataclass(frozen=True, eq=False)
class BeetlePicture:
    image: Image
    shapes: tuple[Shape, ...]
    """One for each beetle. A point under another beetle is occluded, and one outside the picture is missing."""


def beetle_clip(frames: int = _LAP, *, seed: int = 0, size: tuple[int, int] = (320, 240)) -> Iterator[BeetlePicture]:
    """Two beetles of one size and pattern. The first walks over the second twice a lap; the second leaves once."""
    random, (width, height) = np.random.default_rng(seed), size
    noise = random.normal(size=(2, height, width)).astype(np.float32)
    floor = 185 + 25 * cv2.GaussianBlur(noise[0], (0, 0), 2) + 150 * cv2.GaussianBlur(noise[1], (0, 0), 14)
    lag, tilt = random.uniform(-0.06, 0.06), np.exp(1j * random.uniform(-0.15, 0.15))

    def place(beetle: int, time: float) -> complex:
        phase = 2 * np.pi * (time / _LAP - 0.25 + beetle / 2) + beetle * lag
        away = beetle * 0.42 * width * np.exp(-(((time % _LAP / _LAP - 0.5) / 0.11) ** 2))
        eight = 0.3 * width * np.sin(phase) - away + 0.24j * height * np.sin(2 * phase)
        return complex(eight * tilt + complex(width, height) / 2)

    for time in range(frames):
        image, cover, shapes = floor.copy(), [], []
        for beetle in 1, 0:
            heading = np.exp(1j * np.angle(place(beetle, time + 2) - place(beetle, time - 2)))
            points, paint, alpha = _beetle(place(beetle, time), heading, time / 2.2 + 2 * beetle, size)
            image += paint - alpha * image
            cover.append(alpha)
            shapes.append(as_points(points))
        grey = (image + random.normal(0, 0.7, image.shape)).clip(0, 255).astype(np.uint8)
        yield BeetlePicture(np.dstack([grey] * 3), (_label(shapes[1], 0 * cover[1]), _label(shapes[0], cover[1])))


def _beetle(centre: complex, heading: complex, gait: float, size: tuple[int, int]) -> tuple[Array, Array, Array]:
    """Its complex points, its grey levels times its opacity, and that opacity."""
    canvas = np.zeros((size[1] * _FINE, size[0] * _FINE, 2), np.uint8)

    def pixel(place: complex) -> tuple[int, int]:
        at = (centre + heading * place) * _FINE + (_FINE - 1) / 2 * (1 + 1j)
        return round(at.real), round(at.imag)

    points: list[complex] = [_HEAD, _THORAX, _TAIL]
    for pair, (root, reach, swing) in enumerate(_LIMBS):
        for side in 0, 1:
            arm = reach * np.exp(1j * swing * np.sin(gait / (1 if pair else 2.3) + np.pi * (pair + side)))
            joints = np.array([root, root + arm * (0.55 - 0.15j), root + arm])
            joints = joints.conj() if side else joints
            for start, end in pairwise(joints):
                cv2.line(canvas, pixel(start), pixel(end), (55, 255), 2 * _FINE - 1)
            points.append(joints[-1])
    for place, length, width, grey in _SHELLS:
        axes = length * _FINE, width * _FINE
        cv2.ellipse(canvas, pixel(place), axes, np.angle(heading, deg=True), 0, 360, (grey, 255), -1)
    cv2.line(canvas, pixel(1), pixel(_TAIL + 2), (30, 255), _FINE)
    for spot in _SPOTS:
        cv2.circle(canvas, pixel(spot), 2 * _FINE + 1, (205, 255), -1)
    small = cv2.resize(canvas, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    return centre + heading * np.array(points), small[..., 0], small[..., 1] / 255


def _label(points: Array, cover: Array) -> Shape:
    columns, rows = np.rint(points).astype(int).T
    inside = (columns >= 0) & (columns < cover.shape[1]) & (rows >= 0) & (rows < cover.shape[0])
    hidden = cover[rows * inside, columns * inside] > 0.5
    return Shape(points, BEETLE, np.select([~inside, hidden], [PointState.MISSING, PointState.OCCLUDED]))
