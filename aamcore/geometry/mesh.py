"""The triangles that cover a shape, with its holes and concavities left out."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from aamcore.geometry.similarity import as_complex, as_points, diagonal
from aamcore.support.arrays import Array, Floats, Indices, Mask, Points

_COMPASS = np.exp(2j * np.pi * np.arange(16) / 16)


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Points
    """The landmarks, then the points of the margin."""
    triangles: Indices
    """(t, 3)"""
    anchors: Indices
    """For each point of the margin, the landmark that it moves with."""

    @classmethod
    def over(
        cls,
        points: Points,
        segments: Indices | None = None,
        outlines: Sequence[Sequence[int]] = (),
        holes: Sequence[Sequence[int]] = (),
        margin: float = 0,
        into_holes: bool = False,
    ) -> Mesh:
        """Cover the inside of the `outlines`, or the convex hull if some point is not within them, less the `holes`.

        No triangle crosses one of the (m, 2) `segments`. A `margin` widens the region outwards, and maybe `into_holes`.
        """
        segments = np.empty((0, 2), np.intp) if segments is None else segments
        triangles = _triangulate(points, segments)
        centres = points[triangles].mean(axis=1)
        kept = _within(points, outlines, centres) | (not encloses(points, outlines))
        body = cls(points, triangles[kept & ~_within(points, holes, centres)], np.empty(0, np.intp))
        return body._widened(margin, segments, () if into_holes else holes) if margin > 0 else body

    @property
    def area(self) -> float:
        a, b, c = as_complex(self.vertices)[self.triangles].T
        return float(np.abs(_turn(a, b, c)).sum() / 2)

    @property
    def edges(self) -> Indices:
        """(e, 2), each once."""
        return np.unique(_sides(self.triangles), axis=0)

    @property
    def border(self) -> Indices:
        """(e, 2): the edges that only one triangle has."""
        edges, uses = np.unique(_sides(self.triangles), axis=0, return_counts=True)
        return np.asarray(edges[uses == 1])

    def carried(self, landmarks: Points) -> Points:
        """All the vertices, given the (..., n, 2) landmarks. The margin turns and grows with the shape."""
        if not len(self.anchors):
            return landmarks
        moved = as_complex(landmarks)
        return as_points(np.concatenate([moved, moved @ self._carrier], axis=-1))

    def folded(self, landmarks: Points) -> Mask:
        """(t,): the triangles that these landmarks turn over."""
        before, after = (_turn(*as_complex(v)[self.triangles].T) for v in (self.vertices, self.carried(landmarks)))
        return np.asarray(before * after < 0)

    @cached_property
    def _carrier(self) -> Array:
        """(landmarks, margin), complex: each point of the margin is its anchor plus an offset, turned by the pose."""
        landmarks, margin = np.split(as_complex(self.vertices), [-len(self.anchors)])
        centred = landmarks - landmarks.mean()
        carrier = np.outer(centred.conj() / np.vdot(centred, centred), margin - landmarks[self.anchors])
        carrier[self.anchors, np.arange(len(margin))] += 1
        return carrier

    def _widened(self, margin: float, segments: Indices, holes: Sequence[Sequence[int]]) -> Mesh:
        points = self.vertices
        rim = self.border if len(self.triangles) else np.concatenate([segments, np.c_[: len(points), : len(points)]])
        owners = _spread_out(points, np.unique(rim), margin / 4).repeat(len(_COMPASS))
        candidates = points[owners] + as_points(np.resize(margin * _COMPASS, len(owners)))
        free = (_distances(points[rim], candidates) > 0.95 * margin) & ~self._covers(candidates)
        chosen = _spread_out(candidates, np.flatnonzero(free & ~_within(points, holes, candidates)), margin)
        vertices = np.concatenate([points, candidates[chosen]])
        triangles = _triangulate(vertices, np.concatenate([segments, rim]))
        centres = vertices[triangles].mean(axis=1)
        near = (_distances(points[rim], centres) < margin) & (triangles.min(axis=1) < len(points))
        return Mesh(
            vertices, triangles[(near | self._covers(centres)) & ~_within(points, holes, centres)], owners[chosen]
        )

    def _covers(self, places: Points) -> Mask:
        return _crossed_oddly(self.vertices[self.border], places)


def _turn(a: Array, b: Array, c: Array) -> Array:
    """Twice the signed area of the triangles with these complex corners."""
    return np.asarray(((b - a).conjugate() * (c - a)).imag)


def _sides(triangles: Indices) -> Indices:
    return np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)


def _crossed_oddly(lines: Floats, places: Points) -> Mask:
    """Whether a ray from each place crosses an odd number of the (m, 2, 2) lines."""
    odd = np.zeros(len(places), bool)
    x, y = places.T
    for (x0, y0), (x1, y1) in lines:
        if y0 != y1:
            odd ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return odd


def encloses(points: Points, outlines: Sequence[Sequence[int]]) -> bool:
    """Whether every point is on or within one of the outlines, so that they bound the shape."""
    others = np.delete(points, [index for outline in outlines for index in outline], axis=0)
    return not len(others) or bool(_within(points, outlines, others).all())


def _within(points: Points, polygons: Sequence[Sequence[int]], places: Points) -> Mask:
    inside = np.zeros(len(places), bool)
    for polygon in polygons:
        inside |= _crossed_oddly(points[np.column_stack([polygon, np.roll(polygon, -1)])], places)
    return inside


def _distances(lines: Floats, places: Points) -> Floats:
    """From each place to the nearest of the (m, 2, 2) lines."""
    least, spots = np.full(len(places), np.inf), as_complex(places)
    for start, end in as_complex(lines):
        along = ((spots - start) / (end - start)).real.clip(0, 1) if end != start else 0
        np.minimum(least, np.abs(spots - start - along * (end - start)), out=least)
    return least


def _spread_out(places: Points, indices: Indices, gap: float) -> Indices:
    """Some of the indices, whose places are all at least `gap` apart."""
    spots, chosen = as_complex(places), []
    while len(indices):
        chosen.append(indices[0])
        indices = indices[np.abs(spots[indices] - spots[indices[0]]) >= gap]
    return np.array(chosen, np.intp)


def _triangulate(points: Points, segments: Indices) -> Indices:
    """Delaunay's triangles, flipped until the segments are among their edges. None for points on a line."""
    from scipy.spatial import Delaunay, QhullError

    try:
        triangles = Delaunay(points).simplices
    except QhullError:
        return np.empty((0, 3), np.intp)
    spots = as_complex(points)
    flips = _Flips(spots, triangles)
    for start, end in np.sort(segments, axis=1).tolist():
        flips.recover(start, end)
    found = flips.triangles()
    return np.asarray(found[np.abs(_turn(*spots[found].T)) > 1e-9 * diagonal(points) ** 2])


