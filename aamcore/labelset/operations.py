"""The edits that carry a rule. Each function builds one, and changes nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from aamcore.formats import format_asf, parse_asf, path_bits
from aamcore.labelset import image_rows
from aamcore.labelset.edit import Edit, Replacement
from aamcore.labelset.history import Version
from aamcore.labelset.instance import Instance, Key, Marks, Pins, Proposal, Status, as_key
from aamcore.labelset.label_file import LabelFile, conformed, with_scheme
from aamcore.labelset.preparing import prepare
from aamcore.labelset.snapshot import HasSnapshot, Snapshot, Where
from aamcore.labelset.summary import Flag
from aamcore.shapes import Origin, PointState, SchemeChange, Shape
from aamcore.support.errors import FileError, ShapeError
from aamcore.support.progress import Progress

_NOMINAL_SIZE = (1000, 1000)
"""Stands in for the size of an image that cannot be read, so that its label can still follow a change of scheme."""


def accept(labels: HasSnapshot, where: Where, shape: Shape, turn: int = 0) -> Edit:
    """Make the shape the instance's label. Its estimated points become placed. `turn` is by default the next."""
    snapshot, key = labels.snapshot, as_key(where)
    label = shape.with_state(np.flatnonzero(shape.states == PointState.ESTIMATED), PointState.PLACED)
    earlier, review, marks = snapshot.label(key), snapshot.review(key), snapshot.marks(key.frame)
    if earlier is not None and earlier.scheme.layout == label.scheme.layout:  # its type bits and user columns stay
        label = with_scheme(replace(earlier, points=label.points, states=label.states), label.scheme)
    label = label.as_label()
    turn = review.turn if earlier is not None and earlier.origin is Origin.LABEL else turn or snapshot.next_turn
    others = (Key(key.frame, track.key) for track in snapshot.tracks if track.key != key.track)
    is_finished = marks.half_done and not any(map(snapshot.draft, others))
    is_unchecked = bool((file := snapshot.files.by_key.get(key)) and file.misnumbering(snapshot.frames))
    return Edit(
        labels={} if label == earlier and not is_unchecked else {key: label},
        drafts={key: None},
        proposals={key: None},
        pins={key: {}},
        reviews={key: replace(review, turn=turn)},
        marks={key.frame: replace(marks, half_done=False)} if is_finished else {},
    )


def accept_range(labels: HasSnapshot, instances: Iterable[Where], progress: Progress | None = None) -> Edit:
    """Accept the proposals in bulk. Frames that are lost, excluded or half done, or have a problem, are left out."""
    snapshot, spared = labels.snapshot, Flag.HELD_BACK | Flag.PROBLEM
    wanted = [
        key
        for key in map(as_key, instances)
        if _status(snapshot, key) == Status.PROPOSED and not snapshot.summaries[key.track].flags[key.frame] & spared
    ]
    proposals = ((key, snapshot.proposal(key)) for key in (progress or Progress()).over(wanted, "Reading proposals"))
    shapes = {key: replace(proposal.shape, origin=Origin.BULK) for key, proposal in proposals if proposal}
    return prepare(
        snapshot, Edit(labels=shapes, proposals=dict.fromkeys(shapes), pins=_unpinned(snapshot, shapes)), progress
    )


def clear_range(labels: HasSnapshot, instances: Iterable[Where]) -> Edit:
    """Remove what the model made: proposals with their pins, and frames accepted in bulk. Labels and drafts stay."""
    snapshot = labels.snapshot
    made = [key for key in map(as_key, instances) if Status.EMPTY < _status(snapshot, key) <= Status.ACCEPTED]
    files = (snapshot.files.by_key.get(key) for key in made)
    removed = [
        file.key
        for file in files
        if file and file.key and file.content and not (file.is_parsed and file.problem(snapshot.frames))
    ]
    return Edit(labels=dict.fromkeys(removed), proposals=dict.fromkeys(made), pins=_unpinned(snapshot, made))


def replace_shown(labels: HasSnapshot, key: Key, shape: Shape | None, shown: Instance | None = None) -> Edit:
    """Put the shape in the place of what the instance shows, or of `shown`. A proposal's pins go with their points."""
    shown = shown or labels.snapshot.instance(key)
    if shown.status.is_label:
        return Edit(labels={key: shape and replace(shape, origin=shown.shape.origin)})
    if not (shown.proposal and shown.status.is_proposal):
        return Edit(drafts={key: shape})
    if shape is None:
        return clear_range(labels, [key])
    pins = {point: tuple(shape.points[point]) for point in shown.pins if shape.present[point]}
    proposal = replace(shown.proposal, shape=shape, provisional=False)
    if not np.array_equal(shape.points, shown.shape.points, equal_nan=True):  # a person has taken it in hand
        shape = replace(shape, origin=Origin.PROPOSAL)
        proposal = Proposal(
            shape if pins else replace(shape, confidence=None, scores=None), proposal.uncertainty, guess=proposal.guess
        )
    return Edit(proposals={key: proposal}, pins={key: pins})


def count_correction(labels: HasSnapshot, key: Key, edit: Edit) -> Edit:
    """The edit, counted as one more correction of the instance."""
    review = labels.snapshot.review(key)
    return replace(edit, reviews={key: replace(review, corrections=review.corrections + 1)})


