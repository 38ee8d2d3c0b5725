"""From a snapshot and a prepared edit to the next snapshot, and to the edit's inverse. Nothing here writes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np

from aamcore.labelset import image_rows
from aamcore.labelset.edit import Edit, Replacement
from aamcore.labelset.image_rows import Cells
from aamcore.labelset.instance import Key, Marks, Status
from aamcore.labelset.project import Project
from aamcore.labelset.snapshot import NO_MARKS, NO_WORK, Snapshot, Work
from aamcore.labelset.stored_proposals import NO_SUMMARY
from aamcore.labelset.summary import Flag, Held, Summary, flags_of
from aamcore.shapes import Scheme


def inverse_of(snapshot: Snapshot, edit: Edit) -> Edit:
    def work(key: Key) -> Work:
        return snapshot.work.get(key, NO_WORK)

    def is_stored(key: Key) -> bool:
        return key.track in snapshot.summaries and bool(
            snapshot.summaries[key.track].proposals["generation"][key.frame]
        )

    return Edit(
        drafts={key: work(key).draft for key in edit.drafts},
        pins={key: work(key).pins for key in edit.pins},
        reviews={key: work(key).review for key in edit.reviews},
        cells={
            row: {name: snapshot.rows.get(row, {}).get(name, "") for name in cells} for row, cells in edit.cells.items()
        },
        scheme=edit.scheme and (snapshot.scheme or Scheme()),
        tracks=edit.tracks and snapshot.tracks,
        settings={name: snapshot.project.settings.get(name) for name in edit.settings},
        files={name: Replacement(new, old) for name, (old, new) in edit.files.items()},
        packed={key: snapshot.stored_proposals.get(key) if is_stored(key) else None for key in edit.packed},
        generations=edit.generations and snapshot.generations,
        swapped_histories=edit.swapped_histories[::-1],
        prepared=True,
    )


def project_after(snapshot: Snapshot, edit: Edit) -> Project:
    project = snapshot.project
    if not edit.changes_project:
        return project
    scheme = edit.scheme or project.scheme
    point_ids = edit.generations[-1].point_ids if edit.generations else project.point_ids
    settings = {name: value for name, value in {**project.settings, **edit.settings}.items() if value is not None}
    return Project(scheme if scheme and scheme.size else None, point_ids, edit.tracks or project.tracks, settings)


def applied(snapshot: Snapshot, edit: Edit) -> Snapshot:
    """Its `stored_proposals` are still the old ones, for the store to replace."""
    work = snapshot.work
    if worked_on := {*edit.drafts, *edit.pins, *edit.reviews}:
        work = dict(work)
        for key in worked_on:
            draft, pins, review = work.pop(key, NO_WORK)
            pins = {int(point): (float(x), float(y)) for point, (x, y) in edit.pins.get(key, pins).items()}
            if (new := Work(edit.drafts.get(key, draft), pins, edit.reviews.get(key, review))) != NO_WORK:
                work[key] = new
    after = replace(
        snapshot,
        project=project_after(snapshot, edit),
        generations=edit.generations or snapshot.generations,
        files=snapshot.files.with_files(new for _, new in edit.files.values()),
        work=work,
        rows=image_rows.merged(snapshot.rows, edit.cells) if edit.cells else snapshot.rows,
    )
    after = with_proposal_rows(
        after, {key: packed.summary if packed else NO_SUMMARY for key, packed in edit.packed.items()}
    )
    return refreshed(after, None if edit.generations else edit.keys, frames_with_marks_in(snapshot, edit.cells))


def frames_with_marks_in(snapshot: Snapshot, cells: Cells) -> set[int]:
    rows = (name for name, row in cells.items() if not image_rows.MARK_COLUMNS.isdisjoint(row))
    return {index for name in rows for index in snapshot.names.frames_of(name)}


def with_proposal_rows(snapshot: Snapshot, rows: Mapping[Key, tuple[object, ...]]) -> Snapshot:
    """With these rows in the summaries of the stored proposals, and a summary for every track."""
    by_track: defaultdict[str, dict[int, tuple[object, ...]]] = defaultdict(dict)
    for key, row in rows.items():
        by_track[key.track][key.frame] = row
    summaries = dict(snapshot.summaries)
    for track in {*by_track, *(track.key for track in snapshot.tracks)}:
        summaries[track] = (summaries.get(track) or Summary.empty(len(snapshot))).with_proposals(by_track[track])
    return replace(snapshot, summaries=summaries)


def with_unreadable(snapshot: Snapshot, frames: Mapping[int, str | None]) -> Snapshot:
    """The snapshot, knowing why these frames cannot be read. None says that one could be read after all."""
    unreadable = {index: why for index, why in {**snapshot.unreadable, **frames}.items() if why is not None}
    mended = [Key(index, track.key) for index, why in frames.items() if why is None for track in snapshot.tracks]
    files = snapshot.files.with_files(replace(file) for key in mended if (file := snapshot.files.by_key.get(key)))
    return refreshed(replace(snapshot, unreadable=unreadable, files=files), (), frames)


def refreshed(snapshot: Snapshot, keys: Collection[Key] | None, frames: Iterable[int] = ()) -> Snapshot:
    """With the marks and summaries worked out again for these instances and whole frames, or with None for all."""
    tracks, whole = [track.key for track in snapshot.tracks], set(frames)
    everything = keys is None
    if keys is None:
        keys = {*snapshot.files.by_key, *snapshot.work}
        whole |= {*snapshot.marked, *snapshot.unreadable, *frames_with_marks_in(snapshot, snapshot.rows)}
    marks = {index: _marks(snapshot, index, tracks) for index in whole | {key.frame for key in keys}}
    if changed := [
        index for index, new in marks.items() if new is not snapshot.marks(index) and new != snapshot.marks(index)
    ]:
        marked = {index: new for index, new in {**snapshot.marked, **marks}.items() if new != NO_MARKS}
        snapshot, whole = replace(snapshot, marked=marked), whole.union(changed)
    by_track = {track: set(whole) for track in tracks}
    for key in keys:
        by_track.setdefault(key.track, set()).add(key.frame)
    summaries = dict(snapshot.summaries)
    for track, touched in by_track.items():
        summary = summaries.get(track)
        if summary is None or (track in tracks and not summary.flags.any()):  # a new track has the frames' marks too
            touched.update(snapshot.marked, snapshot.unreadable)
        summaries[track] = summary = summary or Summary.empty(len(snapshot))
        if touched or everything:
            held = {index: found for index in touched if (found := _held(snapshot, Key(index, track)))}
            chosen = np.arange(len(snapshot)) if everything else np.fromiter(touched, np.intp, len(touched))
            summaries[track] = summary.refreshed(chosen, held, snapshot.generations)
    return replace(snapshot, summaries=summaries)


def _marks(snapshot: Snapshot, index: int, tracks: list[str]) -> Marks:
    """Whatever the frame's row or any of its labels says."""
    marks = NO_MARKS
    if snapshot.rows:
        name, host = snapshot.names.name_of(index), snapshot.frames.host_name(index)
        marks = image_rows.marks_in(snapshot.rows.get(name, {}), snapshot.rows.get(host, {}) if host != name else {})
    for track in tracks:
        file = snapshot.files.by_key.get(Key(index, track))
        if file and ((note := file.header.note).text or note.excluded or note.half_done or note.no_training):
            marks |= Marks.in_note(note)
    return marks


