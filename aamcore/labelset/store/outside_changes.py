"""Takes in what other programs have done to an open set's files."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from aamcore.labelset import image_rows
from aamcore.labelset.applying import frames_with_marks_in, refreshed, with_proposal_rows
from aamcore.labelset.instance import Key
from aamcore.labelset.project import Project
from aamcore.labelset.snapshot import Snapshot
from aamcore.labelset.store import choosing
from aamcore.labelset.store.store import OUTSIDE, Store
from aamcore.support.errors import FileError


def reread_labels(store: Store, snapshot: Snapshot, names: Iterable[str]) -> tuple[Snapshot, set[int]]:
    """The snapshot with these ASF files as they are now, and the frames that this changed."""
    files, known, new_files = snapshot.files, [], []
    for name in set(names) - store.saver.unwritten:
        old, new = files.by_name.get(name), store.folder.read(name)
        if new.content == (old.content if old else None) and not new.unreadable:
            continue
        if old and old.is_label:
            store.saver.keep_version(store.row_key(snapshot, old), old.content, OUTSIDE, snapshot.project.point_ids)
        if old and old.key:
            known.append(replace(new, key=old.key))
        else:
            new_files.append(new)
    if not (known or new_files):
        return snapshot, set()
    files = files.with_files(known).with_found(new_files, snapshot.project)
    found = (files.by_name.get(file.name) for file in (*known, *new_files))
    keys = {file.key for file in found if file and file.key}
    snapshot = replace(snapshot, files=files)
    project = snapshot.project.with_tracks(sorted(key.track for key in keys if files.by_key[key].content))
    if project.scheme is None:
        sample = choosing.sample_files(files) or choosing.sample_files(files, machine_output=True)
        project = choosing.with_commonest_scheme(project, sample, ())
    return _with_project(snapshot, project, keys), {key.frame for key in keys}


def reread_project(store: Store, snapshot: Snapshot) -> Snapshot:
    """One that cannot be read is reported, and the set goes on with the project that it has."""
    if name := store.projects.changed_outside(store.saver.unwritten):
        try:
            project = store.projects.read(name)
        except FileError as error:
            store.notices.append(f"{error} The set goes on with the project as it was.")
            return snapshot
        if project and (name == store.projects.in_use or choosing.fits(project, choosing.sample_files(snapshot.files))):
            store.projects.in_use = name
            used = (track for track, summary in snapshot.track_summaries.items() if summary.status.any())
            return _with_project(snapshot, project.with_tracks(used, [snapshot.project]), set())
    return snapshot


def reread_table(store: Store, snapshot: Snapshot) -> tuple[Snapshot, set[int]]:
    if not store.tables.changed_outside:
        return snapshot, set()
    unwritten = store.saver.cells  # before the table, which has them once they are gone from here
    rows = image_rows.merged(image_rows.merged(store.old_cells, store.tables.read(store.notices)), unwritten)
    names = [name for name in {*rows, *snapshot.rows} if rows.get(name) != snapshot.rows.get(name)]
    marked = frames_with_marks_in(
        snapshot, {name: {**snapshot.rows.get(name, {}), **rows.get(name, {})} for name in names}
    )
    frames = {index for name in names for index in snapshot.names.frames_of(name)}
    return refreshed(replace(snapshot, rows=rows), (), marked), frames


def _with_project(snapshot: Snapshot, project: Project, keys: set[Key]) -> Snapshot:
    if project == snapshot.project:
        return refreshed(snapshot, keys)
    generations = choosing.generations_for(project, snapshot.generations)
    work = snapshot.work
    if generations[-1].number != snapshot.generation:
        old = snapshot.project.point_ids
        work = {
            key: each._replace(
                pins={},
                draft=project.renumbered(each.draft, old)
                if each.draft and snapshot.conforms(each.draft)
                else each.draft,
            )
            for key, each in work.items()
        }
    return refreshed(
        with_proposal_rows(replace(snapshot, project=project, generations=generations, work=work), {}), None
    )
