"""A set's labels, handed on in another tool's format."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from aamcore.formats import ExportEntry, Format, format_named, write_annotations
from aamcore.labelset import image_rows
from aamcore.labelset.exchange.left_out import LeftOut
from aamcore.labelset.exchange.own_project import project_files
from aamcore.labelset.instance import Key, Status
from aamcore.labelset.project import key_for
from aamcore.labelset.snapshot import HasSnapshot, Snapshot
from aamcore.labelset.summary import Flag
from aamcore.shapes import Origin, PointState, Shape
from aamcore.support.errors import AamError, FileError
from aamcore.support.progress import Progress
from aamcore.support.wording import counted


@dataclass(frozen=True)
class Exported:
    labels: int
    proposals: int
    files: list[Path]
    """Not counting the images that go with them."""
    left_out: LeftOut
    remarks: list[str]
    """What the format could not hold."""

    def lines(self) -> list[str]:
        counts = [
            counted(count, noun) for count, noun in ((self.labels, "label"), (self.proposals, "proposal")) if count
        ]
        place = self.files[0] if len(self.files) == 1 else os.path.commonpath(self.files)
        return [f"Exported {' and '.join(counts)} to {place}.", *self.left_out.lines(), *self.remarks]


def export_labels(
    labels: HasSnapshot,
    out: str | os.PathLike[str],
    format: str,
    *,
    proposals: bool = False,
    results: Mapping[Key, Shape] | None = None,
    images: bool = True,
    progress: Progress | None = None,
) -> Exported:
    """Write the confirmed labels of all tracks into the folder `out`, and with `proposals` the other instances too.

    `results` are shapes that the set does not hold, such as propagation's, for instances that have no label.
    `images` puts an ordinary image of each frame beside them, where the format's readers expect one.
    """
    snapshot, kind, progress = labels.snapshot, format_named(format), progress or Progress()
    entries, left_out, summaries = [], LeftOut(), snapshot.track_summaries
    lowest = Status.PROPOSED if proposals else Status.ACCEPTED
    wanted = {track: (each.status >= lowest) | (each.flags & Flag.PROBLEM > 0) for track, each in summaries.items()}
    results = results or {}
    for frame, track in results:
        wanted[track][frame] = True
    for key in progress.over(snapshot.keys_where(wanted), "Reading labels"):
        shape = snapshot.label(key) or results.get(key)
        if shape is None and proposals and (proposal := snapshot.proposal(key)):
            shape = proposal.shape
        if cause := _objection(snapshot, key, shape, kind):
            left_out[cause].append(snapshot.name_of(key))
        elif shape is not None:
            entries.append(_entry(snapshot, key, shape))
    if not entries:
        unasked = not proposals and any((each.status == Status.PROPOSED).any() for each in summaries.values())
        advice = ["Accept some proposals, or ask for them to be included."] if unasked else left_out.lines()
        raise AamError(" ".join([f"{snapshot.frames.path} has no labels to export.", *advice]))

    def is_withdrawn(name: str) -> bool:
        return (index := snapshot.names.index_of(name)) is None or snapshot.marks(index).excluded

    files, remarks = write_annotations(
        snapshot.frames,
        entries,
        Path(out),
        kind,
        images=images,
        companions=project_files(snapshot.project) if kind.native else None,
        is_withdrawn=is_withdrawn,
        progress=progress,
    )
    if estimated := sum(PointState.ESTIMATED in entry.shape.states.tobytes() for entry in entries):
        remarks.append(f"{estimated:,} with estimated points, which are marked as such or else written as missing.")
    machine = sum(entry.is_proposal for entry in entries)
    return Exported(len(entries) - machine, machine, files, left_out, remarks)


def _entry(snapshot: Snapshot, key: Key, shape: Shape) -> ExportEntry:
    number, track = next((number, track) for number, track in enumerate(snapshot.tracks) if track.key == key.track)
    name, part = (track.title, track.key or key_for(track.title)) if len(snapshot.tracks) > 1 else ("", "")
    stated = image_rows.parse_scale(snapshot.cells(key.frame).get(image_rows.SCALE, ""))
    scale = (stated, stated) if stated else snapshot.frames.spacing(key.frame, shape.points)
    return ExportEntry(
        key.frame, shape, name, number, part, scale, snapshot.attributes(key.frame), snapshot.note(key, shape)
    )


def _objection(snapshot: Snapshot, key: Key, shape: Shape | None, kind: Format) -> str | None:
    marks = snapshot.marks(key.frame)
    if marks.held_back:
        return "marked as excluded" if marks.excluded else "marked as half done"
    try:
        snapshot.frames.size(key.frame)
    except FileError:
        return "the image cannot be read"
    if shape is None:
        return "the label cannot be read" if snapshot.problem(key) else "only a draft, which has not been accepted"
    if snapshot.files.by_key.get(key) and snapshot.files.by_key[key].misnumbering(snapshot.frames):
        return "made with release 0.1, which numbered this file's frames otherwise, and not checked since"
    if shape.origin is Origin.LOST and not kind.tells_lost:
        return "the object was lost, which this format cannot say"
    if kind.one_layout and not snapshot.conforms(shape):
        return "not the points of the rest of the set, which this format needs"
    if not (shape.states <= PointState.OCCLUDED).any():
        return "no point has been placed"
    return None
