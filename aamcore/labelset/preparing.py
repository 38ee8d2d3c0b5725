"""The slow part of an edit: turning its shapes and marks into bytes and cells. It changes nothing, on any thread."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Any

from aamcore.formats import NOTE_VERSION
from aamcore.labelset import image_rows
from aamcore.labelset.applying import project_after
from aamcore.labelset.edit import BY_INSTANCE, Edit, Replacement
from aamcore.labelset.instance import Key, Marks, Proposal, Review
from aamcore.labelset.label_file import LabelFile
from aamcore.labelset.project import Generation, new_point_ids
from aamcore.labelset.snapshot import NO_MARKS, NO_WORK, HasSnapshot, Snapshot
from aamcore.labelset.stored_proposals import PackedProposal
from aamcore.support.errors import FileError, ShapeError
from aamcore.support.progress import Progress

LONGEST_NOTE = 100_000


def prepare(labels: HasSnapshot, edit: Edit, progress: Progress | None = None) -> Edit:
    if edit.prepared:
        return edit
    snapshot, progress = labels.snapshot, progress or Progress()
    if outside := [index for index in edit.frames if not 0 <= index < len(snapshot)]:
        raise IndexError(f"The set has no frame {outside[0]}: it has {len(snapshot)}.")
    if any(len(marks.note) > LONGEST_NOTE for marks in edit.marks.values()):
        raise ShapeError(f"A note can have {LONGEST_NOTE:,} characters.")
    edit = _with_scheme(snapshot, _with_track_keys(snapshot, edit))
    after = replace(
        snapshot,
        project=project_after(snapshot, edit),
        generations=edit.generations or snapshot.generations,
        marked={**snapshot.marked, **edit.marks} if edit.marks else snapshot.marked,
    )
    files = dict(edit.files)
    for key, shape in progress.over(edit.labels.items(), "Writing labels"):
        new = snapshot.files.holding(key, shape, after.note(key, shape))
        files[new.name] = Replacement(snapshot.files.of(key), new)
    packed = {**edit.packed, **{key: _packed(proposal, after) for key, proposal in edit.proposals.items()}}
    edit = _with_marks_placed(snapshot, after, replace(edit, files=files), progress)
    return replace(edit, labels={}, proposals={}, marks={}, packed=packed, prepared=True)


def _with_track_keys(snapshot: Snapshot, edit: Edit) -> Edit:
    """Tracks that are given by name get their keys, and those that are new are added."""
    project = replace(snapshot.project, tracks=edit.tracks) if edit.tracks else snapshot.project
    known = {track.key for track in (*snapshot.tracks, *project.tracks)}
    words = dict.fromkeys(key.track for name in BY_INSTANCE for key in getattr(edit, name) if key.track not in known)
    if not words:
        return edit
    keys = {}
    for word in words:
        if not (track := project.find_track(word)):
            track = project.new_track(word)
            project = replace(project, tracks=(*project.tracks, track))
        keys[word] = track.key
    by_instance: dict[str, Any] = {
        name: {Key(frame, keys.get(track, track)): value for (frame, track), value in getattr(edit, name).items()}
        for name in BY_INSTANCE
    }
    return replace(edit, **by_instance, tracks=None if project is snapshot.project else project.tracks)


def _with_scheme(snapshot: Snapshot, edit: Edit) -> Edit:
    """A set's only labels give it their scheme. One of another layout begins a new generation, with no pins."""
    scheme = edit.scheme
    shape = next((shape for shape in edit.labels.values() if shape is not None), None)
    if scheme is None and shape and not snapshot.conforms(shape):
        summaries = snapshot.summaries
        replaced = sum(bool(summaries[track].label_status[frame]) for frame, track in edit.labels if track in summaries)
        scheme = shape.scheme if replaced == snapshot.label_count else None
    if scheme is None and snapshot.scheme is None:
        scheme = next((proposal.shape.scheme for proposal in edit.proposals.values() if proposal), None)
    if scheme is None or edit.generations or (snapshot.scheme and scheme.layout == snapshot.scheme.layout):
        return edit
    pins = {**{key: {} for key, work in snapshot.work.items() if work.pins}, **edit.pins}
    return replace(edit, scheme=scheme, generations=(Generation.new(new_point_ids(scheme.size)),), pins=pins)


def _packed(proposal: Proposal | None, after: Snapshot) -> PackedProposal | None:
    if proposal is not None and not after.conforms(proposal.shape):
        raise ShapeError("A proposal must have the points and paths of the set's labels.")
    return None if proposal is None else PackedProposal.of(proposal, after.generation)


def _with_marks_placed(snapshot: Snapshot, after: Snapshot, edit: Edit, progress: Progress) -> Edit:
    """A frame's marks go into the header of each of its labels, or into its row if it has none that can take them."""
    files, reviews, cells = dict(edit.files), dict(edit.reviews), {}
    replaced = {pair.new.key: pair for pair in files.values() if pair.new.key}
    frames = sorted({*edit.marks, *(key.frame for key in (*replaced, *reviews))})
    for index in progress.over(frames, "Writing labels"):
        marks, in_label = after.marks(index), False
        for key in (Key(index, track.key) for track in after.tracks):
            old = snapshot.files.by_key.get(key)
            old, file = replaced.get(key, (old, old))
            if not (old and file and file.is_label):
                continue
            review = reviews.get(key, snapshot.review(key))
            noted = _noted(after, file, marks, review, is_news=marks != snapshot.marks(index))
            if noted and noted is not file:
                files[file.name] = Replacement(old, noted)
            if noted and review.unusual and (key in reviews or snapshot.work.get(key, NO_WORK).review.unusual):
                reviews[key] = replace(review, unusual=False)
            in_label = in_label or noted is not None
        if marks != NO_MARKS or snapshot.rows:
            name, host = snapshot.names.name_of(index), snapshot.frames.host_name(index)
            row = snapshot.rows.get(name, {})
            wanted = image_rows.cells_for(marks, snapshot.rows.get(host, {}) if host != name else {}, in_label=in_label)
            if changes := {column: text for column, text in wanted.items() if row.get(column, "") != text}:
                cells[name] = changes
    return replace(edit, files=files, reviews=reviews, cells=image_rows.joined(cells, edit.cells))


def _noted(after: Snapshot, file: LabelFile, marks: Marks, review: Review, *, is_news: bool) -> LabelFile | None:
    """The file with these in its header. None if it cannot be read, and so has to stay as it is.

    An old header is renewed when marks are taken off too, so that an old workspace's marks do not come back.
    """
    header = file.header
    note = marks.written_into(replace(header.note, unusual=review.unusual))
    if note == header.note and not (is_news and header.version < NOTE_VERSION):
        return file
    if file.misnumbering(after.frames):  # a new header would say that it has been checked
        return None
    with suppress(FileError):
        return file.with_note(after.files.note_for(file.name, file.key, header.host, note))
    return None
