"""Giving each label a person and an angle, and seeing where the models disagree."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from aamcore import views
from aamcore.formats import AngleRow, write_angles
from aamcore.support.arrays import Image
from annotator import theme
from annotator.qt import QtCore, QtGui, QtWidgets
from annotator.theme.chart import Chart
from annotator.theme.files import ask_to_open, ask_to_save
from annotator.viewers.parts.cards import Card
from annotator.viewers.parts.figure import Figure, FigureView
from annotator.viewers.parts.pages import Page
from annotator.viewers.studies.views.table import ANGLE, NAME, PERSON, AngleTable
from annotator.workflows import Workflows

_CSV = {".csv": "Table of file, person and angle"}


class LabelsPane(Page):
    def __init__(self, workflows: Workflows) -> None:
        super().__init__(workflows, "angle-acute")
        self._study, self._plotted = workflows.views, list[int]()
        self.table, self.view, self.chart = AngleTable(workflows), FigureView(zoomable=True), Chart()
        self.chart.setSizePolicy(QtWidgets.QSizePolicy.Policy.Expanding, QtWidgets.QSizePolicy.Policy.Expanding)
        self.count, self.note = theme.ElidedLabel(role="muted"), theme.ElidedLabel(role="muted")
        self.build = theme.button("Build the models", self._study.build, primary=True)
        reading = theme.button(
            "Read CSV…", lambda: ask_to_open(self, "Read angles", "CSV table", _CSV, self._study.read_table)
        )
        writing = theme.button("Write CSV…", lambda: ask_to_save(self, "Write angles", "angles", _CSV, self._write))
        advice = theme.Label(
            "Angles are degrees from the front. What you type goes to every selected row.", "muted", wrap=True
        )
        self._plot_card = Card("", self.chart, self.note)
        layout = theme.row(
            Card("People and angles", self.table, advice, theme.row(self.count, None, reading, writing, self.build)),
            side := theme.column(Card("Label", self.view), self._plot_card),
        )
        for box, stretches in (layout, (4, 3)), (side, (1, 1)):
            for place, stretch in enumerate(stretches):
                box.setStretch(place, stretch)
        self.content.setLayout(layout)
        selection = self.table.selectionModel()
        assert selection
        selection.currentRowChanged.connect(self._request)
        self.table.doubleClicked.connect(self._open)
        self.chart.picked.connect(lambda place: self._select(self.table.rows.frames.index(self._plotted[place])))
        self._study.footage(sample=False).loaded.connect(self._show_label)
        self.document.frames_edited.connect(self.invalidate)
        self._study.angles_changed.connect(self.invalidate)

    def showEvent(self, event: QtGui.QShowEvent | None) -> None:
        """The table beside the images may have been edited in a spreadsheet meanwhile."""
        super().showEvent(event)
        labels = self.document.labels
        self._study.run("beside", "Reading angles", lambda _: views.rows_beside(labels), self._take)

    def refresh(self) -> None:
        rows = self.table.rows
        rows.update()
        if not rows.frames:
            self.say("No labels yet", "Label some people at several angles in the Label view, and come back.")
            return
        given = {frame: row for frame in rows.frames if (row := rows.row_of(frame)).angle is not None}
        self.count.setText(f"{len(given):,} of {len(rows.frames):,} have an angle")
        self.build.setEnabled(len(given) > 1)
        self._plot(given)
        self.show_content()
        if not self.table.currentIndex().isValid():
            self._select(0)

    def _take(self, beside: dict[int, AngleRow]) -> None:
        self.table.rows.beside = beside
        self.invalidate()

    def _plot(self, given: dict[int, AngleRow]) -> None:
        """Before there are models, which angles each person has. After, the given angles against the estimates."""
        self._plotted, name = list(given), self.document.frames.name
        angles, estimates = np.array([row.angle for row in given.values()], float), self._study.angles[self._plotted]
        tips = [f"{name(frame)}: {row.angle:g}°" for frame, row in given.items()]
        self.chart.clear()
        if (known := np.isfinite(estimates)).any():
            self._plot_card.set_title("Given and estimated angles")
            self.chart.set_labels("given (degrees)", "estimated (degrees)")
            self.chart.line([angles.min(), angles.max()], [angles.min(), angles.max()], "muted", dashed=True)
            self.chart.dots(angles, estimates, tips=tips)
            gap = np.abs(angles - estimates)[known].mean()
            self.note.setText(f"They differ by {gap:.1f}° on average. A dot far from the line may be a slip.")
        else:
            people = np.unique([row.person for row in given.values()], return_inverse=True)[1]
            self._plot_card.set_title("Coverage")
            self.chart.set_labels("angle (degrees)", "person")
            self.chart.dots(angles, people + 1, tips=tips)
            self.note.setText("New views need three people or more at each angle.")

    def _select(self, row: int) -> None:
        self.table.setCurrentIndex(self.table.rows.index(row, ANGLE))

    def _request(self, cell: QtCore.QModelIndex) -> None:
        if cell.isValid():
            self._study.footage(sample=False).request(self.table.rows.frames[cell.row()])

    def _show_label(self, frame: int, image: Image) -> None:
        if self.isVisible():
            self.view.show_figure(Figure(image, self.document.labels.label(frame)))

    def _open(self, cell: QtCore.QModelIndex) -> None:
        if cell.column() not in (PERSON, ANGLE):
            self.open_image(cell.siblingAtColumn(NAME).data())

    def _write(self, path: Path) -> None:
        rows = [self.table.rows.row_of(frame) for frame in self.table.rows.frames]
        self.save("the angles", path, lambda _: write_angles(path, rows))
