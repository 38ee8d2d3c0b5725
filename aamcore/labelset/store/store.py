"""Keeps the disk like the newest snapshot."""

from __future__ import annotations

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from aamcore.labelset.applying import refreshed, with_proposal_rows
from aamcore.labelset.edit import Edit
from aamcore.labelset.image_rows import Cells
from aamcore.labelset.instance import Key
from aamcore.labelset.label_file import LabelFile
from aamcore.labelset.project import BASE_MODEL, Generation, Project
from aamcore.labelset.snapshot import NO_WORK, Snapshot
from aamcore.labelset.store import journal
from aamcore.labelset.store.access import Access, share_like
from aamcore.labelset.store.image_tables import ImageTables
from aamcore.labelset.store.label_folder import LabelFolder
from aamcore.labelset.store.location import Location
from aamcore.labelset.store.project_files import ProjectFiles
from aamcore.labelset.store.project_json import ProjectFile, format_project
from aamcore.labelset.store.saver import RowKey, Saver
from aamcore.labelset.store.work_json import generations_to_json, work_to_json
from aamcore.labelset.store.workspace import DamagedWorkspace, DisplacedWorkspace, Workspace, set_aside
from aamcore.labelset.stored_proposals import NO_SUMMARY
from aamcore.support import atomic
from aamcore.support.errors import StorageError

OUTSIDE = "Changed outside the workbench"


