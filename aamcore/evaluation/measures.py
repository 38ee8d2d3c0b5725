"""How far a found shape is from a label. Points that the label does not place are not scored."""

from __future__ import annotations

import cv2
import numpy as np

from aamcore.geometry import encloses, nearest_on, trace
from aamcore.model import rings_of
from aamcore.shapes import Scheme, Shape
from aamcore.support.arrays import Array, Floats, Points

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
    ours, theirs = (_filled(points, truth.scheme) for points in both)
    union = np.count_nonzero(ours | theirs)
    return np.count_nonzero(ours & theirs) / union if union else float("nan")


def _filled(points: Points, scheme: Scheme) -> Array:
    """The region of `mesh_of`, which takes many times as long to triangulate as to fill."""
    grid, fixed = (
        np.zeros((_OVERLAP_GRID, _OVERLAP_GRID), np.uint8),
        np.rint(points * 2**_SUBPIXEL_BITS).astype(np.int32),
    )
    outlines, holes = rings_of(scheme)
    body = [fixed[span] for span in outlines] if encloses(points, outlines) else [cv2.convexHull(fixed)]
    for value, polygons in ((1, body), (0, [fixed[span] for span in holes])):
        for polygon in polygons:
            if cv2.contourArea(polygon):
                cv2.fillPoly(grid, [polygon], [value], cv2.LINE_8, _SUBPIXEL_BITS)
    return grid