def restore(labels: HasSnapshot, where: Where, version: Version) -> Edit:
    """Put back one of the instance's `versions`: byte for byte, unless the frame's marks have changed since."""
    key = as_key(where)
    now = labels.snapshot.files.of(key)
    return Edit(drafts={key: None}, files={now.name: Replacement(now, LabelFile.of(now.name, key, version.content))})


def set_attributes(labels: HasSnapshot, frames: Iterable[int], values: Mapping[str, str]) -> Edit:
    """Give these frames the attributes. Empty text removes one."""
    if reserved := [name for name in values if name.strip().lower() in ("", *image_rows.RESERVED_COLUMNS)]:
        raise ShapeError(f"An attribute cannot be called {reserved[0]!r}.")
    return _set_cells(labels.snapshot, frames, {name.strip(): text.strip() for name, text in values.items()})


def set_scale(labels: HasSnapshot, frames: Iterable[int], scale: float | None) -> Edit:
    """Give these frames a scale in mm per pixel. None goes back to what their files say, if anything."""
    if scale is not None and image_rows.parse_scale(str(scale)) is None:
        raise ShapeError(f"A scale must be a number above 0, not {scale}.")
    return _set_cells(labels.snapshot, frames, {image_rows.SCALE: "" if scale is None else repr(float(scale))})


def change_scheme(labels: HasSnapshot, change: SchemeChange, progress: Progress | None = None) -> Edit:
    """Carry the change to every label, draft, proposal and pin. Shapes of another layout stay as they are."""
    snapshot, scheme = labels.snapshot, change.scheme
    before = snapshot.scheme or change.before.scheme
    if change.keeps_layout and np.array_equal(path_bits(before), path_bits(scheme)):
        return Edit(scheme=scheme)  # nothing that an ASF file holds
    generations = None
    if snapshot.scheme and not change.keeps_layout:
        generations = (*snapshot.generations, snapshot.generations[-1].followed_by(change))
    point_ids = (generations or snapshot.generations)[-1].point_ids
    drafts = {key: draft for key in snapshot.work if (draft := snapshot.draft(key)) and snapshot.conforms(draft)}
    converted = list(_converted_files(snapshot, change, point_ids, progress or Progress()))
    # A new header no longer shows that release 0.1 wrote the label, so the doubt about its frame becomes a mark.
    doubts = {old.key.frame: why for old, _ in converted if old.key and (why := old.misnumbering(snapshot.frames))}
    marks = {index: snapshot.marks(index) for index in doubts}
    return Edit(
        drafts={key: change.apply(draft) for key, draft in drafts.items()},
        pins={key: change.renumber(work.pins) for key, work in snapshot.work.items() if work.pins},
        marks={index: Marks(f"{old.note}\n{doubts[index]}", old.excluded, True) for index, old in marks.items()},
        scheme=scheme,
        files={pair.old.name: pair for pair in converted},
        generations=generations,
    )


def _status(snapshot: Snapshot, key: Key) -> int:
    return int(snapshot.summaries[key.track].status[key.frame])


def _unpinned(snapshot: Snapshot, keys: Iterable[Key]) -> dict[Key, Pins]:
    return {key: {} for key in keys if snapshot.pins(key)}


def _set_cells(snapshot: Snapshot, frames: Iterable[int], values: Mapping[str, str]) -> Edit:
    """All the frames of a video share one row."""
    by_host: dict[str, set[int]] = {}
    for index in frames:
        by_host.setdefault(snapshot.frames.host_name(index), set()).add(index)
    cells: dict[str, Mapping[str, str]] = {}
    for host, chosen in by_host.items():
        names = [snapshot.names.name_of(index) for index in sorted(chosen)]
        if names != [host] and len(chosen) == len(snapshot.names.frames_of(host)):
            cells |= {name: dict.fromkeys(values, "") for name in names if name in snapshot.rows}
            names = [host]
        cells |= dict.fromkeys(names, values)
    changes = {
        name: {column: text for column, text in row.items() if snapshot.rows.get(name, {}).get(column, "") != text}
        for name, row in cells.items()
    }
    return Edit(cells={name: row for name, row in changes.items() if row})


def _converted_files(
    snapshot: Snapshot, change: SchemeChange, point_ids: tuple[int, ...], progress: Progress
) -> Iterator[Replacement]:
    """A label whose image is gone or unreadable is converted too, or it would be wrong when the image came back."""
    files, project = snapshot.files, snapshot.project
    for file in progress.over(list(files.by_name.values()), "Changing the labels"):
        if file.content is None or (file.key is None and not files.has_lost_its_image(file, project)):
            continue
        with suppress(FileError):
            shown, note = file.shape(snapshot.frames, project), file.header.note
            shape = shown or conformed(parse_asf(file.content, file.name).shape(_NOMINAL_SIZE), note, project)
            if not snapshot.conforms(shape):
                continue
            shape, note = change.apply(with_scheme(shape, change.before.scheme)), replace(note, point_ids=point_ids)
            if change.keeps_layout:  # a flag that the user has just set holds for every file
                chosen = path_bits(change.before.scheme) ^ path_bits(change.scheme)
                shape = replace(shape, odd_bits=shape.odd_bits & ~chosen)
            if shown and file.key:
                yield Replacement(file, files.holding(file.key, shape, note))
            else:
                content = format_asf(shape, _NOMINAL_SIZE, file.header.host, note)
                yield Replacement(file, LabelFile.of(file.name, file.key, content))
