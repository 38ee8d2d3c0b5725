"""A set's labels, handed on in another tool's format."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from aamcore.formats import Format, format_named, write_annotations
from aamcore.labelset.importing import EXTRA_COLUMNS
from aamcore.labelset.instance import Status
from aamcore.labelset.left_out import LeftOut
from aamcore.labelset.snapshot import HasSnapshot
from aamcore.labelset.summary import Flag
from aamcore.labelset.track_labels import TrackLabels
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
    estimated: int
    """How many shapes have points that nobody has confirmed."""

    def lines(self) -> list[str]:
        counts = [
            counted(count, noun) for count, noun in ((self.labels, "label"), (self.proposals, "proposal")) if count
        ]
        place = self.files[0] if len(self.files) == 1 else os.path.commonpath(self.files)
        lines = [f"Exported {' and '.join(counts)} to {place}.", *self.left_out.lines()]
        if self.estimated:
            lines.append(
                f"{self.estimated:,} with estimated points, which are marked as such or else written as missing."
            )
        return lines


def export_labels(
    label_set: HasSnapshot,
    out: str | os.PathLike[str],
    format: str,
    *,
    proposals: bool = False,
    images: bool = True,
    progress: Progress | None = None,
) -> Exported:
    """Write the confirmed labels into the folder `out`, and with `proposals` those of the other frames too.

    `images` puts an ordinary image of each frame beside them, where the format's readers expect one.
    """
    labels, kind, progress = TrackLabels(label_set), format_named(format), progress or Progress()
    shapes, left_out = {}, LeftOut()
    wanted = (labels.status >= (Status.PROPOSED if proposals else Status.ACCEPTED)) | (labels.flags & Flag.PROBLEM > 0)
    for index in progress.over(np.flatnonzero(wanted).tolist(), "Reading labels"):
        shape = labels.label(index)
        if shape is None and proposals and (proposal := labels.proposal(index)):
            shape = proposal.shape
        if cause := _objection(labels, index, shape, kind):
            left_out[cause].append(labels.frames.name(index))
        elif shape is not None:
            shapes[index] = shape
    if not shapes:
        unasked = not proposals and (labels.status == Status.PROPOSED).any()
        advice = ["Accept some proposals, or ask for them to be included."] if unasked else left_out.lines()
        raise AamError(" ".join([f"{labels.frames.path} has no labels to export.", *advice]))
    rows = {labels.frames.name(index): labels.snapshot.cells(index) for index in shapes}
    extras = {
        name: {key: row[column] for key, column in EXTRA_COLUMNS.items() if column in row} for name, row in rows.items()
    }
    files = write_annotations(labels.frames, shapes, Path(out), kind, images=images, extras=extras, progress=progress)
    machine = sum(shape.origin.is_machine_output for shape in shapes.values())
    estimated = sum(PointState.ESTIMATED in shape.states.tobytes() for shape in shapes.values())
    return Exported(len(shapes) - machine, machine, files, left_out, estimated)


def _objection(labels: TrackLabels, index: int, shape: Shape | None, kind: Format) -> str | None:
    marks = labels.marks(index)
    if marks.held_back:
        return "marked as excluded" if marks.excluded else "marked as half done"
    try:
        labels.frames.size(index)
    except FileError:
        return "the image cannot be read"
    if shape is None:
        return "the label cannot be read" if labels.problem(index) else "only a draft, which has not been accepted"
    if shape.origin is Origin.LOST and not kind.tells_lost:
        return "the object was lost, which this format cannot say"
    if kind.one_layout and not labels.snapshot.conforms(shape):
        return "not the points of the rest of the set, which this format needs"
    if not (shape.states <= PointState.OCCLUDED).any():
        return "no point has been placed"
    return None
