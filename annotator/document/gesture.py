"""A drag in progress. It is shown as it goes, and stored when it ends, on the instance where it began."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

import aamcore
from aamcore.labelset import Instance, count_correction, replace_shown
from aamcore.shapes import PointState, completed
from aamcore.support.arrays import Points
from annotator.document.document import Document


class Gesture:
    def __init__(self, document: Document, start: Instance) -> None:
        self.key, self.start, self.current = document.key, start, start
        self._document = document
        self._pinning = False

    @classmethod
    def begin(cls, document: Document) -> Gesture | None:
        """None if there is nothing to move, or the set can only be viewed."""
        document.finish_gesture()
        if document.shown is None or not document.check_writable():
            return None
        document.gesture = gesture = cls(document, document.shown)
        return gesture

    def drag(self, moves: Mapping[int, Any], rest: Points | None = None) -> None:
        """Put points at these (x, y). On a proposal they become pins, and the others follow or go to `rest`."""
        start, model = self.start, self._document.model
        shape, pins = start.shape, start.pins
        points = np.array(shape.points if rest is None else rest)
        if start.status.is_proposal:
            pins = {**pins, **{int(point): (float(x), float(y)) for point, (x, y) in moves.items()}}
            if rest is None and model is not None:
                followed = aamcore.follow(model, completed(shape, model.mean), pins)
                points[shape.present] = followed[shape.present]
            self._pinning = True
        for point, at in {**pins, **moves}.items():
            points[point] = at
        confirmed = [point for point in moves if shape.states[point] == PointState.ESTIMATED]
        self._show(start.showing(shape.with_points(points).with_state(confirmed, PointState.PLACED), pins))

    def preview(self, points: Points) -> None:
        """Put the whole shape there. Nothing becomes a pin, and the pins that there are go along."""
        pins = {point: (float(points[point, 0]), float(points[point, 1])) for point in self.start.pins}
        self._pinning = False
        self._show(self.start.showing(self.start.shape.with_points(points), pins))

    def finish(self, text: str = "Move points", *, merge: bool = False) -> bool:
        """False if nothing was stored. `merge` makes one undo step of a run of like gestures."""
        document, start, end = self._document, self.start, self.current
        if document.gesture is not self or (end.shape == start.shape and end.pins == start.pins):
            self.cancel()
            return False
        document.gesture = None
        edit = replace_shown(document.snapshot, self.key, end.shape, replace(start, pins=end.pins))
        if not (merge and document.undo_stack.to_merge_with(text, self.key)):
            edit = count_correction(document.snapshot, self.key, edit)
        if not (stored := document.apply(edit, text, at=self.key, merge=merge, refit=self._pinning)):
            document.show_gesture(None)
        return stored

    def cancel(self) -> None:
        if self._document.gesture is self:
            self._document.show_gesture(None)

    def _show(self, instance: Instance) -> None:
        if self._document.gesture is self:
            self.current = instance
            self._document.show_gesture(self)
