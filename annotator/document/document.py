"""Where the person is in the open set, and the one path by which edits reach it."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from aamcore.labelset import (
    FIRST,
    REPEAT,
    ChangedOutside,
    Edit,
    Flag,
    Instance,
    Key,
    LabelSet,
    Problems,
    Snapshot,
    TrackLabels,
    frames_with_marks_in,
)
from aamcore.shapes import Scheme
from aamcore.support.arrays import Image
from aamcore.support.errors import AamError, Cancelled, StorageError
from aamcore.support.wording import and_more
from annotator.document.autosave import Autosave
from annotator.document.long_edit import BuildEdit, LongEdit
from annotator.document.steps import EditClock, Step, UndoStack
from annotator.qt import QtCore, Signal

if TYPE_CHECKING:
    from aamcore.model import Model


class ActiveGesture(Protocol):
    key: Key
    current: Instance

    def finish(self) -> bool: ...


class Document(QtCore.QObject):
    """For the GUI thread only. Jobs take `snapshot`, or `labels`, which never change."""

    frame_changed = Signal(int)
    track_changed = Signal()
    """Another track is selected."""
    image_changed = Signal()
    shown_changed = Signal()
    """Also follows `frame_changed` and `track_changed`, and each move of a gesture."""
    frames_edited = Signal(object)
    """The frames whose shapes, status, flags, attributes or scale changed."""
    examples_changed = Signal()
    """What a model would learn from may have changed."""
    selection_changed = Signal()
    range_changed = Signal()
    project_changed = Signal()
    """The scheme, the tracks or a setting."""
    renumbered = Signal()
    """The scheme's points are no longer the ones that they were. Comes before `project_changed`."""
    model_changed = Signal()
    save_state_changed = Signal()
    pinned = Signal(object, object)
    """The `Key` of an instance whose pins have changed, and the `Step` that the refit should join."""
    undone = Signal(object)
    """The `Step` that was undone."""
    waiting = Signal(object)
    """A `LongEdit` goes on, and no other edit should be begun until it has ended."""
    message = Signal(str)
    failed = Signal(str)

    def __init__(self, label_set: LabelSet) -> None:
        super().__init__()
        self.label_set, self.frames = label_set, label_set.frames
        self.snapshot: Snapshot = label_set.snapshot
        self.index, track = self.snapshot.key_of(label_set.recall("frame", "")) or Key(0)
        self.labels = TrackLabels(self.snapshot, track)
        """The selected track."""
        self.image: Image | None = None
        """The pixels of the current frame. None while they load, and if they cannot be read."""
        self.selection: tuple[int, ...] = ()
        self.selected_frames: Sequence[int] = ()
        """Ascending: the range, or those that were picked one by one."""
        self.gesture: ActiveGesture | None = None
        self.model: Model | None = None
        """It always has the points and paths of `scheme`, as do the next two."""
        self.previous_model: Model | None = None
        self.base_model: Model | None = None
        self.undo_stack, self.clock = UndoStack(self), EditClock()
        self.instances = self.snapshot.instances(self.index)
        """Those of the current frame, as they are stored."""
        self._seen: set[bytes] = set()
        self._added_images: list[str] = []
        self._long_edit: LongEdit | None = None
        self._closed = False
        self._autosave = Autosave(label_set, self)
        self._autosave.error_changed.connect(self.save_state_changed)
        self._autosave.due.connect(self.reread)

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Document:
        return cls(LabelSet.open(path))

    @property
    def title(self) -> str:
        return self.label_set.path.name if self.is_blind else self.frames.path.name

    @property
    def scheme(self) -> Scheme | None:
        return self.snapshot.scheme

    @property
    def key(self) -> Key:
        """The selected instance, which may have no shape yet."""
        return Key(self.index, self.labels.track.key)

    @property
    def frame_range(self) -> range | None:
        return self.selected_frames if isinstance(self.selected_frames, range) else None

    @property
    def is_blind(self) -> bool:
        """The set is a repeat of another, to find how well a person's labels agree."""
        return REPEAT in self.snapshot.project.settings

    @property
    def writable(self) -> bool:
        return self.label_set.writable

    @property
    def save_error(self) -> str | None:
        """Why the latest edits are not on the disk. Saving is tried again every second."""
        return self._autosave.error

    @property
    def shown(self) -> Instance | None:
        """The selected instance, with the gesture in progress. None if it has no shape."""
        if self.gesture:
            return self.gesture.current
        return next((each for each in self.instances if each.track == self.labels.track.key), None)

    def shown_at(self, key: Key) -> Instance | None:
        instance = self.shown if key == self.key else self.snapshot.instance(key)
        return instance if instance and instance.status else None

    def mark_seen(self, instances: Iterable[Instance]) -> None:
        """The canvas calls this when it has painted them on the current image."""
        if self.image is not None:
            self._seen.update(each.shape.points.tobytes() for each in instances if not self.gesture)

    def was_seen(self, instance: Instance | None) -> bool:
        return instance is not None and instance.shape.points.tobytes() in self._seen

    def edited_since(self, key: Key, time: int) -> bool:
        """Whether a person has worked on the instance since then, or is doing so. A job's result then stays out."""
        return self.clock.edited_since(key, time) or (self.gesture is not None and self.gesture.key == key)

    def say(self, text: str) -> None:
        self.message.emit(text)

    def warn(self, text: str) -> None:
        self.failed.emit(text)

    def check_writable(self) -> bool:
        """Tells the person why, if the set is not."""
        if not self.writable:
            self.warn(f"{self.title} cannot be changed. {self.label_set.access.value}")
        return self.writable

    def go_to(self, index: int, track: str | None = None) -> None:
        """The track stays the same, unless another's key is given."""
        old, index = self.key, min(max(int(index), 0), len(self.frames) - 1)
        track = track if any(each.key == track for each in self.snapshot.tracks) else None
        if (index, old.track if track is None else track) == old:
            return
        self.finish_gesture()
        self.index, self.labels = index, self.labels if track is None else TrackLabels(self.snapshot, track)
        self.label_set.remember("frame", self.snapshot.name_of(self.key))
        if index != old.frame:
            self.image, self.instances, self._seen = None, self.snapshot.instances(index), set()
            self.reread()
        self._trim_selection()
        if index != old.frame:
            self.frame_changed.emit(index)
        if self.key.track != old.track:
            self.track_changed.emit()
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
        self.select_frames(frames or ())

    def select_frames(self, frames: Sequence[int]) -> None:
        """Ascending. Frames that follow one another are a range."""
        is_range = frames and frames[-1] - frames[0] == len(frames) - 1
        selected = range(frames[0], frames[-1] + 1) if is_range else tuple(frames)
        if selected != self.selected_frames:
            self.selected_frames = selected
            self.range_changed.emit()

    def set_models(self, model: Model | None, previous: Model | None, base: Model | None) -> None:
        self.model, self.previous_model, self.base_model = model, previous, base
        self.model_changed.emit()

    def show_gesture(self, gesture: ActiveGesture | None) -> None:
        """As it is now. None ends it without storing anything."""
        self.gesture = gesture
        self.shown_changed.emit()

    def finish_gesture(self) -> None:
        if self.gesture:
            self.gesture.finish()

    def apply(self, edit: Edit, text: str, *, at: Key | None = None, merge: bool = False, refit: bool = False) -> bool:
        """Make an edit as one undo step, durable on return. One that is refused emits `failed` and gives False.

        Undo goes to `at`, by default the edit's only frame. `merge` joins a like step before it, and `refit` has the
        free points of `at` settle on the image.
        """
        keys, frames = edit.keys, edit.frames
        if at is None and len(frames) == 1:
            at = min(keys) if len(keys) == 1 else Key(min(frames), self.key.track)
        if self.gesture and (edit.scheme or edit.tracks or self.gesture.key.frame in frames):
            self.show_gesture(None)
        if (inverse := self._stage(edit, text)) is None:
            return False
        step = (self.undo_stack.to_merge_with(text, at) if merge else None) or Step(text, at, [])
        self.undo_stack.add(step, inverse)
        self._publish(inverse, by_hand=True)
        if refit:
            self.pinned.emit(at, step)
        return True

    def apply_long(self, build: BuildEdit, text: str, then: Callable[[], object] = tuple, **options: Any) -> None:
        """As `apply`, for an edit that may take long to work out. `then` is called once it has been made."""
        self.finish_gesture()
        if self._long_edit or not self.check_writable():
            return
        began, long_edit = self.clock.now, LongEdit(text, build, self.snapshot, self)

        def end() -> None:
            self._long_edit = None
            long_edit.deleteLater()
            try:
                long_edit.progress.check()
                edit = long_edit.outcome.result()
            except Cancelled:
                self.say("Stopped. No label was changed.")
            except AamError as error:
                self.warn(str(error))
            else:
                if self.clock.now != began:  # labels came in meanwhile
                    self.apply_long(build, text, then, **options)
                elif self.apply(edit, text, **options):
                    then()

        if long_edit.ends_at_once():
            end()
        else:
            self._long_edit = long_edit
            long_edit.ended.connect(end)
            self.waiting.emit(long_edit)

    def add_result(self, edit: Edit, step: Step | None) -> bool:
        """Store a job's result as part of `step`; with None, as something that there is no call to undo."""
        if (step and not step.open) or (inverse := self._stage(edit, step.text if step else "")) is None:
            return False
        if step:
            self.undo_stack.add(step, inverse)
        self._publish(inverse, by_hand=False)
        return True

    def undo(self) -> None:
        """During a gesture, that is what is undone."""
        if self.gesture:
            self.show_gesture(None)
        elif (step := self.undo_stack.last_done) and self._reverse(step, f"Undo: {step.text}"):
            self.undo_stack.undo()
            self.undone.emit(step)

    def redo(self) -> None:
        step = self.undo_stack.last_undone
        if step and not self.gesture and self._reverse(step, f"Redo: {step.text}"):
            self.undo_stack.redo()

    def reread(self, names: Collection[str] = ()) -> None:
        """Take in outside changes to these files and to the current frame's. It happens by itself every second."""
        if self.gesture or self._closed:
            return
        label_set = self.label_set
        frames = label_set.reread([*names, *label_set.changed_outside(self.index)])
        if frames or label_set.snapshot is not self.snapshot:
            self.clock.tick(Key(index, track.key) for index in frames for track in label_set.tracks)
            self._announce(frames)
            self.examples_changed.emit()
        if frames:
            changed = and_more(self.frames.name(frames[0]), len(frames))
            self.say(f"Changed by another program, and read again: {changed}.")
        if (added := label_set.store.folder.added_images) and added != self._added_images:
            self._added_images = added
            self.warn(f"New in the folder: {and_more(added[0], len(added))}. Choose File > Reload from disk.")
        while label_set.notices:
            self.warn(label_set.notices.pop(0))
        if not self.labels.flags[self.index] & Flag.PROBLEM.value and self.labels.problem(self.index):
            self.note_problems(Problems({}, [self.key]))

    def note_problems(self, problems: Problems) -> None:
        if (problems.unreadable or problems.labels) and not self._closed:
            self.label_set.note_problems(problems)
            self._announce([*problems.unreadable, *(key.frame for key in problems.labels)])
            self.examples_changed.emit()

    def save(self) -> bool:
        """Wait until everything is on the disk. False if that fails: `save_error` says why."""
        self.finish_gesture()
        return self._autosave.save(wait=True)

    def close(self) -> None:
        if not self._closed:
            self.finish_gesture()
            self._closed = True
            if self._long_edit:
                self._long_edit.stop()
            self._autosave.close()
            self.label_set.close()

    def _reverse(self, step: Step, cause: str) -> bool:
        edit = step.reversal
        # A label that was spared a renumbering would look sound, with its points under the wrong numbers.
        if (inverse := self._stage(edit, cause, spare_outside_changes=not edit.generations)) is None:
            return False
        step.inverses, step.open = [inverse], False
        self._publish(inverse, by_hand=True)
        if step.at:
            self.go_to(*step.at)
        return True

    def _stage(self, edit: Edit, cause: str, *, spare_outside_changes: bool = False) -> Edit | None:
        if self._closed:
            return None
        try:
            return self.label_set.stage(edit, cause, spare_outside_changes=spare_outside_changes)
        except AamError as error:
            self.reread()
            # A label that cannot be written is still the person's work.
            is_one_label = len(edit.labels) == 1 and not edit.scheme and None not in edit.labels.values()
            can_keep = is_one_label and self.writable and isinstance(error, StorageError)
            kept = can_keep and self.apply(Edit(drafts=edit.labels), "Keep as a draft")
            advice = ""
            if isinstance(error, ChangedOutside) and kept:
                advice = " Your version is beside it as a draft."
            elif isinstance(error, ChangedOutside) and cause.startswith("Undo"):
                advice = " A change of scheme cannot be taken back in the other labels alone."
            self.warn(f"{error}{advice}")
            return None

    def _publish(self, inverse: Edit, *, by_hand: bool) -> None:
        keys = inverse.keys
        if by_hand:
            marked = self.snapshot.keys_on(frames_with_marks_in(self.snapshot, inverse.cells))
            self.clock.tick(None if inverse.swapped_histories else {*keys, *marked})
        self._autosave.save(durable=by_hand)
        in_rows = (index for name in inverse.cells for index in self.snapshot.names.frames_of(name))
        self._announce(sorted({*(key.frame for key in keys), *in_rows}), dict(inverse.swapped_histories))
        if inverse.files or inverse.changes_project or inverse.cells:
            self.examples_changed.emit()
        if by_hand:
            self.reread()

    def _announce(self, frames: Collection[int], renamed: dict[str, str] | None = None) -> None:
        """Take the newest snapshot, in which these frames have changed, and tell the views."""
        old, track, self.snapshot = self.snapshot, self.key.track, self.label_set.snapshot
        options = (track, *(key for pair in (renamed or {}).items() if track in pair for key in pair), FIRST)
        self.labels = TrackLabels(self.snapshot, next(key for key in options if key in self.snapshot.track_summaries))
        renumbered = old.generation != self.snapshot.generation or (old.scheme is None) != (self.scheme is None)
        project_changed = renumbered or old.project is not self.snapshot.project
        if touched := project_changed or self.index in frames:
            self.instances = self.snapshot.instances(self.index)
            self._trim_selection()
        if renumbered:
            self.clock.tick(None)
            self.set_models(None, None, None)
            self.renumbered.emit()
        if project_changed:
            self.project_changed.emit()
        if self.key.track != track:
            self.track_changed.emit()
        self.frames_edited.emit(range(len(self.frames)) if renumbered else frames)
        if touched:
            self.shown_changed.emit()

    def _trim_selection(self) -> None:
        scheme = self.shown.shape.scheme if self.shown else self.scheme
        self.select(point for point in self.selection if scheme and point < scheme.size)
