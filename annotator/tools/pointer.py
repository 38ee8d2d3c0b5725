"""What the tools are told about the mouse, and what lies under it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aamcore.geometry import CURVE_STEPS, nearest_on, trace
from aamcore.shapes import LandmarkPath, Shape
from aamcore.support.arrays import Floats, Points

POINT_REACH = 9.0
"""How near the pointer must come to take hold of a point, in screen pixels."""
LINE_REACH = 5.0


@dataclass(frozen=True, eq=False)
class Pointer:
    at: Floats
    """(x, y) in the image."""
    zoom: float
    """Screen pixels to an image pixel."""
    shift: bool = False
    ctrl: bool = False

    def distance(self, points: Floats) -> Floats:
        """To each of (..., 2) points, in screen pixels. A missing point is infinitely far."""
        return np.asarray(np.nan_to_num(np.linalg.norm(points - self.at, axis=-1) * self.zoom, nan=np.inf))


class Drag:
    """What happens between a press and its release."""

    focus: Floats | None = None
    """The place in the image that the loupe should show."""
    box: Points | None = None
    """Two corners of a rubber band."""

    def move(self, pointer: Pointer) -> None:
        pass

    def release(self) -> None:
        pass

    def cancel(self) -> None:
        pass


class Tool:
    def press(self, pointer: Pointer) -> Drag | None:
        """None leaves the press to the canvas, which pans, or calls `click` if the mouse stays where it is."""
        return None

    def click(self, pointer: Pointer) -> None:
        pass

    def double_click(self, pointer: Pointer) -> bool:
        """False has it treated as one more press."""
        return False


class LineHit(NamedTuple):
    path: int
    place: int
    """How many of the path's points come before the hit."""
    foot: Floats


def path_line(shape: Shape, number: int) -> Points:
    """The polyline of a path. Missing points leave gaps, and the rest of such a path is shown straight."""
    path, span = shape.scheme.paths[number], shape.scheme.spans[number]
    points = shape.points[span.start : span.stop]
    return trace(points, closed=path.closed, smooth=path.smooth and not np.isnan(points).any())


def point_at(shape: Shape, pointer: Pointer, preferred: tuple[int, ...] = ()) -> int | None:
    """The nearest point in reach. Of points that lie on top of each other, a preferred one."""
    if not shape.scheme.size:
        return None
    distances = pointer.distance(shape.points)
    distances[[index for index in preferred if index < len(distances)]] -= 1
    nearest = int(distances.argmin())
    return nearest if distances[nearest] <= POINT_REACH else None


def line_at(shape: Shape, pointer: Pointer) -> LineHit | None:
    hit, reach = None, LINE_REACH / pointer.zoom
    for number, path in enumerate(shape.scheme.paths):
        if path.connected and path.size > 1:
            line = path_line(shape, number)
            distance, foot, segment = nearest_on(line, pointer.at[None])
            if distance[0] <= reach:
                hit, reach = LineHit(number, int(segment[0]) // _steps(line, path) + 1, foot[0]), distance[0]
    return hit


def edge_at(shape: Shape, pointer: Pointer) -> tuple[int, int] | None:
    """The nearest edge of the skeleton in reach."""
    edges = [edge for edge in shape.scheme.edges if shape.present[list(edge)].all()]
    distances = [nearest_on(shape.points[list(edge)], pointer.at[None])[0][0] for edge in edges]
    return edges[int(np.argmin(distances))] if min(distances, default=np.inf) <= LINE_REACH / pointer.zoom else None


def midway(shape: Shape, number: int, place: int) -> Floats:
    """The middle of the line that leaves a path's point number `place`."""
    line = path_line(shape, number)
    steps = _steps(line, shape.scheme.paths[number])
    return np.asarray((line[place * steps + steps // 2] + line[place * steps + (steps + 1) // 2]) / 2)


def _steps(line: Points, path: LandmarkPath) -> int:
    return CURVE_STEPS if len(line) > path.size + 1 else 1
