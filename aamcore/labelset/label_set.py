"""An open folder or video: its newest snapshot, and the store that keeps the disk like it."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from aamcore.labelset.applying import applied, frames_with_marks_in, inverse_of
from aamcore.labelset.edit import Edit
from aamcore.labelset.history import Version, in_todays_scheme
from aamcore.labelset.instance import FIRST, Instance, Key, LabeledFrame, Marks, Proposal, as_key
from aamcore.labelset.preparing import prepare
from aamcore.labelset.project import REPEAT, Track
from aamcore.labelset.snapshot import Snapshot, Where
from aamcore.labelset.store import outside_changes
from aamcore.labelset.store.access import Access
from aamcore.labelset.store.loading import open_store
from aamcore.labelset.store.location import Location
from aamcore.labelset.store.store import Store
from aamcore.labelset.store.workspace_versions import MOVING_OUT
from aamcore.labelset.surveying import Problems
from aamcore.labelset.track_labels import TrackLabels
from aamcore.shapes import Example, Scheme, Shape
from aamcore.support.errors import FileError, StorageError
from aamcore.support.wording import and_more


class ChangedOutside(StorageError):
    """Another program has changed a label since the edit was made from it. Nothing was applied."""


class LabelSet:
    """One thread edits. Others hold a `snapshot`. The rules are in docs/storage.md.

    An instance is given as `(frame, track)`, with the track's name, or as a frame's index for its first track.
    """

    def __init__(self, store: Store, snapshot: Snapshot, resources: ExitStack) -> None:
        self.store, self.snapshot, self.frames = store, snapshot, snapshot.frames
        self._resources, self._lock = resources, threading.RLock()
        self._changed_outside: set[int] = set()

    @classmethod
    def open(
        cls, path: str | os.PathLike[str], read_only: bool = False, labels: str | os.PathLike[str] | None = None
    ) -> LabelSet:
        """`read_only` creates and changes nothing. Otherwise `access` says whether the set turned out writable.

        `labels` is the folder of the label files, if they are not beside the images.
        """
        location = Location.find(path, labels)
        with ExitStack() as resources:
            resources.callback(location.frames.close)
            opened = cls(*open_store(location, resources, read_only=read_only), resources.pop_all())
        with suppress(StorageError):  # an interrupted edit stays in the journal, and the next save reports it
            opened.write_files()
        return opened

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def path(self) -> Path:
        """What to open to get this set again."""
        return self.store.location.folder if REPEAT in self.snapshot.project.settings else self.frames.path

    @property
    def access(self) -> Access:
        return self.store.access

    @property
    def writable(self) -> bool:
        return self.access is Access.WRITABLE

    @property
    def notices(self) -> list[str]:
        """What the user should be told. Whoever tells them empties the list."""
        return self.store.notices

    @property
    def scheme(self) -> Scheme | None:
        return self.snapshot.scheme

    @property
    def tracks(self) -> tuple[Track, ...]:
        return self.snapshot.tracks

    def track(self, name: str = FIRST) -> TrackLabels:
        """One track as it is now."""
        return TrackLabels(self.snapshot, name)

    @property
    def labelled(self) -> list[int]:
        """The frames on which the first track has a label."""
        return self.track().labelled

    def frame(self, index: int) -> LabeledFrame:
        return self.snapshot.frame(index)

    def instance(self, where: Where) -> Instance:
        return self.snapshot.instance(self._key(where))

    def label(self, where: Where) -> Shape | None:
        return self.snapshot.label(self._key(where))

    def proposal(self, where: Where) -> Proposal | None:
        return self.snapshot.proposal(self._key(where))

    def label_path(self, where: Where) -> Path:
        return self.snapshot.label_path(self._key(where))

    def marks(self, index: int) -> Marks:
        return self.snapshot.marks(index)

    def keyframes(self, track: str = FIRST) -> dict[int, Shape]:
        return self.track(track).keyframes()

    def examples(self) -> list[Example]:
        """Of all tracks."""
        return self.snapshot.examples()

    def versions(self, where: Where) -> list[Version]:
        """What the instance's ASF file held earlier, newest first."""
        key = self._key(where)
        return in_todays_scheme(self.snapshot, key, self.store.saver.versions((self.frames.name(key.frame), key.track)))

    def apply(self, edit: Edit, cause: str = "Edit") -> Edit:
        """Make the edit, and return its inverse once it is on the disk. `cause` names it in the labels' history."""
        inverse = self.stage(edit, cause)
        self.save()
        return inverse

    def stage(self, edit: Edit, cause: str = "Edit", *, spare_outside_changes: bool = False) -> Edit:
        """Make the edit in memory only, and return its inverse. If this raises, nothing has changed.

        A label that was changed outside is never overwritten. That refuses the whole edit, or with
        `spare_outside_changes` only that part, with a notice.
        """
        with self._lock:
            edit = prepare(self.snapshot, edit)
            self._check_allowed(edit)
            self._reread(edit.files, project=edit.changes_project)
            stale = [name for name, (old, _) in edit.files.items() if self._content(name) != old.content]
            if stale and not spare_outside_changes:
                raise ChangedOutside(
                    self.store.location.folder / stale[0], "was changed by another program, and is kept."
                )
            if stale:
                self.notices.append(f"Changed by another program, and so left alone: {and_more(stale[0], len(stale))}.")
                edit = replace(edit, files={name: edit.files[name] for name in edit.files.keys() - set(stale)})
            is_first = not (self.store.has_edits or edit.only_looks)
            inverse = self._carry_out(edit, cause)
            if is_first:
                self._move_old_decisions_out()
        return inverse

    def save(self) -> None:
        """If this fails, the edits stay in memory, and the next call tries again."""
        self.commit()
        self.write_files()

    def commit(self, *, durable: bool = True) -> None:
        """The first half of `save`: from here on, the edits survive a crash."""
        with self._lock:
            self.snapshot = self.store.commit(self.snapshot, durable=durable)

    def write_files(self) -> None:
        """The second half of `save`, which may run on another thread."""
        self.store.write_files(self.snapshot)

    def recall(self, key: str, default: Any = None) -> Any:
        """What `remember` was given. A value of another type than a default's counts as unset."""
        value = self.store.settings.get(f"view.{key}", default)
        return value if default is None or type(value) is type(default) else default

    def remember(self, key: str, value: Any) -> None:
        """Keep view state with the set, from the next save on. `value` is anything that JSON holds."""
        self.store.set_setting(f"view.{key}", value)

    def note_problems(self, problems: Problems) -> None:
        """Flag what `survey`, or reading an image, has found."""
        with self._lock:
            self.snapshot = problems.noted_in(self.snapshot)

    def changed_outside(self, index: int | None = None) -> list[str]:
        """The ASF files, of one frame or of all, to give to `reread`. For any thread."""
        files = self.snapshot.files
        with suppress(FileError):
            names = None if index is None else [files.of(Key(index, track.key)).name for track in self.tracks]
            return self.store.folder.differing(names)
        return []

    def reread(self, names: Iterable[str] = ()) -> list[int]:
        """Read these files, the project and the table again. Returns the frames changed outside since the last call."""
        with self._lock:
            self._reread(names, project=True)
            frames, self._changed_outside = sorted(self._changed_outside), set()
        return frames

    def move_labels(self, folder: Path) -> None:
        """Give a set that cannot be written another place, with copies of its labels. Open it again afterwards.

        A folder where this set's labels were kept before is taken as it is.
        """
        location = Location(self.frames, folder.absolute())
        if location.folder.resolve() == self.store.location.folder.resolve():
            raise StorageError(folder, "is where the labels are now. Choose another folder.")
        if not location.was_chosen:
            if not location.is_vacant:
                raise StorageError(folder, "holds other labels already. Choose an empty folder.")
            self.store.copy_to(location, self.snapshot)
        location.choose()

    def close(self) -> None:
        """What an earlier save could not write gets a last chance."""
        with self._resources, suppress(StorageError):
            try:
                if self.writable:
                    self.save()
            finally:
                self.store.access = Access.READ_ONLY
                self.store.saver.workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _key(self, where: Where) -> Key:
        frame, track = as_key(where)
        return Key(frame, track and self.snapshot.track(track).key)

    def _carry_out(self, edit: Edit, cause: str) -> Edit:
        before, inverse = self.snapshot, inverse_of(self.snapshot, edit)
        self.snapshot = self.store.record(before, applied(before, edit), edit, inverse, cause)
        return inverse

    def _move_old_decisions_out(self) -> None:
        """It is committed with the first edit, and is no part of that edit's inverse."""
        snapshot, old, self.store.old_cells = self.snapshot, self.store.old_cells, {}
        if old or self.store.settings.get(MOVING_OUT):
            cells = {
                name: {column: snapshot.rows.get(name, {}).get(column, "") for column in row}
                for name, row in old.items()
            }
            marks = {index: snapshot.marks(index) for index in frames_with_marks_in(snapshot, old)}
            reviews = {key: work.review for key, work in snapshot.work.items() if work.review.unusual}
            self._carry_out(
                Edit.joined([Edit(cells=cells), prepare(snapshot, Edit(marks=marks, reviews=reviews))]), "Upgrade"
            )
            self.store.set_setting(MOVING_OUT, None)
            with suppress(StorageError):  # it is still found where it was
                self.store.bring_base_model(snapshot.project, self.store.project_folder)

    def _content(self, name: str) -> bytes | None:
        file = self.snapshot.files.by_name.get(name)
        if file and file.unreadable:
            raise StorageError(self.store.location.folder, f"{file.unreadable} It is not replaced.")
        return file.content if file else None

    def _check_allowed(self, edit: Edit) -> None:
        if not (self.writable or edit.only_looks):
            raise StorageError(self.frames.path, f"was not changed. {self.access.value}")
        for folder in {name.rpartition("/")[0] for name in edit.files}:
            if (path := self.store.location.folder / folder).exists() and not os.access(path, os.W_OK | os.X_OK):
                raise StorageError(path, "cannot be written to, so its labels were not changed.")
        projects = self.store.projects
        if (
            any(FIRST in pair for pair in edit.swapped_histories)
            and projects.in_use
            and projects.is_shared(projects.in_use)
        ):
            raise StorageError(
                self.frames.path, "shares its first track with the rest of its study. Open the study's folder."
            )

    def _reread(self, names: Iterable[str], *, project: bool) -> None:
        if not self.store.location.folder.is_dir():  # renamed or unplugged: its labels have not been removed
            return
        if project:
            self.snapshot, frames = outside_changes.reread_table(
                self.store, outside_changes.reread_project(self.store, self.snapshot)
            )
            self._changed_outside |= frames
        self.snapshot, frames = outside_changes.reread_labels(self.store, self.snapshot, names)
        self._changed_outside |= frames
