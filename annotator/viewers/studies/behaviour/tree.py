"""The Markov tree: each context, how often it came, and what followed it."""

from __future__ import annotations

import numpy as np

from aamcore.behaviour import Context, MarkovTree
from aamcore.support.arrays import Floats
from annotator import theme
from annotator.qt import Qt, QtCore, QtGui, QtWidgets, Signal

_AFTER, _SEEN, _NEXT = range(3)
_DATA = Qt.ItemDataRole.UserRole
_MOST_NAMED = 8


class TreeView(QtWidgets.QTreeWidget):
    """A row's children look one group further back. Groups are counted from 1."""

    group_picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Markov tree")
        self.setHeaderLabels(["After", "Seen", "Next group"])
        self.setUniformRowHeights(True)
        self.setRootIsDecorated(False)
        self.setIndentation(14)
        self.setItemDelegateForColumn(_NEXT, _Shares(self))
        self.rows: dict[Context, QtWidgets.QTreeWidgetItem] = {}
        self.currentItemChanged.connect(self._picked)

    def fill(self, tree: MarkovTree) -> None:
        self.clear()
        self.rows = {}
        for context in sorted(tree.counts, key=lambda context: context[::-1]):
            counts = tree.counts[context]
            name = " → ".join(str(symbol + 1) for symbol in context) or "anything"
            row = QtWidgets.QTreeWidgetItem(self.rows[context[1:]] if context else self, [name, f"{counts.sum():,.0f}"])
            words = ", ".join(f"{symbol + 1} ({share:.0%})" for symbol, share in _likeliest(counts)[:_MOST_NAMED])
            row.setData(_AFTER, _DATA, context[-1] if context else None)
            row.setData(_NEXT, _DATA, counts)
            row.setData(_NEXT, Qt.ItemDataRole.AccessibleTextRole, words)
            row.setToolTip(_NEXT, theme.tooltip(f"After {name} comes {words}"))
            row.setTextAlignment(_SEEN, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self.rows[context] = row
        self.expandAll()
        self.resizeColumnToContents(_AFTER)
        self.resizeColumnToContents(_SEEN)

    def select(self, group: int) -> None:
        current = self.currentItem()
        if current is None or current.data(_AFTER, _DATA) != group:
            self.setCurrentItem(self.rows.get((group,)))

    def _picked(self, row: QtWidgets.QTreeWidgetItem | None) -> None:
        if row is not None and (group := row.data(_AFTER, _DATA)) is not None:
            self.group_picked.emit(group)


class _Shares(QtWidgets.QStyledItemDelegate):
    """A bar that the successors share by their chances, in their groups' colours."""

    def paint(
        self, painter: QtGui.QPainter | None, option: QtWidgets.QStyleOptionViewItem, index: QtCore.QModelIndex
    ) -> None:
        super().paint(painter, option, index)
        assert painter
        bar, colours = QtCore.QRectF(option.rect).adjusted(8, 2, -4, -2), theme.colours()
        painter.save()
        painter.setPen(QtGui.QColor(colours.text))
        left = bar.left()
        for symbol, share in _likeliest(index.data(_DATA)):
            part, name = QtCore.QRectF(left, bar.top(), share * bar.width(), bar.height()), str(symbol + 1)
            painter.fillRect(part.adjusted(0, 0, -1, 0), theme.tint(colours.series[symbol % len(colours.series)], 0.45))
            if part.width() > option.fontMetrics.horizontalAdvance(name) + 3:
                painter.drawText(part, Qt.AlignmentFlag.AlignCenter, name)
            left = part.right()
        painter.restore()


def _likeliest(counts: Floats) -> list[tuple[int, float]]:
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return list(zip(order.tolist(), (counts[order] / counts.sum()).tolist(), strict=True))
