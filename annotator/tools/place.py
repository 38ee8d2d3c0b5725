"""The tool that asks for points by name: the missing ones in turn, or the few that bring a proposal home."""

from __future__ import annotations

import numpy as np

from aamcore.labelset import Instance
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

    def __init__(self, document: Document) -> None:
        self._document = document

    @property
    def wanted(self) -> int | None:
        selection = self._document.selection
        return selection[0] if len(selection) == 1 and self._document.shown else None

    def begin(self) -> None:
        document = self._document
        if document.shown is None and document.scheme and document.scheme.size:
            edits.set_draft(document, blank(document.scheme), "Start a shape")
        if document.shown and not self._ask(document.shown, -1) and self.wanted is None:
            document.select(farthest_from_pins(document.shown))

    def click(self, pointer: Pointer) -> None:
        document, point = self._document, self.wanted
        if point is None or not place_point(document, point, pointer):
            return
        if document.shown and not self._ask(document.shown, point):
            document.select([])

    def skip(self) -> None:
        """Leave this point as it is, and ask for another."""
        shown, point = self._document.shown, self.wanted
        if shown and point is not None:
            following = _missing_after(shown.shape, point) if not shown.shape.present.all() else [point + 1]
            self._document.select([index % shown.shape.scheme.size for index in following])

    def _ask(self, shown: Instance, after: int) -> bool:
        wanted = _missing_after(shown.shape, after)
        if not wanted and shown.status.is_proposal and len(shown.pins) < MOST_PINS:
            wanted = farthest_from_pins(shown)
        if wanted:
            self._document.select(wanted)
        return bool(wanted)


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


def _missing_after(shape: Shape, point: int) -> list[int]:
    missing = np.flatnonzero(~shape.present)
    return [*missing[missing > point].tolist(), *missing[missing < point].tolist()][:1]
