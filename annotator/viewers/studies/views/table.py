"""The set's labels, each with a person and an angle that can be edited."""

from __future__ import annotations

from typing import Any

import numpy as np

from aamcore import views
from aamcore.formats import AngleRow, parse_angle
from aamcore.labelset import Status, TrackLabels
from aamcore.support.errors import AamError
from annotator import theme
from annotator.qt import Qt, QtCore, QtWidgets
from annotator.workflows import Workflows

NAME, PERSON, ANGLE, ESTIMATE = range(4)
_TITLES = "Label", "Person", "Angle", "Estimate"
_Role = Qt.ItemDataRole


class AngleTable(QtWidgets.QTableView):
    """What is typed into a cell goes to that column of every selected row."""

    def __init__(self, workflows: Workflows) -> None:
        super().__init__()
        self.rows = _AngleTableModel(workflows, self)
        self.setModel(self.rows)
        self.setAccessibleName("People and angles")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        columns, lines = self.horizontalHeader(), self.verticalHeader()
        assert columns is not None
        assert lines is not None
        lines.hide()
        lines.setDefaultSectionSize(self.fontMetrics().height() + 8)
        columns.setSectionResizeMode(NAME, QtWidgets.QHeaderView.ResizeMode.Stretch)
        columns.setHighlightSections(False)

    @property
    def selected(self) -> list[int]:
        """Frames."""
        return [self.rows.frames[row] for row in sorted({cell.row() for cell in self.selectedIndexes()})]


class _AngleTableModel(QtCore.QAbstractTableModel):
    def __init__(self, workflows: Workflows, table: AngleTable) -> None:
        super().__init__(table)
        self._study, self._table = workflows.views, table
        self.frames: list[int] = []
        self.beside: dict[int, AngleRow] = {}

    @property
    def _labels(self) -> TrackLabels:
        return self._study.labels

    def update(self) -> None:
        frames = np.flatnonzero(self._labels.label_status == Status.LABELLED).tolist()
        if frames != self.frames:
            self.beginResetModel()
            self.frames = frames
            self.endResetModel()
        elif viewport := self._table.viewport():
            viewport.update()  # dataChanged would put the stored text back into a cell that is being edited

    def row_of(self, frame: int) -> AngleRow:
        return views.row_of(self._labels, frame, self.beside)

    def rowCount(self, parent: QtCore.QModelIndex = QtCore.QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.frames)

    def columnCount(self, parent: QtCore.QModelIndex = QtCore.QModelIndex()) -> int:  # noqa: B008
        return len(_TITLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        return _TITLES[section] if role == _Role.DisplayRole else self._alignment(section, role)

    def flags(self, index: QtCore.QModelIndex) -> Qt.ItemFlags:
        editable = index.column() in (PERSON, ANGLE) and self._study.document.writable
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable if editable else super().flags(index)

    def data(self, index: QtCore.QModelIndex, role: int = _Role.DisplayRole) -> Any:
        frame, column = self.frames[index.row()], index.column()
        if role == _Role.ForegroundRole and (column == ESTIMATE or self._labels.marks(frame).held_back):
            return theme.tint(theme.colours().muted, 1)
        if role not in (_Role.DisplayRole, _Role.EditRole):
            return self._alignment(column, role)
        if column == NAME:
            return self._labels.frames.name(frame)
        if column == PERSON:
            return self.row_of(frame).person
        angle = self.row_of(frame).angle if column == ANGLE else round(float(self._study.angles[frame]), 1)
        return "" if angle is None or np.isnan(angle) else f"{angle + 0.0:g}" + "°" * (role == _Role.DisplayRole)

    def setData(self, index: QtCore.QModelIndex, value: Any, role: int = _Role.EditRole) -> bool:
        frame, selected, text = self.frames[index.row()], self._table.selected, str(value).strip()
        try:
            field, new = ("person", text) if index.column() == PERSON else ("angle", parse_angle(text))
        except AamError as error:
            self._study.document.warn(str(error))
            return False
        frames = selected if frame in selected else [frame]
        self._study.describe({each: {field: new} for each in frames}, f"Set the {field}")
        return True

    @staticmethod
    def _alignment(column: int, role: int) -> int | None:
        side = Qt.AlignmentFlag.AlignRight if column >= ANGLE else Qt.AlignmentFlag.AlignLeft
        return int(side | Qt.AlignmentFlag.AlignVCenter) if role == _Role.TextAlignmentRole else None
