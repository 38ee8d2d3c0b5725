"""The table of measurements. A click on a row goes to its image, and one on a value plots that column."""

from __future__ import annotations

import numpy as np

from annotator import theme
from annotator.qt import Qt, QtCore, QtGui, QtWidgets, Signal
from annotator.workflows import Workflows

_NO_PARENT = QtCore.QModelIndex()


class MeasurementsPanel(QtWidgets.QWidget):
    export_requested = Signal(bool)
    """Whether with the proposals."""

    def __init__(self, workflows: Workflows) -> None:
        super().__init__()
        self._document, self._measuring = workflows.document, workflows.measuring
        self.rows, self.table = _Rows(workflows), QtWidgets.QTableView()
        self.table.setModel(self.rows)
        self.table.setSelectionBehavior(QtWidgets.QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QtWidgets.QAbstractItemView.SelectionMode.SingleSelection)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.table.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.table.setWordWrap(False)
        self.table.setShowGrid(False)
        self.table.setAccessibleName("Measurements")
        columns, rows = self.table.horizontalHeader(), self.table.verticalHeader()
        assert columns is not None and rows is not None
        columns.setDefaultSectionSize(88)
        columns.setHighlightSections(False)
        rows.setDefaultSectionSize(self.fontMetrics().height() + 6)
        rows.hide()
        self.plotted = QtWidgets.QComboBox()
        self.plotted.setAccessibleName("The measurement to plot")
        self.plotted.setSizePolicy(QtWidgets.QSizePolicy.Policy.Ignored, QtWidgets.QSizePolicy.Policy.Fixed)
        self.remove = theme.icon_button("delete-outline", "Remove this measurement", self._measuring.remove_chosen)
        self.proposals = QtWidgets.QCheckBox("With proposals")
        self.proposals.setChecked(workflows.clips.are_videos)
        self.export = theme.button(
            "Export…", lambda: self.export_requested.emit(self.proposals.isChecked()), "tray-arrow-down"
        )
        for box in self.plotted, self.proposals:
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        choice = theme.row(theme.Label("Plot"), self.plotted, self.remove)
        choice.setStretchFactor(self.plotted, 1)
        saving = theme.row(self.proposals, None, self.export)
        self.setLayout(theme.column(choice, self.table, saving, margin=theme.MARGIN))

        self.plotted.activated.connect(self._measuring.choose)
        self.table.clicked.connect(self._open)
        self.proposals.toggled.connect(self._refresh)
        self._measuring.redefined.connect(self._refresh)
        self._measuring.changed.connect(self._refresh)
        self._document.frame_changed.connect(self._follow)
        self._document.track_changed.connect(self._refresh)

    def showEvent(self, event: QtGui.QShowEvent | None) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        names = [each.name for each in self._measuring.measurements]
        if names != [self.plotted.itemText(place) for place in range(self.plotted.count())]:
            self.plotted.clear()
            self.plotted.addItems(names)
        self.plotted.setCurrentIndex(self._measuring.chosen)
        self.rows.refresh(proposals=self.proposals.isChecked())
        self._follow()

    def _follow(self) -> None:
        row = int(np.searchsorted(self.rows.frames, self._document.index))
        if self.isVisible() and self._document.index in self.rows.frames[row : row + 1]:
            self.table.selectRow(row)
        else:
            self.table.clearSelection()

    def _open(self, cell: QtCore.QModelIndex) -> None:
        column = cell.column()
        self._document.go_to(int(self.rows.frames[cell.row()]))
        if column:
            self._measuring.choose(column - 1)


class _Rows(QtCore.QAbstractTableModel):
    """Of the selected track."""

    def __init__(self, workflows: Workflows) -> None:
        super().__init__()
        self._document, self._measuring = workflows.document, workflows.measuring
        self.frames, self._measurements, self._track = np.empty(0, np.intp), self._measuring.measurements[:0], ""

    def refresh(self, *, proposals: bool) -> None:
        measuring, self._track = self._measuring, self._document.key.track
        frames = self.frames[:0]
        if self._track in measuring.measured:
            frames = measuring.listed(self._track, proposals=proposals)
        if np.array_equal(frames, self.frames) and self._measurements == measuring.measurements:
            self.dataChanged.emit(self.index(0, 0), self.index(len(frames) - 1, len(self._measurements)))
        else:
            self.beginResetModel()
            self.frames, self._measurements = frames, measuring.measurements
            self.endResetModel()

    def rowCount(self, parent: QtCore.QModelIndex = _NO_PARENT) -> int:
        return len(self.frames)

    def columnCount(self, parent: QtCore.QModelIndex = _NO_PARENT) -> int:
        return 1 + len(self._measurements)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole or orientation != Qt.Orientation.Horizontal:
            return None
        return self._measurements[section - 1].name if section else "Image"

    def data(self, index: QtCore.QModelIndex, role: int = 0) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole or self._track not in self._measuring.measured:
            return None
        frame, column = int(self.frames[index.row()]), index.column()
        if not column:
            return self._document.frames.stem(frame)
        values, in_mm = self._measuring.measured[self._track]
        unit = self._measurements[column - 1].kind.unit("mm" if in_mm[frame] else "px")
        return f"{values[frame, column]:.4g} {unit}" if np.isfinite(values[frame, column]) else ""
