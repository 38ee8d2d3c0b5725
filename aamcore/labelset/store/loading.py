"""Opening a set: from the files on the disk to a store and its first snapshot."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from os import W_OK, access, fsdecode

from aamcore.formats import NOTE_VERSION, AsfFile
from aamcore.labelset import image_rows
from aamcore.labelset.applying import refreshed
from aamcore.labelset.frame_names import FrameNames
from aamcore.labelset.instance import Key
from aamcore.labelset.label_files import LabelFiles
from aamcore.labelset.project import BASE_MODEL, Project
from aamcore.labelset.snapshot import NO_WORK, Snapshot
from aamcore.labelset.store import choosing
from aamcore.labelset.store.access import Access, claim, related_homes
from aamcore.labelset.store.label_folder import LabelFolder
from aamcore.labelset.store.location import Location
from aamcore.labelset.store.old_decisions import OldDecisions, of_related_sets, still_standing
from aamcore.labelset.store.store import Store, lost_workspace
from aamcore.labelset.store.work_json import generations_from_json, work_from_json
from aamcore.labelset.store.workspace import DAMAGE, DamagedWorkspace, Workspace, set_aside, stated_version
from aamcore.labelset.store.workspace_versions import VERSION
from aamcore.labelset.stored_proposals import SUMMARY, StoredProposals
from aamcore.labelset.summary import Summary
from aamcore.shapes import Scheme
from aamcore.support.errors import FileError, NewerFormatError, StorageError


def open_store(location: Location, resources: ExitStack, *, read_only: bool) -> tuple[Store, Snapshot]:
    """The set's lock is held until `resources` close."""
    folder = LabelFolder(location)

    def load(workspace: Workspace, right: Access) -> tuple[Store, Snapshot]:
        try:
            store = Store(location, folder, workspace, right)
            return store, _first_snapshot(store)
        except BaseException:
            workspace.close()
            raise

    right, path = Access.READ_ONLY if read_only else claim(location, folder.subfolders, resources), location.workspace
    try:
        # A workspace of an older version, or of another user, is left as it is until there is an edit to store.
        is_ours = right is Access.WRITABLE and stated_version(path) == VERSION and access(path, W_OK)
        store, snapshot = load(Workspace.open(path) if is_ours else Workspace.copy_of(path), right)
    except NewerFormatError:
        return load(Workspace.copy_of(None), right if read_only else Access.NEWER)
    except (DamagedWorkspace, *DAMAGE):
        store, snapshot = load(Workspace.copy_of(None), right)  # if this fails too, the workspace is not to blame
        if store.access is Access.WRITABLE:
            store.notices.append(lost_workspace(set_aside(path, "damaged"), "Drafts, proposals and earlier versions"))
        else:
            store.notices.append(f"{path} could not be read, so drafts and proposals are not shown.")
    except StorageError:
        if right is not Access.WRITABLE:
            raise
        return load(Workspace.copy_of(path), Access.UNWRITABLE)
    if store.access is Access.WRITABLE and stated_version(path) is None:
        with suppress(StorageError):  # the first edit tries again, and says what is wrong
            store.install_workspace()
    return store, snapshot


