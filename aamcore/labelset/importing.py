"""Another tool's annotations, brought into a set as one edit."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from aamcore.formats import Annotation, Annotations, Matcher, Unmatched, read_annotations
from aamcore.labelset.conforming import conformed, scheme_after
from aamcore.labelset.edit import Edit
from aamcore.labelset.label_set import LabelSet
from aamcore.labelset.left_out import LeftOut
from aamcore.labelset.preparing import prepare
from aamcore.labelset.snapshot import HasSnapshot, Snapshot
from aamcore.labelset.track_labels import TrackLabels
from aamcore.media import Frames
from aamcore.shapes import Origin, Shape
from aamcore.support.errors import FileError
from aamcore.support.progress import Progress
from aamcore.support.wording import counted

EXTRA_COLUMNS = {"SCALE": "scale", "ID": "tps_id", "CURVES": "tps_curves", "COMMENT": "tps_comment"}
"""Where the table of images keeps each of `Annotation.extras`."""
LARGEST = "largest"
HAS_LABEL = "there is a label, and replacing was not asked for"

Choice = int | str | None
"""Among the objects of an image: a place from 1, a name, or `LARGEST`."""


@dataclass(frozen=True)
class Imported:
    """What an import does. Nothing has changed until `edit` is applied."""

    format: str
    edit: Edit
    replaced: int
    left_out: LeftOut
    failures: list[FileError]
    objects: list[str]
    """What there is to choose from, where an image has several objects: their names, or else their places."""
    odd: int
    """Labels whose points are not those of the set. They are kept as they are."""

    @property
    def count(self) -> int:
        return len(self.edit.labels) + len(self.edit.proposals)

    @property
    def amount(self) -> str:
        counts = (len(self.edit.labels), "label"), (len(self.edit.proposals), "proposal")
        return " and ".join(counted(count, noun) for count, noun in counts if count) or "nothing"

    def remarks(self) -> list[str]:
        lines = [f"{self.replaced:,} in place of a label that was there."] if self.replaced else []
        lines += [f"{self.odd:,} with other points than the rest of the set, kept as they are."] if self.odd else []
        return lines + self.left_out.lines()


def import_labels(
    labels: LabelSet,
    source: str | os.PathLike[str],
    *,
    format: str | None = None,
    choice: Choice = None,
    proposals: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Imported:
    """Read a file, or a folder of files, into the set. The arguments are those of `plan_import`."""
    annotations = read_annotations(source, format, progress)
    imported = plan_import(
        labels, annotations, choice=choice, proposals=proposals, overwrite=overwrite, progress=progress
    )
    if imported.count:
        labels.apply(prepare(labels, imported.edit, progress), "Import")
    return imported


def plan_import(
    label_set: HasSnapshot,
    annotations: Annotations,
    *,
    choice: Choice = None,
    proposals: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Imported:
    """Work out an import without making it.

    Without a `choice`, images that have several objects are left out. `proposals` makes every shape a proposal, as
    those marked as predictions always are. Without `overwrite`, a frame that has a label keeps it.
    """
    labels = label_set.snapshot
    frames, left_out = labels.frames, LeftOut()
    candidates = _by_frame(labels, annotations.found, left_out)
    shapes, extras, labelled = dict[int, Shape](), {}, set(TrackLabels(labels).labelled)
    for index, objects in (progress or Progress()).over(candidates.items(), "Matching"):
        try:
            annotation = _choose(objects, choice)
            shape = _in_pixels(annotation, frames, index)
            if proposals and not shape.origin.is_machine_output:
                shape = replace(shape, origin=Origin.PROPOSAL)
            has_label = index in labelled or bool(labels.problem(index) and labels.label_path(index).exists())
            if shape.origin.is_machine_output and (has_label or labels.pins(index)):
                raise Unmatched("there is a label or a pinned point, which a proposal never replaces")
            if has_label and not overwrite:
                raise Unmatched(HAS_LABEL)
        except Unmatched as cause:
            left_out[str(cause)].append(frames.name(index))
            continue
        shapes[index] = shape
        if annotation.extras:
            extras[frames.name(index)] = {EXTRA_COLUMNS[key]: text for key, text in annotation.extras.items()}
        others = (f"{frames.name(index)} #{place}" for place, other in enumerate(objects, 1) if other is not annotation)
        for name in others:
            left_out["other objects on the same image"].append(name)

    scheme = scheme_after(labels, shapes)
    new_labels, new_proposals, odd = conformed(labels, shapes, scheme, left_out, as_is=annotations.format.native)
    changed = {*new_labels, *new_proposals}
    edit = Edit(
        labels=new_labels,
        proposals=new_proposals,
        pins={index: {} for index in changed if labels.pins(index)},
        scheme=scheme if changed else None,
        cells=extras,
    )
    replaced = len(labelled & set(new_labels))
    return Imported(annotations.format.name, edit, replaced, left_out, annotations.failures, _options(candidates), odd)


def _by_frame(labels: Snapshot, found: list[Annotation], left_out: LeftOut) -> dict[int, list[Annotation]]:
    """Where different names lead to one frame, only the closest is believed."""
    matcher, by_name = Matcher(labels.frames), defaultdict(list)
    for annotation in found:
        by_name[annotation.image or "", annotation.frame].append(annotation)
    claims = defaultdict(list)
    for (image, frame), objects in by_name.items():
        name = image if frame is None else f"{image}:{frame:04d}"
        try:
            match = matcher.find(objects[0])
            claims[match.index].append((match.closeness, name, objects))
        except Unmatched as cause:
            left_out[str(cause)].append(name)
    candidates = {}
    for index, rivals in sorted(claims.items()):
        rivals.sort(key=lambda rival: rival[0], reverse=True)
        if len(rivals) == 1 or rivals[0][0] > rivals[1][0]:
            candidates[index] = rivals.pop(0)[2]
        for _, name, _ in rivals:
            left_out["another name in the import leads to the same image"].append(name)
    return candidates


def _in_pixels(annotation: Annotation, frames: Frames, index: int) -> Shape:
    try:
        size = frames.size(index)
    except FileError as error:
        raise Unmatched("the image cannot be read") from error
    if annotation.size not in (None, size):
        raise Unmatched("made on an image of another size, or turned another way")
    shape = annotation.shape_on(size)
    if not shape.present.any():
        raise Unmatched("no point has a position")
    return shape


def _area(annotation: Annotation) -> float:
    points = annotation.shape.points[annotation.shape.present]
    return float(np.ptp(points, axis=0).prod()) if len(points) else 0.0


def _choose(objects: list[Annotation], choice: Choice) -> Annotation:
    if choice == LARGEST:
        return max(objects, key=_area)
    if isinstance(choice, int):
        objects = objects[choice - 1 : choice]
    elif choice is not None:
        objects = [found for found in objects if found.name.casefold() == choice.casefold()]
    if len(objects) != 1:
        raise Unmatched(
            "several objects on the image, so one must be chosen" if objects else f"there is no object {choice}"
        )
    return objects[0]


def _options(candidates: Mapping[int, list[Annotation]]) -> list[str]:
    names = [[found.name for found in objects] for objects in candidates.values() if len(objects) > 1]
    if all(all(row) and len(set(row)) == len(row) and not "".join(row).isdecimal() for row in names):
        return list(dict.fromkeys(name for row in names for name in row))
    return [str(place + 1) for place in range(max(map(len, names)))]
