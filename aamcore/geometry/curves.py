"""Curves through landmarks: smoothing, even spacing and distance.

The smooth curve is a Catmull-Rom spline by chord length, which keeps an arc round however unevenly it was clicked.
Moving one point changes only the two segments on either side of it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aamcore.arrays import Floats, Indices, Points

CURVE_STEPS = 16
"""The straight pieces that stand for one segment of a smooth curve."""

_t = np.arange(CURVE_STEPS) / CURVE_STEPS
_HERMITE = np.column_stack([(1 + 2 * _t) * (1 - _t) ** 2, _t * (1 - _t) ** 2, _t**2 * (3 - 2 * _t), _t**2 * (_t - 1)])


class Nearest(NamedTuple):
    """For each of m points, the nearest place on a polyline."""

    distance: Floats
    foot: Points
    segment: Indices
    """The foot lies between this vertex and the next."""


def trace(points: Points, *, closed: bool = False, smooth: bool = False) -> Points:
    """The polyline that shows a path through (n, 2) points. A closed one ends where it began.

    Point i is vertex `i * CURVE_STEPS` of a smooth trace, and vertex i of a straight one.
    """
    knots = np.asarray(points, np.float64)
    if closed:
        knots = np.concatenate([knots, knots[:1]])
    if not smooth or len(knots) < 2:
        return knots
    chords = np.diff(knots, axis=0)
    times = np.maximum(np.hypot(*chords.T), 1e-12)[:, None]
    tangents = _tangents(chords / times, times, closed)
    controls = np.stack([knots[:-1], tangents[:-1] * times, knots[1:], tangents[1:] * times], axis=1)
    return np.concatenate([(_HERMITE @ controls).reshape(-1, 2), knots[-1:]])


def _tangents(slopes: Floats, times: Floats, closed: bool) -> Floats:
    """At each knot, the slope of the parabola through it and its two neighbours."""
    if closed:
        slopes, times = (np.concatenate([values[-1:], values, values[:1]]) for values in (slopes, times))
    inner = (slopes[:-1] * times[1:] + slopes[1:] * times[:-1]) / (times[:-1] + times[1:])
    if closed:
        return np.asarray(inner)
    if len(inner) == 0:
        return np.concatenate([slopes, slopes])
    return np.concatenate([2 * slopes[:1] - inner[:1], inner, 2 * slopes[-1:] - inner[-1:]])


def arc_lengths(polyline: Points) -> Floats:
    """(n,): the distance along the polyline to each vertex."""
    return np.concatenate([[0.0], np.cumsum(np.hypot(*np.diff(polyline, axis=0).T))])


def resample(
    points: Points, anchors: Sequence[int], counts: Sequence[int], *, closed: bool = False, smooth: bool = False
) -> list[Points]:
    """For each gap between anchors, that many points evenly spaced along the path, the anchors left out.

    `anchors` are rising indices into `points`. A closed path has one more gap, from the last anchor to the first.
    """
    line = trace(points, closed=closed, smooth=smooth)
    lengths = arc_lengths(line)
    marks = lengths[np.asarray(anchors, np.intp) * (CURVE_STEPS if smooth else 1)]
    if closed:
        marks = np.append(marks, marks[0] + lengths[-1])
    gaps = []
    for start, stop, count in zip(marks[:-1], marks[1:], counts, strict=True):
        wanted = np.linspace(start, stop, count + 2)[1:-1]
        wanted[wanted > lengths[-1]] -= lengths[-1] if closed else 0
        gaps.append(np.column_stack([np.interp(wanted, lengths, axis) for axis in line.T]))
    return gaps


def nearest_on(polyline: Points, points: Points) -> Nearest:
    """Where a polyline comes closest to each of (m, 2) points. A segment with a NaN end is a gap in the line."""
    line = polyline if len(polyline) > 1 else np.repeat(polyline, 2, axis=0)
    chords = np.diff(line, axis=0)
    offsets = np.asarray(points, np.float64)[:, None] - line[:-1]
    shares = ((offsets * chords).sum(axis=2) / np.maximum((chords**2).sum(axis=1), 1e-300)).clip(0, 1)
    misses = offsets - shares[..., None] * chords
    distances = np.nan_to_num(np.hypot(misses[..., 0], misses[..., 1]), nan=np.inf, posinf=np.inf)
    rows, segment = np.arange(len(offsets)), distances.argmin(axis=1)
    return Nearest(distances[rows, segment], points - misses[rows, segment], segment)
