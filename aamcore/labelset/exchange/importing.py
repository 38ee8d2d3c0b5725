"""Another tool's annotations, brought into a set as one edit."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from aamcore.formats import MILLIMETRES, Annotations, Unmatched, read_annotations
from aamcore.labelset import image_rows
from aamcore.labelset.edit import Edit
from aamcore.labelset.exchange.conforming import Conformer, has_words
from aamcore.labelset.exchange.identities import tracked
from aamcore.labelset.exchange.left_out import LeftOut
from aamcore.labelset.exchange.options import ImportOptions, NameLists
from aamcore.labelset.exchange.own_project import with_their_project
from aamcore.labelset.exchange.placing import Placed, Placer
from aamcore.labelset.instance import Key, Marks, Proposal
from aamcore.labelset.label_set import LabelSet
from aamcore.labelset.preparing import prepare
from aamcore.labelset.snapshot import HasSnapshot, Snapshot
from aamcore.shapes import Origin, Shape
from aamcore.support.errors import AamError, FileError
from aamcore.support.progress import Progress
from aamcore.support.wording import counted

HAS_LABEL = "there is a label, and replacing was not asked for"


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
    notes: list[str]
    unmatched: Mapping[str, NameLists]
    """For "images", "points" and "objects", where `ImportOptions.renames` could pair some."""

    @property
    def count(self) -> int:
        return len(self.edit.labels) + len(self.edit.proposals)

    @property
    def amount(self) -> str:
        counts = (len(self.edit.labels), "label"), (len(self.edit.proposals), "proposal")
        amount = " and ".join(counted(count, noun) for count, noun in counts if count) or "nothing"
        tracks = len({key.track for key in self.edit.keys})
        return f"{amount} on {tracks:,} tracks" if tracks > 1 else amount

    def remarks(self) -> list[str]:
        lines = [f"{self.replaced:,} in place of a label that was there."] if self.replaced else []
        lines += [f"{self.odd:,} with other points than the rest of the set, kept as they are."] if self.odd else []
        return lines + self.left_out.lines() + self.notes


def import_labels(
    labels: LabelSet,
    source: str | os.PathLike[str],
    *,
    format: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Imported:
    """Read a file, or a folder of files, into the set. `options` are the fields of `ImportOptions`."""
    imported = plan_import(labels, read_annotations(source, format, progress), ImportOptions(**options), progress)
    if imported.count:
        labels.apply(prepare(labels, imported.edit, progress), "Import")
    return imported


def plan_import(
    labels: HasSnapshot,
    annotations: Annotations,
    options: ImportOptions | None = None,
    progress: Progress | None = None,
) -> Imported:
    """Work out an import without making it."""
    options = options or ImportOptions()
    if options.scale_unit not in MILLIMETRES:
        raise AamError(f"A scale can be in {', '.join(MILLIMETRES)}, but not in {options.scale_unit!r}.")
    snapshot, progress, is_native = labels.snapshot, progress or Progress(), annotations.format.native
    left_out, remarks = LeftOut(), dict(annotations.findings.remarks)
    placer = Placer(snapshot.frames, options, left_out, remarks)
    placed = placer.place(annotations.found, is_native, progress)
    placed, order = with_their_project(placed, annotations.folder) if is_native else (placed, [])
    objects = tracked(snapshot, placed, order or annotations.findings.tracks, options, left_out)
    wanted = _admitted(snapshot, objects.instances, options, left_out)
    conformer = Conformer(snapshot, (found.shape for found in wanted.values()), options.renames, remarks)

    new_labels, proposals, odd = dict[Key, Shape](), dict[Key, Proposal](), 0
    for key, found in progress.over(wanted.items(), "Matching"):
        try:
            shape = _as_it_is(found.shape, conformer) if is_native else conformer.conformed(found.shape)
            if shape is None and found.shape.origin.is_machine_output:
                raise Unmatched("a proposal must have the points of the set")
        except Unmatched as cause:
            left_out[str(cause)].append(snapshot.name_of(key))
            continue
        odd += shape is None
        if shape and shape.origin.is_machine_output:
            proposals[key] = Proposal(shape)
        else:
            new_labels[key] = shape or found.shape

    taken = {key: wanted[key] for key in (*new_labels, *proposals)}
    used = {key.track for key in taken} | {track.key for track in snapshot.tracks}
    tracks = tuple(track for track in objects.project.tracks if track.key in used)
    edit = Edit(
        labels=new_labels,
        proposals=proposals,
        pins={key: {} for key in taken if snapshot.pins(key)},
        marks=_marks(snapshot, taken),
        scheme=conformer.scheme if taken else None,
        cells=_cells(snapshot, taken, MILLIMETRES[options.scale_unit] if annotations.format.unitless_scale else 1),
        tracks=tracks if taken and tracks != snapshot.tracks else None,
    )
    lists = {"images": placer.unmatched, "points": conformer.unmatched, "objects": objects.unmatched}
    return Imported(
        annotations.format.name,
        edit,
        sum(_has_label(snapshot, key) for key in new_labels),
        left_out,
        annotations.failures,
        objects.choices,
        odd,
        list(remarks),
        {kind: names for kind, names in lists.items() if names.theirs and names.ours},
    )


def _has_label(snapshot: Snapshot, key: Key) -> bool:
    """One that cannot be read counts."""
    file = snapshot.files.by_key.get(key)
    return bool(file and (file.is_label or file.unreadable))


def _admitted(
    snapshot: Snapshot, instances: Mapping[Key, Placed], options: ImportOptions, left_out: LeftOut
) -> dict[Key, Placed]:
    """Those that would take the place of nobody's work, unless that was asked for."""
    admitted = {}
    for key, found in instances.items():
        if options.proposals and not found.shape.origin.is_machine_output:
            found = replace(found, shape=replace(found.shape, origin=Origin.PROPOSAL))
        if found.shape.origin.is_machine_output and (_has_label(snapshot, key) or snapshot.pins(key)):
            left_out["there is a label or a pinned point, which a proposal never replaces"].append(
                snapshot.name_of(key)
            )
        elif _has_label(snapshot, key) and not options.overwrite:
            left_out[HAS_LABEL].append(snapshot.name_of(key))
        else:
            if note := found.annotation.note:
                found = replace(found, shape=snapshot.project.renumbered(found.shape, note.point_ids))
            admitted[key] = found
    return admitted


