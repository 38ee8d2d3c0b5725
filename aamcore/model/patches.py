"""Local feature patches, from which the default search reads where each point should move."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aamcore.arrays import Array, Points
from aamcore.geometry import Similarity
from aamcore.imaging import Features, Pyramid, to_grey
from aamcore.model.exemplar import Exemplar

SIZES = (40, 80, 150)
GRID = (2.25 * (np.mgrid[:7, :7].reshape(2, -1).T[:, ::-1] - 3)).astype(np.float32)


def look(pyramid: Pyramid, points: Points, mean: Points, size: float) -> tuple[Features, Similarity]:
    into = Similarity.between(mean * size, points).inverse
    placed = into(points)
    low, high = placed.min(axis=0) - 14, placed.max(axis=0) + 14
    into = Similarity(1, -complex(*low)) @ into
    width, height = np.minimum(high - low, 4 * size).astype(int) + 1
    return Features(pyramid.view(into, (width, height))), into


@dataclass(frozen=True, eq=False)
class PatchLevel:
    size: float
    mean: Array
    filters: Array
    information: Array
    spread: float

    @classmethod
    def build(cls, exemplars: Sequence[Exemplar], mean: Points, size: float) -> PatchLevel:
        patches, slopes = [], 0
        for exemplar in exemplars:
            features, into = look(Pyramid(to_grey(exemplar.image)), exemplar.points, mean, size)
            at = into(exemplar.points)
            patches.append(features.sample(at, GRID))
            pairs = [features.sample(at + d, GRID) - features.sample(at - d, GRID) for d in np.eye(2)]
            slopes = slopes + np.stack(pairs, axis=1) / (2 * len(exemplars))
        stack = np.stack(patches, axis=1)
        average = stack.mean(axis=1)
        rest = (stack - average[:, None])[:, :60] / np.sqrt(min(len(exemplars), 60))
        turned = rest.transpose(0, 2, 1)
        gram = rest @ turned + 0.05 * np.eye(rest.shape[1])
        filters = (slopes - np.linalg.solve(gram, rest @ slopes.transpose(0, 2, 1)).transpose(0, 2, 1) @ rest) * 4
        spread = max(float(np.mean((stack - average[:, None]) ** 2)), 0.012)
        return cls(size, average, filters.astype(np.float32), filters @ slopes.transpose(0, 2, 1), spread)
