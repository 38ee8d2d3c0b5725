"""The edits that carry a rule. Each function builds one, and changes nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from aamcore.formats import format_asf, parse_asf, path_bits
from aamcore.labelset.edit import Edit, Replacement
from aamcore.labelset.label_file import NOMINAL_SIZE, LabelFile, with_scheme
from aamcore.labelset.label_set import LabelSet
from aamcore.labelset.records import Flag, Pins, Status, Version
from aamcore.shapes import Origin, PointState, SchemeChange, Shape
from aamcore.support.errors import FileError
from aamcore.support.progress import Progress


def accept(labels: LabelSet, index: int, shape: Shape) -> Edit:
    """Make the shape the frame's label. Its estimated points become placed."""
    label = shape.with_state(np.flatnonzero(shape.states == PointState.ESTIMATED), PointState.PLACED)
    earlier, marks = labels.label(index), labels.marks(index)
    if earlier is not None and earlier.scheme.layout == label.scheme.layout:  # its type bits and user columns stay
        label = with_scheme(replace(earlier, points=label.points, states=label.states), label.scheme)
    label = replace(label, origin=Origin.LABEL, confidence=None)
    turn = marks.turn if earlier is not None and earlier.origin is Origin.LABEL else labels.next_turn
    return Edit(
        labels={} if label == earlier else {index: label},
        drafts={index: None},
        proposals={index: None},
        pins={index: {}},
        marks={index: replace(marks, half_done=False, turn=turn)},
    )


def accept_range(labels: LabelSet, indices: Iterable[int], progress: Progress | None = None) -> Edit:
    """Accept the proposals in bulk. Frames that are lost, excluded or half done, or have a problem, are left out."""
    spared = Flag.EXCLUDED | Flag.HALF_DONE | Flag.PROBLEM
    wanted = [i for i in indices if labels.status[i] == Status.PROPOSED and not labels.flags[i] & spared]
    proposals = ((i, labels.proposal(i)) for i in (progress or Progress()).over(wanted, "Reading proposals"))
    shapes = {index: replace(proposal.shape, origin=Origin.BULK) for index, proposal in proposals if proposal}
    pins: dict[int, Pins] = {index: {} for index in shapes if labels.pins(index)}
    return labels.prepare(Edit(labels=shapes, proposals=dict.fromkeys(shapes), pins=pins), progress)


def clear_range(labels: LabelSet, indices: Iterable[int]) -> Edit:
    """Remove what the model made: proposals with their pins, and frames accepted in bulk. Labels and drafts stay."""
    made = [i for i in indices if labels.status[i] in (Status.PROPOSED, Status.LOST, Status.ACCEPTED)]
    files = (labels.files.by_frame.get(index) for index in made)
    removed = [file.frame for file in files if file and file.frame is not None and file.content and not file.problem]
    pins: dict[int, Pins] = {index: {} for index in made if labels.pins(index)}
    return Edit(labels=dict.fromkeys(removed), proposals=dict.fromkeys(made), pins=pins)


def restore(labels: LabelSet, index: int, version: Version) -> Edit:
    """Put back one of the frame's `versions`, byte for byte."""
    now = labels.files.of_frame(index)
    return Edit(drafts={index: None}, files={now.name: Replacement(now, LabelFile(now.name, index, version.content))})


def change_scheme(labels: LabelSet, change: SchemeChange, progress: Progress | None = None) -> Edit:
    """Carry the change to every label, draft, proposal and pin. Shapes of another layout stay as they are."""
    before, scheme = labels.scheme or change.before.scheme, change.scheme
    if change.keeps_layout and np.array_equal(path_bits(before), path_bits(scheme)):
        return Edit(scheme=scheme)  # nothing that an ASF file holds
    files = {old.name: Replacement(old, new) for old, new in _converted_files(labels, change, progress or Progress())}
    drafts = {index: draft for index in labels.drafted if (draft := labels.draft(index)) and labels.conforms(draft)}
    return Edit(
        drafts={index: change.apply(draft) for index, draft in drafts.items()},
        pins={index: change.renumber(pins) for index, pins in labels.all_pins.items()},
        scheme=scheme,
        files=files,
        generations=None if change.keeps_layout else labels.generations_after(change),
    )


def _converted_files(
    labels: LabelSet, change: SchemeChange, progress: Progress
) -> Iterator[tuple[LabelFile, LabelFile]]:
    """A label whose image is gone or unreadable is converted too, or it would be wrong when the image came back."""
    for file in progress.over(list(labels.files.by_name.values()), "Changing the labels"):
        if file.content is None or (file.frame is None and not labels.files.has_lost_its_image(file)):
            continue
        with suppress(FileError):
            shown = file.shape(labels.frames)
            shape = shown or parse_asf(file.content, file.name).shape(NOMINAL_SIZE)
            if not labels.conforms(shape):
                continue
            shape = change.apply(with_scheme(shape, change.before.scheme))
            if change.keeps_layout:  # a flag that the user has just set holds for every file
                chosen = path_bits(change.before.scheme) ^ path_bits(change.scheme)
                shape = replace(shape, odd_bits=shape.odd_bits & ~chosen)
            if shown and file.frame is not None:
                yield file, labels.files.holding(file.frame, shape)
            else:
                yield file, LabelFile(file.name, file.frame, format_asf(shape, NOMINAL_SIZE, file.host))
