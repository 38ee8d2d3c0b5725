"""Drags that move points or select them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from aamcore.geometry import diagonal
from aamcore.labelset import Instance, Status
from aamcore.shapes import carry
from aamcore.support.arrays import Floats, Points
from annotator.document import Document, Gesture
from annotator.tools.doubtful_points import doubtful_points, is_on_its_object
from annotator.tools.handles import Handle, SelectionBox
from annotator.tools.pointer import Drag, Pointer
from annotator.tools.selection import shown_shape
from annotator.workflows.doubts import is_tracked

_TREMOR = 1.5
"""A press that strays fewer screen pixels than this is a click, and moves nothing."""
_SLIP = 0.25
"""Of the diagonal. A believed point that is taken further than this says that the whole shape is wrong."""
_TITLES = {Handle.MOVE: "Move points", Handle.ROTATE: "Rotate points"}


def as_moves(indices: Sequence[int], points: Points) -> dict[int, tuple[float, float]]:
    return {index: (x, y) for index, (x, y) in zip(indices, points.tolist(), strict=True)}


def move_together(gesture: Gesture, indices: list[int], points: Points) -> None:
    """Take these of the (n, 2) points. On a proposal they become pins, unless they are the whole shape."""
    if len(indices) == gesture.start.shape.present.sum():
        gesture.preview(points)
    else:
        gesture.drag(as_moves(indices, points[indices]))


def warped_to_pins(shown: Instance, moves: Mapping[int, tuple[float, float]]) -> Points:
    """The shape shifted by one pin, turned and scaled by two, and bent by more. This needs no model."""
    pins = {**shown.pins, **moves}
    targets = np.full_like(shown.shape.points, np.nan)
    targets[list(pins)] = list(pins.values())
    return carry(shown.shape.points, shown.shape.points, targets)


class _EditDrag(Drag):
    """Opens a gesture once the mouse has really moved."""

    def __init__(self, document: Document, start: Pointer, title: str, on_click: Callable[[], object] | None) -> None:
        self._document, self._start, self._title, self._on_click = document, start, title, on_click
        self._gesture: Gesture | None = None
        self._moved = False

    def move(self, pointer: Pointer) -> None:
        if not self._moved and pointer.distance(self._start.at) >= _TREMOR:
            self._moved, self._gesture = True, Gesture.begin(self._document)
        if self._gesture and self._gesture is self._document.gesture:
            self._update(self._gesture, pointer)

    def release(self) -> None:
        if self._gesture:
            self._gesture.finish(self._title)
        elif self._on_click and not self._moved:
            self._on_click()

    def cancel(self) -> None:
        if self._gesture:
            self._gesture.cancel()

    def _update(self, gesture: Gesture, pointer: Pointer) -> None:
        raise NotImplementedError


class PointDrag(_EditDrag):
    """One point. It keeps its distance from the pointer, so that taking hold of it does not move it."""

    def __init__(
        self, document: Document, start: Pointer, point: int, at: Floats, on_click: Callable[[], object] | None = None
    ) -> None:
        super().__init__(document, start, "Move point", on_click)
        self._point, self._offset = point, at - start.at

    def _update(self, gesture: Gesture, pointer: Pointer) -> None:
        self.focus = pointer.at + self._offset
        moves, start = as_moves([self._point], self.focus[None]), gesture.start
        gesture.drag(moves, rest=self._others(start, moves) if start.status.is_proposal else None)

    def _others(self, start: Instance, moves: Mapping[int, tuple[float, float]]) -> Points | None:
        """Where the rest of a proposal goes. None leaves that to the model."""
        points, document = start.shape.points, self._document
        is_doubted = self._point in doubtful_points(start)
        is_near = np.hypot(*(moves[self._point] - points[self._point])) < _SLIP * diagonal(points)
        if is_tracked(document.labels, document.index) and is_on_its_object(start) and (is_doubted or is_near):
            return points
        is_astray = start.status is Status.LOST and not is_doubted
        return warped_to_pins(start, moves) if is_astray or document.model is None else None


class HandleDrag(_EditDrag):
    """Several points, by their box."""

    def __init__(
        self,
        document: Document,
        start: Pointer,
        indices: list[int],
        box: SelectionBox,
        handle: Handle,
        on_click: Callable[[], object] | None = None,
    ) -> None:
        super().__init__(document, start, _TITLES.get(handle, "Scale points"), on_click)
        self._indices, self._box, self._handle = indices, box, handle

    def _update(self, gesture: Gesture, pointer: Pointer) -> None:
        points = self._box.transformed(gesture.start.shape.points, self._handle, self._start, pointer)
        move_together(gesture, self._indices, points)


class BoxDrag(Drag):
    """A rubber band, which adds to `kept`."""

    def __init__(
        self, document: Document, start: Pointer, kept: tuple[int, ...], on_click: Callable[[], object]
    ) -> None:
        self._document, self._start, self._kept, self._on_click = document, start, kept, on_click
        self._before = document.selection

    def move(self, pointer: Pointer) -> None:
        shape = shown_shape(self._document)
        if shape and (self.box is not None or pointer.distance(self._start.at) >= 2 * _TREMOR):
            self.box = np.sort([self._start.at, pointer.at], axis=0)
            inside = np.flatnonzero(((shape.points >= self.box[0]) & (shape.points <= self.box[1])).all(axis=1))
            self._document.select(dict.fromkeys([*self._kept, *inside.tolist()]))

    def release(self) -> None:
        if self.box is None:
            self._on_click()

    def cancel(self) -> None:
        self._document.select(self._before)
