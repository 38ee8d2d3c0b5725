"""Keep near-duplicate frames from swamping a model."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from aamcore.model.exemplar import Exemplar
from aamcore.support.arrays import Floats

_SAME_PICTURE = 0.97
"""Correlation of two thumbnails."""
_SAME_SHAPE = 0.015
"""The largest distance between two aligned shapes' points, as a share of the diagonal: less than a blink."""


def without_near_duplicates(exemplars: Sequence[Exemplar], aligned: Floats) -> list[Exemplar]:
    """All but those with nearly the picture, shape and placed points of a later one. `aligned` has unit diagonal."""
    kept: list[int] = []
    placed = np.array([exemplar.shape.placed for exemplar in exemplars])
    thumbnails = np.array([exemplar.thumbnail for exemplar in exemplars])
    for index in reversed(range(len(exemplars))):
        twins = np.array(kept, int)[(thumbnails @ thumbnails[index])[kept] > _SAME_PICTURE]
        close = ((aligned[twins] - aligned[index]) ** 2).sum(axis=2).max(axis=1) < _SAME_SHAPE**2
        if exemplars[index].synthetic or not (close & (placed[twins] >= placed[index]).all(axis=1)).any():
            kept.append(index)
    return [exemplars[index] for index in reversed(kept)]
