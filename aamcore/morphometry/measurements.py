"""Named measurements of a shape's points, and how a project keeps them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum

import numpy as np

from aamcore.geometry import trace
from aamcore.labelset import Edit, HasSnapshot, Project
from aamcore.shapes import Scheme
from aamcore.support.arrays import Floats
from aamcore.support.errors import ShapeError

FIXED_COLUMNS = ("image", "frame", "time", "track", "unit", "centroid_size")
"""Of a table of measurements."""
_SETTING = "measurements"


class Measure(Enum):
    DISTANCE = "distance"
    ANGLE = "angle"
    """0 to 180 degrees: at the second of three points, or between the lines a→b and c→d of four."""
    LENGTH = "length"
    AREA = "area"
    RATIO = "ratio"
    """The distance a-b over b-c, or over c-d."""
    CENTROID_SIZE = "centroid size"

    def takes(self, count: int) -> bool:
        """Whether it can be made of so many points."""
        if self in (Measure.ANGLE, Measure.RATIO):
            return count in (3, 4)
        return count == 2 if self is Measure.DISTANCE else count >= (3 if self is Measure.AREA else 2)

    def unit(self, length: str) -> str:
        return {Measure.ANGLE: "°", Measure.RATIO: "", Measure.AREA: f"{length}²"}.get(self, length)


@dataclass(frozen=True)
class Measurement:
    name: str
    kind: Measure
    point_ids: tuple[int, ...]
    """The project's ids, so that it stays on its points when they are renumbered."""
    follows_path: bool = False
    """It is of the whole path that its points lie on, with its curve and any points that are added to it."""

    def __post_init__(self) -> None:
        if not self.name.strip() or self.name.casefold() in FIXED_COLUMNS:
            raise ShapeError(f"A measurement cannot be called {self.name!r}.")
        if not self.kind.takes(len(self.point_ids)):
            raise ShapeError(f"{self.name}: the {self.kind.value} of {len(self.point_ids)} points is not defined.")

    @classmethod
    def of(cls, project: Project, name: str, kind: Measure, points: Sequence[int]) -> Measurement:
        """Of these point indices. A length or area of exactly one path's points follows that path."""
        scheme = project.scheme or Scheme()
        if outside := [point for point in points if not 0 <= point < scheme.size]:
            raise ShapeError(f"There is no point {outside[0]}: the scheme has {scheme.size}, from 0.")
        paths = (span for path, span in zip(scheme.paths, scheme.spans, strict=True) if path.connected)
        follows_path = kind in (Measure.LENGTH, Measure.AREA) and any(sorted(points) == list(span) for span in paths)
        return cls(" ".join(name.split()), kind, tuple(project.point_ids[point] for point in points), follows_path)

    def points(self, project: Project) -> list[int]:
        """Its indices in the project's scheme. Empty if one that it needs has been deleted."""
        scheme, places = (
            project.scheme or Scheme(),
            {point_id: place for place, point_id in enumerate(project.point_ids)},
        )
        found = [places[point_id] for point_id in self.point_ids if point_id in places]
        if self.follows_path and found:
            return list(scheme.spans[scheme.path_of[found[0]]])
        return found if len(found) == len(self.point_ids) else []

    def values(self, shapes: Floats, project: Project) -> Floats:
        """(m,) for (m, n, 2) shapes, in their own units. NaN where it needs a point that is NaN."""
        if not (indices := self.points(project)) or project.scheme is None:
            return np.full(len(shapes), np.nan)
        points = shapes[:, indices]
        if self.follows_path and len(points):
            path = project.scheme.paths[project.scheme.path_of[indices[0]]]
            with np.errstate(invalid="ignore"):
                points = np.array([trace(each, closed=path.closed, smooth=path.smooth) for each in points])
        return _evaluate(self.kind, points)


def centroid_size(shapes: Floats) -> Floats:
    """(...,) for (..., n, 2): the root of the summed squared distances of the points from their mean."""
    return np.asarray(np.sqrt(np.square(shapes - shapes.mean(axis=-2, keepdims=True)).sum(axis=(-2, -1))))


def point_index(scheme: Scheme, word: str) -> int:
    """A point by its name, whatever the letter case, or by its index from 0."""
    for spelling in str, str.casefold:
        named = [index for index, landmark in enumerate(scheme.landmarks) if spelling(landmark.name) == spelling(word)]
        if len(named) == 1:
            return named[0]
        if named:
            raise ShapeError(f"{len(named)} points are called {word!r}. Give one by its index.")
    if word.isdecimal() and int(word) < scheme.size:
        return int(word)
    raise ShapeError(f"There is no point {word!r}. Give a name, or an index from 0 to {scheme.size - 1}.")


def saved_measurements(labels: HasSnapshot) -> list[Measurement]:
    """Those of the set's project. An entry that makes no sense is passed over."""
    found, stored = [], labels.snapshot.project.settings.get(_SETTING)
    for each in stored if isinstance(stored, list) else ():
        with suppress(AttributeError, LookupError, TypeError, ValueError):
            point_ids = tuple(map(int, each["point_ids"]))
            found.append(Measurement(each["name"], Measure(each["kind"]), point_ids, bool(each.get("follows_path"))))
    return found


def save_measurements(measurements: Iterable[Measurement]) -> Edit:
    """The edit that makes these the project's measurements. Of two with one name, the later stays."""
    stored = {
        each.name: {"name": each.name, "kind": each.kind.value, "point_ids": list(each.point_ids)}
        | ({"follows_path": True} if each.follows_path else {})
        for each in measurements
    }
    return Edit(settings={_SETTING: list(stored.values()) or None})


def _evaluate(kind: Measure, points: Floats) -> Floats:
    if kind is Measure.CENTROID_SIZE:
        return centroid_size(points)
    corners = points[..., 0] + 1j * points[..., 1]
    if kind is Measure.AREA:
        return np.asarray(np.abs((corners.conj() * np.roll(corners, -1, axis=1)).imag.sum(axis=1)) / 2)
    if kind in (Measure.DISTANCE, Measure.LENGTH):
        return np.asarray(np.abs(np.diff(corners, axis=1)).sum(axis=1))
    first, last = corners[:, 1] - corners[:, 0], corners[:, -1] - corners[:, -2]
    with np.errstate(divide="ignore", invalid="ignore"):
        if kind is Measure.RATIO:
            return np.where(last != 0, np.abs(first) / np.abs(last), np.nan)
        turn = np.abs(np.degrees(np.angle(last / first)))
    return np.where((first != 0) & (last != 0), 180 - turn if points.shape[1] == 3 else turn, np.nan)
