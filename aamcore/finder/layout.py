"""Where a set's objects lie in their images, and how loosely their points hang together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aamcore.finder.framing import Framing
from aamcore.finder.settings import METHOD
from aamcore.geometry import as_points, diagonal
from aamcore.support.arrays import Array, Floats, Indices, Mask

_ASSUMED_DEVIATION = 0.04
"""Of a point from the mean shape, as a share of the size, until labels show it. It counts as one label."""
_REACHES = (0.5, 0.15)
"""Over which points are assumed to move together, as shares of the size."""
_FEW_POINTS = 14
"""Beyond this many, neighbours' heatmaps err alike but count separately, so the prior is tightened to match."""
_POSE_DEVIATION = 0.08
"""Of the pose in which a shape is sought, in place, log size and angle."""


@dataclass(frozen=True, eq=False)
class Layout:
    """A prior on the shape, at size 1 in the framing's pose, and on that pose. Matrix rows are x0, y0, x1, y1, ..."""

    mean: Array
    """(n,) complex"""
    covariance: Floats
    """(2n, 2n), with some freedom of pose."""
    deviations: Floats
    """(n,): each point's, along one axis, without that freedom."""
    presence: Floats
    """(n,): the share of the labels that have the point."""
    diagonal: float
    """Of a label's placed points, usually."""
    pose_mean: Floats
    pose_variance: Floats
    """(4,) each: x and y as shares of the image's sides, the log of the size as a share of the image's, the angle."""
    on_contour: Mask | bool = False
    """(n,), or one for all: the points that lie along an outline."""

    @classmethod
    def learnt(
        cls,
        framing: Framing,
        shapes: Array,
        present: Mask,
        extents: Floats,
        edges: Sequence[tuple[int, int]],
        mirror: Indices | None,
        on_contour: Mask,
    ) -> Layout:
        """From (k, n) complex shapes in images of (k, 2) `extents`. Only `present` points count."""
        sizes, presence = np.sqrt(extents.prod(axis=1)), present.mean(axis=0)
        poses = [framing.pose_of(shape, size, presence**2 + 1e-3) for shape, size in zip(shapes, sizes, strict=True)]
        turns, shifts = np.array([(pose.turn, pose.shift) for pose in poses]).T
        aligned = (shapes - shifts[:, None]) / turns[:, None]
        if mirror is not None and framing.turns:
            mirrored = [
                (shape, framing.pose_of(shape, 100 / (framing.fixed_size or 1), presence**2 + 1e-3))
                for shape in -100 * aligned[:, mirror].conj()
            ]
            aligned = np.concatenate([aligned, [(shape - pose.shift) / pose.turn for shape, pose in mirrored]])
            present = np.concatenate([present, present[:, mirror]])
        weights = present + 1e-6
        mean = (aligned * weights).sum(axis=0) / weights.sum(axis=0)
        covariance = _covariance(mean, (aligned - mean) * present, present.sum(axis=0), len(shapes), edges)
        deviations = np.sqrt(np.diag(covariance).reshape(-1, 2).mean(axis=1)) / 2
        moves = as_points(np.array([mean * 0 + 1, mean * 0 + 1j, mean, 1j * mean])).reshape(4, -1)
        covariance += _POSE_DEVIATION**2 * moves.T @ moves
        usual = np.angle((turns / np.abs(turns)).sum())
        angles = usual + np.angle(turns * np.exp(-1j * usual))
        rows = np.column_stack([as_points(shifts) / extents, np.log(np.abs(turns) / sizes), angles])
        # A few labels that agree prove little.
        variance = (rows.var(axis=0) * len(rows) + np.square([0.2, 0.2, 0.3, 0.5])) / len(rows)
        extent = np.median(
            [
                diagonal(as_points(shape[shown]))
                for shape, shown in zip(aligned[:200], present, strict=False)
                if shown.sum() > 1
            ]
            or [1]
        )
        return cls(
            mean,
            covariance,
            deviations,
            presence,
            max(float(extent), 0.1),
            rows.mean(axis=0),
            variance + np.square([0.02, 0.02, 0.05, 0.05]),
            on_contour,
        )

    @property
    def weights(self) -> Floats:
        """(n,): how much each point counts towards a pose or a mean."""
        return self.presence**2 + 1e-3

    def surprise(self, turns: Array, shifts: Array, extent: tuple[int, int]) -> Array:
        """Minus the log prior of these poses, from 0. Its tails are heavy, so a plain object is found in any pose."""
        x, y, size, angle = self.pose_mean
        gaps = (
            shifts.real / extent[0] - x,
            shifts.imag / extent[1] - y,
            np.log(np.abs(turns) / (extent[0] * extent[1]) ** 0.5) - size,
            np.angle(turns * np.exp(-1j * angle)),
        )
        across, down, larger, turned = (
            gap**2 / variance for gap, variance in zip(gaps, self.pose_variance, strict=True)
        )
        return np.asarray(2 * np.log1p((across + down) / 4) + 2 * np.log1p(larger / 3) + 1.5 * np.log1p(turned / 3))


def _covariance(mean: Array, rest: Array, counts: Array, labels: int, edges: Sequence[tuple[int, int]]) -> Floats:
    """The labels' own covariance, widened by as much as their number leaves unknown."""
    rest = rest / np.sqrt(np.maximum(counts, 1)) * (labels / max(labels - 1, 1)) ** 0.5
    flat = as_points(rest).reshape(len(rest), -1)
    variances = (np.abs(rest) ** 2).sum(axis=0) / 2
    pooled = (variances.mean() * (labels - 1) + _ASSUMED_DEVIATION**2) / labels
    deviations = np.sqrt((variances * counts + 3 * pooled) / (counts + 3))
    gaps = np.abs(mean[:, None] - mean)
    if edges:  # two paws may be near each other, but move with their own legs
        from scipy.sparse.csgraph import shortest_path

        lengths = np.zeros_like(gaps)
        lengths[tuple(np.transpose(edges))] = gaps[tuple(np.transpose(edges))] + 1e-6
        values, vectors = np.linalg.eigh(np.exp(-shortest_path(lengths, directed=False) / _REACHES[0]))
        wide = (vectors * values.clip(0)) @ vectors.T
    else:
        wide = np.exp(-gaps / _REACHES[0])
    smooth = 0.5 * wide + 0.35 * np.exp(-0.5 * (gaps / _REACHES[1]) ** 2) + 0.15 * np.eye(len(mean))
    # Points that moved together in one direction are likely to in another.
    together = (rest.conj().T @ rest).real / 2
    unknown = METHOD.looseness * min(1, _FEW_POINTS / len(mean)) * (0.15 + 2 / labels)
    return np.asarray(
        0.7 * flat.T @ flat + np.kron(0.3 * together + unknown * smooth * np.outer(deviations, deviations), np.eye(2))
    )
