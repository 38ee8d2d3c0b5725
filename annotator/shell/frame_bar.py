"""The strip above the canvas: the frame's status, what to press next, and its marks and note."""

from __future__ import annotations

from aamcore.labelset import Status
from annotator import theme
from annotator.document import Document, edits
from annotator.qt import QtWidgets
from annotator.shell.hints import HintLine
from annotator.shell.keymap import Keymap
from annotator.timeline import STATUS_GLYPHS, GlyphLabel, status_text


class FrameBar(QtWidgets.QWidget):
    def __init__(self, document: Document, keymap: Keymap) -> None:
        super().__init__()
        self._document = document
        self.status = GlyphLabel(STATUS_GLYPHS[Status.EMPTY], bold=True)
        self.status.setFixedWidth(self.status.fontMetrics().horizontalAdvance("Proposed 100%") + 20)
        self.hint = HintLine(keymap)

        # The note takes the hint's place, since a row of its own would shift the image from frame to frame.
        self.note = QtWidgets.QLineEdit()
        self.note.setPlaceholderText("A note on this frame")
        self.note.setReadOnly(not document.writable)
        self.note.editingFinished.connect(self.store_note)
        self._noted_frame = document.index

        marks = theme.row(*map(keymap.button, ("note", "half_done", "exclude")), gap=0)
        layout = theme.row(self.status, self.hint, self.note, marks)
        layout.setContentsMargins(theme.MARGIN, 3, 6, 3)
        self.setLayout(layout)
        self.setSizePolicy(QtWidgets.QSizePolicy.Policy.Preferred, QtWidgets.QSizePolicy.Policy.Fixed)
        document.frame_changed.connect(self.store_note)
        document.frames_edited.connect(self._show_frame)
        document.track_changed.connect(self._show_frame)
        self._show_frame()

    def edit_note(self) -> None:
        self.hint.hide()
        self.note.show()
        self.note.setFocus()

    def store_note(self) -> None:
        """What was typed goes to the frame on which it was typed."""
        if self.note.isModified():
            self.note.setModified(False)
            if (note := self.note.text().strip()) != self._document.labels.marks(self._noted_frame).note:
                edits.set_marks(self._document, [self._noted_frame], note=note)
        self.note.clearFocus()
        self._show_frame()

    def _show_frame(self) -> None:
        labels, index = self._document.labels, self._document.index
        self.status.say(STATUS_GLYPHS[Status(labels.status[index])], status_text(labels, index))
        if not self.note.hasFocus():
            self._noted_frame = index
            note = labels.marks(index).note
            self.note.setText(note)
            self.note.setCursorPosition(0)
            self.note.setVisible(bool(note))
            self.hint.setVisible(not note)
