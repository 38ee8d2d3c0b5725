"""The box round a selection, whose handles move, scale and rotate it."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from aamcore.geometry import Similarity
from aamcore.support.arrays import Floats, Points
from annotator.tools.pointer import Pointer

_PADDING = 16.0
"""In screen pixels, like the next two. It keeps the handles clear of the points."""
_STALK = 22.0
_REACH = 7.0
_ANGLE_STEP = np.radians(15)
_LEAST_SCALE = 0.02


class Handle(Enum):
    MOVE = auto()
    SCALE = auto()
    WIDEN = auto()
    HEIGHTEN = auto()
    ROTATE = auto()


@dataclass(frozen=True, eq=False)
class SelectionBox:
    """The box round the selected points, in the image's coordinates."""

    centre: Floats
    half: Floats
    zoom: float

    @classmethod
    def around(cls, points: Points, zoom: float) -> SelectionBox | None:
        """None for fewer than two points with a position."""
        known = points[np.isfinite(points[:, 0])]
        if len(known) < 2:
            return None
        low, high = known.min(axis=0), known.max(axis=0)
        return cls((low + high) / 2, (high - low) / 2 + _PADDING / zoom, zoom)

    @property
    def handles(self) -> list[tuple[Handle, Floats]]:
        sides = [(Handle.SCALE, (x, y)) for x in (-1, 1) for y in (-1, 1)]
        sides += [(Handle.WIDEN, (x, 0)) for x in (-1, 1)] + [(Handle.HEIGHTEN, (0, y)) for y in (-1, 1)]
        knob = self.centre - [0, self.half[1] + _STALK / self.zoom]
        return [(Handle.ROTATE, knob), *((handle, self.centre + self.half * side) for handle, side in sides)]

    def handle_at(self, pointer: Pointer) -> Handle | None:
        for handle, place in self.handles:
            if pointer.distance(place) <= _REACH:
                return handle
        return Handle.MOVE if (np.abs(pointer.at - self.centre) <= self.half).all() else None

    def transformed(self, points: Points, handle: Handle, start: Pointer, now: Pointer) -> Points:
        """The points after the handle is dragged from `start` to `now`. Shift rotates in steps."""
        if handle is Handle.MOVE:
            return points + (now.at - start.at)
        was, is_now = start.at - self.centre, now.at - self.centre
        if handle is Handle.ROTATE:
            angle = float(np.angle(complex(*is_now) / complex(*was)))
            return Similarity.about(self.centre, angle=angle - _off_step(angle) * now.shift)(points)
        # The padding does not grow, so it is left out of the ratio and the handle stays under the pointer.
        axes = np.array([handle is not Handle.HEIGHTEN, handle is not Handle.WIDEN])
        arm = np.sign(was) * np.maximum(self.half - _PADDING / self.zoom, _PADDING / self.zoom / 4) * axes
        scale = max(1 + float((is_now - was) @ arm / (arm @ arm)), _LEAST_SCALE)
        return np.asarray(self.centre + (points - self.centre) * np.where(axes, scale, 1))


def _off_step(angle: float) -> float:
    return float(angle - round(angle / _ANGLE_STEP) * _ANGLE_STEP)
