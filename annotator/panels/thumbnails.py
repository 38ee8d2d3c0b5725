"""The panel on the left: the list of frames, narrowed by status or by words in a name or note."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from aamcore.labelset import Flag, Status
from aamcore.labelset.image_rows import RESERVED_COLUMNS
from aamcore.media import natural_key
from aamcore.support.arrays import Mask
from annotator import theme
from annotator.panels.frame_list import FrameList
from annotator.qt import QtCore, QtWidgets
from annotator.workflows import Workflows

Filter = Callable[[Workflows], Mask]
REFILTER_MS = 150
_MOST_VALUES = 60
"""An attribute with more, such as a catalogue number, is found by the search box instead."""


def _with_status(*statuses: Status) -> Filter:
    return lambda w: np.isin(w.document.labels.status, statuses)


def _with_flag(flag: Flag) -> Filter:
    return lambda w: w.document.labels.flags & flag.value != 0


def _with_attribute(name: str, value: str) -> Filter:
    def having(w: Workflows) -> Mask:
        snapshot, kept = w.document.snapshot, np.zeros(len(w.document.frames), bool)
        rows = ((snapshot.names.frames_of(row), cells[name]) for row, cells in snapshot.rows.items() if name in cells)
        for frames, text in sorted(rows, key=lambda row: -len(row[0])):  # a frame's own value goes before its clip's
            kept[frames] = text == value
        return kept

    return having


FILTERS: dict[str, Filter] = {
    "All frames": lambda w: np.ones(len(w.document.frames), bool),
    "Still to label": _with_status(Status.EMPTY, Status.PROPOSED, Status.LOST, Status.DRAFT),
    "Labelled": _with_status(Status.LABELLED),
    "Accepted in a range": _with_status(Status.ACCEPTED),
    "Proposed": _with_status(Status.PROPOSED),
    "Lost": _with_status(Status.LOST),
    "Drafts": _with_status(Status.DRAFT),
    "Offered": lambda w: np.isin(np.arange(len(w.document.frames)), w.frame_suggestions.suggested),
    "Half done": _with_flag(Flag.HALF_DONE),
    "Unconfirmed points": _with_flag(Flag.ESTIMATED),
    "Excluded": _with_flag(Flag.EXCLUDED),
    "Not for training": _with_flag(Flag.NO_TRAINING),
    "With a note": _with_flag(Flag.NOTE),
    "With a problem": _with_flag(Flag.PROBLEM),
}


class ThumbnailsPanel(QtWidgets.QWidget):
    def __init__(self, workflows: Workflows) -> None:
        super().__init__()
        self._workflows = workflows
        self.list = FrameList(workflows)
        self.filter = QtWidgets.QComboBox()
        self._filters: dict[str, Filter] = {}
        self._rows: object = None
        self._list_filters()
        self.filter.setMaxVisibleItems(2 * len(FILTERS))
        self.filter.setSizePolicy(QtWidgets.QSizePolicy.Policy.Ignored, QtWidgets.QSizePolicy.Policy.Fixed)
        self.filter.setAccessibleName("Which frames to list")
        self.search = QtWidgets.QLineEdit()
        self.search.setPlaceholderText("Find a name or note")
        self.search.setClearButtonEnabled(True)
        self._count = theme.Label(role="muted")
        nothing = theme.EmptyState(
            "filter-outline", "None", "No frame matches.", theme.button("Show all", self.show_all)
        )
        self._pages = QtWidgets.QStackedWidget()
        self._pages.addWidget(self.list)
        self._pages.addWidget(nothing)
        choice = theme.row(self.filter, self._count)
        choice.setStretchFactor(self.filter, 1)
        self.setLayout(theme.column(theme.column(choice, self.search, gap=4, margin=6), self._pages, gap=0))

        self._stale = QtCore.QTimer(self)
        self._stale.setSingleShot(True)
        self._stale.setInterval(REFILTER_MS)
        self._stale.timeout.connect(self._refilter)
        self.filter.currentIndexChanged.connect(self._choose)
        self.filter.activated.connect(lambda: self.list.setFocus())
        self.search.textChanged.connect(self._choose)
        workflows.document.frames_edited.connect(self._refilter_soon)
        workflows.document.examples_changed.connect(self._list_filters)
        workflows.document.track_changed.connect(self._refilter_soon)
        workflows.frame_suggestions.changed.connect(self._refilter_soon)
        self._refilter()

    def show_all(self) -> None:
        self.search.clear()
        self.filter.setCurrentIndex(0)

    def _list_filters(self) -> None:
        snapshot, filters = self._workflows.document.snapshot, dict(FILTERS)
        if snapshot.rows is self._rows:
            return
        self._rows = snapshot.rows
        for name in snapshot.attribute_names:
            values = {cells[name] for cells in snapshot.rows.values() if name in cells}
            for value in sorted(values, key=natural_key) if len(values) <= _MOST_VALUES else ():
                filters[f"{name}: {value}"] = _with_attribute(name, value)
        if list(filters) != list(self._filters):
            self._filters, chosen = filters, self.filter.currentText()
            with QtCore.QSignalBlocker(self.filter):
                self.filter.clear()
                self.filter.addItems(filters)
                self.filter.setCurrentText(chosen)
            if chosen and chosen not in filters:
                self._choose()

    def _choose(self) -> None:
        self._refilter()
        self.list.reveal_current()

    def _refilter_soon(self) -> None:
        if (self.filter.currentIndex() or self.search.text()) and not self._stale.isActive():
            self._stale.start()

    def _refilter(self) -> None:
        kept = self._filters[self.filter.currentText()](self._workflows)
        if words := self.search.text().strip().casefold():
            kept &= self._mentioning(words)
        self.list.set_rows(np.flatnonzero(kept))
        self._count.setText(f"{len(self.list.rows):,}")
        self._pages.setCurrentIndex(0 if kept.any() else 1)

    def _mentioning(self, words: str) -> Mask:
        labels = self._workflows.document.labels
        found = np.array([words in name for name in self._names])
        for frame in np.flatnonzero(labels.flags & Flag.NOTE.value).tolist():
            found[frame] |= words in labels.marks(frame).note.casefold()
        for row, cells in labels.snapshot.rows.items():
            if any(words in text.casefold() for name, text in cells.items() if name not in RESERVED_COLUMNS):
                found[labels.snapshot.names.frames_of(row)] = True
        return found

    @cached_property
    def _names(self) -> list[str]:
        frames = self._workflows.document.frames
        return [frames.name(index).casefold() for index in range(len(frames))]
