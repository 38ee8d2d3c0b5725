"""Earlier versions of a label, and the way back to one."""

from __future__ import annotations

import numpy as np

from aamcore.formats import parse_asf
from aamcore.labelset import Version, restore
from aamcore.shapes import Shape
from aamcore.support.errors import FileError
from annotator import theme
from annotator.canvas import framing, paint_shape
from annotator.document import Document
from annotator.jobs import small_picture
from annotator.qt import Qt, QtCore, QtGui, QtWidgets


class HistoryDialog(QtWidgets.QDialog):
    """For the instance that is current when it opens."""

    def __init__(self, document: Document, parent: QtWidgets.QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Earlier versions")
        self._document, self._key = document, document.key
        self._now = document.snapshot.label(self._key)
        self._versions = document.label_set.versions(self._key)
        self.list = QtWidgets.QListWidget()
        self.list.addItems(map(_describe, self._versions))
        self.list.setFixedWidth(290)
        self.list.setSpacing(theme.GAP // 2)
        self.preview = _VersionPreview(document, self._now)
        self.difference = theme.Label("", role="muted", wrap=True)
        self.restore = theme.button("Put this version back", self.accept, "history", primary=True)
        self.restore.setDefault(True)
        self.restore.setEnabled(bool(self._versions) and document.writable)
        heading = theme.ElidedLabel(document.snapshot.name_of(self._key), role="title")
        buttons = theme.row(self.difference, theme.button("Close", self.reject), self.restore)
        buttons.setStretch(0, 1)
        if self._versions:
            body = theme.row(self.list, self.preview)
        else:
            advice = "Each time that this label is changed or deleted, what it held before is kept here."
            body = theme.row(theme.EmptyState("history", "No earlier versions", advice))
        layout = theme.column(heading, body, buttons, margin=theme.MARGIN)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.resize(820, 500)
        self.list.currentRowChanged.connect(self._show)
        self.list.itemDoubleClicked.connect(self.restore.click)
        self.list.setCurrentRow(0)

    def accept(self) -> None:
        edit = restore(self._document.snapshot, self._key, self._versions[self.list.currentRow()])
        self._document.apply(edit, "Put back an earlier version")
        super().accept()

    def _show(self, row: int) -> None:
        frames, shape = self._document.frames, None
        try:
            shape = parse_asf(self._versions[row].content, "This version").shape(frames.size(self._key.frame))
            self.difference.setText(_difference(shape, self._now))
        except FileError as error:
            self.difference.setText(str(error))
        self.preview.show_version(shape)


class _VersionPreview(QtWidgets.QWidget):
    """The version on its image, over the label as it is now."""

    def __init__(self, document: Document, now: Shape | None) -> None:
        super().__init__()
        self._now = now
        self._version: Shape | None = None
        self._bounds = QtCore.QRectF()
        self._picture = QtGui.QImage()
        if document.image is not None:
            self._bounds = QtCore.QRectF(-0.5, -0.5, document.image.shape[1], document.image.shape[0])
            self._picture = small_picture(document.image, QtCore.QSize(1600, 1600))
        self.setSizePolicy(QtWidgets.QSizePolicy.Policy.Expanding, QtWidgets.QSizePolicy.Policy.Expanding)

    def show_version(self, version: Shape | None) -> None:
        self._version = version
        self.update()

    def paintEvent(self, event: QtGui.QPaintEvent | None) -> None:
        shapes = [shape for shape in (self._now, self._version) if shape and shape.present.any()]
        with QtGui.QPainter(self) as painter:
            painter.fillRect(self.rect(), QtGui.QColor(theme.colours().stage))
            if not shapes:
                return
            room = np.array([self.width(), self.height()])
            view = framing(np.concatenate([shape.points for shape in shapes]), room, 0.8)
            painter.setRenderHint(QtGui.QPainter.RenderHint.SmoothPixmapTransform)
            painter.setTransform(QtGui.QTransform(*view.matrix.T.ravel()))
            painter.drawImage(self._bounds, self._picture)
            painter.resetTransform()
            for shape in shapes:
                paint_shape(painter, shape, view, colour="#ffffff" if shape is self._now else "")


def _describe(version: Version) -> str:
    title = "As it was first found" if version.first_found else f"Before “{version.cause}”"
    return f"{title}\nuntil {version.replaced.day} {version.replaced:%b %Y, %H:%M:%S}"


def _difference(version: Shape, now: Shape | None) -> str:
    if now is None:
        return "The frame has no label now."
    if version.scheme.layout != now.scheme.layout:
        return "It has other points or paths than the label now, which is white."
    gaps = np.nan_to_num(np.linalg.norm(version.points - now.points, axis=1))
    if gaps.max(initial=0) < 0.01:
        return "Its points are where they are now."
    return (
        f"The label now is white. Points that differ: {np.count_nonzero(gaps >= 0.01)}, by up to {gaps.max():.1f} px."
    )
