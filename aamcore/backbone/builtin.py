"""Features that need no weights: edges, brightness and colour around each cell, at four scales."""

from __future__ import annotations

import cv2
import numpy as np

from aamcore.backbone.feature_map import FeatureMap
from aamcore.imaging import Features
from aamcore.support.arrays import Array

_LEVELS = 4
_STRIDE = 3
"""Between cells, and between the 3 x 3 samples that make one, in a level's own pixels."""
_TONES = np.array([[0.3, 0.59, 0.11], [1, -1, 0], [0.5, 0.5, -1]], np.float32) * 1.5
"""Brightness and two opponent hues, weighted against the edges."""
CHANNELS = _LEVELS * 9 * 11


def builtin_features(picture: Array) -> list[FeatureMap]:
    """Of an (h, w, 3) uint8 picture."""
    level: Array = picture.astype(np.float32) / 255 - 0.5
    maps = []
    for halvings in range(_LEVELS):
        stride = _STRIDE * (2 if halvings == 0 else 1)
        edges = Features(level).edges[::stride, ::stride]
        tones = cv2.GaussianBlur(level, (5, 5), 1.2)[::stride, ::stride] @ _TONES.T
        cells = np.pad(np.dstack([edges - 0.3, tones * 0.5]), ((1, 1), (1, 1), (0, 0)), mode="edge")
        height, width, _ = edges.shape
        around = [cells[row : row + height, column : column + width] for row in range(3) for column in range(3)]
        maps.append(FeatureMap.of_length(_LEVELS**-0.5, np.concatenate(around, axis=2), stride << halvings))
        level = cv2.pyrDown(level)
    return maps
