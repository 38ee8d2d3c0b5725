"""Dense features that ignore brightness and contrast: gradient orientations, and colour where there is any."""

from __future__ import annotations

import cv2
import numpy as np

from aamcore.support.arrays import Array

ORIENTATIONS = 8
HUES = 2
_ANGLES = np.arange(ORIENTATIONS // 2) * 2 * np.pi / ORIENTATIONS
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)
_OPPONENTS = np.array([[0.5, -0.5, 0], [0.25, 0.25, -0.5]], np.float32)
_COLOUR_WEIGHT = 0.4
_FLAT = 0.6
"""Edges weaker than this share of the picture's mean are damped, so that noise on a plain area is not amplified."""


class Features:
    """Gradient orientation and hue channels of a float32 grey or RGB picture.

    `edges` is (h, w, ORIENTATIONS): rectified derivatives along directions 45° apart, from +x towards +y, blurred,
    divided by the local energy and square-rooted. `hues` is (h, w, HUES), or None without `colour`.
    """

    def __init__(self, picture: Array, *, colour: bool = False) -> None:
        grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) if picture.ndim == 3 else picture
        across, down = cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1)
        # cv2.magnitude rounds by where its arrays lie in memory, so the same search would differ from run to run.
        energy = cv2.GaussianBlur(np.sqrt(across * across + down * down), (15, 15), 3)
        rounding = 1e-4 * abs(cv2.mean(grey)[0]) + 1e-20
        slopes = cv2.transform(cv2.merge([across, down]), _DIRECTIONS)
        halves = cv2.merge([np.maximum(slopes, 0), np.maximum(-slopes, 0)])
        edges = cv2.GaussianBlur(halves, (7, 7), 1.5)
        edges *= (1 / (energy + (_FLAT * cv2.mean(energy)[0] + rounding)))[..., None]
        self.edges: Array = cv2.sqrt(edges, edges)
        self.hues = _hues(picture, grey) if colour else None

    def sample(self, points: Array, offsets: Array) -> Array:
        """(n, d): the edges at each point plus each float32 offset, followed by the hues there."""
        places = points.astype(np.float32)[:, None] + offsets
        parts = [
            cv2.remap(plane, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).reshape(len(points), -1)
            for plane in (self.edges, self.hues)
            if plane is not None
        ]
        return np.concatenate(parts, axis=1)


def _hues(picture: Array, grey: Array) -> Array:
    hues = cv2.GaussianBlur(cv2.transform(picture, _OPPONENTS), (5, 5), 1.0)
    mean, deviation = cv2.meanStdDev(hues)
    gain = _COLOUR_WEIGHT / (np.hypot(*deviation[:, 0]) + 0.1 * cv2.meanStdDev(grey)[1].item() + 1e-6)
    return cv2.transform(hues, gain * np.column_stack([np.eye(HUES), -mean]))
