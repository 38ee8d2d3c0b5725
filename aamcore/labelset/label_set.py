"""A folder or video with its labels: opening it, editing it and saving the edits."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import filelock

from aamcore.labelset import journal
from aamcore.labelset.contents import Contents
from aamcore.labelset.edit import Edit, Replacement
from aamcore.labelset.label_file import LabelFile
from aamcore.labelset.packing import work_to_json
from aamcore.labelset.place import HIDDEN_FOLDER, Place
from aamcore.labelset.proposals import new_generation, pack
from aamcore.labelset.records import Access, Status
from aamcore.labelset.workspace import DAMAGE, DamagedWorkspace, NewerWorkspace, Workspace, set_aside
from aamcore.shapes import Scheme
from aamcore.support.errors import FileError, StorageError
from aamcore.support.progress import Progress
from aamcore.support.wording import and_more

_OUTSIDE = "Changed outside the workbench"


class ChangedOutside(StorageError):
    """Another program has changed a label since the edit was made from it. Nothing was applied."""


class LabelSet(Contents):
    """One thread edits, and any may read. The rules are in docs/storage.md."""

    def __init__(self, place: Place, workspace: Workspace, access: Access) -> None:
        super().__init__(place, workspace)
        self.access = access
        self.notices = [place.notice] if place.notice else []
        """What the user should be told. Whoever tells them empties the list."""
        self._resources = ExitStack()
        self._picked_up: set[int] = set()
        self._set_aside: Path | None = None
        """Where a damaged workspace went, until there is room for a new one."""

    @classmethod
    def open(cls, path: str | os.PathLike[str], read_only: bool = False) -> LabelSet:
        """`read_only` creates and changes nothing. Otherwise `access` says whether the set turned out writable."""
        place = Place.find(path)
        with ExitStack() as resources:
            resources.callback(place.frames.close)
            labels = cls._load(place, Access.READ_ONLY if read_only else _claim(place, resources))
            labels._resources = resources.pop_all()
        with suppress(StorageError):  # an interrupted edit stays in the journal, and the next save reports it
            labels.write_files()
        return labels

    @classmethod
    def _load(cls, place: Place, access: Access) -> LabelSet:
        def attempt(workspace: Workspace) -> LabelSet:
            try:
                return cls(place, workspace, access)
            except BaseException:
                workspace.close()
                raise

        try:
            return attempt((Workspace.open if access is Access.WRITABLE else Workspace.copy_of)(place.workspace))
        except NewerWorkspace:
            access = Access.READ_ONLY if access is Access.READ_ONLY else Access.NEWER
            return attempt(Workspace.copy_of(None))
        except (DamagedWorkspace, *DAMAGE):
            labels = attempt(Workspace.copy_of(None))  # if this fails too, the workspace is not to blame
            if access is not Access.WRITABLE:
                labels.notices.append(f"{place.workspace} could not be read, so only the labels are shown.")
                return labels
            labels.close()
            aside = set_aside(place.workspace)
            labels = attempt(Workspace.open(place.workspace))
            labels.notices.append(_lost_workspace(aside, "Point names, drafts, proposals, notes and earlier versions"))
            return labels
        except StorageError:
            if access is not Access.WRITABLE:
                raise
            return cls._load(place, Access.UNWRITABLE)

    @property
    def writable(self) -> bool:
        return self.access is Access.WRITABLE

    def apply(self, edit: Edit, cause: str = "Edit") -> Edit:
        """Make the edit, and return its inverse once it is on the disk. `cause` names it in the labels' history."""
        inverse = self.stage(edit, cause)
        self.save()
        return inverse

    def prepare(self, edit: Edit, progress: Progress | None = None) -> Edit:
        """Do the slow part of an edit, which is to turn shapes into bytes. Changes nothing, and is for any thread."""
        scheme, generations = edit.scheme, edit.generations
        shapes = [shape for shape in edit.labels.values() if shape is not None]
        if scheme is None and shapes and not self.conforms(shapes[0]) and not self._has_labels_besides(edit.labels):
            scheme = shapes[0].scheme
        if scheme is None and self.scheme is None:
            scheme = next((proposal.shape.scheme for proposal in edit.proposals.values() if proposal), None)
        pins = edit.pins
        if scheme and generations is None and not (self.scheme and scheme.layout == self.scheme.layout):
            generations, pins = (new_generation(),), {index: {} for index in self._pins.copy()} | dict(pins)
        files = dict(edit.files)
        for index, shape in (progress or Progress()).over(edit.labels.items(), "Writing labels"):
            new = self.files.holding(index, shape)
            files[new.name] = Replacement(self.files.of_frame(index), new)
        generation = (generations or self._proposals.generations)[-1]
        packed = {i: pack(proposal, scheme or self.scheme, generation) for i, proposal in edit.proposals.items()}
        return Edit({}, edit.drafts, {}, pins, edit.marks, scheme, files, {**edit.packed, **packed}, generations)

    def stage(self, edit: Edit, cause: str = "Edit", *, spare_outside_changes: bool = False) -> Edit:
        """Make the edit in memory only, and return its inverse. If this raises, nothing has changed.

        A label that was changed outside is never overwritten. That refuses the whole edit, or with
        `spare_outside_changes` only that part, with a notice.
        """
        edit = self.prepare(edit)
        self._check_allowed(edit)
        with self._lock:
            self._reread(edit.files)
            stale = [name for name, (old, _) in edit.files.items() if self._content(name) != old.content]
            if stale and not spare_outside_changes:
                raise ChangedOutside(self.place.folder / stale[0], "was changed by another program, and is kept.")
            if stale:
                self.notices.append(f"Changed by another program, and so left alone: {and_more(stale[0], len(stale))}.")
                edit = replace(edit, files={name: edit.files[name] for name in edit.files.keys() - set(stale)})
            inverse = self._inverse(edit)
            self._carry_out(edit, cause)
        return inverse

    def save(self) -> None:
        """If this fails, the edits stay in memory, and the next call tries again."""
        self.commit()
        self.write_files()

    def commit(self, *, durable: bool = True) -> None:
        """The first half of `save`: from here on, the edits survive a crash."""
        with self._lock:
            if self._set_aside is None:
                with suppress(DamagedWorkspace):
                    return self._saver.commit(durable=durable)
            self._begin_workspace_again()
            return self._saver.commit(durable=durable)

    def write_files(self) -> None:
        """The second half of `save`, which may run on another thread."""
        for name, content in self._saver.write_files().items():
            self._saver.keep_version(
                self._history_key(self.files.by_name.get(name), name), content, _OUTSIDE, self.generation
            )

    @property
    def unwritten(self) -> int:
        """How many ASF files `write_files` has yet to bring up to date."""
        return len(self._saver.unwritten)

    def remember(self, key: str, value: Any) -> None:
        """Keep view state with the set, from the next save on. `value` is anything that JSON holds."""
        with self._lock:
            self._settings[f"view.{key}"] = self._saver.settings[f"view.{key}"] = value

    def drop_anchor(self) -> None:
        """Mark today's scheme, so that a model made in it can follow the later changes."""
        with self._lock:
            self._settings["anchor"] = self._saver.settings["anchor"] = self.generation
            self._store_scheme()

    def changed_outside(self, index: int | None = None) -> list[str]:
        """The ASF files, of one frame or of all, to give to `pick_up`. For any thread."""
        with suppress(FileError):
            return self.files.differing(None if index is None else [self.files.of_frame(index).name])
        return []

    def pick_up(self, names: Iterable[str] = ()) -> list[int]:
        """Read these files again. Returns the frames that were found changed outside since the last call."""
        with self._lock:
            self._reread(names)
            if self._picked_up and self.scheme is None and (scheme := self.files.commonest_scheme(None)):
                self.scheme, self._scheme_is_stored = scheme, False
            frames, self._picked_up = sorted(self._picked_up), set()
        return frames

    def move_labels(self, folder: Path) -> None:
        """Give a set that cannot be written another place, with copies of its labels. Open it again afterwards.

        A folder where this set's labels were kept before is taken as it is.
        """
        place = Place(self.frames, folder.absolute())
        if place.folder.resolve() == self.place.folder.resolve():
            raise StorageError(folder, "is where the labels are now. Choose another folder.")
        if not place.was_chosen:
            if not place.is_vacant:
                raise StorageError(folder, "holds other labels already. Choose an empty folder.")
            files = {name: file.content for name, file in self.files.by_name.items() if file.content is not None}
            journal.write_files(place.folder, files)
            try:
                place.home.mkdir(parents=True, exist_ok=True)
                for model in self.place.home.glob("*.amf"):
                    shutil.copyfile(model, place.home / model.name)
            except OSError as error:
                raise StorageError(folder, f"cannot be written to: {error.strerror}") from error
            self.commit()
            self._saver.workspace.save_copy(place.workspace)
        place.choose()

    def close(self) -> None:
        """What an earlier save could not write gets a last chance."""
        with self._resources, suppress(StorageError):
            try:
                self.save()
            finally:
                self.access = Access.READ_ONLY
                self._saver.workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _has_labels_besides(self, indices: Iterable[int]) -> bool:
        labelled = self.status >= Status.ACCEPTED
        labelled[list(indices)] = False
        return bool(labelled.any())

    def _content(self, name: str) -> bytes | None:
        file = self.files.by_name.get(name)
        if file and file.content is None and file.problem:
            raise StorageError(self.place.folder, f"{file.problem} It is not replaced.")
        return file.content if file else None

    def _history_key(self, file: LabelFile | None, name: str) -> str:
        return name if file is None or file.frame is None else self.frames.name(file.frame)

    def _check_allowed(self, edit: Edit) -> None:
        if outside := [index for index in edit.frames if not 0 <= index < len(self)]:
            raise IndexError(f"The set has no frame {outside[0]}: it has {len(self)}.")
        if not self.writable:
            only_looks = all(packed and packed.provisional for packed in edit.packed.values())
            if not only_looks or not replace(edit, packed={}).is_empty:
                raise StorageError(self.frames.path, f"was not changed. {self.access.value}")
        for folder in {name.rpartition("/")[0] for name in edit.files}:
            if (path := self.place.folder / folder).exists() and not os.access(path, os.W_OK | os.X_OK):
                raise StorageError(path, "cannot be written to, so its labels were not changed.")

    def _reread(self, names: Iterable[str]) -> None:
        if not self.place.folder.is_dir():  # renamed or unplugged: its labels have not been removed
            return
        for old, new in self.files.reread(set(names) - self._saver.unwritten):
            if old and old.is_label:
                self._saver.keep_version(self._history_key(old, old.name), old.content, _OUTSIDE, self.generation)
            if new.frame is not None:
                self._picked_up.add(new.frame)
                self._summarise([new.frame])

    def _inverse(self, edit: Edit) -> Edit:
        stored = self._proposals.summary["generation"]
        return Edit(
            drafts={index: self._drafts.get(index) for index in edit.drafts},
            pins={index: self.pins(index) for index in edit.pins},
            marks={index: self.marks(index) for index in edit.marks},
            scheme=edit.scheme and (self.scheme or Scheme()),
            files={name: Replacement(new, old) for name, (old, new) in edit.files.items()},
            packed={i: self._saver.proposal(self.frames.name(i)) if stored[i] else None for i in edit.packed},
            generations=edit.generations and self._proposals.generations,
        )

    def _carry_out(self, edit: Edit, cause: str) -> None:
        generation = self.generation
        if edit.scheme:
            self.scheme = edit.scheme if edit.scheme.size else None
        if edit.generations:
            self._proposals.generations = edit.generations
        if edit.scheme or edit.generations or not self._scheme_is_stored:
            self._store_scheme()
        for name, (old, new) in edit.files.items():
            if new.content != old.content:
                self._saver.keep_version(self._history_key(new, name), old.content, cause, generation)
                self._saver.replace_file(name, old.content, new.content)
            self.files.put(new)
        for index, packed in edit.packed.items():
            self._proposals.note(index, packed)
            self._saver.proposals[self.frames.name(index)] = packed
        for index in {*edit.drafts, *edit.pins, *edit.marks}:
            pins = edit.pins.get(index, self.pins(index))
            self._hold(
                index,
                edit.drafts.get(index, self._drafts.get(index)),
                {int(point): (float(x), float(y)) for point, (x, y) in pins.items()},
                edit.marks.get(index, self.marks(index)),
            )
            self._store_work(index)
        self._summarise(None if edit.generations else edit.frames)

    def _store_work(self, index: int) -> None:
        text = work_to_json(self._drafts.get(index), self.pins(index), self.marks(index), self.generation)
        self._saver.work[self.frames.name(index)] = text

    def _store_scheme(self) -> None:
        self._saver.settings.update(scheme=self.scheme and self.scheme.to_json(), generations=self._proposals.to_json())
        self._scheme_is_stored = True

    def _begin_workspace_again(self) -> None:
        """Everything but the proposals and the history is in memory, and goes into the new one."""
        if not self.place.folder.is_dir():
            raise StorageError(self.place.folder, "is no longer there. Put it back, and saving goes on.")
        if self._set_aside is None:
            self._saver.workspace.close()
            self._set_aside = set_aside(self.place.workspace)
        self._saver.move_to(Workspace.open(self.place.workspace))
        aside, self._set_aside = self._set_aside, None
        self._saver.settings.update(self._settings)
        self._store_scheme()
        for index in {*self._drafts, *self._pins, *self._marks}:
            self._store_work(index)
        for index in self._proposals.summary["generation"].nonzero()[0].tolist():
            self._proposals.note(index, self._saver.proposals.get(self.frames.name(index)))
        self._summarise()
        self.notices.append(_lost_workspace(aside, "Proposals and earlier versions"))


def _claim(place: Place, resources: ExitStack) -> Access:
    """Take the set's lock, which the system lets go of however the process ends."""
    path = place.home / "lock"
    if any(link.is_symlink() for link in (place.folder / HIDDEN_FOLDER, place.home, path)):
        return Access.UNWRITABLE
    if not os.access(place.folder, os.W_OK):
        return Access.UNWRITABLE
    try:
        place.home.mkdir(parents=True, exist_ok=True)
        resources.enter_context(filelock.FileLock(path, blocking=False, thread_local=False))
    except filelock.Timeout:
        return Access.LOCKED
    except OSError:
        return Access.UNWRITABLE
    return Access.WRITABLE


def _lost_workspace(aside: Path, what: str) -> str:
    fate = f"was damaged, and is set aside as {aside}" if os.path.lexists(aside) else "was removed"
    return f"The set's workspace file {fate}. Every label is intact. {what} begin afresh."
