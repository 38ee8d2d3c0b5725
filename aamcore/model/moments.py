"""Running sums of the labelled patches. Adding or removing one label costs the same however many there are."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from operator import call

import numpy as np

from aamcore.model.exemplar import Exemplar
from aamcore.model.feature_pyramid import PATCH_VALUES, FeaturePyramid
from aamcore.model.reference_shape import ReferenceShape
from aamcore.support.arrays import Array
from aamcore.support.parallel import in_parallel
from aamcore.support.progress import Progress

_STEPS = np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])
SLOPE_SHARE = 0.8
"""How a patch's slope varies between labels is noise too: as much as a miss of this many pixels would show."""
_MOST_RUNS = 128
_BATCH_POINTS = 4_000
"""The points of all the exemplars that are read at once."""
_FEW = 16


@dataclass(frozen=True, eq=False)
class Moments:
    """Sums and products of the labelled patches.

    For each of n points, at one size. A label gives three rows of d values: the patch, and its x and y slopes.
    """

    counts: Array
    """(n,): the labels that show the point."""
    sums: Array
    """(n, 3, d)"""
    products: Array
    """(runs, d, d): the sum of each row's outer product with itself, over each of `point_runs`."""


def point_runs(count: int) -> list[slice]:
    """The consecutive points that share a covariance. Only in a very dense shape does a run have more than one."""
    edges = np.linspace(0, count, min(count, _MOST_RUNS) + 1).round().astype(int).tolist()
    return [slice(*pair) for pair in pairwise(edges)]


def update_moments(
    frame: ReferenceShape,
    sizes: Sequence[int],
    added: Sequence[Exemplar],
    removed: Sequence[Exemplar] = (),
    before: Sequence[Moments] | None = None,
    progress: Progress | None = None,
) -> list[Moments]:
    """The moments at each size, which are those `before` with some exemplars added and others removed."""
    count = len(frame.reference)
    runs, batch_size = point_runs(count), min(_BATCH_POINTS // count, 64)
    if before is None:
        shapes = (count,), (count, 3, PATCH_VALUES), (len(runs), PATCH_VALUES, PATCH_VALUES)
        moments = [Moments(*(np.zeros(shape, np.float32) for shape in shapes)) for _ in sizes]
    else:
        moments = [Moments(old.counts.copy(), old.sums.copy(), old.products.copy()) for old in before]
    for change, exemplars in (np.add, added), (np.subtract, removed):
        for first in range(0, len(exemplars), batch_size):
            (progress or Progress()).update(first, len(exemplars), "Learning the patches")
            batch = exemplars[first : first + batch_size]
            rows = np.zeros((len(sizes), count, len(batch), 3, PATCH_VALUES), np.float32)
            work = [partial(_observe, exemplar, frame, sizes, rows[:, :, k]) for k, exemplar in enumerate(batch)]
            shown = np.array(list(in_parallel(call, work) if len(work) > _FEW else map(call, work))).sum(axis=0)
            for total, own in zip(moments, rows, strict=True):
                change(total.counts, shown, out=total.counts)
                change(total.sums, own.sum(axis=1), out=total.sums)
                for product, run in zip(total.products, runs, strict=True):
                    point_rows = own[run].reshape(-1, PATCH_VALUES)
                    change(product, point_rows.T.copy() @ point_rows, out=product)
    return moments


def _observe(exemplar: Exemplar, frame: ReferenceShape, sizes: Sequence[int], rows: Array) -> Array:
    """Fill the (sizes, n, 3, d) rows of the points that the exemplar shows, and say which those are."""
    features, points, placed = FeaturePyramid(exemplar.image), exemplar.points, exemplar.shape.placed
    shown = placed & features.shows(points)
    pose = frame.pose_of(points, placed)
    for size, out in zip(sizes, rows, strict=True):
        view = features.view(points[placed], pose, size)
        at = view.into(points[placed]) + _STEPS[:, None]
        patch, right, left, below, above = view.patches(at.reshape(-1, 2)).reshape(len(_STEPS), at.shape[1], -1)
        values = patch.shape[1]
        out[placed, 0, :values] = patch
        out[placed, 1, :values] = SLOPE_SHARE / 2 * (right - left)
        out[placed, 2, :values] = SLOPE_SHARE / 2 * (below - above)
    rows[:, ~shown] = 0
    return shown.astype(np.float32)
