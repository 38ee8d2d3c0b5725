"""Drop-down lists whose entries change while the choice stays."""

from __future__ import annotations

from collections.abc import Sequence

from annotator.qt import Qt, QtWidgets


def chooser(name: str) -> QtWidgets.QComboBox:
    box = QtWidgets.QComboBox()
    box.setAccessibleName(name)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.setSizeAdjustPolicy(QtWidgets.QComboBox.SizeAdjustPolicy.AdjustToContents)
    box.setMaximumWidth(280)
    box.setMaxVisibleItems(24)
    return box


def refill(box: QtWidgets.QComboBox, entries: Sequence[str], usual: int = 0) -> None:
    """An entry that the person chose stays chosen, even if the figure in brackets after it has changed."""
    chosen, names = box.currentText().partition(" (")[0], [entry.partition(" (")[0] for entry in entries]
    was_chosen = box.count() > 1 and box.currentIndex() != box.property("usual") and chosen in names
    box.clear()
    box.addItems(entries)
    box.setProperty("usual", min(usual, len(entries) - 1))
    box.setCurrentIndex(names.index(chosen) if was_chosen else box.property("usual"))
