"""Curves through landmarks: smoothing, even spacing and distance.

The smooth curve is a cubic spline that keeps a circle round, however few and uneven the points on it are.
Moving one point changes only the two segments on either side of it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aamcore.geometry.similarity import as_complex, as_points
from aamcore.support.arrays import Array, Floats, Indices, Points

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
    chords = np.diff(as_complex(knots))
    lengths = np.maximum(np.abs(chords), 1e-12)
    headings = chords / lengths
    tangents = _tangents(headings, lengths, closed)
    # A cubic follows a circular arc when its end speeds are the chord over cos² of a quarter of the arc's angle.
    leaving, arriving = (
        2 * lengths * end / (1 + np.maximum((end * headings.conj()).real, 0)) for end in (tangents[:-1], tangents[1:])
    )
    controls = np.stack([knots[:-1], as_points(leaving), knots[1:], as_points(arriving)], axis=1)
    return np.concatenate([(_HERMITE @ controls).reshape(-1, 2), knots[-1:]])


def _tangents(headings: Array, lengths: Floats, closed: bool) -> Array:
    """At each knot, the direction of the circle through it and its two neighbours. It fades at a hairpin."""
    if closed:
        headings, lengths = (np.concatenate([values[-1:], values, values[:1]]) for values in (headings, lengths))
    inner = (headings[:-1] * lengths[1:] + headings[1:] * lengths[:-1]) / (lengths[:-1] + lengths[1:])
    inner /= np.maximum(np.abs(inner), 0.5)
    if closed:
        return np.asarray(inner)
    if len(inner) == 0:
        return np.concatenate([headings, headings])
    return np.concatenate([headings[:1] ** 2 * inner[:1].conj(), inner, headings[-1:] ** 2 * inner[-1:].conj()])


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
