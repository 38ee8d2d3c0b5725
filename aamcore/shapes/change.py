"""A change of scheme, made on one label and then carried to all the others."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from aamcore.geometry import Similarity, resample
from aamcore.shapes.scheme import Scheme
from aamcore.shapes.shape import PointState, Shape
from aamcore.support.arrays import Array, Points
from aamcore.support.errors import ShapeError

T = TypeVar("T")

NEW = -1
"""The source of a point that the old scheme does not have."""


@dataclass(frozen=True)
class Spacing:
    """New points that lie evenly along a path of the old scheme, in the gaps between its anchors."""

    path: int
    anchors: tuple[int, ...]
    """Counted from the start of the path."""
    counts: tuple[int, ...]

    def locate(self, shape: Shape) -> tuple[Points, Array]:
        """The new points on this label's own curve, and their states."""
        path, span = shape.scheme.paths[self.path], shape.scheme.spans[self.path]
        present = shape.present[span]
        if not present.any():
            return np.full((sum(self.counts), 2), np.nan), np.full(sum(self.counts), PointState.MISSING)
        # Missing points are bridged, so that they spoil only the gaps that they touch.
        steps = np.arange(path.size)
        period = path.size if path.closed else None
        points = np.column_stack(
            [np.interp(steps, steps[present], axis[present], period=period) for axis in shape.points[span].T]
        )
        gaps = resample(points, self.anchors, self.counts, closed=path.closed, smooth=path.smooth)
        ends = (*self.anchors[1:], self.anchors[0] + path.size)
        states = [
            _weakest(shape.states[span].take(range(start, end + 1), mode="wrap"))
            for start, end in zip(self.anchors[: len(gaps)], ends, strict=False)
        ]
        return np.concatenate([np.empty((0, 2)), *gaps]), np.repeat(states, self.counts)


def _weakest(states: Array) -> PointState:
    if (states == PointState.MISSING).any() or (states == PointState.ESTIMATED).any():
        return PointState.ESTIMATED
    return PointState.OCCLUDED if (states == PointState.OCCLUDED).any() else PointState.PLACED


@dataclass(frozen=True, eq=False)
class SchemeChange:
    """`before` is the shape on which the change was made, and `after` is what it became."""

    title: str
    """As a menu would put it: "Insert point"."""
    before: Shape
    scheme: Scheme
    sources: tuple[int, ...]
    """For each point of the new scheme, its index in the old one, or `NEW`."""
    drawn: tuple[tuple[float, float], ...] = ()
    """Where the new points were put on `before`, unless `spacing` places them."""
    spacing: Spacing | None = None

    @cached_property
    def added(self) -> list[int]:
        """The new points, as indices into the new scheme."""
        return [index for index, source in enumerate(self.sources) if source == NEW]

    @cached_property
    def removed(self) -> list[int]:
        """The points that go, as indices into the old scheme."""
        return sorted(set(range(self.before.scheme.size)) - set(self.sources))

    @cached_property
    def targets(self) -> dict[int, int]:
        """The new index of each old point that stays."""
        return {source: index for index, source in enumerate(self.sources) if source != NEW}

    @property
    def keeps_layout(self) -> bool:
        """True where only names, colours, flags or mirror pairs change."""
        return self.sources == tuple(range(self.before.scheme.size)) and self.scheme.layout == self.before.scheme.layout

    @cached_property
    def after(self) -> Shape:
        if self.spacing:
            return self.apply(self.before)
        return self._converted(self.before, np.reshape(self.drawn, (-1, 2)), PointState.PLACED)

    def apply(self, shape: Shape) -> Shape:
        """Any other shape of the old scheme, in the new one. Points that were drawn become estimates."""
        if shape.scheme.size != self.before.scheme.size:
            raise ShapeError(f"The change is for {self.before.scheme.size} points, not {shape.scheme.size}.")
        if self.spacing:
            return self._converted(shape, *self.spacing.locate(replace(shape, scheme=self.before.scheme)))
        estimates = carry(np.reshape(self.drawn, (-1, 2)), self.before.points, shape.points)
        return self._converted(shape, estimates, PointState.ESTIMATED)

    def renumber(self, by_point: Mapping[int, T]) -> dict[int, T]:
        """Pins, or anything else that is kept by point, under the new indices."""
        return {self.targets[index]: value for index, value in by_point.items() if index in self.targets}

    def _converted(self, shape: Shape, points: Points, states: Array | PointState) -> Shape:
        kept = shape.take(self.sources, self.scheme)
        new_points, new_states = kept.points.copy(), kept.states.copy()
        new_points[self.added], new_states[self.added] = points, states
        return replace(kept, points=new_points, states=new_states)

    def to_json(self) -> dict[str, Any]:
        """Enough to `apply` the change later."""
        return {
            "title": self.title,
            "old_scheme": self.before.scheme.to_json(),
            "old_points": self.before.points.tolist(),
            "scheme": self.scheme.to_json(),
            "sources": self.sources,
            "drawn": self.drawn,
            "spacing": self.spacing and (self.spacing.path, self.spacing.anchors, self.spacing.counts),
        }

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> SchemeChange:
        spacing = fields["spacing"]
        return cls(
            fields["title"],
            Shape(fields["old_points"], Scheme.from_json(fields["old_scheme"])),
            Scheme.from_json(fields["scheme"]),
            tuple(fields["sources"]),
            tuple((x, y) for x, y in fields["drawn"]),
            Spacing(spacing[0], tuple(spacing[1]), tuple(spacing[2])) if spacing else None,
        )


def completed(shape: Shape, mean: Points) -> Points:
    """The shape's points, with each missing one where the `mean` shape has it among its neighbours."""
    points, missing = shape.points.copy(), ~shape.present
    points[missing] = carry(mean[missing], mean, shape.points)
    return points


def carry(points: Points | Sequence[Sequence[float]], source: Points, target: Points) -> Points:
    """Move `points` as the nearby landmarks move from `source` to `target`, either of which may hold NaN.

    Each point gets its own similarity, weighted by nearness: the moving least squares of Schaefer, McPhail and
    Warren (2006). With no landmark to go by, the points stay.
    """
    carried = np.array(points, np.float64).reshape(-1, 2)
    known = np.isfinite(source + target).all(axis=1)
    if known.any():
        source, target = source[known], target[known]
        for point in carried:
            if np.isfinite(point).all():
                squares = ((source - point) ** 2).sum(axis=1)
                squares += 1e-6 * squares.mean() + 1e-12
                point[:] = Similarity.between(source, target, (squares.min() / squares) ** 2)(point)
    return carried
