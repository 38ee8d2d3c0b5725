"""Dense gradient-orientation features, which ignore brightness and contrast."""

from __future__ import annotations

import cv2
import numpy as np

from aamcore.arrays import Array

CHANNELS = 8
_ANGLES = np.arange(4) * np.pi / 4
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)


class Features:
    """Eight rectified directional derivatives, blurred, divided by the local energy and square-rooted."""

    def __init__(self, grey: Array) -> None:
        across, down = cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1)
        slopes = cv2.transform(cv2.merge([across, down]), _DIRECTIONS)
        energy = cv2.GaussianBlur(cv2.magnitude(across, down), (0, 0), 3)
        gain = cv2.merge([1 / (energy + (0.2 * cv2.mean(energy)[0] + 1e-20))] * 4)
        halves = np.maximum(slopes, 0), np.maximum(-slopes, 0)
        self._planes = [cv2.sqrt(cv2.GaussianBlur(half, (7, 7), 1.2) * gain) for half in halves]

    def sample(self, points: Array, offsets: Array) -> Array:
        """(n, len(offsets) * CHANNELS): the features at each point plus each offset."""
        places = points.astype(np.float32)[:, None] + offsets
        parts = [cv2.remap(p, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) for p in self._planes]
        return np.concatenate(parts, axis=1).reshape(len(points), -1)
