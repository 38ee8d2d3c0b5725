"""Which side of each path its points move with.

The inner edge of a lip is where two motions meet, so flow read there blends the lip's with that of the teeth
or the other lip. It has to be read a little way into the lip. The side that carries a path shows itself in
the video: it moves as the path does, only more, since the path's own flow is diluted by the other side's.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from aamcore.geometry import as_complex, as_points, diagonal
from aamcore.imaging import FLOW_PATCH, read_at
from aamcore.shapes import Scheme
from aamcore.support.arrays import Array, Floats, Points
from aamcore.tracking.roi import DIAGONAL

_REACH = 0.65 * FLOW_PATCH
_MOST_REACH = 0.1
"""Of the path's diagonal: what carries a small path, such as an eyelid, is small too."""
_SHUT = 0.01
"""A closed path with less area than this, over its diagonal squared, is a gap that has shut."""
_NO_AREA = 0.003
"""With less than this, which way round it was traced is lost in the noise of labelling."""
_ENOUGH_MOTION = 0.3
"""Squared pixels of flow across a path, for each of its points, before the video is believed."""
_LEAST_LEAD = 0.5
_SHORTFALL = 0.2
"""Tissue moves less with its distance from a gap, and flow is smoothed across the gap, so it falls short by this."""


class PathSupport:
    """Learns which side of each path to measure its points' flow on."""

    def __init__(self, scheme: Scheme, shapes: Sequence[Points]) -> None:
        self._scheme = scheme
        shares = np.array([diagonal(shapes[0][span]) for span in scheme.spans]) / max(diagonal(shapes[0]), 1e-9)
        self._reach = np.clip(_MOST_REACH * DIAGONAL * shares, 1e-3, _REACH)[scheme.path_of]
        self._sizes = np.array([path.size for path in scheme.paths])
        self._closed = np.array([path.closed for path in scheme.paths])[scheme.path_of]
        self._starts = np.array([span.start for span in scheme.spans])
        self._expected = np.array(
            [
                _outside_of_gap([shape[span] for shape in shapes]) if path.closed and path.size > 2 else 0
                for path, span in zip(scheme.paths, scheme.spans, strict=True)
            ]
        )
        self._agreement = np.zeros((3, len(scheme.paths)))
        self._side = self._expected[scheme.path_of, None]

    def supports(self, points: Points) -> Points:
        """Where to read the flow that moves these points of a coarse picture."""
        return points + self._side * self._across(points) if self._side.any() else points

    def widened(self, steps: Floats, points: Floats) -> Floats:
        """The (..., n, 2) `steps` of these `points`, with a gap's opening or closing made up for what flow misses."""
        if not (is_gap := self._closed[:, None] & (self._side != 0)).any():
            return steps
        normals = is_gap * self._across(points) / self._reach[:, None]
        of_path = (np.add.reduceat(steps, self._starts, axis=-2) / self._sizes[:, None])[..., self._scheme.path_of, :]
        return np.asarray(steps + _SHORTFALL * np.vecdot(steps - of_path, normals)[..., None] * normals)

    def learn(self, flow: Array, points: Points) -> None:
        across = self._across(points)
        motion = read_at(flow, points + np.array([-1, 0, 1])[:, None, None] * across)
        of_path = (np.add.reduceat(motion, self._starts, axis=1) / self._sizes[:, None])[:, self._scheme.path_of]
        common = np.where(self._closed[:, None], of_path, motion.mean(axis=1, keepdims=True))
        crossing = np.vecdot(motion - common, across) / self._reach
        self._agreement += np.add.reduceat(crossing * crossing[1], self._starts, axis=1)
        right, own, left = self._agreement
        leads = (np.maximum(left, right) > own) & (np.abs(left - right) > _LEAST_LEAD * own)
        side = np.where(leads & (own > _ENOUGH_MOTION * self._sizes), np.sign(left - right), self._expected)
        self._side = side[self._scheme.path_of, None]

    def _across(self, points: Points) -> Floats:
        """(n, 2): to the left of the path, on screen. It is shorter at a sharp corner, and 0 off a path."""
        places = as_complex(points)
        previous, following = self._scheme.neighbours.T
        legs = np.array([places - places[..., previous], places[..., following] - places])
        joined = np.maximum((self._scheme.neighbours != np.arange(len(previous))[:, None]).sum(axis=1), 1)
        return as_points(-1j * self._reach * (legs / (np.abs(legs) + 1e-9)).sum(axis=0) / joined)


def _outside_of_gap(outlines: Sequence[Points]) -> int:
    """1 or -1 for the outer side of an outline that is seen shut, and otherwise 0."""
    rings = as_complex(np.array(outlines))
    sizes = np.array([diagonal(outline) for outline in outlines]) + 1e-9
    areas = (rings.conj() * np.roll(rings, -1, axis=1)).imag.sum(axis=1) / 2 / sizes**2
    if np.abs(areas).min() > _SHUT:
        return 0
    return -1 if areas.mean() < -_NO_AREA else 1  # the usual schemes for eyes and lips go clockwise