class _Flips:
    """Edge recovery (Sloan 1993). Each edge, lower index first, maps to the corners that face it."""

    def __init__(self, spots: Array, triangles: Indices) -> None:
        self._spots = spots
        self._facing: dict[tuple[int, int], set[int]] = {}
        for corners in np.sort(triangles, axis=1).tolist():
            for facing, ends in zip(corners[::-1], ((0, 1), (0, 2), (1, 2)), strict=True):
                self._facing.setdefault((corners[ends[0]], corners[ends[1]]), set()).add(facing)
        self._fixed: set[tuple[int, int]] = set()

    def recover(self, start: int, end: int) -> None:
        """Make this an edge, unless it crosses an earlier one."""
        if (start, end) not in self._facing and start != end:
            edges = np.array(list(self._facing))
            waiting = deque((a, b) for a, b in edges[self._cross(start, end, *edges.T)].tolist())
            if self._fixed.intersection(waiting):
                return
            for _ in range(4 * len(waiting) ** 2):  # a bound for segments that pass through a third point
                if not waiting:
                    break
                edge = waiting.popleft()
                other = sorted(self._facing[edge])
                if len(other) == 2 and self._cross(*edge, *other):  # the two triangles make a convex figure
                    edge = self._flip(edge, (other[0], other[1]))
                if self._cross(start, end, *edge):
                    waiting.append(edge)
        self._fixed.add((start, end))

    def triangles(self) -> Indices:
        found = [(a, b, c) for (a, b), facing in self._facing.items() for c in facing if c > b]
        return np.array(sorted(found), np.intp).reshape(-1, 3)

    def _cross(self, *ends: int | Indices) -> Array:
        """Whether the line between the first two crosses that between the last two, away from their ends."""
        a, b, c, d = (self._spots[end] for end in ends)
        apart = (a != c) & (a != d) & (b != c) & (b != d)
        return np.asarray(apart & (_turn(a, b, c) * _turn(a, b, d) < 0) & (_turn(c, d, a) * _turn(c, d, b) < 0))

    def _flip(self, old: tuple[int, int], new: tuple[int, int]) -> tuple[int, int]:
        del self._facing[old]
        self._facing[new] = set(old)
        ring = [old[0], new[0], old[1], new[1], old[0]]
        for a, b in pairwise(ring):
            self._facing[min(a, b), max(a, b)] ^= {*old, *new} - {a, b}
        return new
