"""What the points of a label are: their paths, skeleton, names and mirror pairs."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from aamcore.support.arrays import Indices
from aamcore.support.errors import ShapeError

MOST_POINTS = 10_000


@dataclass(frozen=True)
class LandmarkPath:
    """A run of consecutive points. An isolated point is an open path of size 1."""

    size: int
    closed: bool = False
    inside: bool = False
    hole: bool = False
    artificial: bool = False
    connected: bool = True
    """False for loose points that share a path number but have no line between them."""
    smooth: bool = False
    name: str = ""
    colour: str = ""
    """`#rrggbb`, or empty for the theme's choice."""


@dataclass(frozen=True)
class Landmark:
    name: str = ""
    spaced: bool = False
    """True where the point only lies evenly between its path's anchors, which are the other points."""
    colour: str = ""


@dataclass(frozen=True)
class Scheme:
    """`landmarks` has an entry for each point; left empty, it is filled with unnamed ones."""

    paths: tuple[LandmarkPath, ...] = ()
    landmarks: tuple[Landmark, ...] = ()
    mirror_pairs: tuple[tuple[int, int], ...] = ()
    """Points that change places in a mirror. Where there are any, the other points lie on the midline."""
    edges: tuple[tuple[int, int], ...] = ()
    """A skeleton: lines between any pairs of points, beside the paths. Each keeps its direction, as other tools do."""
    first_number: int = 0
    """What people call the first point: 0, or 1 as in tpsDig and geomorph. Indices always count from 0."""

    def __post_init__(self) -> None:
        if any(path.size < 1 for path in self.paths):
            raise ShapeError("A path needs at least one point.")
        if self.size > MOST_POINTS:
            raise ShapeError(f"A shape can have {MOST_POINTS:,} points, and this one has {self.size:,}.")
        if not self.landmarks:
            object.__setattr__(self, "landmarks", (Landmark(),) * self.size)
        if len(self.landmarks) != self.size:
            raise ShapeError(f"The paths hold {self.size} points, but {len(self.landmarks)} are described.")
        paired = [index for pair in self.mirror_pairs for index in pair]
        if len(set(paired)) < len(paired) or not all(0 <= index < self.size for index in paired):
            raise ShapeError("A mirror pair must join two points of the scheme that have no other partner.")
        if any(
            first == second or not (0 <= first < self.size and 0 <= second < self.size) for first, second in self.edges
        ):
            raise ShapeError("An edge must join two different points of the scheme.")
        distinct: dict[frozenset[int], tuple[int, int]] = {}
        for first, second in self.edges:
            distinct.setdefault(frozenset((first, second)), (int(first), int(second)))
        object.__setattr__(self, "edges", tuple(distinct.values()))

    @classmethod
    def isolated(cls, count: int) -> Scheme:
        """`count` points with no lines between them."""
        return cls((LandmarkPath(1),) * count)

    @cached_property
    def size(self) -> int:
        return sum(path.size for path in self.paths)

    @cached_property
    def spans(self) -> tuple[range, ...]:
        """The point indices of each path."""
        return tuple(range(*ends) for ends in pairwise(accumulate((path.size for path in self.paths), initial=0)))

    @cached_property
    def path_of(self) -> Indices:
        """(n,): the path that each point lies on."""
        return np.repeat(np.arange(len(self.paths)), [path.size for path in self.paths]).astype(np.intp)

    @cached_property
    def neighbours(self) -> Indices:
        """(n, 2): each point's previous and next point, or itself where there is none."""
        links = np.arange(self.size)[:, None].repeat(2, axis=1)
        for path, span in zip(self.paths, self.spans, strict=True):
            if path.connected:
                steps = np.arange(path.size)[:, None] + [-1, 1]
                links[span] = span.start + (steps % path.size if path.closed else steps.clip(0, path.size - 1))
        return links

    @cached_property
    def segments(self) -> Indices:
        """(m, 2): the two ends of each line of the paths."""
        starts = np.flatnonzero(self.neighbours[:, 1] != np.arange(self.size))
        return np.column_stack([starts, self.neighbours[starts, 1]])

    @cached_property
    def lines(self) -> Indices:
        """(m, 2): the two ends of each line that is drawn: the paths' segments, then the other edges."""
        on_paths = {frozenset(segment) for segment in self.segments.tolist()}
        others = [edge for edge in self.edges if frozenset(edge) not in on_paths]
        return np.vstack([self.segments, np.array(others, np.intp).reshape(-1, 2)])

    @cached_property
    def layout(self) -> bytes:
        """Equal for two schemes whose paths are alike, whatever their names, flags and skeletons."""
        return self.neighbours.tobytes()

    @cached_property
    def mirror_order(self) -> Indices | None:
        """(n,): each point's counterpart in a mirror; None without mirror pairs."""
        if not self.mirror_pairs:
            return None
        order, pairs = np.arange(self.size), np.array(self.mirror_pairs)
        order[pairs] = pairs[:, ::-1]
        return order

    @cached_property
    def sliders(self) -> Indices:
        """(k, 3): each semilandmark between its two neighbours.

        They are the evenly spaced points or, in a scheme that has none, the unnamed points within paths.
        """
        spaced = np.array([landmark.spaced for landmark in self.landmarks], bool)
        chosen = spaced if spaced.any() else np.array([not landmark.name for landmark in self.landmarks], bool)
        indices = np.flatnonzero(chosen & (self.neighbours != np.arange(self.size)[:, None]).all(axis=1))
        return np.column_stack([self.neighbours[indices, 0], indices, self.neighbours[indices, 1]])

    def number(self, index: int) -> int:
        """What people call the point at this index."""
        return index + self.first_number

    def point_name(self, index: int) -> str:
        return self.landmarks[index].name or str(self.number(index))

    def to_json(self) -> dict[str, Any]:
        """As `asdict`, whose deep copies would take most of the time of a change of scheme."""
        parts = {name: tuple(vars(each).copy() for each in getattr(self, name)) for name in ("paths", "landmarks")}
        return {name: getattr(self, name) for name in self.__dataclass_fields__} | parts

    @classmethod
    def from_json(cls, fields: Any) -> Scheme:
        """The inverse of `to_json`, for data that is not trusted."""
        try:
            return cls(
                tuple(_record(LandmarkPath(1), path) for path in fields["paths"]),
                tuple(_record(Landmark(), landmark) for landmark in fields.get("landmarks", ())),
                tuple((int(left), int(right)) for left, right in fields.get("mirror_pairs", ())),
                tuple((int(first), int(second)) for first, second in fields.get("edges", ())),
                int(bool(fields.get("first_number"))),
            )
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise ShapeError(f"This is not a scheme of points: {error}") from error


def _record(template: Any, fields: dict[str, Any]) -> Any:
    """A record of the template's class, whose fields have the template's types."""
    for name, value in fields.items():
        if type(value) is not type(getattr(template, name)):
            raise TypeError(f"{name} cannot be {value!r}")
    return type(template)(**fields)
