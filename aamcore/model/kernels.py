"""Smooth covariances over a shape's points, which stand in for the labels that a model does not have yet."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from aamcore.shapes import Scheme
from aamcore.support.arrays import Floats, Points


class KernelDeviations(NamedTuple):
    """Standard deviations, as shares of the diagonal, of independent kinds of displacement."""

    nearby: tuple[float, float, float]
    """Shared by points that are close, over each of `_REACHES`."""
    on_path: tuple[float, float, float]
    """Shared along a path, over each of `_PATH_REACHES`."""
    sliding: tuple[float, float, float]
    """The same, but only in the path's own direction."""


_REACHES = (0.5, 0.2, 0.08)
_PATH_REACHES = (0.4, 0.12, 1e-6)
_UNRELATED = 1e3

DEFORMATION = KernelDeviations((0.015, 0.008, 0.003), (0.007, 0.004, 0.003), (0.0045, 0.004, 0.003))
"""How a new shape differs from all that the labels span."""
LABEL_NOISE = KernelDeviations((0.003, 0.003, 0.003), (0.005, 0.0035, 0.005), (0.01, 0.0045, 0.003))
"""How a person's label differs from what the image shows."""


def covariance(mean: Points, scheme: Scheme, spread: KernelDeviations) -> Floats:
    """The (2n, 2n) covariance of x0, y0, x1, y1, ... `mean` has unit diagonal."""
    gaps, walks = np.linalg.norm(mean[:, None] - mean, axis=2), _path_distances(mean, scheme)
    nearby = [np.exp(-0.5 * (gaps / reach) ** 2) for reach in _REACHES]
    on_path = [(1 + r) * np.exp(-r) for r in (np.minimum(3**0.5 * walks / reach, 50) for reach in _PATH_REACHES)]
    tangents = mean[scheme.neighbours[:, 1]] - mean[scheme.neighbours[:, 0]]
    tangents = tangents / np.maximum(np.linalg.norm(tangents, axis=1, keepdims=True), 1e-9)

    def mixed(deviations: tuple[float, ...], kernels: list[Floats]) -> Floats:
        return np.tensordot(np.square(deviations), kernels, 1)

    total = np.einsum("ij,ia,jb->iajb", mixed(spread.sliding, on_path), tangents, tangents, order="C")
    either_way = mixed(spread.nearby + spread.on_path, nearby + on_path) + 1e-6 * np.eye(len(mean))
    for axis in 0, 1:
        total[:, axis, :, axis] += either_way
    return np.asarray(total.reshape(mean.size, mean.size))


def _path_distances(mean: Points, scheme: Scheme) -> Floats:
    distances = _UNRELATED * (1 - np.eye(len(mean)))
    for path, span in zip(scheme.paths, scheme.spans, strict=True):
        if path.connected and path.size > 1:
            steps = np.linalg.norm(mean[span] - np.roll(mean[span], 1, axis=0), axis=1)
            along = np.abs(np.subtract.outer(steps.cumsum(), steps.cumsum()))
            length = max(steps.sum(), 1e-9)
            # A closed path is measured by chords of a circle, which keeps the kernel positive definite.
            distances[np.ix_(span, span)] = length / np.pi * np.sin(np.pi * along / length) if path.closed else along
    return distances
