"""The page that shows where each label lies among the modes, and which labels are at their ends."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from aamcore.evaluation import MOST_SIGMAS, Modes
from aamcore.model import Exemplar
from aamcore.morphometry import Variable, scatter_plot, variables_of
from annotator import theme
from annotator.qt import Qt, QtWidgets
from annotator.theme.chart import Chart
from annotator.viewers.modes.sliders import signed
from annotator.viewers.modes.source import ModeSource, ModesPage
from annotator.viewers.parts.cards import Card, draw_plot, export_button
from annotator.viewers.parts.choosers import chooser, refill
from annotator.viewers.parts.figure import Figure, FigureView
from annotator.viewers.parts.saving import offer_figure
from annotator.workflows import Workflows

_AT_EACH_END = 4
_WARNED_PERCENT = 0.5  # a mode that explains less is not worth an alarm


class _LabelThumbnail(QtWidgets.QWidget):
    """One label, which a click opens."""

    def __init__(self, open_image: Callable[[str], None]) -> None:
        super().__init__()
        self.name = ""
        self.view, self._score = FigureView(), theme.Label()
        self._caption = theme.ElidedLabel(role="muted", cut=Qt.TextElideMode.ElideLeft)
        self._caption.setSizePolicy(QtWidgets.QSizePolicy.Policy.Ignored, QtWidgets.QSizePolicy.Policy.Fixed)
        self.view.setCursor(Qt.CursorShape.PointingHandCursor)
        self.view.clicked.connect(lambda: open_image(self.name))
        caption = theme.row(self._score, self._caption, gap=6)
        caption.setStretch(1, 1)
        self.setLayout(theme.column(self.view, caption, gap=2))

    def show_exemplar(self, exemplar: Exemplar | None, score: str = "") -> None:
        self.name = exemplar.name if exemplar else ""
        self._score.setText(score)
        self._caption.setText("a blend" if exemplar and exemplar.synthetic else self.name)
        self.view.setToolTip(theme.tooltip(self.name and f"Open {self.name}"))
        self.view.show_figure(_scene(exemplar) if exemplar else None)
        self.view.setEnabled(exemplar is not None)


def _scene(exemplar: Exemplar) -> Figure:
    shape = exemplar.shape.with_points(exemplar.points)
    return Figure(exemplar.image, shape, focus=exemplar.points, outline_only=True)


class _ModeExtremes(Card):
    """The labels that lie lowest and highest on one mode."""

    def __init__(self, open_image: Callable[[str], None]) -> None:
        lows, highs = ([_LabelThumbnail(open_image) for _ in range(_AT_EACH_END)] for _ in range(2))
        super().__init__("", theme.row(*lows), theme.row(*highs))
        self.lows, self.highs = lows, highs

    def show_mode(self, modes: Modes, mode: int) -> None:
        self.set_title(f"Mode {mode + 1}: the lowest labels, then the highest")
        lowest, highest = modes.extremes(mode, _AT_EACH_END)
        for portraits, chosen in (self.lows, lowest), (self.highs, highest[::-1]):
            for place, portrait in enumerate(portraits):
                if place < len(chosen):
                    portrait.show_exemplar(
                        modes.model.exemplars[chosen[place]], signed(modes.scores[chosen[place], mode])
                    )
                else:
                    portrait.show_exemplar(None)


class ScoresPage(ModesPage):
    def __init__(self, workflows: Workflows, source: ModeSource) -> None:
        super().__init__(workflows, source, "chart-scatter-plot")
        self.chart, self.across, self.up = Chart(), QtWidgets.QComboBox(), QtWidgets.QComboBox()
        self.by = chooser("Colour by")
        self._variables: dict[str, Variable] = {}
        self.ends = _ModeExtremes(self.open_image), _ModeExtremes(self.open_image)
        self.warning = theme.Label(role="warning", wrap=True)
        self.open_maker = theme.button("Open it", lambda: self.open_image(self._maker))
        self.show_maker = theme.button("Show the mode", lambda: self.across.setCurrentIndex(self._made))
        self._maker, self._made = "", 0
        self._alarm = QtWidgets.QWidget()
        alarm = theme.row(
            theme.IconLabel("alert-outline", 18, "proposed"), self.warning, self.show_maker, self.open_maker
        )
        alarm.setStretch(1, 1)
        self._alarm.setLayout(alarm)
        self.export = export_button(
            {
                "Scatter as PNG or SVG…": lambda: offer_figure(self.chart, "scatter of modes"),
                "Scores as CSV…": self.export_scores,
            },
            self,
        )
        self.controls.setLayout(theme.row(None, self.kinds, self.export, gap=2 * theme.GAP))
        hint = theme.Label("Click a dot to open its image.", "muted")
        axes = theme.row(theme.Label("Across"), self.across, theme.Label("Up"), self.up, self.by, None, hint)
        self.chart.setSizePolicy(QtWidgets.QSizePolicy.Policy.Expanding, QtWidgets.QSizePolicy.Policy.Expanding)
        layout = theme.row(Card("Where each label lies", axes, self.chart, self._alarm), theme.column(*self.ends))
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.content.setLayout(layout)
        self.chart.picked.connect(self._open_row)
        self.by.activated.connect(self._draw)
        self.document.examples_changed.connect(self.invalidate)
        for box, name in (self.across, "Mode across"), (self.up, "Mode up"):
            box.setAccessibleName(name)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.setMinimumWidth(self.fontMetrics().horizontalAdvance("Mode 000 (00.0%)") + 5 * theme.GAP)
            box.currentIndexChanged.connect(self._draw)

    def present(self, modes: Modes) -> None:
        for usual, box in enumerate((self.across, self.up)):
            chosen = box.currentIndex() if box.count() > 1 else usual
            box.blockSignals(True)
            box.clear()
            box.addItems(f"Mode {mode + 1} ({percent:.1f}%)" for mode, percent in enumerate(modes.percent))
            for mode in modes.makers:
                box.setItemIcon(mode, theme.icon("alert-outline", "proposed"))
            box.setCurrentIndex(min(chosen, len(modes) - 1))
            box.blockSignals(False)
        snapshot = self.document.snapshot
        keys = [key for key in map(snapshot.key_of, modes.appearance.names) if key]
        is_described = snapshot.attribute_names or self.workflows.measuring.measurements
        self._take_variables({})
        if is_described and len(keys) == len(modes.scores):
            self.compute("Measuring", lambda _: variables_of(snapshot, keys), self._take_variables)

    def _take_variables(self, variables: dict[str, Variable]) -> None:
        self._variables = {f"By {name}": variable for name, variable in variables.items()}
        self.by.setVisible(bool(variables))
        if variables:
            refill(self.by, ["One colour", *self._variables], usual=int(bool(self.document.snapshot.attribute_names)))
        self._draw()

    def _open_row(self, row: int) -> None:
        if self.modes:
            self.open_image(self.modes.appearance.names[row])

    def _draw(self) -> None:
        modes, shown = self.modes, [self.across.currentIndex(), self.up.currentIndex()]
        if not modes:
            return
        x, y = modes.scores[:, shown].T
        inherited = np.array([exemplar.inherited for exemplar in modes.model.exemplars])
        ring = MOST_SIGMAS * np.exp(2j * np.pi * np.linspace(0, 1, 120))
        across, up = (f"mode {mode + 1} (σ)" for mode in shown)
        by = self._variables.get(self.by.currentText())
        draw_plot(self.chart, replace(scatter_plot(modes.scores[:, shown], across, up, by), equal_axes=False))
        self.chart.line(ring.real, ring.imag, "faint", "3σ", dashed=True)
        self.chart.aim(x, y, modes.appearance.names)
        if inherited.any():
            self.chart.dots(x[inherited], y[inherited], "faint", "from the loaded model", size=9)
        if makers := [modes.makers[mode][0] for mode in shown if mode in modes.makers]:
            self.chart.dots(x[makers], y[makers], "proposed", "makes the mode", size=15)
        for ends, mode in zip(self.ends, shown, strict=True):
            ends.show_mode(modes, mode)
        self._warn(modes, shown)

    def _warn(self, modes: Modes, shown: list[int]) -> None:
        """Of a mode on show, or else of the strongest that one label makes."""
        real = [mode for mode, (row, _) in modes.makers.items() if not modes.model.exemplars[row].synthetic]
        weighty = [mode for mode in real if modes.percent[mode] >= _WARNED_PERCENT]
        made = [mode for mode in (*shown, *weighty) if mode in real]
        self._alarm.setVisible(bool(made))
        if made:
            row, share = modes.makers[made[0]]
            self._maker, self._made = modes.appearance.names[row], made[0]
            self.warning.setText(f"{self._maker} alone makes {share:.0%} of mode {made[0] + 1}. Check its label.")
            self.show_maker.setVisible(made[0] not in shown)
