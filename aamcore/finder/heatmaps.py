"""A heatmap for each point, by ridge regression on frozen features. All that is learnt is kept as running sums."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aamcore.backbone import FeatureMap
from aamcore.finder.framing import Window
from aamcore.finder.settings import METHOD
from aamcore.support.arrays import Array, Mask

_CONSTANT = np.float32(0.3)
"""One more feature, for the intercept."""
_FEW_POINTS = 20
"""Up to this many, heatmaps are drawn twice as finely. More points make up for each other's rounding."""


@dataclass(frozen=True, eq=False)
class HeatmapSums:
    """Sums over the cells of all the pictures, which keep no trace of where a cell was or which picture it was in."""

    products: Array
    """(d + 1, d + 1): of the features with each other."""
    targets: Array
    """(n, d + 1): of the features with each point's peak."""
    at_points: Array
    """(n, d + 1): of the features at each point. The last column counts them."""

    @classmethod
    def zeros(cls, points: int, channels: int) -> HeatmapSums:
        return cls(*(np.zeros((rows, channels + 1), np.float32) for rows in (channels + 1, points, points)))

    @classmethod
    def of(cls, pictures: Sequence[tuple[Array, Array, Array]], weight: float) -> HeatmapSums:
        """Of what `sampled` gave for each picture."""
        rows, peaks = (
            np.concatenate([picture[part] for picture in pictures]) * np.float32(weight**0.5) for part in (0, 1)
        )
        return cls(rows.T @ rows, peaks.T @ rows, np.float32(weight) * np.sum([p[2] for p in pictures], axis=0))

    def __add__(self, other: HeatmapSums) -> HeatmapSums:
        return HeatmapSums(
            self.products + other.products, self.targets + other.targets, self.at_points + other.at_points
        )

    def __sub__(self, other: HeatmapSums) -> HeatmapSums:
        return HeatmapSums(
            self.products - other.products, self.targets - other.targets, self.at_points - other.at_points
        )


def sampled(
    maps: Sequence[FeatureMap], window: Window, shape: Array, placed: Mask, others: Array, random: np.random.Generator
) -> tuple[Array, Array, Array]:
    """What one picture teaches: (m, d + 1) features, their (m, n) targets, and the (n, d + 1) features at the points.

    `shape` is complex, in the image. Nothing is learnt near `others`, the points of the image's other instances.
    Background is sampled thinly, so an instance that nobody labelled weighs next to nothing against the labelled one.
    """
    placed = placed & window.holds(shape)
    at, others = (window.into.turn * each + window.into.shift for each in (shape, others))
    near = np.resize(random.permutation(at[placed]), METHOD.near_samples * bool(placed.any()))
    near = near + random.normal(0, METHOD.sample_spread * METHOD.peak_width, (len(near), 2)) @ [1, 1j]
    places = np.concatenate([near, random.uniform(0, window.size, (METHOD.far_samples, 2)) @ [1, 1j]])
    gaps = np.where(placed, np.abs(places[:, None] - at), np.inf)
    to_others = np.abs(places[:, None] - others).min(axis=1, initial=np.inf)
    kept = to_others >= np.minimum(gaps.min(axis=1), 3 * METHOD.peak_width)
    peaks = np.exp(-0.5 * np.minimum(gaps[kept] / METHOD.peak_width, 7) ** 2).astype(np.float32)
    return _features(maps, places[kept]), peaks, _features(maps, at) * placed[:, None]


@dataclass(frozen=True, eq=False)
class Heatmaps:
    """Each point's heat over a window: about 1 where a training label has the point, and 0 far from it."""

    window: Window
    step: int
    """The pixels between cells. Cell (0, 0) is on pixel (0, 0)."""
    heat: Array
    """(n, h, w)"""
    ncc: Array
    """(n, h, w): the features' correlation with their mean at the point, which a strange picture cannot inflate."""

    @property
    def places(self) -> Array:
        """(h * w,): the cells' complex positions in the image."""
        rows, columns = np.indices(self.heat.shape[1:]).reshape(2, -1) * self.step
        return np.asarray((columns + 1j * rows - self.window.into.shift) / self.window.into.turn)

    def at(self, planes: Array, places: Array) -> Array:
        """(n, m): `heat` or `ncc` interpolated at (m,) or (n, m) complex positions in the image; 0 outside."""
        at = (self.window.into.turn * places + self.window.into.shift) / self.step
        count, height, width = planes.shape
        x, y = at.real.clip(0, width - 1.001), at.imag.clip(0, height - 1.001)
        column, row, point = x.astype(np.intp), y.astype(np.intp), np.arange(count)[:, None]
        across, down = (x - column).astype(np.float32), (y - row).astype(np.float32)
        upper, lower = (
            planes[point, r, column] * (1 - across) + planes[point, r, column + 1] * across for r in (row, row + 1)
        )
        return np.asarray((upper * (1 - down) + lower * down) * self.window.holds(places, -self.step))


@dataclass(frozen=True, eq=False)
class HeatmapFilters:
    """The solved regression."""

    filters: Array
    """(2n, d + 1): a row for each point's heat, then one for each point's correlation."""
    learnt: Mask
    """(n,): the points that some label shows."""

    @classmethod
    def solved(cls, sums: HeatmapSums) -> HeatmapFilters:
        from scipy.linalg import cho_factor, cho_solve

        counts = sums.at_points[:, -1] / _CONSTANT
        learnt = counts > 0.01
        # The ridge grows slowly with the data, which also keeps it above the rounding of the sums.
        ridge = METHOD.ridge * max(float(counts.max()) / 6, 0.3) ** 0.5
        matrix = sums.products.copy()
        matrix.flat[:: len(matrix) + 1] += ridge
        filters = cho_solve(cho_factor(matrix.T, overwrite_a=True, check_finite=False), sums.targets.T).T
        means = sums.at_points / np.maximum(counts, 0.01)[:, None]
        filters /= np.maximum(np.einsum("ij,ij->i", filters, means), 1e-3)[:, None]
        # Each mean is compared with the mean of all the cells, and scaled so that the labels' own cells score 1.
        background = sums.products[-1] * _CONSTANT / max(float(sums.products[-1, -1]), 1e-6)
        patterns = means - background
        patterns[:, -1] = -(patterns[:, :-1] @ background[:-1]) / _CONSTANT
        patterns /= np.maximum(np.einsum("ij,ij->i", patterns, means), 1e-3)[:, None]
        return cls(np.concatenate([filters, patterns]) * np.tile(learnt, 2)[:, None], learnt)

    def heatmaps(self, maps: Sequence[FeatureMap], window: Window) -> Heatmaps:
        step = 4 if len(self.learnt) <= _FEW_POINTS else 7
        xs, ys = (np.arange(0, side, step) for side in window.size)
        planes, first = self.filters[:, -1, None, None] * _CONSTANT, 0
        for each in maps:
            last = first + each.cells.shape[2]
            planes, first = planes + each.responses(self.filters[:, first:last], xs, ys), last
        return Heatmaps(window, step, *np.split(planes, 2))


def _features(maps: Sequence[FeatureMap], places: Array) -> Array:
    return np.hstack([*(each.sample(places) for each in maps), np.full((len(places), 1), _CONSTANT)])