def _held(snapshot: Snapshot, key: Key) -> Held | None:
    """A file's problem counts once the file has been parsed, which opening a set leaves for later."""
    file, work = snapshot.files.by_key.get(key), snapshot.work.get(key, NO_WORK)
    flags = flags_of(snapshot.marked[key.frame]) if key.frame in snapshot.marked else 0
    if key.frame in snapshot.unreadable or (file and file.unreadable):
        flags |= Flag.PROBLEM
    if work is not NO_WORK:
        flags |= Flag.PINNED * bool(work.pins) | Flag.UNUSUAL * work.review.unusual
    in_file, confidence = Status.EMPTY, np.nan
    if file and file.content is not None:
        header = file.header
        in_file = Status.of(header.origin)
        confidence = 1.0 if in_file is Status.LABELLED else np.nan if header.confidence is None else header.confidence
        if file.is_label and (header.has_estimates or header.note.unusual):
            flags |= Flag.ESTIMATED * header.has_estimates | Flag.UNUSUAL * header.note.unusual
        if file.is_label and file.misnumbering(snapshot.frames):
            flags |= Flag.PROBLEM
        if file.is_parsed:
            shape = file.shape(snapshot.frames, snapshot.project)
            if shape is None or (snapshot.scheme and not snapshot.conforms(shape)):
                flags |= Flag.PROBLEM
                in_file = in_file if shape and file.is_label else Status.EMPTY
    return Held(in_file, confidence, work.draft is not None, flags) if in_file or flags or work.draft else None
