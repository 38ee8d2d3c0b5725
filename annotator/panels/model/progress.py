"""Whether labelling is paying off: the model's held-out error, and the corrections that each image took."""

from __future__ import annotations

import numpy as np

from aamcore.labelset import Key
from annotator import theme
from annotator.document import Document
from annotator.qt import QtWidgets
from annotator.theme.chart import Chart
from annotator.workflows import Workflows

_CHART_HEIGHT = 104
_AVERAGED = 10


class HeldOutPanel(QtWidgets.QWidget):
    def __init__(self, workflows: Workflows) -> None:
        super().__init__()
        self._document = workflows.document
        self._shown: object = None
        self.go_back = theme.icon_button("undo-variant", "Go back to the previous model", workflows.training.go_back)
        self.overall, self.chart = theme.Label(wrap=True), Chart(whole_x=True)
        self.overall.setToolTip("How far its proposals fall from labels that it was not trained on, with no help")
        self.key = theme.Label(role="muted", wrap=True)
        self.chart.setFixedHeight(_CHART_HEIGHT)
        self.chart.picked.connect(lambda point: self._document.select([point]))
        header = theme.SectionHeader("Held-out error", self.go_back)
        self.setLayout(theme.column(header, self.overall, self.chart, self.key, gap=theme.GAP // 2))

    def refresh(self) -> None:
        model, previous = self._document.model, self._document.previous_model
        scheme = self._document.scheme  # its names and numbering can be newer than the model's
        if self._shown == (model, previous, scheme):
            return
        self._shown = model, previous, scheme
        self.go_back.setEnabled(previous is not None)
        now = model.held_out if model else None
        for widget in self.overall, self.chart:
            widget.setVisible(now is not None)
        if model is None or now is None:
            self.key.setText(
                "With two labels or more, this shows how well the model does on an image that it has not seen."
            )
            return
        before = previous.held_out if previous and previous.scheme.layout == model.scheme.layout else None
        scheme = scheme or model.scheme
        points = np.arange(len(now)) + scheme.first_number
        tips = [f"Point {scheme.point_name(point)}: {now[point]:.2f}%" for point in range(len(now))]
        self.chart.clear()
        self.chart.bars(points, now, tips=tips)
        text, key = f"{np.nanmean(now):.2f}% of the diagonal", "A bar for each point"
        if before is not None:
            self.chart.dots(points, before, "text", size=3)
            text, key = f"{text}, from {np.nanmean(before):.2f}%", f"{key}; dots are before."
        self.overall.setText(text)
        self.key.setText(key)


class CorrectionsPanel(QtWidgets.QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._accepted: list[tuple[Key, int]] = []
        self.note, self.chart = theme.Label(role="muted", wrap=True), Chart(whole_x=True)
        self.chart.setFixedHeight(_CHART_HEIGHT)
        self.chart.picked.connect(lambda place: document.go_to(*self._accepted[place][0]))
        self.setLayout(
            theme.column(theme.SectionHeader("Corrections per image"), self.chart, self.note, gap=theme.GAP // 2)
        )

    def refresh(self) -> None:
        accepted = self._document.snapshot.corrections()
        if accepted and accepted == self._accepted:
            return
        self._accepted = accepted
        self.chart.setVisible(bool(accepted))
        if not accepted:
            self.note.setText("As you accept proposals, this shows how many points you had to move in each.")
            return
        drags = np.array([count for _, count in accepted])
        order, window = np.arange(len(drags)) + 1, np.ones(_AVERAGED)
        recent = np.convolve(drags, window)[: len(drags)] / np.minimum(order, _AVERAGED)
        self.chart.clear()
        self.chart.dots(
            order, drags, "faint", size=5, tips=[f"{self._document.snapshot.name_of(key)}: {n}" for key, n in accepted]
        )
        self.chart.line(order, recent)
        self.chart.set_range(x=(0, len(drags) + 1), y=(-0.05 * max(drags.max(), 1), 1.1 * max(drags.max(), 1)))
        self.note.setText(f"{recent[-1]:.1f} on average over the last {min(len(drags), _AVERAGED)} accepted.")
