"""The audit's findings as a list, each with what has been done about it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from aamcore.evaluation import Finding
from annotator import theme
from annotator.qt import Qt, QtCore, QtGui, QtWidgets

_PADDING = 7
_ICON = 18


class FindingsModel(QtCore.QAbstractListModel):
    def __init__(self, outcome: Callable[[Finding], str], parent: QtCore.QObject) -> None:
        """`outcome` says what has been done about a finding, or gives nothing."""
        super().__init__(parent)
        self.findings: list[Finding] = []
        self.outcome = outcome

    def show(self, findings: list[Finding]) -> None:
        self.beginResetModel()
        self.findings = findings
        self.endResetModel()

    def rowCount(self, parent: QtCore.QModelIndex | None = None) -> int:
        return len(self.findings)

    def data(self, index: QtCore.QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        finding = self.findings[index.row()]
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return f"{finding.name}: {finding.reason}"
        return theme.tooltip(finding.reason) if role == Qt.ItemDataRole.ToolTipRole else None


class FindingDelegate(QtWidgets.QStyledItemDelegate):
    def sizeHint(self, option: QtWidgets.QStyleOptionViewItem, index: QtCore.QModelIndex) -> QtCore.QSize:
        return QtCore.QSize(120, 2 * (option.fontMetrics.lineSpacing() + _PADDING))

    def paint(
        self, painter: QtGui.QPainter | None, option: QtWidgets.QStyleOptionViewItem, index: QtCore.QModelIndex
    ) -> None:
        model, colours = index.model(), theme.colours()
        assert painter and isinstance(model, FindingsModel)
        finding = model.findings[index.row()]
        outcome = model.outcome(finding)
        if option.state & QtWidgets.QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QtGui.QColor(colours.selection))
        area = option.rect.adjusted(_PADDING, _PADDING, -_PADDING, -_PADDING)
        if outcome:
            icon = theme.icon("check-circle", "labelled")
        else:
            icon = theme.icon("alert", "proposed") if finding.suspect else theme.icon("circle-small", "faint")
        icon.paint(painter, QtCore.QRect(area.left(), area.center().y() - _ICON // 2, _ICON, _ICON))
        area.setLeft(area.left() + _ICON + _PADDING)
        painter.setPen(QtGui.QColor(colours.muted))
        painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, f"{finding.score:.1f}")
        width, metrics = area.width() - option.fontMetrics.horizontalAdvance("000.0"), option.fontMetrics
        detail = metrics.elidedText(outcome or finding.fault.value.capitalize(), Qt.TextElideMode.ElideRight, width)
        painter.drawText(area, Qt.AlignmentFlag.AlignBottom, detail)
        painter.setPen(QtGui.QColor(colours.text))
        painter.drawText(
            area, Qt.AlignmentFlag.AlignTop, metrics.elidedText(finding.name, Qt.TextElideMode.ElideLeft, width)
        )
