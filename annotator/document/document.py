"""The edits that a person makes to the frame in front of them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from aamcore.labelset import Edit, LabelSet, Proposal, Status, change_scheme
from aamcore.shapes import PointState, Scheme, SchemeChange, Shape
from aamcore.support.errors import Cancelled
from annotator.document.core import DocumentCore
from annotator.document.gesture import Gesture
from annotator.document.shown import Shown, counting_correction, rewriting
from annotator.document.waiting import modal_progress
from annotator.qt import Signal

_STATE_TEXTS = {
    PointState.PLACED: "Mark as visible",
    PointState.OCCLUDED: "Mark as occluded",
    PointState.MISSING: "Mark as missing",
    PointState.ESTIMATED: "Mark as unconfirmed",
}
_MARK_TEXTS = {
    "note": ("Remove note", "Write note"),
    "excluded": ("Include frame", "Exclude frame"),
    "half_done": ("Clear half done", "Mark as half done"),
    "unusual": ("Clear unusual but right", "Mark as unusual but right"),
}


class Document(DocumentCore):
    """Each edit is one undo step, and is durable on return. One that is refused emits `failed` and gives False."""

    pinned = Signal(int, object)
    """A frame whose pins have changed, and the `Step` that the refit should join."""

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Document:
        return cls(LabelSet.open(path))

    def apply(self, edit: Edit, text: str) -> bool:
        frames = edit.frames
        return self.perform(edit, text, frame=frames.pop() if len(frames) == 1 else None) is not None

    def begin_gesture(self) -> Gesture | None:
        """None if there is nothing to move, or the set can only be viewed."""
        self.finish_gesture()
        if self.shown is None or not self.check_writable():
            return None
        self.gesture = Gesture(self, self.shown)
        return self.gesture

    def check_writable(self) -> bool:
        """Tells the person why, if the set is not."""
        if not self.labels.writable:
            self.failed.emit(f"{self.title} cannot be changed. {self.labels.access.value}")
        return self.labels.writable

    def move_points(self, moves: Mapping[int, Any], text: str = "Move points", merge: bool = False) -> bool:
        """A whole drag in one call."""
        gesture = self.begin_gesture()
        if gesture is None:
            return False
        gesture.drag(moves)
        return gesture.finish(text, merge=merge)

    def set_shape(self, shape: Shape | None, text: str, index: int | None = None, merge: bool = False) -> bool:
        """Replace what is shown: a label stays a label, and a proposal a proposal. None deletes it."""
        self.finish_gesture()
        index = self.index if index is None else index
        shown = self.shown_at(index)
        if shown and shape and shown.kind.is_label:
            shape = replace(shape, origin=shown.shape.origin)
        edit = rewriting(self.labels, index, shown, shape)
        return self.perform(edit, text, frame=index, merge=merge) is not None

    def set_draft(self, shape: Shape | None, text: str, index: int | None = None) -> bool:
        """A draft may have any scheme, and leaves the frame's label as it is. None drops it."""
        self.finish_gesture()
        index = self.index if index is None else index
        edit = Edit(drafts={index: shape})
        return self.apply(self._counted(edit, index, self.labels.draft(index), shape), text)

    def set_state(self, points: Iterable[int], state: PointState) -> bool:
        self.finish_gesture()
        shape = self.shown.shape if self.shown else None
        if shape is None or (changed := shape.with_state(points, state)) == shape:
            return False
        return self.set_shape(changed, _STATE_TEXTS[state])

    def unpin(self, points: Iterable[int] | None = None) -> bool:
        """Give these points, or all, back to the model."""
        self.finish_gesture()
        index, pins = self.index, self.labels.pins(self.index)
        freed = set(pins if points is None else points) & set(pins)
        if not freed:
            return False
        kept = {point: at for point, at in pins.items() if point not in freed}
        if step := self.perform(Edit(pins={index: kept}), "Unpin", frame=index):
            self.pinned.emit(index, step)
        return step is not None

    def set_marks(self, index: int | None = None, **fields: Any) -> bool:
        """The keywords are `note`, `excluded`, `half_done` and `unusual`."""
        self.finish_gesture()
        index = self.index if index is None else index
        marks = replace(self.labels.marks(index), **fields)
        if marks == self.labels.marks(index):
            return False
        name, value = next(iter(fields.items()))
        return self.apply(Edit(marks={index: marks}), _MARK_TEXTS[name][bool(value)])

    def change_scheme(self, change: SchemeChange, text: str | None = None) -> bool:
        """Change the shown shape's structure. If it has the set's layout, every other shape follows."""
        self.finish_gesture()
        index, shown, after = self.index, self.shown, change.after
        if not self.check_writable():
            return False
        if not self.labels.conforms(change.before):
            edit = rewriting(self.labels, index, shown, after)
        elif (carried := self._carried_everywhere(change)) is None:
            return False
        else:
            edit = _with_drawn_points(carried, index, shown, change) if shown and not change.keeps_layout else carried
        edit = self._counted(edit, index, shown.shape if shown else None, after)
        return self.perform(edit, text or change.title, frame=index) is not None

    def labels_changed_by_scheme(self) -> int:
        """How many labels, besides the shown shape, a change to its structure would touch."""
        shown = self.shown
        if shown and not self.labels.conforms(shown.shape):
            return 0
        return int(np.count_nonzero(self.labels.status >= Status.ACCEPTED)) - bool(shown and shown.kind.is_label)

    def set_scheme(self, scheme: Scheme, text: str) -> bool:
        """Other names, colours, flags or mirror pairs; or any scheme while there are no labels."""
        self.finish_gesture()
        old = self.scheme
        if old and old.layout == scheme.layout:
            change = SchemeChange(text, Shape(np.zeros((old.size, 2)), old), scheme, tuple(range(old.size)))
            edit = self._carried_everywhere(change)
            return edit is not None and self.perform(edit, text) is not None
        if (self.labels.status >= Status.ACCEPTED).any():
            self.failed.emit("That scheme has other points or paths than the labels of this set.")
            return False
        return self.perform(Edit(scheme=scheme), text) is not None

    def _carried_everywhere(self, change: SchemeChange) -> Edit | None:
        """None if the person stopped it. Nothing else can be edited meanwhile, so it shows its progress modally."""
        clock = self.clock
        try:
            with modal_progress(change.title) as progress:
                edit = change_scheme(self.labels, change, progress)
        except Cancelled:
            self.message.emit("Stopped. No label was changed.")
            return None
        return edit if clock == self.clock else change_scheme(self.labels, change)  # a job brought in labels

    def _counted(self, edit: Edit, index: int, before: Shape | None, after: Shape | None) -> Edit:
        """Drawing a point is a correction, like dragging one."""
        gained = (after.present.sum() if after else 0) - (before.present.sum() if before else 0)
        return counting_correction(self.labels, index, edit) if gained == 1 else edit


def _with_drawn_points(edit: Edit, index: int, shown: Shown, change: SchemeChange) -> Edit:
    """On this frame the new points are where the person put them. Everywhere else they are estimates."""
    after = change.after
    if shown.kind.is_label:
        is_as_drawn_on = np.array_equal(shown.shape.points, change.before.points, equal_nan=True)
        return replace(edit, labels={index: after}) if is_as_drawn_on else edit  # it was changed outside meanwhile
    if shown.kind.is_proposal:
        drawn = {point: tuple(after.points[point]) for point in change.added if change.drawn}
        pins = {**edit.pins, index: {**change.renumber(shown.pins), **drawn}}
        return replace(edit, proposals={index: Proposal(after)}, pins=pins)
    return replace(edit, drafts={**edit.drafts, index: after})
