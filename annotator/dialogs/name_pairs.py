"""Two lists of names side by side, in which the user says which of the set's each of an import's stands for."""

from __future__ import annotations

from collections.abc import Mapping

from aamcore import labelset
from annotator import theme
from annotator.qt import Qt, QtCore, QtWidgets, Signal

_KIND, _THEIRS, _OURS = range(3)
_UNPAIRED = "Choose…"


class NamePairs(QtWidgets.QWidget):
    """Names stay listed once they have been offered, so that a pair can be changed."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._ours: dict[str, dict[str, None]] = {}
        self.table = table = QtWidgets.QTreeWidget()
        table.setAccessibleName("Names that do not match")
        table.setHeaderLabels(["Unmatched", "In the import", "In the set"])
        table.setRootIsDecorated(False)
        table.setUniformRowHeights(True)
        table.setColumnWidth(_THEIRS, 220)
        table.setEditTriggers(table.EditTrigger.NoEditTriggers)
        table.setItemDelegateForColumn(_OURS, _Chooser(self._ours, table))
        table.itemClicked.connect(lambda item: table.editItem(item, _OURS))
        table.itemActivated.connect(lambda item: table.editItem(item, _OURS))
        table.itemChanged.connect(lambda: self.changed.emit())
        self.in_order = theme.button("Pair the rest in order", self._pair_in_order)
        self.in_order.setAutoDefault(False)
        self.setLayout(theme.column(table, theme.row(self.in_order, None)))
        self.hide()

    @property
    def renames(self) -> dict[str, str]:
        return {row.text(_THEIRS): row.text(_OURS) for row in self._rows() if row.text(_OURS) != _UNPAIRED}

    def offer(self, unmatched: Mapping[str, labelset.NameLists]) -> None:
        listed = {(row.text(_KIND), row.text(_THEIRS)) for row in self._rows()}
        for kind, (theirs, ours) in unmatched.items():
            self._ours.setdefault(kind, {}).update(dict.fromkeys(ours))
            rows = [QtWidgets.QTreeWidgetItem([kind, name, _UNPAIRED]) for name in theirs if (kind, name) not in listed]
            for row in rows:
                row.setFlags(row.flags() | Qt.ItemFlag.ItemIsEditable)
            self.table.addTopLevelItems(rows)
        self.setVisible(bool(self._ours))

    def clear(self) -> None:
        self.table.clear()
        self._ours.clear()
        self.hide()

    def _rows(self) -> list[QtWidgets.QTreeWidgetItem]:
        return [row for at in range(self.table.topLevelItemCount()) if (row := self.table.topLevelItem(at))]

    def _pair_in_order(self) -> None:
        taken = set(self.renames.values())
        free = {kind: (name for name in names if name not in taken) for kind, names in self._ours.items()}
        with QtCore.QSignalBlocker(self):
            for row in self._rows():
                if row.text(_OURS) == _UNPAIRED:
                    row.setText(_OURS, next(free[row.text(_KIND)], _UNPAIRED))
        self.changed.emit()


class _Chooser(QtWidgets.QStyledItemDelegate):
    """A list of the set's names, made only for the row that is being edited: there may be thousands of each."""

    def __init__(self, ours: Mapping[str, Mapping[str, None]], parent: QtCore.QObject) -> None:
        super().__init__(parent)
        self._ours = ours

    def createEditor(
        self, parent: QtWidgets.QWidget | None, option: QtWidgets.QStyleOptionViewItem, index: QtCore.QModelIndex
    ) -> QtWidgets.QWidget:
        box = QtWidgets.QComboBox(parent)
        box.addItems([_UNPAIRED, *self._ours[index.siblingAtColumn(_KIND).data()]])
        box.activated.connect(lambda: self.commitData.emit(box))
        return box
