"""Keeps the saved measurements of every frame up to date. A set that has none costs nothing."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

import numpy as np

from aamcore import morphometry
from aamcore.labelset import Flag, Key, Snapshot, Status
from aamcore.morphometry import Measured, Measurement
from aamcore.support.arrays import Floats, Indices, Mask
from aamcore.support.progress import Progress
from annotator.document import Document
from annotator.jobs import JobRunner
from annotator.qt import Signal
from annotator.workflows.workflow import Workflow

_AT_A_TIME = 4000
"""Frames in one job, nearest first, so that a long video's plot fills in from where the person is."""
_SETTLE_MS = 60


class Measuring(Workflow):
    redefined = Signal()
    """There are other measurements, or another one is chosen. `changed` says that there are new values."""

    def __init__(self, document: Document, jobs: JobRunner) -> None:
        super().__init__(document, jobs)
        self.measurements: list[Measurement] = []
        self.chosen = 0
        """The one that is plotted."""
        self.measured: dict[str, Measured] = {}
        """For each track, a row for each frame."""
        self._stale: Mask = np.zeros(len(document.frames), bool)
        document.project_changed.connect(self._take_project)
        document.frames_edited.connect(self._outdate)
        self._take_project()

    def add(self, measurement: Measurement) -> None:
        if self.document.apply(morphometry.save_measurements([*self.measurements, measurement]), "Add measurement"):
            self.choose([each.name for each in self.measurements].index(measurement.name))
            self.document.select([])  # their box would cover the value

    def remove_chosen(self) -> None:
        kept = [each for place, each in enumerate(self.measurements) if place != self.chosen]
        self.document.apply(morphometry.save_measurements(kept), "Remove measurement")

    def choose(self, place: int) -> None:
        self.chosen = place
        self.redefined.emit()

    def curve(self, clip: range) -> tuple[Floats, str]:
        """The chosen measurement on each frame of the selected track, and its unit. It is NaN outside the clip."""
        (values, in_mm), part = self.measured[self.document.key.track], slice(clip.start, clip.stop)
        curve, kind = np.full(len(values), np.nan), self.measurements[self.chosen].kind
        curve[part], unit = Measured(values[part], in_mm[part]).in_one_unit(1 + self.chosen, kind)
        return curve, unit

    def listed(self, track: str, *, proposals: bool) -> Indices:
        """The frames that an exported table would have a row for."""
        summary = self.document.snapshot.summaries[track]
        is_proposed = np.isin(summary.status, (Status.PROPOSED, Status.LOST)) & proposals
        return np.flatnonzero(((summary.label_status > 0) | is_proposed) & (summary.flags & Flag.HELD_BACK == 0))

    def _take_project(self) -> None:
        snapshot = self.document.snapshot
        self.measurements = morphometry.saved_measurements(snapshot)
        self.chosen = max(0, min(self.chosen, len(self.measurements) - 1))
        size = len(snapshot), 1 + len(self.measurements)
        tracks = snapshot.track_summaries if self.measurements else ()
        self.measured = {track: Measured(np.full(size, np.nan), np.zeros(size[0], bool)) for track in tracks}
        self.jobs.cancel(self.key("measure"))
        self._outdate(range(len(snapshot)))
        self.redefined.emit()

    def _outdate(self, frames: Collection[int]) -> None:
        if self.measurements:
            self._stale[slice(None) if len(frames) == len(self._stale) else list(frames)] = True
            self._measure(_SETTLE_MS)

    def _measure(self, delay_ms: int) -> None:
        if self.job("measure") or not self._stale.any():
            return
        stale, snapshot = np.flatnonzero(self._stale), self.document.snapshot
        frames = np.sort(stale[np.argsort(np.abs(stale - self.document.index), kind="stable")[:_AT_A_TIME]])
        self._stale[frames] = False
        work, store = partial(_measure_frames, snapshot, frames, self.measurements), partial(self._store, frames)
        self.run("measure", "Measuring", work, store, quiet=True, delay_ms=delay_ms)

    def _store(self, frames: Indices, found: dict[str, tuple[Indices, Measured]]) -> None:
        for track in found.keys() & self.measured.keys():
            (rows, new), (values, in_mm) = found[track], self.measured[track]
            values[frames], in_mm[frames] = np.nan, False
            values[rows], in_mm[rows] = new
        self.changed.emit()
        self._measure(0)


def _measure_frames(
    snapshot: Snapshot, frames: Indices, measurements: list[Measurement], progress: Progress
) -> dict[str, tuple[Indices, Measured]]:
    found = {}
    for track, summary in snapshot.track_summaries.items():
        rows = frames[(summary.status[frames] > 0) & (summary.flags[frames] & Flag.HELD_BACK == 0)]
        keys = [Key(frame, track) for frame in rows.tolist()]
        found[track] = rows, morphometry.measure_instances(snapshot, keys, measurements, progress)
    return found
