"""The list of tracks, with what each has on this frame. A set with one object never shows it."""

from __future__ import annotations

from functools import partial

from aamcore.labelset import Status, TrackLabels
from annotator import theme
from annotator.canvas import Canvas, Marker, marker_icon
from annotator.qt import Qt, QtCore, QtWidgets, Signal
from annotator.timeline import status_text

_MOST_ROWS = 6
_KEY = Qt.ItemDataRole.UserRole


class TracksPanel(QtWidgets.QWidget):
    command_requested = Signal(str)
    """The id of a row in the table of actions."""

    def __init__(self, canvas: Canvas, parent: QtWidgets.QWidget) -> None:
        super().__init__(parent)
        self._document, self._commands = canvas.document, canvas.editor.instance_commands
        self._listed: object = None
        self.tree = tree = QtWidgets.QTreeWidget()
        tree.setAccessibleName("Objects")
        tree.setColumnCount(2)
        tree.setHeaderHidden(True)
        tree.setRootIsDecorated(False)
        tree.setUniformRowHeights(True)
        tree.setIconSize(QtCore.QSize(20, 20))
        tree.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        tree.itemPressed.connect(lambda item: self._document.go_to(self._document.index, item.data(0, _KEY)))
        tree.itemDoubleClicked.connect(lambda: self.command_requested.emit("rename_track"))
        if header := tree.header():
            header.setStretchLastSection(False)
            header.setSectionResizeMode(0, QtWidgets.QHeaderView.ResizeMode.Stretch)
            header.resizeSection(1, self.fontMetrics().horizontalAdvance("Proposed 100%") + 16)
        buttons = [
            theme.icon_button(icon, tip, partial(self.command_requested.emit, command))
            for icon, tip, command in (
                ("plus", "Add an object", "add_instance"),
                ("swap-horizontal", "Swap with another track from here on", "swap_tracks_onwards"),
                ("delete-outline", "Delete the object from this frame", "delete_instance"),
            )
        ]
        self.setLayout(theme.column(theme.SectionHeader("Objects", *buttons), tree, gap=4))
        self.setSizePolicy(QtWidgets.QSizePolicy.Policy.Preferred, QtWidgets.QSizePolicy.Policy.Fixed)
        for signal in self._document.frame_changed, self._document.track_changed, self._document.frames_edited:
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        document, snapshot = self._document, self._document.snapshot
        self.setVisible(self._commands.several)
        if not self._commands.several:
            return
        if self._listed != snapshot.tracks:
            self._list()
        for row, track in enumerate(snapshot.tracks):
            item, labels = self.tree.topLevelItem(row), TrackLabels(snapshot, track.key)
            assert item is not None
            item.setText(
                1, "" if labels.status[document.index] == Status.EMPTY else status_text(labels, document.index)
            )
            if track.key == document.key.track:
                self.tree.setCurrentItem(item)

    def _list(self) -> None:
        snapshot = self._document.snapshot
        self._listed = snapshot.tracks
        self.tree.clear()
        for track in snapshot.tracks:
            item = QtWidgets.QTreeWidgetItem(self.tree, [track.title])
            item.setData(0, _KEY, track.key)
            item.setIcon(0, marker_icon(Marker.PINNED, theme.track_colour(snapshot.tracks, track.key)))
            item.setToolTip(0, theme.tooltip(f"{track.title}\nDouble-click to rename it"))
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        rows = min(len(snapshot.tracks), _MOST_ROWS)
        self.tree.setFixedHeight(rows * self.tree.sizeHintForRow(0) + 2 * self.tree.frameWidth() + 2)
