"""The tool that asks for points by name: the missing ones in turn, or the few that bring a proposal home."""

from __future__ import annotations

from collections.abc import Callable, Set

import numpy as np

from aamcore.labelset import Instance, Key
from aamcore.shapes import Landmark, Shape
from annotator.document import Document, Gesture, edits
from annotator.tools.drags import as_moves, warped_to_pins
from annotator.tools.pointer import Pointer, Tool
from annotator.tools.selection import blank

MOST_PINS = 3


class PlaceTool(Tool):
    """Places one named point with each click.

    The point that is asked for is the selected one, so the inset shows it and the list can choose another.
    """

    def __init__(self, document: Document, not_there: Callable[[Key], Set[int]]) -> None:
        self._document, self._not_there = document, not_there

    @property
    def wanted(self) -> int | None:
        selection = self._document.selection
        return selection[0] if len(selection) == 1 and self._document.shown else None

    def begin(self) -> None:
        document = self._document
        if document.shown is None and document.scheme and document.scheme.size:
            edits.set_draft(document, blank(document.scheme), "Start a shape")
        if shown := document.shown:
            selected = document.selection if self.wanted is not None else ()
            document.select(self._next(shown, -1) or selected or farthest_from_pins(shown))

    def click(self, pointer: Pointer) -> None:
        point = self.wanted
        if point is not None and place_point(self._document, point, pointer):
            self.ask(point)

    def ask(self, after: int) -> None:
        """For the next point, if any is left."""
        shown = self._document.shown
        self._document.select(self._next(shown, after) if shown else [])

    def skip(self) -> None:
        """Leave this point as it is, and ask for another."""
        shown, point = self._document.shown, self.wanted
        if shown and point is not None:
            following = self._missing_after(shown.shape, point) if not shown.shape.present.all() else [point + 1]
            self._document.select([index % shown.shape.scheme.size for index in following])

    def _next(self, shown: Instance, after: int) -> list[int]:
        needs_a_pin = shown.status.is_proposal and len(shown.pins) < MOST_PINS
        return self._missing_after(shown.shape, after) or (farthest_from_pins(shown) if needs_a_pin else [])

    def _missing_after(self, shape: Shape, point: int) -> list[int]:
        missing = np.setdiff1d(np.flatnonzero(~shape.present), list(self._not_there(self._document.key)))
        return [*missing[missing > point].tolist(), *missing[missing < point].tolist()][:1]


def place_point(document: Document, point: int, pointer: Pointer) -> bool:
    """On a proposal it becomes a pin, and the other points go along. False if the shape cannot be changed."""
    if (gesture := Gesture.begin(document)) is None:
        return False
    moves, start = as_moves([point], pointer.at[None]), gesture.start
    gesture.drag(moves, rest=warped_to_pins(start, moves) if start.status.is_proposal else None)
    gesture.finish("Place point")
    return True


def farthest_from_pins(shown: Instance) -> list[int]:
    """Of the free points that are easiest to tell by eye, the one that would say most about where the shape is."""
    shape = shown.shape
    free = shape.present.copy()
    free[list(shown.pins)] = False
    if not free.any():
        return []
    vagueness = np.array([_vagueness(landmark) for landmark in shape.scheme.landmarks])
    candidates = np.flatnonzero(free & (vagueness == vagueness[free].min()))
    known = shape.points[list(shown.pins)] if shown.pins else np.nanmean(shape.points, axis=0, keepdims=True)
    distances = np.linalg.norm(shape.points[candidates, None] - known, axis=2).min(axis=1)
    return [int(candidates[distances.argmax()])]


def _vagueness(landmark: Landmark) -> int:
    """A "chin" is easier to find than "jaw 3" or an unnamed point, and those than an evenly spaced one."""
    return 2 if landmark.spaced else int(not landmark.name or landmark.name[-1].isdigit())
