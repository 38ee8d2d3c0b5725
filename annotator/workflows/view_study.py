"""The view-based models that are in use, and the angle that they give each frame of the set."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

import sample_sets
from aamcore import views
from aamcore.formats import AngleRow
from aamcore.labelset import Edit, set_attributes
from aamcore.support.arrays import Floats
from aamcore.support.progress import Progress
from aamcore.support.wording import counted
from annotator.document import Document
from annotator.jobs import FrameLoader, JobRunner
from annotator.qt import QtCore, Signal
from annotator.workflows.propagation import Propagation
from annotator.workflows.study_frames import StudyFrames
from annotator.workflows.workflow import Workflow

_MEASURE_AFTER_MS = 150


class ViewStudy(Workflow):
    """`changed` is for the models, and for whether they are being built."""

    angles_changed = Signal()

    def __init__(self, document: Document, jobs: JobRunner, propagation: Propagation, footage: StudyFrames) -> None:
        super().__init__(document, jobs)
        self.models: views.Views | None = None
        self.origin = ""
        """Where the models came from, as a phrase."""
        self.of_sample = False
        self.angles = np.full(len(self.labels), np.nan)
        """The estimate for each frame's label or proposal."""
        self._propagation, self._footage = propagation, footage
        self._tracker: views.ViewTracker | None = None
        self._unmeasured: set[int] = set()
        self._loaders: dict[bool, FrameLoader] = {}
        self._soon = QtCore.QTimer(self)
        self._soon.setSingleShot(True)
        self._soon.setInterval(_MEASURE_AFTER_MS)
        self._soon.timeout.connect(self._measure)
        document.frames_edited.connect(self._note_edited)
        document.track_changed.connect(lambda: self._note_edited(range(len(self.labels))))

    @property
    def busy(self) -> bool:
        return self.job("models") is not None

    @property
    def measuring(self) -> bool:
        return bool(self._unmeasured)

    def build(self) -> None:
        """From the labels of this set that have an angle."""
        track = self.labels

        def work(progress: Progress) -> tuple[views.Views, list[str]]:
            labels = views.angled_examples(track)
            built = views.build_views(labels, progress=progress)
            return built, views.caveats(built, labels)

        self._obtain("Building view-based models", work, "this set's labels")

    def build_sample(self) -> None:
        def work(progress: Progress) -> tuple[views.Views, list[str]]:
            with views.open_listed(sample_sets.folder("heads") / views.TABLE_NAME, progress) as listed:
                return views.build_views(listed.labels, progress=progress), []

        self._obtain("Building view-based models", work, "the sample heads", of_sample=True)

    def load(self, path: Path) -> None:
        self._obtain("Loading view-based models", lambda _: (views.load_views(path), []), path.name)

    def save(self, path: Path) -> None:
        if models := self.models:
            self.jobs.run(
                "Saving view-based models",
                lambda _: views.save_views(models, path),
                lambda _: self.document.say(f"Saved {path}"),
            )

    def describe(self, changes: dict[int, dict[str, Any]], text: str) -> None:
        """Give frames a `person` or an `angle`, in one undo step."""
        texts = {
            index: {name: "" if value is None else str(value) for name, value in own.items()}
            for index, own in changes.items()
        }
        edit = Edit.joined(set_attributes(self.document.snapshot, [index], own) for index, own in texts.items())
        if not edit.is_empty:
            self.document.apply(edit, text)

    def read_table(self, path: Path) -> None:
        """Take people and angles from a CSV file. An empty cell changes nothing."""

        def take(found: tuple[dict[int, AngleRow], list[AngleRow]]) -> None:
            rows, strangers = found
            cells = {index: {"person": row.person or None, "angle": row.angle} for index, row in rows.items()}
            changes = {i: {name: value for name, value in own.items() if value is not None} for i, own in cells.items()}
            self.describe(changes, "Read people and angles")
            self.document.say(f"Read {counted(len(rows), 'row')} of {path.name}.")
            if strangers:
                first = f"The first is {strangers[0].file.name}, on line {strangers[0].line}."
                self.document.warn(f"{counted(len(strangers), 'row')} of {path.name} fit no frame. {first}")

        if self.document.check_writable():
            self.run("table", f"Reading {path.name}", lambda _: views.rows_by_frame(self.document.frames, path), take)

    @property
    def can_propagate(self) -> bool:
        """The models have the points of this set."""
        scheme = self.document.scheme
        return bool(self.models and scheme and self.models.knows(scheme))

    @property
    def propagates(self) -> bool:
        return self._tracker is not None and self._propagation.tracker is self._tracker

    def set_propagates(self, wanted: bool) -> None:
        if wanted and self.models:
            self._tracker = views.ViewTracker(self.models)
            self._propagation.choose_tracker(self._tracker)
        elif self.propagates:
            self._propagation.choose_tracker(None)

    def footage(self, *, sample: bool) -> FrameLoader:
        """The frames of the sample turn, or of this set, for a player that leaves the current frame where it is."""
        if sample not in self._loaders:
            self._loaders[sample] = self._footage.open("turn" if sample else None)
        return self._loaders[sample]

    def close(self) -> None:
        super().close()
        self._soon.stop()

    def _obtain(
        self,
        title: str,
        work: Callable[[Progress], tuple[views.Views, list[str]]],
        origin: str,
        *,
        of_sample: bool = False,
    ) -> None:
        def adopt(result: tuple[views.Views, list[str]]) -> None:
            propagated = self.propagates
            self.models, caveats = result
            self.origin, self.of_sample = origin, of_sample
            self.set_propagates(propagated and self.can_propagate)
            self.jobs.cancel(self.key("angles"))
            self.angles[:] = np.nan
            self._note_edited(list(range(len(self.labels))))
            if caveats:
                self.document.warn(" ".join(caveats))

        self.run("models", title, work, adopt, on_end=self.changed.emit)
        self.changed.emit()

    def _note_edited(self, frames: Iterable[int]) -> None:
        if self.models and not self.closed:
            self._unmeasured.update(frames)
            if not self._soon.isActive():
                self._soon.start()

    def _measure(self) -> None:
        if self.job("angles"):
            self._soon.start()
        elif models := self.models:
            track, frames, self._unmeasured = self.labels, sorted(self._unmeasured), set()

            def show(angles: Floats) -> None:
                self.angles[frames] = angles
                self.angles_changed.emit()

            self.run(
                "angles",
                "Estimating angles",
                lambda progress: views.estimated_angles(models, track, frames, progress),
                show,
                quiet=True,
            )
