"""The page on which modes are swept and combined."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from aamcore.evaluation import MOST_SIGMAS, Modes, sweep_sigma
from aamcore.media import write_video
from aamcore.support.wording import counted
from annotator import theme
from annotator.qt import Qt, QtCore, QtWidgets
from annotator.theme.chart import Chart
from annotator.theme.files import ask_to_save
from annotator.viewers.modes.sliders import Sliders
from annotator.viewers.modes.source import ModeSource, ModesPage
from annotator.viewers.modes.strips import Strips, mode_figure
from annotator.viewers.parts.cards import Card, export_button, scrolling
from annotator.viewers.parts.figure import FigureView
from annotator.viewers.parts.playback import Playback
from annotator.viewers.parts.saving import offer_figure
from annotator.workflows import Workflows

_SWEEP_SECONDS = 4
_SWEEP_RATE, _VIDEO_RATE = 60, 25
_VIDEO_SIZE = 480, 480
_CHARTED_MODES = 20


class ExplorePage(ModesPage):
    def __init__(self, workflows: Workflows, source: ModeSource) -> None:
        super().__init__(workflows, source, "tune-variant")
        self.mode, self.sigmas = 0, np.zeros(0)
        self._kind, self._random = "", np.random.default_rng()
        self.strips, self.stage, self.sliders = Strips(), FigureView(), Sliders()
        self.playback, self.variances = Playback(_SWEEP_RATE), Chart("mode", "%", whole_x=True)
        self.playback.set_steps(_SWEEP_SECONDS * _SWEEP_RATE)
        self.playback.slider.hide()  # The mode's own slider moves instead.
        self.arrows = QtWidgets.QCheckBox("Arrows")
        self.arrows.setToolTip("Show where each point goes at +3σ")
        self.arrows.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.random = theme.button("Random", self._sample, "dice-5-outline", tip="A random sample from the model")
        self.reset = theme.button("Mean", self._centre, "restore", tip="Put every mode back to 0")
        self.export = export_button(
            {
                "Strips in view as PNG or SVG…": self._export_strips,
                "Large picture as PNG or SVG…": lambda: offer_figure(self.stage, self._stem),
                "Variance chart as PNG or SVG…": lambda: offer_figure(self.variances, f"{self._kind} variance"),
                "Sweep as GIF or MP4…": self._export_sweep,
                "Scores as CSV…": self.export_scores,
            },
            self,
        )
        self.controls.setLayout(theme.row(None, self.kinds, self.arrows, self.export, gap=2 * theme.GAP))
        self._scroller = scrolling(self.strips)
        self._scroller.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._strips_card = Card("", self._scroller, controls=[theme.Label("Click one to sweep it.", "muted")])
        self._stage_card = Card(
            "The model, as the sliders set it", self.stage, theme.row(self.playback, None, self.random, self.reset)
        )
        self._lay_out()
        self.strips.picked.connect(self._sweep)
        self.variances.picked.connect(self._sweep)
        self.sliders.moved.connect(self._slide)
        self.playback.moved.connect(self._follow_sweep)
        self.stage.resized.connect(self._draw)
        self.arrows.toggled.connect(self.invalidate)

    def present(self, modes: Modes) -> None:
        kept = self.sigmas[: len(modes)] if modes.kind == self._kind else self.sigmas[:0]
        self._kind, self.sigmas = modes.kind, np.pad(kept, (0, len(modes) - len(kept)))
        self.arrows.setEnabled(modes.kind != "texture")
        self.strips.show_modes(modes, arrows=self.arrows.isChecked())
        self.sliders.show_sigmas(self.sigmas)
        count = len(modes)
        self._strips_card.set_title(counted(count, f"{modes.kind} mode"))
        percent = modes.percent[:_CHARTED_MODES]
        totals = enumerate(zip(percent, percent.cumsum(), strict=True), 1)
        tips = [f"Mode {mode}: {own:.1f}%, and {total:.1f}% with those before it" for mode, (own, total) in totals]
        self.variances.clear()
        self.variances.bars(np.arange(len(percent)) + 1, percent, tips=tips)
        self._select(min(self.mode, count - 1))

    def toggle_playing(self) -> None:
        if self.has_content:
            self.playback.toggle()

    def _lay_out(self) -> None:
        side = theme.column(Card("Combine modes", scrolling(self.sliders)), Card("Variance explained", self.variances))
        side.setStretch(0, 3)
        side.setStretch(1, 2)
        layout = theme.row(self._strips_card, self._stage_card, side)
        for place, stretch in enumerate((9, 10, 6)):
            layout.setStretch(place, stretch)
        self.content.setLayout(layout)

    @property
    def _stem(self) -> str:
        return f"{self._kind}-mode-{self.mode + 1}"

    def _select(self, mode: int) -> None:
        self.mode = mode
        self.strips.select(mode)
        self.playback.readout.setText(f"Sweep mode {mode + 1}")
        self._draw()

    def _sweep(self, mode: int) -> None:
        """A click on a mode shows it alone, moving."""
        self.mode = mode
        self._centre()
        self._select(mode)
        self._scroller.ensureVisible(
            0, self.strips.row_area(mode).center().y(), 0, self.strips.row_area(0).height() // 2
        )
        self.playback.play()

    def _slide(self, mode: int, sigma: float) -> None:
        if mode == self.mode:
            self.playback.pause()
        elif not self.playback.playing:
            self._select(mode)
        self._move(mode, sigma)

    def _follow_sweep(self, step: int) -> None:
        self._move(self.mode, sweep_sigma(step / (_SWEEP_SECONDS * _SWEEP_RATE)))

    def _move(self, mode: int, sigma: float) -> None:
        self.sigmas[mode] = sigma
        self.sliders.show_sigma(mode, sigma)
        self._draw()

    def _sample(self) -> None:
        if self.modes:
            self.playback.pause()
            self.sigmas = self.modes.sample(self._random)
            self.sliders.show_sigmas(self.sigmas)
            self._draw()

    def _centre(self) -> None:
        self.playback.set_steps(_SWEEP_SECONDS * _SWEEP_RATE)
        self.sigmas[:] = 0
        self.sliders.show_sigmas(self.sigmas)
        self._draw()

    def _draw(self) -> None:
        if not self.modes:
            return
        towards = self.modes.along(self.mode, MOST_SIGMAS, self.sigmas) if self.arrows.isChecked() else None
        size = QtCore.QSizeF(self.stage.size()) * self.devicePixelRatioF()
        self.stage.show_figure(mode_figure(self.modes, self.sigmas, size, towards=towards))

    def _export_strips(self) -> None:
        rows = self.strips.rows_in(self.strips.visibleRegion().boundingRect())
        offer_figure(self.strips, f"{self._kind} modes", self.strips.row_area(rows[0]) | self.strips.row_area(rows[-1]))

    def _export_sweep(self) -> None:
        assert self.modes
        count = _SWEEP_SECONDS * _VIDEO_RATE
        frames = self.modes.sweep(self.mode, _VIDEO_SIZE, count, self.sigmas.copy())

        def save(path: Path) -> None:
            self.save(
                "the sweep", path, lambda progress: write_video(path, progress.over(frames, total=count), _VIDEO_RATE)
            )

        ask_to_save(self, "Save the sweep", self._stem, {".gif": "Animated GIF", ".mp4": "MP4 video"}, save)