def _as_it_is(shape: Shape, conformer: Conformer) -> Shape | None:
    """An ASF file has its own paths and flags, which are kept unless its points have to be reordered."""
    if conformer.scheme and has_words(shape.scheme) and shape.scheme.landmarks != conformer.scheme.landmarks:
        return conformer.conformed(shape)
    return shape if conformer.scheme and shape.scheme.layout == conformer.scheme.layout else None


def _marks(snapshot: Snapshot, taken: Mapping[Key, Placed]) -> dict[int, Marks]:
    """A label that its ASF file holds back stays held back."""
    marks: dict[int, Marks] = {}
    for key, found in taken.items():
        if (note := found.annotation.note) and (note.excluded or note.half_done or note.text):
            old = marks.get(key.frame, snapshot.marks(key.frame))
            marks[key.frame] = Marks(
                old.note or note.text, old.excluded or note.excluded, old.half_done or note.half_done
            )
    return marks


def _cells(snapshot: Snapshot, taken: Mapping[Key, Placed], millimetres: float) -> dict[str, dict[str, str]]:
    """The images' scales and attributes. Where a label is kept on an image, so is what its row has."""
    cells: dict[str, dict[str, str]] = {}
    for key, found in taken.items():
        new, scale = dict(found.annotation.attributes), found.annotation.scale
        new |= {image_rows.SCALE: f"{scale * millimetres:.12g}"} if scale else {}
        others = (Key(key.frame, track.key) for track in snapshot.tracks)
        if new and any(other not in taken and _has_label(snapshot, other) for other in others):
            new = {column: text for column, text in new.items() if column not in snapshot.cells(key.frame)}
        if new:
            name = snapshot.names.name_of(key.frame)
            cells[name] = new | cells.get(name, {})
    return cells
