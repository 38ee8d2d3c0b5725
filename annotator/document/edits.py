"""The edits that a person makes to the instance in front of them. Each is one undo step; False means none was made."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from aamcore import labelset
from aamcore.labelset import Edit, Instance, Key, Proposal, Snapshot, count_correction, replace_shown
from aamcore.shapes import PointState, Scheme, SchemeChange, Shape
from aamcore.support.progress import Progress
from annotator.document.document import Document
from annotator.document.gesture import Gesture

_STATE_TEXTS = {
    PointState.PLACED: "Mark as visible",
    PointState.OCCLUDED: "Mark as occluded",
    PointState.MISSING: "Mark as missing",
    PointState.ESTIMATED: "Mark as unconfirmed",
}
_MARK_TEXTS = {
    "note": ("Remove note", "Write note"),
    "excluded": ("Include frame", "Exclude frame"),
    "no_training": ("Train on frame", "Keep frame out of training"),
    "half_done": ("Clear half done", "Mark as half done"),
}


def move_points(document: Document, moves: Mapping[int, Any], text: str = "Move points", merge: bool = False) -> bool:
    """A whole drag in one call."""
    if (gesture := Gesture.begin(document)) is None:
        return False
    gesture.drag(moves)
    return gesture.finish(text, merge=merge)


def set_shape(document: Document, shape: Shape | None, text: str) -> bool:
    """Replace what is shown: a label stays a label, and a proposal a proposal. None deletes it."""
    document.finish_gesture()
    return document.apply(replace_shown(document.snapshot, document.key, shape), text, at=document.key)


def set_draft(document: Document, shape: Shape | None, text: str) -> bool:
    """A draft may have any scheme, and leaves the label as it is. None drops it."""
    document.finish_gesture()
    snapshot, key = document.snapshot, document.key
    return document.apply(_counted(snapshot, key, Edit(drafts={key: shape}), snapshot.draft(key), shape), text)


def set_state(document: Document, points: Iterable[int], state: PointState) -> bool:
    document.finish_gesture()
    shape = document.shown.shape if document.shown else None
    if shape is None or (changed := shape.with_state(points, state)) == shape:
        return False
    return set_shape(document, changed, _STATE_TEXTS[state])


def unpin(document: Document, points: Iterable[int] | None = None) -> bool:
    """Give these points, or all, back to the model."""
    document.finish_gesture()
    pins = document.snapshot.pins(document.key)
    freed = set(pins if points is None else points)
    kept = {point: at for point, at in pins.items() if point not in freed}
    return kept != pins and document.apply(Edit(pins={document.key: kept}), "Unpin", refit=True)


def set_marks(document: Document, frames: Iterable[int] | None = None, **fields: Any) -> None:
    """On these frames, or on the current one. The keywords are those of `Marks`."""
    old = {index: document.snapshot.marks(index) for index in ([document.index] if frames is None else frames)}
    if marks := {index: new for index, each in old.items() if (new := replace(each, **fields)) != each}:
        name, value = next(iter(fields.items()))
        text = _MARK_TEXTS[name][bool(value)].replace("frame", "frames" if len(marks) > 1 else "frame")
        at = Key(min(marks), document.key.track) if len(marks) == 1 else None
        document.apply_long(lambda *_: Edit(marks=marks), text, at=at)


def set_unusual(document: Document, key: Key, unusual: bool) -> bool:
    edit = Edit(reviews={key: replace(document.snapshot.review(key), unusual=unusual)})
    return document.apply(edit, "Mark as unusual but right" if unusual else "Clear unusual but right")


def change_scheme(document: Document, change: SchemeChange, then: Callable[[], object] = tuple) -> None:
    """Change the shown shape's structure. If it has the set's layout, every other shape follows."""
    key = document.key

    def build(snapshot: Snapshot, progress: Progress) -> Edit:
        shown = snapshot.instance(key)
        if not snapshot.conforms(change.before):
            edit = replace_shown(snapshot, key, change.after)
        else:
            edit = labelset.change_scheme(snapshot, change, progress)
            edit = _with_drawn_points(edit, key, shown, change) if shown.status and not change.keeps_layout else edit
        return _counted(snapshot, key, edit, shown.shape, change.after)

    document.apply_long(build, change.title, then, at=key)


def labels_changed_by_scheme(document: Document) -> int:
    """How many labels, besides the shown shape, a change to its structure would touch."""
    shown = document.shown
    if shown and not document.snapshot.conforms(shown.shape):
        return 0
    return document.snapshot.label_count - bool(shown and shown.status.is_label)


def set_scheme(document: Document, scheme: Scheme, text: str) -> None:
    """Other names, colours, flags, edges or mirror pairs; or any scheme while there are no labels."""
    document.finish_gesture()
    old = document.scheme
    if old and old.layout == scheme.layout:
        change = SchemeChange(text, Shape(np.zeros((old.size, 2)), old), scheme, tuple(range(old.size)))
        document.apply_long(lambda snapshot, progress: labelset.change_scheme(snapshot, change, progress), text)
    elif document.snapshot.label_count:
        document.warn("That scheme has other points or paths than the labels of this set.")
    else:
        document.apply(Edit(scheme=scheme), text)


def _counted(snapshot: Snapshot, key: Key, edit: Edit, before: Shape | None, after: Shape | None) -> Edit:
    """Drawing a point is a correction, like dragging one."""
    gained = (after.present.sum() if after else 0) - (before.present.sum() if before else 0)
    return count_correction(snapshot, key, edit) if gained == 1 else edit


def _with_drawn_points(edit: Edit, key: Key, shown: Instance, change: SchemeChange) -> Edit:
    """On this instance the new points are where the person put them. Everywhere else they are estimates."""
    after = change.after
    if shown.status.is_label:
        is_as_drawn_on = np.array_equal(shown.shape.points, change.before.points, equal_nan=True)
        return replace(edit, labels={key: after}) if is_as_drawn_on else edit  # it was changed outside meanwhile
    if shown.status.is_proposal:
        drawn = {point: tuple(after.points[point]) for point in change.added if change.drawn}
        pins = {**edit.pins, key: {**change.renumber(shown.pins), **drawn}}
        return replace(edit, proposals={key: Proposal(after)}, pins=pins)
    return replace(edit, drafts={**edit.drafts, key: after})
