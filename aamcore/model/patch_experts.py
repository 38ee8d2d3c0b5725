"""For each point, a linear filter that reads from its patch how far the point is from its place.

A patch is the mean patch, plus its slope times the point's displacement, plus Gaussian variation in appearance.
The filter is the slope weighted by the inverse covariance of that variation, which projects appearance out
(Tzimiropoulos and Pantic, CVPR 2014) softly and point by point. Each point's covariance is shrunk towards that of
all points together, which is what makes a few labels enough.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aamcore.model.feature_pyramid import EDGE_VALUES, PATCH_VALUES, mirrored_values
from aamcore.model.moments import SLOPE_SHARE, Moments, point_runs
from aamcore.stats import solve_positive
from aamcore.support.arrays import Array, Floats, Indices, Mask

_MIRRORED = mirrored_values()
_ASSUMED_VARIANCE = 0.01
"""Of a patch's values, counted as one label's worth."""
_POOLED_SHARE = 0.8
_INDEPENDENCE = 0.13
"""Patches overlap and their values are not Gaussian, so at ten labels they tell this share of what they claim to."""
_MIRROR_NCC = 0.75


@dataclass(frozen=True, eq=False)
class PatchExperts:
    """Each point's mean patch and filter at one level. Displacements are in the pixels of that level."""

    mean: Array
    """(n, d)"""
    filters: Array
    """(n, 2, d): times a patch's difference from the mean, they give `information` times the displacement."""
    information: Floats
    """(n, 2, 2)"""
    pattern: Array
    """(n, EDGE_VALUES): what sets each mean patch apart, as a unit vector."""
    learnt: Mask
    """(n,): the points that some label shows."""

    @classmethod
    def build(cls, moments: Moments, mirror: Indices | None, colour: bool) -> PatchExperts:
        values = PATCH_VALUES if colour else EDGE_VALUES
        counts, sums, products = moments.counts, moments.sums[..., :values], moments.products[:, :values, :values]
        total, flip = products.sum(axis=0), _MIRRORED[:values]
        if mirror is not None:
            counts, sums = counts + counts[mirror], sums + _reflected(sums, mirror)
            total = total + total[flip][:, flip]
        seen = np.maximum(counts, 1)
        means = sums / seen[:, None, None]
        slopes = means[:, 1:] / SLOPE_SHARE
        pooled = _pooled(total - sums.reshape(-1, values).T @ means.reshape(-1, values), means[:, 0], counts)
        filters, runs = np.zeros_like(slopes), point_runs(len(counts))
        twin = mirror if len(runs) == len(counts) else None  # a point's filter is then its counterpart's, mirrored
        for number, run in enumerate(runs):
            if not counts[run].any() or (twin is not None and twin[number] < number):
                continue
            if twin is None:
                own = moments.sums[run, :, :values]
                own_means = own / np.maximum(moments.counts[run], 1)[:, None, None]
                scatter = products[number] - own.reshape(-1, values).T @ own_means.reshape(-1, values)
                scatter *= (1 if mirror is None else 2) / len(own)
            else:
                scatter = products[number] + products[twin[number]].take(flip, axis=0).take(flip, axis=1)
                scatter -= sums[number].T @ means[number]
            labels = float(seen[run].mean())
            scatter += (10 * labels) ** 0.5 * pooled
            weight = _INDEPENDENCE * (labels / 10) ** 0.3 * labels
            solved = solve_positive(scatter, np.ascontiguousarray(slopes[run].reshape(-1, values).T))
            filters[run] = weight * solved.T.reshape(-1, 2, values)
        if twin is not None:
            others = twin < np.arange(len(twin))
            filters[others] = (filters[twin][..., flip] * np.array([[-1], [1]], np.float32))[others]
        information = (filters @ slopes.transpose(0, 2, 1)).astype(float)
        information = (information + information.transpose(0, 2, 1)) / 2
        return cls(means[:, 0], filters, information, pattern_of(means[:, 0]), counts > 0)

    def ncc(self, patches: Array) -> Floats:
        """(n,): the correlation of each patch with its mean."""
        return np.asarray(np.einsum("ij,ij->i", pattern_of(patches), self.pattern), float)


def pattern_of(patches: Array) -> Array:
    edges = patches[:, :EDGE_VALUES]
    edges = edges - edges.mean(axis=1, keepdims=True)
    return np.asarray(edges / np.sqrt(np.einsum("ij,ij->i", edges, edges) + 1e-4)[:, None])


def looks_symmetric(moments: Moments, mirror: Indices) -> bool:
    """Whether a label's mirrored patches are nearly as like the other labels' as its own are."""
    usable = (moments.counts > 0) & (moments.counts[mirror] > 0)
    if not usable.any():
        return False
    patterns = pattern_of(moments.sums[:, 0] / np.maximum(moments.counts, 1)[:, None])
    ncc = np.einsum("ij,ij->i", patterns, patterns[mirror][:, _MIRRORED[:EDGE_VALUES]])[usable].mean()
    # The means of few labels are noisy, and would differ somewhat even if the object were symmetric.
    return bool(ncc > _MIRROR_NCC - 0.2 / moments.counts[usable].mean() ** 0.5)


def _reflected(sums: Array, mirror: Indices) -> Array:
    return np.asarray(sums[mirror][..., _MIRRORED[: sums.shape[2]]] * np.array([[1], [-1], [1]], np.float32))


def _pooled(scatter: Array, means: Array, counts: Array) -> Array:
    """The covariance that all points share. Until labels show it, it is like that between different points' patches."""
    between = (means - means.mean(axis=0)).T @ (means - means.mean(axis=0))
    assumed = between * (_ASSUMED_VARIANCE * len(between) / max(float(np.trace(between)), 1e-6))
    covariance = (scatter + len(counts) * assumed) / max(float(counts.sum()), len(counts))
    variance = max(float(np.trace(covariance)) / len(covariance), 1e-5)
    return np.asarray(_POOLED_SHARE * covariance + (1 - _POOLED_SHARE) * variance * np.eye(len(covariance)), np.float32)