def _first_snapshot(store: Store) -> Snapshot:
    location, folder, workspace = store.location, store.folder, store.saver.workspace
    names, found = FrameNames(location.frames), folder.read_all(store.interrupted)
    no_files, stored = LabelFiles(location.frames, location.folder, folder.matcher), _stored_projects(store)
    nested = list(store.projects.read_nested())
    nearest = next(iter([*stored.values(), *nested]), Project())
    files = no_files.with_found(found, nearest)

    own, related = OldDecisions.among(store.settings), []
    if any(file.is_label and file.header.version < NOTE_VERSION for file in files.by_key.values()):
        related = list(of_related_sets(location, related_homes(location, folder.subfolders)))
    generations, sample = generations_from_json(store.settings.get("generations", ())), choosing.sample_files(files)
    project = _choose(store, stored, own.project, [*nested, *(old.project for old in related)], sample)
    if project.scheme is None:
        last_ids = generations[-1].point_ids if generations and not stored else ()
        sample = sample or choosing.sample_files(files, machine_output=True)
        project = choosing.with_commonest_scheme(project, sample, last_ids)
    if project.tracks != nearest.tracks:
        files = no_files.with_found(found, project)
    generations = choosing.generations_for(project, generations)

    rows = image_rows.merged(store.tables.read(store.notices), store.saver.cells)
    for old in own, *related:
        cells = still_standing(old.cells, rows, files, names, own=old is own)
        rows, store.old_cells = image_rows.merged(rows, cells), image_rows.joined(store.old_cells, cells)

    # Rows of frames that are not there stay in the workspace, for when their images come back.
    work = {}
    for name, track, text in workspace.rows("SELECT frame, track, value FROM work"):
        index = names.index_of(fsdecode(name))
        if index is not None and (held := work_from_json(text, project, generations[-1].number)) != NO_WORK:
            work[Key(index, track)] = held

    drafted = (key for key, held in work.items() if held.draft)
    project = project.with_tracks(sorted({key.track for key in (*files.by_key, *drafted)}), nested)
    stored_proposals = StoredProposals(
        lambda key: store.saver.proposal((names.name_of(key.frame), key.track)), store.saver.lock
    )
    snapshot = Snapshot(names, project, generations, files, stored_proposals, work, rows)
    summaries = _proposal_summaries(workspace, names, len(snapshot))
    return refreshed(replace(snapshot, summaries=summaries), None)


def _proposal_summaries(workspace: Workspace, names: FrameNames, count: int) -> dict[str, Summary]:
    columns, summaries = ", ".join(SUMMARY.names or ()), {}
    for (track,) in workspace.rows("SELECT DISTINCT track FROM proposals"):
        rows = workspace.rows(f"SELECT frame, {columns} FROM proposals WHERE track = ?", track)
        found = {index: row[1:] for row in rows if (index := names.index_of(fsdecode(row[0]))) is not None}
        if found:
            summaries[track] = Summary.empty(count).with_proposals(found)
    return summaries


def _stored_projects(store: Store) -> dict[str, Project]:
    """Nearest first. If the nearest cannot be read, the set is only viewed, so that nothing is written over it."""
    stored = {}
    for name in store.projects.candidates:
        try:
            if project := store.projects.read(name):
                stored[name] = project
        except FileError as error:
            if not stored:
                store.notices.append(str(error))
                if store.access is Access.WRITABLE:
                    store.access = Access.NEWER if isinstance(error, NewerFormatError) else Access.DAMAGED_PROJECT
            break
    return stored


def _choose(
    store: Store, stored: dict[str, Project], old: Project, others: list[Project], sample: Sequence[AsfFile]
) -> Project:
    """The nearest project that the labels fit, or else one that borrows a scheme. Its scheme may be None."""
    name = next((name for name, project in stored.items() if choosing.fits(project, sample)), None)
    project = stored[name] if name else replace(next(iter(stored.values()), Project()), scheme=None, point_ids=())
    if old.scheme and choosing.fits(old, sample) and not (project.scheme and _covers(project, old, sample)):
        store.projects.in_use = name if project.scheme is None else None
        return replace(old, tracks=project.tracks, settings={**project.settings, **old.settings})
    store.projects.in_use = name
    project = replace(project, settings={**old.settings, **project.settings})
    if project.scheme is None and (
        other := next((p for p in others if p.scheme and sample and choosing.fits(p, sample)), None)
    ):
        return replace(
            project, scheme=other.scheme, point_ids=other.point_ids, tracks=project.tracks if stored else other.tracks
        )
    return project


def _covers(project: Project, old: Project, sample: Sequence[AsfFile]) -> bool:
    """Whether nothing is lost if a study's project stands in for the scheme of a part's old workspace."""
    if choosing.have_ids_of(project, sample):
        return True
    if BASE_MODEL in old.settings:  # it names the old ids
        return False
    if project.scheme == old.scheme:
        return True
    ours, theirs = old.scheme or Scheme(), project.scheme or Scheme()
    names = [*(landmark.name for landmark in ours.landmarks), *(path.name for path in ours.paths)]
    return ours.layout == theirs.layout and not (ours.mirror_pairs or any(names))
