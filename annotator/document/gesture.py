"""A drag in progress. It is shown as it goes, and stored when it ends, on the frame where it began."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

import aamcore
from aamcore.shapes import PointState, completed
from aamcore.support.arrays import Points
from annotator.document.shown import Shown, counting_correction, rewriting

if TYPE_CHECKING:
    from annotator.document.document import Document


class Gesture:
    def __init__(self, document: Document, start: Shown) -> None:
        self.index, self.start, self.current = document.index, start, start
        self._document = document
        self._pinning = False

    def drag(self, moves: Mapping[int, Any], rest: Points | None = None) -> None:
        """Put points at these (x, y). On a proposal they become pins, and the others follow or go to `rest`."""
        start, model = self.start, self._document.model
        shape, pins = start.shape, start.pins
        points = np.array(shape.points if rest is None else rest)
        if start.kind.is_proposal:
            pins = {**pins, **{int(point): (float(x), float(y)) for point, (x, y) in moves.items()}}
            if rest is None and model is not None:
                followed = aamcore.follow(model, completed(shape, model.mean), pins)
                points[shape.present] = followed[shape.present]
            self._pinning = True
        for point, at in {**pins, **moves}.items():
            points[point] = at
        confirmed = [point for point in moves if shape.states[point] == PointState.ESTIMATED]
        self._show(replace(start, shape=shape.with_points(points).with_state(confirmed, PointState.PLACED), pins=pins))

    def preview(self, points: Points) -> None:
        """Put the whole shape there. Nothing becomes a pin, and the pins that there are go along."""
        pins = {point: (float(points[point, 0]), float(points[point, 1])) for point in self.start.pins}
        self._pinning = False
        self._show(replace(self.start, shape=self.start.shape.with_points(points), pins=pins))

    def finish(self, text: str = "Move points", *, merge: bool = False) -> bool:
        """False if nothing was stored. `merge` makes one undo step of a run of like gestures."""
        document, start, end = self._document, self.start, self.current
        if document.gesture is not self or (end.shape == start.shape and end.pins == start.pins):
            self.cancel()
            return False
        document.gesture = None
        edit = rewriting(document.labels, self.index, replace(start, pins=end.pins), end.shape)
        if not (merge and document.would_merge(text, self.index)):
            edit = counting_correction(document.labels, self.index, edit)
        step = document.perform(edit, text, frame=self.index, merge=merge)
        if step is None:
            document.shown_changed.emit()
        elif self._pinning:
            document.pinned.emit(self.index, step)
        return step is not None

    def cancel(self) -> None:
        if self._document.gesture is self:
            self._document.gesture = None
            self._document.shown_changed.emit()

    def _show(self, shown: Shown) -> None:
        if self._document.gesture is self:
            self.current = shown
            self._document.shown_changed.emit()
