"""A shape on its own, without its image."""

from __future__ import annotations

import numpy as np

from aamcore.geometry import Similarity
from aamcore.shapes import Shape
from annotator import theme
from annotator.canvas import framing, paint_shape, stroke
from annotator.qt import Qt, QtGui, QtWidgets, Signal
from annotator.tools import Pointer, point_at

_BACKGROUND = "#14161b"
"""Dark in both themes, since the colours of paths are chosen to lie on images."""


class ShapePreview(QtWidgets.QWidget):
    """Mirror pairs are joined by faint lines."""

    point_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._shape: Shape | None = None
        self._selection: tuple[int, ...] = ()
        self.setMinimumSize(300, 300)
        self.setSizePolicy(QtWidgets.QSizePolicy.Policy.Expanding, QtWidgets.QSizePolicy.Policy.Expanding)

    @property
    def view(self) -> Similarity:
        if self._shape is None:
            return Similarity()
        return framing(self._shape.points, np.array([self.width(), self.height()]), 0.88)

    def show_shape(self, shape: Shape | None, selection: tuple[int, ...] = ()) -> None:
        self._shape, self._selection = shape if shape and shape.present.any() else None, selection
        self.update()

    def mousePressEvent(self, event: QtGui.QMouseEvent | None) -> None:
        if event and self._shape:
            at = self.view.inverse(np.array([event.localPos().x(), event.localPos().y()]))
            if (point := point_at(self._shape, Pointer(at, self.view.scale))) is not None:
                self.point_clicked.emit(point)

    def paintEvent(self, event: QtGui.QPaintEvent | None) -> None:
        with QtGui.QPainter(self) as painter:
            painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QtGui.QColor(_BACKGROUND))
            painter.drawRoundedRect(self.rect(), 6, 6)
            if shape := self._shape:
                for pair in shape.scheme.mirror_pairs:
                    stroke(painter, self.view(shape.points[list(pair)]), theme.tint("#ffffff", 0.16))
                paint_shape(painter, shape, self.view, selection=self._selection)
