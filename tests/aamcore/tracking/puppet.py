"""A textured disc with a mouth, drawn anywhere on a textured wall, with its exact landmarks."""

from functools import cache

import cv2
import numpy as np

from aamcore import LandmarkPath, Scheme, Shape
from aamcore.geometry import Similarity

SIZE = 200, 150
SCHEME = Scheme((LandmarkPath(8, closed=True), *[LandmarkPath(1)] * 4))
UPPER_LIP, LOWER_LIP = 2, 6
_RADIUS, _MOUTH = 48, 30
_ALONG = _MOUTH * np.array([-1, -0.5, 0, 0.5, 1, 0.5, 0, -0.5])
_LIP = np.array([0, -1, -1, -1, 0, 1, 1, 1])
_SPOTS = [[-18, -24], [18, -24], [18, 26], [-18, 26]]


@cache
def texture(seed, size=SIZE):
    noise = np.random.default_rng(seed).normal(size=(2, *size[::-1])).astype(np.float32)
    grain = cv2.GaussianBlur(noise[0], (0, 0), 1.5) * 1.5 + cv2.GaussianBlur(noise[1], (0, 0), 4) * 4
    return (128 + 80 * grain).clip(0, 255)


def _half_gap(x, opening):
    return opening / 2 * np.maximum(1 - (x / _MOUTH) ** 2, 0)


def draw(centre=(100, 75), angle=0.0, opening=0.0):
    """The picture and its label. `opening` is the gap between the lips, in pixels."""
    pose = Similarity(np.exp(1j * angle), complex(*centre))
    x, y = np.moveaxis(pose.inverse(np.dstack(np.meshgrid(*map(np.arange, SIZE)))), 2, 0)
    gap = _half_gap(x, opening)
    rest = y - np.sign(y) * gap * np.clip((22 - np.abs(y)) / (22 - gap), 0, 1)
    skin = cv2.remap(texture(1), (x + 100).astype(np.float32), (rest + 75).astype(np.float32), cv2.INTER_LINEAR)
    skin *= 1 - 0.85 * np.clip(gap + 1.2 - np.abs(y), 0, 1) * np.clip(_MOUTH - np.abs(x), 0, 1)
    cover = np.clip(_RADIUS - np.hypot(x, y), 0, 1)
    points = np.vstack([np.column_stack([_ALONG, _LIP * _half_gap(_ALONG, opening)]), _SPOTS])
    return (cover * skin + (1 - cover) * texture(2) * 0.6).round().astype(np.uint8), Shape(pose(points), SCHEME)


def performance(count=60):
    """Lists of pictures and labels: it sways, tilts and talks, starting with its mouth shut."""
    drawn = [
        draw((100 + 22 * np.sin(t / 9), 75 + 10 * np.sin(t / 6)), 0.2 * np.sin(t / 11), 14 * np.sin(t / 5) ** 2)
        for t in range(count)
    ]
    return [image for image, _ in drawn], [shape for _, shape in drawn]


def errors(fits, truth):
    """Each frame's mean distance from the truth, in pixels."""
    return np.array([np.linalg.norm(fits[i].points - truth[i].points, axis=1).mean() for i in sorted(fits)])


def lost(fits):
    return [index for index in sorted(fits) if fits[index].lost]
