"""The core of a document: where the person is, and the one path by which edits reach the label set."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

import numpy as np

from aamcore.labelset import ChangedOutside, Edit, LabelSet
from aamcore.shapes import Scheme
from aamcore.support.arrays import Image
from aamcore.support.errors import AamError, StorageError
from aamcore.support.wording import and_more
from annotator.document.shown import Shown, shown_on
from annotator.document.steps import Step, StepCommand
from annotator.document.storage import Storage
from annotator.qt import QtCore, QtWidgets, Signal

if TYPE_CHECKING:
    from aamcore.model import Model
    from annotator.document.gesture import Gesture

UNDO_LIMIT = 2000


class DocumentCore(QtCore.QObject):
    """For the GUI thread only. Read `labels` freely, but make every edit here."""

    frame_changed = Signal(int)
    image_changed = Signal()
    shown_changed = Signal()
    """Also follows `frame_changed`, and each move of a gesture."""
    frames_edited = Signal(object)
    """The list of frames whose shapes, status or flags changed."""
    examples_changed = Signal()
    """What a model would learn from may have changed."""
    selection_changed = Signal()
    range_changed = Signal()
    scheme_changed = Signal()
    renumbered = Signal()
    """The scheme's points are no longer the ones that they were. Comes before `scheme_changed`."""
    model_changed = Signal()
    save_state_changed = Signal()
    undone = Signal(object)
    """The `Step` that was undone."""
    message = Signal(str)
    failed = Signal(str)

    def __init__(self, labels: LabelSet) -> None:
        super().__init__()
        self.labels, self.frames = labels, labels.frames
        self.index = _last_frame(labels)
        self.image: Image | None = None
        """The pixels of the current frame. None while they load, and if they cannot be read."""
        self.selection: tuple[int, ...] = ()
        self.frame_range: range | None = None
        self.gesture: Gesture | None = None
        self.model: Model | None = None
        """It always has the points and paths of `scheme`, as do the next two."""
        self.previous_model: Model | None = None
        self.base_model: Model | None = None
        self.undo_stack = QtWidgets.QUndoStack(self)
        self.undo_stack.setUndoLimit(UNDO_LIMIT)
        self.clock = 0
        """Counts the edits. A job notes it when it starts, and later asks `edited_since`."""
        self._edited_at = np.zeros(len(labels), np.int64)
        self._stored = shown_on(labels, self.index)
        self._numbering = self.scheme, labels.generation
        self._seen: bytes | None = None
        self._added_images: list[str] = []
        self._closed = False
        self._storage = Storage(labels, self)
        self._storage.error_changed.connect(self.save_state_changed)
        self._storage.due.connect(self.pick_up)

    @property
    def title(self) -> str:
        return self.frames.path.name

    @property
    def scheme(self) -> Scheme | None:
        return self.labels.scheme

    @property
    def save_error(self) -> str | None:
        """Why the latest edits are not on the disk. Saving is tried again every second."""
        return self._storage.error

    @property
    def shown(self) -> Shown | None:
        """What the current frame shows, with the gesture in progress."""
        return self.gesture.current if self.gesture else self._stored

    def shown_at(self, index: int) -> Shown | None:
        return self.shown if index == self.index else shown_on(self.labels, index)

    def mark_seen(self) -> None:
        """The canvas calls this when it has painted the current image and shape."""
        if self.image is not None and self.shown:
            self._seen = self.shown.shape.points.tobytes()

    @property
    def seen(self) -> bool:
        return self.shown is not None and self._seen == self.shown.shape.points.tobytes()

    def edited_since(self, index: int, clock: int) -> bool:
        """Whether a person has worked on the frame since then, or is doing so. A job's result then stays out."""
        return bool(self._edited_at[index] > clock) or (self.gesture is not None and self.gesture.index == index)

    def go_to(self, index: int) -> None:
        index = min(max(int(index), 0), len(self.labels) - 1)
        if index == self.index:
            return
        self.finish_gesture()
        self.index, self.image, self._seen = index, None, None
        self.labels.remember("frame", self.frames.name(index))
        self._stored = shown_on(self.labels, index)
        self.pick_up()
        self._trim_selection()
        self.frame_changed.emit(index)
        self.shown_changed.emit()

    def step(self, delta: int) -> None:
        self.go_to(self.index + delta)

    def show_image(self, index: int, image: Image | None) -> None:
        if index == self.index:
            self.image = image
            self.image_changed.emit()

    def select(self, points: Iterable[int]) -> None:
        selection = tuple(dict.fromkeys(map(int, points)))
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def select_range(self, frames: range | None) -> None:
        if (frames or None) != self.frame_range:
            self.frame_range = frames or None
            self.range_changed.emit()

    def set_models(self, model: Model | None, previous: Model | None, base: Model | None) -> None:
        self.model, self.previous_model, self.base_model = model, previous, base
        self.model_changed.emit()

    def finish_gesture(self) -> None:
        if self.gesture:
            self.gesture.finish()

    def perform(self, edit: Edit, text: str, *, frame: int | None = None, merge: bool = False) -> Step | None:
        """Make an edit as one undo step, which takes the person to `frame`. None if it was refused."""
        if self.gesture and (edit.scheme or self.gesture.index in edit.frames):
            self.gesture.cancel()
        inverse = self._stage(edit, text)
        if inverse is None:
            return None
        if merge and self.would_merge(text, frame) and (step := self._last_step()):
            step.inverses.append(inverse)
        else:
            step = Step(text, frame, [inverse])
            self.undo_stack.push(StepCommand(step))
        self._publish(inverse, by_hand=True)
        return step

    def would_merge(self, text: str, frame: int | None) -> bool:
        last = None if self.undo_stack.canRedo() else self._last_step()  # only a new step ends what can be redone
        return last is not None and last.open and (last.text, last.frame) == (text, frame)

    def add_result(self, edit: Edit, step: Step | None) -> bool:
        """Store a job's result as part of `step`; with None, as something that there is no call to undo.

        A step that has no edits yet takes its place on the undo stack now.
        """
        if (step and not step.open) or (inverse := self._stage(edit, step.text if step else "")) is None:
            return False
        if step:
            if not step.inverses:
                self.undo_stack.push(StepCommand(step))
            step.inverses.append(inverse)
        self._publish(inverse, by_hand=False)
        return True

    def undo(self) -> None:
        """During a gesture, that is what is undone."""
        if self.gesture:
            self.gesture.cancel()
        elif (step := self._last_step()) and self._reverse(step):
            self.undo_stack.undo()
            self.undone.emit(step)

    def redo(self) -> None:
        command = self.undo_stack.command(self.undo_stack.index())
        if not self.gesture and isinstance(command, StepCommand) and self._reverse(command.step):
            self.undo_stack.redo()

    def pick_up(self, names: Collection[str] = ()) -> None:
        """Take in outside changes to these files and to the current frame's. It happens by itself every second."""
        if self.gesture or self._closed:
            return
        frames = self.labels.pick_up([*names, *self.labels.changed_outside(self.index)])
        if frames:
            self._tick(frames)
            self.announce(frames)
            self.examples_changed.emit()
            changed = and_more(self.frames.name(frames[0]), len(frames))
            self.message.emit(f"Changed by another program, and read again: {changed}.")
        if (added := self.labels.files.added_images) and added != self._added_images:
            self._added_images = added
            self.failed.emit(f"New in the folder: {and_more(added[0], len(added))}. Choose File > Reload from disk.")
        while self.labels.notices:
            self.failed.emit(self.labels.notices.pop(0))

    def announce(self, frames: list[int]) -> None:
        """Tell the views that these frames have changed."""
        (scheme, generation), self._numbering = self._numbering, (self.scheme, self.labels.generation)
        renumbered = generation != self.labels.generation or (scheme is None) != (self.scheme is None)
        touched = scheme is not self.scheme or renumbered or self.index in frames
        if touched:
            self._stored = shown_on(self.labels, self.index)
            self._trim_selection()
        if renumbered:
            self._edited_at[:] = self.clock
            frames = list(range(len(self.labels)))
            self.set_models(None, None, None)
            self.renumbered.emit()
        if scheme is not self.scheme or renumbered:
            self.scheme_changed.emit()
        self.frames_edited.emit(frames)
        if touched:
            self.shown_changed.emit()

    def save(self) -> bool:
        """Wait until everything is on the disk. False if that fails: `save_error` says why."""
        self.finish_gesture()
        return self._storage.save(wait=True)

    def close(self) -> None:
        if not self._closed:
            self.finish_gesture()
            self._closed = True
            self._storage.close()
            self.labels.close()

    def _last_step(self) -> Step | None:
        command = self.undo_stack.command(self.undo_stack.index() - 1)
        return command.step if isinstance(command, StepCommand) else None

    def _reverse(self, step: Step) -> bool:
        cause = f"{'Undo' if step is self._last_step() else 'Redo'}: {step.text}"
        edit = step.reversal
        # A label that was spared a renumbering would look sound, with its points under the wrong numbers.
        inverse = self._stage(edit, cause, spare_outside_changes=not edit.generations)
        if inverse is None:
            return False
        step.inverses, step.open = [inverse], False
        self._publish(inverse, by_hand=True)
        if step.frame is not None:
            self.go_to(step.frame)
        return True

    def _stage(self, edit: Edit, cause: str, *, spare_outside_changes: bool = False) -> Edit | None:
        if self._closed:
            return None
        try:
            return self.labels.stage(edit, cause, spare_outside_changes=spare_outside_changes)
        except AamError as error:
            self.pick_up()
            kept = self.labels.writable and isinstance(error, StorageError) and self._keep_as_draft(edit)
            advice = ""
            if isinstance(error, ChangedOutside) and kept:
                advice = " Your version is beside it as a draft."
            elif isinstance(error, ChangedOutside) and cause.startswith("Undo"):
                advice = " A change of scheme cannot be taken back in the other labels alone."
            self.failed.emit(f"{error}{advice}")
            return None

    def _keep_as_draft(self, refused: Edit) -> bool:
        """A label that cannot be written is still the person's work."""
        if len(refused.labels) != 1 or refused.scheme or None in refused.labels.values():
            return False
        [index] = refused.labels
        return self.perform(Edit(drafts=refused.labels), "Keep as a draft", frame=index) is not None

    def _publish(self, inverse: Edit, *, by_hand: bool) -> None:
        frames = sorted(inverse.frames)
        if by_hand:
            self._tick(frames)
        self._storage.save(durable=by_hand)
        held_back = any(marks.held_back != self.labels.marks(i).held_back for i, marks in inverse.marks.items())
        self.announce(frames)
        if inverse.files or inverse.scheme or held_back:
            self.examples_changed.emit()
        if by_hand:
            self.pick_up()

    def _tick(self, frames: list[int]) -> None:
        self.clock += 1
        self._edited_at[frames] = self.clock

    def _trim_selection(self) -> None:
        scheme = self._stored.shape.scheme if self._stored else self.scheme
        self.select(point for point in self.selection if scheme and point < scheme.size)


def _last_frame(labels: LabelSet) -> int:
    name = labels.recall("frame")
    return (labels.index_of(name) if isinstance(name, str) else None) or 0