class Store:
    """One thread records and commits. Any may call `write_files`."""

    def __init__(self, location: Location, folder: LabelFolder, workspace: Workspace, access: Access) -> None:
        self.location, self.folder, self.access = location, folder, access
        self.notices = [location.notice] if location.notice else []
        """What the user should be told. Whoever tells them empties the list."""
        self.saver, self.settings = Saver(workspace, location.folder), workspace.settings()
        self.interrupted = self.saver.recover(will_finish=access is Access.WRITABLE)
        """What the files that an interrupted edit had not reached on opening are to hold."""
        self.projects, self.tables = ProjectFiles(location, folder, self.interrupted), ImageTables(location, folder)
        self.old_cells: Cells = {}
        """What release 0.1 kept in a workspace, until the first edit moves it out."""
        self.has_edits = False
        self._stored_project: Project | None = None
        self._stored_generations: tuple[Generation, ...] | None = None
        if workspace.path:
            self.saver.remove_scratch_files()

    @property
    def project_folder(self) -> Path:
        """Where the project file is, or will be."""
        return (self.location.folder / (self.projects.in_use or journal.PROJECT_FILE)).parent.resolve()

    def kept_file(self, name: str) -> Path:
        """A file that the project names: beside it or a project above, or in the hidden folder of release 0.1."""
        folders = (self.project_folder, *(folder for folder, _ in self.location.folders_above()), self.location.home)
        paths = [folder / Path(name).name for folder in folders]
        return next(filter(Path.is_file, paths), paths[0])

    def bring_base_model(self, project: Project, folder: Path) -> None:
        """Put a copy of the model that the project extends into the folder, unless it is there."""
        with suppress(LookupError, TypeError):
            source = self.kept_file(project.settings[BASE_MODEL]["file"])
            if source.is_file() and not (folder / source.name).exists():
                with atomic.replacing(folder / source.name) as scratch:
                    shutil.copyfile(source, scratch)

    def set_setting(self, key: str, value: Any) -> None:
        with self.saver.lock:
            self.settings[key] = self.saver.settings[key] = value

    def record(self, before: Snapshot, after: Snapshot, edit: Edit, inverse: Edit, cause: str) -> Snapshot:
        """Note all that the edit changed, for the next `commit`. Returns `after`, reading its own proposals."""
        saver = self.saver
        with saver.lock:
            if not edit.only_looks:
                self.has_edits = True
                self._record_project(before, after, cause)
            self.record_generations(after)
            for name, (old, new) in edit.files.items():
                if new.content != old.content:
                    saver.keep_version(self.row_key(after, new), old.content, cause, before.project.point_ids)
                    saver.replace_file(name, old.content, new.content)
            for pair in edit.swapped_histories:
                saver.swap_histories(*pair)
            for key in {*edit.drafts, *edit.pins, *edit.reviews}:
                saver.work[_row_key(after, key)] = work_to_json(after.work.get(key, NO_WORK), after)
            if edit.cells:
                saver.set_cells(edit.cells)
            if not edit.packed:
                return after
            saver.proposals.update({_row_key(after, key): packed for key, packed in edit.packed.items()})
            return replace(after, stored_proposals=before.stored_proposals.superseded(dict(inverse.packed)))

    def record_generations(self, snapshot: Snapshot) -> None:
        if snapshot.generations is not self._stored_generations:
            self.set_setting("generations", generations_to_json(snapshot.generations))
            self._stored_generations = snapshot.generations

    def row_key(self, snapshot: Snapshot, file: LabelFile) -> RowKey:
        """Under which a file's earlier versions are kept."""
        return _row_key(snapshot, file.key) if file.key else (file.name, "")

    def commit(self, snapshot: Snapshot, *, durable: bool) -> Snapshot:
        """From here on, the edits survive a crash. Returns the snapshot, less what a damaged workspace has lost."""
        with self.saver.lock:
            try:
                if self.has_edits and self.saver.workspace.path is None:
                    self.install_workspace()
                self.saver.commit(durable=durable)
                self.saver.workspace.check_in_place()
            except DisplacedWorkspace:
                self._take_back_workspace()
            except DamagedWorkspace:
                snapshot = self._begin_workspace_again(snapshot)
        return snapshot

    def write_files(self, snapshot: Snapshot) -> None:
        if self.saver.workspace.path is None:
            return
        for name, content in self.saver.write_files(
            lambda cells: self.tables.write(cells, self.project_folder)
        ).items():
            file = snapshot.files.by_name.get(name, LabelFile(name))
            self.saver.keep_version(self.row_key(snapshot, file), content, OUTSIDE, snapshot.project.point_ids)

    @property
    def unwritten(self) -> int:
        """How many files `write_files` has yet to bring up to date."""
        return len(self.saver.unwritten) + bool(self.saver.cells) if self.saver.workspace.path or self.has_edits else 0

    def install_workspace(self) -> None:
        """Make the private copy the set's own workspace."""
        path = self.location.workspace
        self._check_folder()
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
        self.saver.workspace.install(path)
        for made in {path.parent, path.parents[1], path} - {self.location.folder}:
            share_like(self.location.folder, made)
        self.saver.move_to(Workspace.open(path), is_empty=False)
        self.saver.remove_scratch_files()

    def copy_to(self, location: Location, snapshot: Snapshot) -> None:
        """Give another folder all that this set holds but its images."""
        files = {name: file.content for name, file in snapshot.files.by_name.items() if file.content is not None}
        files[journal.PROJECT_FILE] = format_project(ProjectFile(snapshot.project, location.is_folder))
        journal.write_files(location.folder, files)
        ImageTables(location, LabelFolder(location)).write(snapshot.rows, location.folder.resolve())
        try:
            location.home.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(location.folder, f"cannot be written to: {error.strerror}") from error
        self.bring_base_model(snapshot.project, location.folder)
        self.saver.commit(durable=False)
        self.saver.workspace.install(location.workspace)

    def _record_project(self, before: Snapshot, after: Snapshot, cause: str) -> None:
        project, in_use = after.project, self.projects.in_use
        if project is self._stored_project or (project == Project() and not in_use):
            return
        for name, (old, new) in self.projects.changes_for(before.project, project).items():
            self.saver.keep_version((name, ""), old, cause, ())
            self.saver.replace_file(name, old, new)
        if in_use and in_use != self.projects.in_use:
            study = (self.location.folder / in_use).parent.resolve()
            self.notices.append(
                f"{self.location.frames.path.name} now has a scheme of its own: the other labels in {study} "
                "are as they were. To change them all, undo this and open that folder."
            )
        self._stored_project = project

    def _check_folder(self) -> None:
        if not self.location.folder.is_dir():
            raise StorageError(self.location.folder, "is no longer there. Put it back, and saving goes on.")

    def _take_back_workspace(self) -> None:
        """The connection still has everything, so nothing is lost. What took the file's place is kept beside it."""
        self._check_folder()
        copy, self.has_edits = self.saver.workspace.private_copy(), True
        aside = set_aside(self.location.workspace, "replaced")  # before closing, which would delete the newcomer's log
        self.saver.move_to(copy, is_empty=False)
        self.install_workspace()
        if aside:
            self.notices.append(
                "Another program, perhaps a sync client, replaced the set's workspace file while it was open. "
                f"Your work is written again, and theirs is kept as {aside}."
            )

    def _begin_workspace_again(self, snapshot: Snapshot) -> Snapshot:
        """Everything but the proposals and the history is in memory, and goes into the new one."""
        saver, path = self.saver, self.location.workspace
        self._check_folder()
        saver.workspace.close()
        aside, self.has_edits = set_aside(path, "damaged"), True
        saver.move_to(Workspace.copy_of(None), is_empty=True)
        saver.settings.update(self.settings)
        saver.work.update(
            {_row_key(snapshot, key): work_to_json(work, snapshot) for key, work in snapshot.work.items()}
        )
        self.notices.append(lost_workspace(aside, "Proposals and earlier versions"))
        stored = snapshot.keys_where(
            {track: each.proposals["generation"] for track, each in snapshot.summaries.items()}
        )
        gone = {key: NO_SUMMARY for key in stored if not saver.proposals.get(_row_key(snapshot, key))}
        self.install_workspace()
        saver.commit(durable=True)
        return refreshed(with_proposal_rows(snapshot, gone), None)


def lost_workspace(aside: Path | None, what: str) -> str:
    return f"The set's workspace was damaged, and is set aside as {aside}. Every label is intact. {what} begin afresh."


def _row_key(snapshot: Snapshot, key: Key) -> RowKey:
    return snapshot.names.name_of(key.frame), key.track
