"""Where in the overview an object may be: poses that put many points on their heatmaps' peaks."""

from __future__ import annotations

import numpy as np

from aamcore.finder.heatmaps import Heatmaps
from aamcore.finder.learning import Finder
from aamcore.finder.settings import METHOD
from aamcore.geometry import Similarity
from aamcore.stats import evenly_spread
from aamcore.support.arrays import Array, Indices

_VOTERS = 16
"""The most points that vote."""
_ANGLES = np.exp(2j * np.pi * np.arange(20) / 20)
_SIZES = 1.25 ** np.arange(-4, 4)
"""Times the labels' usual size."""
_ROUGHNESS = 0.07
"""How far the nearest of those angles and sizes puts a point from its place, as a share of the size."""
_PIN_HEAT = 3.0


def likely_poses(
    finder: Finder, maps: Heatmaps, extent: tuple[int, int], count: int, pinned: Indices, pins: Array
) -> list[tuple[float, Similarity]]:
    """Up to `count` different poses with their scores, best first. The `pinned` points are at the complex `pins`."""
    layout, framing = finder.layout, finder.framing
    voters = np.flatnonzero(finder.learnt) if finder.learnt.any() else np.arange(len(layout.mean))
    voters = np.union1d(voters[evenly_spread(len(voters), _VOTERS)], pinned[:_VOTERS])
    places, heights = _peaks(maps, voters, 2 + count)
    rows = np.searchsorted(voters, pinned[:_VOTERS])
    heights[rows], places[rows] = 0, pins[:_VOTERS, None]
    heights[rows, 0] = _PIN_HEAT * max(1, len(voters) / 4)
    mean, shares = (
        layout.mean[voters].astype(np.complex64),
        (layout.presence[voters] + 0.01) / (layout.presence[voters] + 0.01).sum(),
    )

    # Every strong peak proposes the pose that puts its point on it, at each size and angle.
    size = (extent[0] * extent[1]) ** 0.5 * np.exp(layout.pose_mean[2]) * (np.ones(1) if framing.fixed_size else _SIZES)
    turns = np.outer(size, np.exp(1j * layout.pose_mean[3]) * _ANGLES if framing.turns else 1).ravel()
    ranks = np.argsort(-(heights * shares[:, None]).ravel())[: 6 + 4 * count]
    shifts = (places.ravel()[ranks, None] - mean[ranks // places.shape[1], None] * turns).ravel().astype(np.complex64)
    turns = np.tile(turns, len(ranks)).astype(np.complex64)
    blur = METHOD.peak_width / 2 / maps.window.into.scale
    widths = (2 * layout.deviations[voters] ** 2 + _ROUGHNESS**2).astype(np.float32)

    def votes(turns: Array, shifts: Array) -> tuple[Array, Array]:
        gaps = (turns[:, None] * mean + shifts[:, None])[..., None] - places
        variances = np.abs(turns[:, None, None]) ** 2 * widths[:, None] + np.float32(blur**2)
        support = heights / (1 + (gaps.real**2 + gaps.imag**2) / (4 * variances)) ** 2
        return support.max(axis=2) @ shares - METHOD.pose_weight * layout.surprise(turns, shifts, extent), support

    scores, support = votes(turns, shifts)
    best = np.argsort(-scores)[: 60 * count]
    turns, shifts, support = turns[best], shifts[best], support[best]
    for _ in range(2):
        matched = places[np.arange(len(voters)), support.argmax(axis=2)]
        weights = support.max(axis=2) * shares / (widths + (blur / np.abs(turns[:, None])) ** 2) + 1e-9
        turns, shifts = _polished(finder, mean, matched, weights, turns)
        scores, support = votes(turns, shifts)

    found: list[tuple[float, Similarity]] = []
    shapes = turns[:, None] * mean + shifts[:, None]
    while len(found) < count and np.isfinite(scores).any():
        top = int(scores.argmax())
        found.append((float(scores[top]), Similarity(complex(turns[top]), complex(shifts[top]))))
        scores[np.abs(shapes - shapes[top]) @ shares < 0.25 * abs(turns[top])] = -np.inf
    return found


def _polished(finder: Finder, mean: Array, matched: Array, weights: Array, turns: Array) -> tuple[Array, Array]:
    """The poses that fit the (poses, voters) matched peaks best, each held a little to its own size and angle."""
    total = weights.sum(axis=1, keepdims=True)
    own, seen = (
        (weights * mean).sum(axis=1, keepdims=True) / total,
        (weights * matched).sum(axis=1, keepdims=True) / total,
    )
    if finder.framing.turns:
        hold = 0.5
        turns = ((weights * (mean - own).conj() * (matched - seen)).sum(axis=1) + hold * turns) / (
            (weights * np.abs(mean - own) ** 2).sum(axis=1) + hold
        )
    return turns, seen[:, 0] - turns * own[:, 0]


def _peaks(maps: Heatmaps, points: Indices, count: int) -> tuple[Array, Array]:
    """(points, count) each: the complex places and the heights of the highest local maxima."""
    heat = maps.heat[points]
    padded = np.pad(heat, ((0, 0), (1, 1), (1, 1)), constant_values=-np.inf)
    rows = np.maximum(np.maximum(padded[:, :-2], padded[:, 2:]), padded[:, 1:-1])
    tops = np.where(
        heat >= np.maximum(np.maximum(rows[..., :-2], rows[..., 2:]), rows[..., 1:-1]), heat.clip(0, 1.2), 0
    )
    tops = tops.reshape(len(points), -1)
    cells = np.argpartition(-tops, min(count, tops.shape[1] - 1), axis=1)[:, :count]
    return maps.places[cells].astype(np.complex64), np.take_along_axis(tops, cells, axis=1)
