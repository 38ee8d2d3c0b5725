"""Tracking through a turn: the picture, and a plot of the angle that shows which view had each frame."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import sample_sets
from aamcore import views
from aamcore.shapes import Shape
from aamcore.support.arrays import Image
from aamcore.support.progress import Progress
from annotator import theme
from annotator.jobs import FrameLoader
from annotator.qt import QtCore, QtWidgets
from annotator.theme.chart import Chart
from annotator.viewers.parts.cards import Card
from annotator.viewers.parts.figure import Figure, FigureView
from annotator.viewers.parts.playback import Playback
from annotator.viewers.parts.saving import offer_figure
from annotator.viewers.studies.views.pane import SAMPLE, VideoPane
from annotator.workflows import Workflows

_PLOT_EVERY_MS = 300


class _Tracked(NamedTuple):
    shape: Shape
    angle: float
    view: views.View | None
    """None where the object is lost."""


class TrackPane(VideoPane):
    """It only shows: the results reach the set through propagation."""

    def __init__(self, workflows: Workflows, *remedies: QtWidgets.QWidget) -> None:
        super().__init__(workflows, *remedies)
        self.results: list[_Tracked] = []
        self.view, self.playback = FigureView(zoomable=True), Playback(25)
        self.chart, self.note = Chart("frame", "angle (degrees)", whole_x=True), theme.Label(role="muted", wrap=True)
        self.chart.setSizePolicy(QtWidgets.QSizePolicy.Policy.Expanding, QtWidgets.QSizePolicy.Policy.Expanding)
        self.propagating = QtWidgets.QCheckBox("Propagate this set's labels with these models")
        self.propagating.setToolTip("] and [ in the Label view then change models as the angle changes.")
        self.propagating.clicked.connect(self.study.set_propagates)
        self._card = Card("", self.view, self.playback, controls=[self.source])
        save = theme.icon_button("tray-arrow-down", "Save as PNG or SVG", lambda: offer_figure(self.chart, "angle"))
        plot = Card("Angle and view", self.chart, self.note, self.propagating, controls=[save])
        layout = theme.row(self._card, plot)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.content.setLayout(layout)
        self._plot_soon = QtCore.QTimer(self)
        self._plot_soon.setSingleShot(True)
        self._plot_soon.setInterval(_PLOT_EVERY_MS)
        self._plot_soon.timeout.connect(self._plot)
        self.playback.moved.connect(lambda index: self.footage.request(index))
        for signal in workflows.propagation.changed, self.study.changed, self.document.project_changed:
            signal.connect(self._show_choice)
        self._show_choice()

    def prefers_sample(self) -> bool:
        return self.study.of_sample or not self.document.frames.is_sequence

    def begin(self, models: views.Views, footage: FrameLoader) -> None:
        frames = footage.frames

        def work(progress: Progress) -> Iterator[_Tracked]:
            for found in progress.over(views.track_views(models, frames), "Tracking", len(frames)):
                yield _Tracked(found.shape, found.angle, None if found.fit.lost else found.view)

        self.stop()
        self.results = []
        self.playback.steps_a_second = frames.fps
        self.playback.set_steps(0)
        self._plot()
        self.workflows.jobs.stream("Tracking the turn", work, self._add, on_done=self._finish, key=self._key)
        footage.request(0)

    def show_frame(self, index: int, image: Image) -> None:
        found = self.results[index] if index < len(self.results) else None
        self.view.show_figure(Figure(image, found.shape if found else None), keep_zoom=True)
        self._card.set_title("" if not found else f"{round(found.angle)}°, {found.view.name}" if found.view else "Lost")
        self.playback.readout.setText(f"Frame {index:,}")
        self.chart.set_cursor(index)

    def toggle_playing(self) -> None:
        if self.has_content:
            self.playback.toggle()

    def _add(self, results: list[_Tracked]) -> None:
        following = self.playback.step >= len(self.results) - 1 and not self.playback.playing
        self.results += results
        self.playback.setEnabled(True)
        self.playback.slider.setMaximum(len(self.results) - 1)
        if following and self.isVisible():
            self.playback.slider.setValue(len(self.results) - 1)
        if not self._plot_soon.isActive():
            self._plot_soon.start()

    def _finish(self) -> None:
        self._plot()
        self.footage.request(self.playback.step)
        if self.isVisible() and self.playback.step == len(self.results) - 1:
            self.playback.play()

    def _plot(self) -> None:
        assert self.study.models
        frames, angles = np.arange(len(self.results)), np.array([found.angle for found in self.results])
        kept = np.array([found.view is not None for found in self.results], bool)
        self.chart.clear()
        note = f"{len(frames):,} frames tracked, {int((~kept).sum()):,} of them lost."
        if self.source.value == SAMPLE:
            truth = sample_sets.angles("turn")
            self.chart.line(np.arange(len(truth)), truth, "muted", "true angle", dashed=True)
            if kept.any():
                note += f" The angle is {np.abs(angles - truth[frames])[kept].mean():.1f}° from the truth on average."
        for colour, view in enumerate(self.study.models):
            if (own := np.array([found.view is view for found in self.results], bool)).any():
                reaching = kept & (own | np.r_[False, own[:-1]])  # so that neighbouring stretches join
                self.chart.line(frames, np.where(reaching, angles, np.nan), colour, view.name)
        self.chart.set_range((0, max(len(self.footage.frames) - 1, 1)))
        self.chart.set_cursor(self.playback.step)
        self.note.setText(note)

    def _show_choice(self) -> None:
        self.propagating.setEnabled(self.study.can_propagate)
        self.propagating.setChecked(self.study.propagates)
