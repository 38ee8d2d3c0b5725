"""Commands that move or mark the points of this frame alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from aamcore.imaging import snap_to_edges
from aamcore.labelset import Status
from aamcore.shapes import PointState, Shape, completed, editing
from aamcore.support.arrays import Indices, Points
from annotator.document import Document, Gesture, edits
from annotator.tools.drags import as_moves, move_together
from annotator.tools.selection import positioned, selected_paths, shown_shape

_SNAP_REACH = 14.0
"""In screen pixels, so that zooming in makes it finer."""
_FINEST_REACH = 2.5
"""In image pixels."""


class PointCommands:
    """Edits of the selected points. With none selected, `even_out` and `confirm` act on the whole shape."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._copied: tuple[Shape, list[int]] | None = None
        self._generation = document.snapshot.generation
        self._nudging: Gesture | None = None

    @property
    def copied(self) -> tuple[Shape, list[int]] | None:
        """None once the points have been numbered anew, when the copy would put them in the wrong places."""
        return self._copied if self._generation == self._document.snapshot.generation else None

    def nudge(self, step: tuple[float, float]) -> None:
        """A held key is one gesture, which `end_nudge` stores: no repeat waits for the disk."""
        document = self._document
        if self._nudging is None or self._nudging is not document.gesture:
            self._nudging = Gesture.begin(document)
        if gesture := self._nudging:
            shape = gesture.current.shape
            move_together(gesture, positioned(shape, document.selection), shape.points + step)

    def end_nudge(self) -> None:
        gesture, self._nudging = self._nudging, None
        if gesture:
            gesture.finish("Nudge", merge=True)

    def snap(self, zoom: float) -> None:
        shape, image = shown_shape(self._document), self._document.image
        if shape and image is not None:
            indices = positioned(shape, self._document.selection)
            before, after = shape.points[shape.scheme.neighbours[indices].T]
            reach = float(np.clip(_SNAP_REACH / zoom, _FINEST_REACH, max(image.shape) / 20 + _FINEST_REACH))
            snapped = snap_to_edges(image, shape.points[indices], after - before, reach)
            if not self._move(shape, indices, snapped, "Snap to edge"):
                self._document.say("There is no other edge nearby. Zoom out to look further.")

    def even_out(self) -> None:
        """Slide the evenly spaced points along their paths, until they are even again."""
        if shape := shown_shape(self._document):
            points = editing.evened_out(shape, selected_paths(shape.scheme, self._chosen(shape)))
            indices = positioned(shape, range(len(points)))
            self._move(shape, indices, points[indices], "Even out spacing")

    def are(self, state: PointState) -> bool:
        """Whether all the selected points are in this state."""
        shape, selection = shown_shape(self._document), list(self._document.selection)
        return bool(shape and selection and (shape.states[selection] == state).all())

    def toggle_occluded(self) -> None:
        """A missing point first gets the position that the model's mean shape suggests."""
        document, shape = self._document, shown_shape(self._document)
        if shape is None:
            return
        unplaced = [index for index in document.selection if not shape.present[index]]
        if unplaced and document.model and document.snapshot.conforms(shape) and shape.present.sum() > 1:
            points = shape.points.copy()
            points[unplaced] = completed(shape, document.model.mean)[unplaced]
            shape = shape.with_points(points)
        if indices := positioned(shape, document.selection):
            occluded = (shape.states[indices] == PointState.OCCLUDED).all()
            state, title = (PointState.PLACED, "visible") if occluded else (PointState.OCCLUDED, "occluded")
            edits.set_shape(document, shape.with_state(indices, state), f"Mark as {title}")
        else:
            document.say("Click roughly where the point is first, and then mark it as occluded.")

    def confirm(self) -> None:
        """Say that estimated points are right where they are."""
        if shape := shown_shape(self._document):
            estimates = [index for index in self._chosen(shape) if shape.states[index] == PointState.ESTIMATED]
            edits.set_state(self._document, estimates, PointState.PLACED)

    def pin(self) -> None:
        """Hold the selected points of a proposal where they are."""
        if shape := shown_shape(self._document):
            indices = positioned(shape, self._document.selection)
            edits.move_points(self._document, as_moves(indices, shape.points[indices]), "Pin")

    def reverse(self) -> None:
        """Mend paths that were traced backwards on this frame."""
        if shape := shown_shape(self._document):
            order = np.arange(shape.scheme.size)
            for path in selected_paths(shape.scheme, self._document.selection):
                order[shape.scheme.spans[path]] = editing.reversed_order(shape.scheme, path)
            self._exchange(shape, order, "Reverse path here")

    def swap(self) -> None:
        """The two selected points change places."""
        if shape := shown_shape(self._document):
            order, selection = np.arange(shape.scheme.size), list(self._document.selection)
            order[selection] = selection[::-1]
            self._exchange(shape, order, "Swap points")

    def swap_sides(self) -> None:
        shape = shown_shape(self._document)
        if shape and shape.scheme.mirror_order is not None:
            self._exchange(shape, shape.scheme.mirror_order, "Swap left and right")

    def copy(self) -> None:
        """Several selected points, or else the whole shape: one point is selected after every drag."""
        if shape := shown_shape(self._document):
            selection = list(self._document.selection)
            part = selection if 1 < len(selection) < shape.scheme.size else []
            self._copied, self._generation = (shape, part), self._document.snapshot.generation
            self._document.say(f"Copied {len(part)} points." if part else "Copied the shape.")

    def paste(self) -> None:
        if self.copied:
            self._paste(*self.copied, "Paste")

    def copy_previous(self) -> None:
        """Paste the shape of the nearest earlier frame that has one, passing over lost frames."""
        document = self._document
        earlier = np.flatnonzero(~np.isin(document.labels.status[: document.index], (Status.EMPTY, Status.LOST)))
        previous = document.shown_at(document.labels.key(earlier[-1])) if len(earlier) else None
        if previous:
            self._paste(previous.shape, [], "Copy from the previous frame")
        else:
            document.say("No earlier frame has a shape.")

    def _paste(self, copied: Shape, part: list[int], title: str) -> None:
        document, here = self._document, shown_shape(self._document)
        if part and here and here.scheme.layout == copied.scheme.layout:
            points, states = here.points.copy(), here.states.copy()
            points[part], states[part] = copied.points[part], copied.states[part]
            copied = replace(here, points=points, states=states)
        if document.scheme and document.scheme.layout == copied.scheme.layout:
            copied = replace(copied, scheme=document.scheme)
        edits.set_draft(document, copied.as_label(), title)

    def _chosen(self, shape: Shape) -> Sequence[int]:
        return self._document.selection or range(shape.scheme.size)

    def _move(self, shape: Shape, indices: list[int], points: Points, title: str) -> bool:
        """False if nothing would move."""
        moved = np.abs(points - shape.points[indices]).max(axis=1, initial=0) > 1e-6
        if moved.any() and (gesture := Gesture.begin(self._document)):
            wanted = shape.points.copy()
            wanted[indices] = points
            move_together(gesture, indices, wanted)
            gesture.finish(title)
        return bool(moved.any())

    def _exchange(self, shape: Shape, order: Indices, title: str) -> None:
        edits.set_shape(self._document, replace(shape, points=shape.points[order], states=shape.states[order]), title)
