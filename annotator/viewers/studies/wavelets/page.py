"""Wavelet subspace tracking: a network grown on one label or a box, and that region followed through the frames."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import aamcore
import sample_sets
from aamcore import formats, wavelets
from aamcore.shapes import Shape
from aamcore.support.progress import Progress
from annotator import theme
from annotator.jobs import FrameLoader
from annotator.qt import QtWidgets
from annotator.theme.files import ask_for_folder
from annotator.viewers.parts.cards import Choice
from annotator.viewers.studies.page import StudyPage
from annotator.viewers.studies.wavelets.growth import GrowthCard
from annotator.viewers.studies.wavelets.player import PlayerCard
from annotator.workflows import Workflows

OWN, SAMPLE = "this set", "sample clip"
_LEAST_GROWN = 96
"""The reconstruction goes on past the number that tracks, to show what more would add."""


class _Start(NamedTuple):
    footage: FrameLoader
    frame: int
    shape: Shape
    origin: str


class WaveletsPage(StudyPage):
    """It only shows: results reach the set through propagation."""

    def __init__(self, workflows: Workflows) -> None:
        self.source = Choice({OWN: "From the label nearest the current frame", SAMPLE: "The talking head"}, "")
        sample = theme.button("Try the sample clip", self.source.buttons[SAMPLE].click, primary=True)
        super().__init__(workflows, "sine-wave", sample, theme.button("Use this set", self.source.buttons[OWN].click))
        self.player, self.growth = PlayerCard(self._save), GrowthCard()
        self._start: _Start | None = None
        self._loaders: dict[str, FrameLoader] = {}
        self.count = QtWidgets.QSpinBox()
        self.count.setRange(1, wavelets.MOST_WAVELETS)
        self.count.setValue(wavelets.USUAL_WAVELETS)
        self.count.setKeyboardTracking(False)
        self.count.setAccessibleName("Wavelets that track")
        self.count.setToolTip("More are more precise. With fewer than about 12, the six parameters are poorly held.")
        self.propagating = QtWidgets.QCheckBox("Propagate with wavelets")
        self.propagating.setToolTip("] and [ in the Label view then move each label as one piece.")
        counting = theme.row(theme.Label("Wavelets"), self.count)
        self.controls.setLayout(theme.row(None, self.propagating, counting, self.source, gap=2 * theme.GAP))
        layout = theme.row(self.player, self.growth)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.content.setLayout(layout)
        self.source.changed.connect(self._open)
        self.count.valueChanged.connect(self._recount)
        self.propagating.clicked.connect(self._set_propagating)
        self.player.view.boxed.connect(self._study_box)
        workflows.propagation.changed.connect(self._show_choice)
        self._show_choice()

    def refresh(self) -> None:
        if not (self.has_content or self.computing):
            self.say(
                "Wavelet subspace tracking",
                "A few Gabor wavelets, fitted to one label or a box, follow its shift, turn, size and shear "
                "through a video. It is quick and needs no model, but the shape moves as one piece.",
            )

    def say_stopped(self) -> None:
        self.say("Stopped", "Choose again to start afresh.")

    def toggle_playing(self) -> None:
        if self.has_content:
            (self.growth if self.growth.playback.playing else self.player).playback.toggle()

    @property
    def _footage(self) -> FrameLoader:
        return self._loaders[self.source.value]

    def _open(self, source: str) -> None:
        if source not in self._loaders:
            self._loaders[source] = self.workflows.footage.open("talking" if source == SAMPLE else None)
        if source == SAMPLE:
            self._study(_Start(self._footage, 0, sample_sets.truth("talking")[0], "the label"))
            return
        labels, here = self.document.labels, self.document.index
        nearest = min(labels.keyframe_indices, key=lambda index: abs(index - here), default=here)
        if label := labels.label(nearest):
            self._study(_Start(self._footage, nearest, label, "the label"))
        else:
            self._wait_for_box(here)

    def _wait_for_box(self, frame: int) -> None:
        self.stop()
        self._start = None
        self.growth.hide()
        self.show_content()
        self.player.begin(self._footage, frame, "")

    def _study_box(self, box: Shape) -> None:
        assert self.player.footage
        self._study(_Start(self.player.footage, self.player.shown, box, "a box"))

    def _study(self, start: _Start) -> None:
        self._start, count, frames = start, self.count.value(), start.footage.frames

        def grow(progress: Progress) -> wavelets.NetworkPictures:
            image, most = start.footage.read(start.frame), max(count, _LEAST_GROWN)
            return wavelets.NetworkPictures(wavelets.build_network(image, start.shape.points, most, progress=progress))

        def track(progress: Progress) -> Iterator[tuple[int, Shape]]:
            tracker = wavelets.WaveletTracker(count)
            for index, found in aamcore.propagate(
                frames, {start.frame: start.shape}, tracker=tracker, progress=progress
            ):
                yield index, found.as_shape(start.shape.scheme)

        def grown(gallery: wavelets.NetworkPictures) -> None:
            self.growth.show_network(gallery, count)
            self.growth.show()
            self.show_content()
            self.player.begin(start.footage, start.frame, f"{start.origin} on frame {start.frame:,}")
            self.workflows.jobs.stream("Tracking", track, self.player.add, on_done=self.player.plot, key=self._key)
            if self.isVisible() and frames.is_sequence:
                self.player.playback.play()

        self.compute("Fitting wavelets", grow, grown)

    def _fail(self, error: Exception) -> None:
        """A box on a blank wall is a slip, so the picture stays up for another try."""
        if not isinstance(error, aamcore.AamError):
            raise error
        self._wait_for_box(self._start.frame if self._start else 0)
        self.document.warn(str(error))

    def _save(self) -> None:
        assert self.player.footage
        frames = self.player.footage.frames

        def save(folder: Path) -> None:
            shapes = sorted(self.player.shapes.items())
            self.save(
                "the track", folder, lambda progress: formats.write_results(folder, frames, progress.over(shapes))
            )

        ask_for_folder(self, "Save the track in a folder. No label is replaced", save)

    def _recount(self) -> None:
        if self.propagating.isChecked():
            self._set_propagating(True)
        if self._start:
            self._study(self._start)

    def _set_propagating(self, wanted: bool) -> None:
        if wanted:
            self.workflows.propagation.use_wavelets(self.count.value())
        else:
            self.workflows.propagation.choose_tracker(None)

    def _show_choice(self) -> None:
        self.propagating.setChecked(self.workflows.propagation.uses_wavelets)
