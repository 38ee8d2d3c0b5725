"""Measuring the instances of a set."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from aamcore.labelset import HasSnapshot, Key, Snapshot, Status
from aamcore.morphometry.measurements import FIXED_COLUMNS, Measure, Measurement, centroid_size, saved_measurements
from aamcore.shapes import Origin, PointState, Shape
from aamcore.support.arrays import Floats, Mask, Points
from aamcore.support.errors import FileError, ShapeError
from aamcore.support.progress import Progress
from aamcore.support.wording import counted

_AT_A_TIME = 2000
_DIGITS = 7


class Measured(NamedTuple):
    values: Floats
    """(m, 1 + k): the centroid size, and then each measurement."""
    in_mm: Mask
    """(m,): False where they are in pixels."""

    def in_one_unit(self, column: int, kind: Measure) -> tuple[Floats, str]:
        """Where only some have a scale, the lengths of the others are NaN, so that pixels are never set against mm."""
        values, unit = self.values[:, column], kind.unit("mm" if self.in_mm.any() else "px")
        return (values if unit == kind.unit("px") else np.where(self.in_mm, values, np.nan)), unit


@dataclass(frozen=True, eq=False)
class MeasurementTable:
    """A row for each instance."""

    snapshot: Snapshot
    keys: list[Key]
    measurements: list[Measurement]
    measured: Measured
    with_proposals: bool
    remarks: list[str]
    """What was left out, and whether the units are mixed."""

    def column(self, name: str) -> Floats:
        return self.measured.values[:, [FIXED_COLUMNS[-1], *(each.name for each in self.measurements)].index(name)]

    def rows(self) -> Iterator[list[object]]:
        """The header and then the rows, with None for an empty cell."""
        snapshot, frames, names = self.snapshot, self.snapshot.frames, [each.name for each in self.measurements]
        attributes, status = snapshot.attribute_names, ["status"] * self.with_proposals
        taken = {*FIXED_COLUMNS, *names, *status}
        yield [
            *FIXED_COLUMNS,
            *names,
            *status,
            *(f"{name} (attribute)" if name in taken else name for name in attributes),
        ]
        titles = {track.key: track.title if len(snapshot.tracks) > 1 else track.name for track in snapshot.tracks}
        for (index, track), values, in_mm in zip(
            self.keys, self.measured.values.tolist(), self.measured.in_mm, strict=True
        ):
            time = round(frames.time(index), 6) if frames.is_timed(index) else None
            row: list[object] = [
                frames.host_name(index),
                frames.frame_number(index),
                time,
                titles[track],
                "mm" if in_mm else "px",
            ]
            row += [None if np.isnan(value) else float(f"{value:.{_DIGITS}g}") for value in values]
            row += [Status(_measured_status(snapshot, Key(index, track))).name.lower() for _ in status]
            own = snapshot.attributes(index) if attributes else {}
            yield row + [own.get(name, "") for name in attributes]


def measure(
    labels: HasSnapshot,
    measurements: Sequence[Measurement] = (),
    *,
    proposals: bool = False,
    progress: Progress | None = None,
) -> MeasurementTable:
    """These measurements and the set's saved ones, for each label, and with `proposals` for each of those too.

    Frames that are excluded or half done are left out. A measurement is NaN where it needs a point that is missing or
    only estimated, and where the object was lost.
    """
    snapshot, names = labels.snapshot, [each.name for each in measurements]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ShapeError(f"Two measurements are called {repeated[0]!r}.")
    wanted = [*measurements, *(each for each in saved_measurements(snapshot) if each.name not in names)]
    keys, left_out = [], Counter[str]()
    for key in snapshot.keys_where({track: summary.status for track, summary in snapshot.track_summaries.items()}):
        status = Status(_measured_status(snapshot, key))
        if snapshot.marks(key.frame).held_back or not status:
            left_out["excluded or half done" if status else "only a draft"] += 1
        elif status.is_proposal and not proposals:
            left_out["only proposed"] += 1
        else:
            keys.append(key)
    measured = measure_instances(snapshot, keys, wanted, progress)
    remarks = [f"{counted(count, 'instance')} left out: {why}." for why, count in left_out.items()]
    remarks += [
        f"{each.name} is empty: one of its points has been deleted."
        for each in wanted
        if not each.points(snapshot.project)
    ]
    if 0 < (unscaled := int((~measured.in_mm).sum())) < len(keys):
        remarks.append(f"The units are mixed: {unscaled:,} of {len(keys):,} rows have no scale, and are in px.")
    return MeasurementTable(snapshot, keys, wanted, measured, proposals, remarks)


def measure_instances(
    snapshot: Snapshot, keys: Sequence[Key], measurements: Sequence[Measurement], progress: Progress | None = None
) -> Measured:
    """Of each instance's label, or else of its proposal."""
    values, in_mm = np.full((len(keys), 1 + len(measurements)), np.nan), np.zeros(len(keys), bool)
    waiting, size = (
        iter((progress or Progress()).over(keys, "Measuring")),
        snapshot.scheme.size if snapshot.scheme else 0,
    )
    for start in range(0, len(keys) if size else 0, _AT_A_TIME):
        rows = slice(start, min(start + _AT_A_TIME, len(keys)))
        shapes = np.full((rows.stop - start, size, 2), np.nan)
        for row, key in enumerate(islice(waiting, len(shapes))):
            shape = snapshot.label(key) or (proposal.shape if (proposal := snapshot.proposal(key)) else None)
            if shape and snapshot.conforms(shape):
                shapes[row], in_mm[start + row] = scaled_points(snapshot, key.frame, shape)
        values[rows] = np.column_stack(
            [centroid_size(shapes), *(each.values(shapes, snapshot.project) for each in measurements)]
        )
    return Measured(values, in_mm)


def scaled_points(snapshot: Snapshot, index: int, shape: Shape) -> tuple[Points, bool]:
    """The points that can be measured, with NaN for the others, and whether they are in mm rather than pixels."""
    unknown = (shape.states == PointState.ESTIMATED) | (shape.origin is Origin.LOST)
    points, scale = np.where(unknown[:, None], np.nan, shape.points), None
    with suppress(FileError):
        scale = snapshot.scale(index, shape.points)
    return (points * scale, True) if scale else (points, False)


def _measured_status(snapshot: Snapshot, key: Key) -> int:
    """A draft is passed over, for what lies under it."""
    summary = snapshot.summaries[key.track]
    if (status := int(summary.status[key.frame])) != Status.DRAFT:
        return status
    proposal = snapshot.proposal(key)
    return int(summary.label_status[key.frame]) or (Status.of(proposal.shape.origin) if proposal else Status.EMPTY)
