"""How far a found shape is from a label. Points that the label does not place are not scored."""

from __future__ import annotations

import cv2
import numpy as np

from aamcore.arrays import Floats, Points
from aamcore.geometry import Mesh, nearest_on, trace
from aamcore.model import mesh_of
from aamcore.shapes import Shape

_OVERLAP_GRID = 600
_SUBPIXEL_BITS = 4


def point_errors(found: Points, truth: Shape) -> Floats:
    """(n,): each point's distance from its label in pixels, or NaN."""
    return np.where(truth.placed, np.linalg.norm(found - truth.points, axis=1), np.nan)


def point_to_point(found: Points, truth: Shape) -> float:
    """The mean distance between corresponding points."""
    return float(point_errors(found, truth)[truth.placed].mean())


def point_to_curve(found: Points, truth: Shape) -> float:
    """The mean distance from each point to the label's line for its own path, which forgives sliding along it."""
    errors = point_errors(found, truth)
    for path, span in zip(truth.scheme.paths, truth.scheme.spans, strict=True):
        if path.connected and path.size > 1:
            line = trace(truth.points[span], closed=path.closed)
            errors[span] = np.minimum(errors[span], nearest_on(line, found[span]).distance)
    return float(errors[truth.placed].mean())


def overlap(found: Points, truth: Shape) -> float:
    """Intersection over union of the regions that a model of each shape would cover. NaN if neither has an area."""
    both = np.array([found, np.where(truth.present[:, None], truth.points, found)])
    both -= both.min(axis=(0, 1))
    both *= (_OVERLAP_GRID - 1) / (both.max() or 1)
    ours, theirs = (_filled(mesh_of(points, truth.scheme)) for points in both)
    union = np.count_nonzero(ours | theirs)
    return np.count_nonzero(ours & theirs) / union if union else float("nan")


def _filled(mesh: Mesh) -> np.typing.NDArray[np.uint8]:
    grid = np.zeros((_OVERLAP_GRID, _OVERLAP_GRID), np.uint8)
    for corners in np.rint(mesh.vertices[mesh.triangles] * 2**_SUBPIXEL_BITS).astype(np.int32):
        cv2.fillConvexPoly(grid, corners, [1], cv2.LINE_8, _SUBPIXEL_BITS)
    return grid
