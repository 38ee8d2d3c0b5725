"""What the canvas draws besides the image and its shapes: handles, captions and the scale bar."""

from __future__ import annotations

import numpy as np

from aamcore.geometry import Similarity
from aamcore.support.arrays import Floats, Points
from annotator.canvas.markers import INK, WHITE, pen
from annotator.canvas.overlay import stroke
from annotator.qt import Qt, QtCore, QtGui
from annotator.theme import GAP, tint
from annotator.tools import Handle, SelectionBox

_PLATE = QtGui.QColor(14, 16, 20, 205)
"""Captions lie on the image, so they are dark in both themes."""
_TEXT = "#eef0f4"
_PADDING = QtCore.QMarginsF(9, 4, 9, 4)
_BAR_LENGTH = 120


def paint_selection_box(painter: QtGui.QPainter, box: SelectionBox, view: Similarity) -> None:
    paint_band(painter, view(box.centre + box.half * np.array([[-1], [1]])), filled=False)
    for handle, at in box.handles:
        place = view(at)
        if handle is Handle.ROTATE:
            stroke(painter, np.array([place, view(box.centre - box.half * [0, 1])]), tint(WHITE, 0.6), shadow=True)
        painter.setPen(pen(INK))
        painter.setBrush(QtGui.QColor(WHITE))
        if handle is Handle.ROTATE:
            painter.drawEllipse(QtCore.QPointF(*place), 5, 5)
        else:
            half = 4 if handle is Handle.SCALE else 3
            left, top = np.floor(place) + 0.5 - half
            painter.drawRect(QtCore.QRectF(left, top, 2 * half, 2 * half))


def paint_band(painter: QtGui.QPainter, corners: Points, *, filled: bool = True) -> None:
    (left, top), (right, bottom) = np.floor(corners) + 0.5
    if filled:
        painter.fillRect(QtCore.QRectF(left, top, right - left, bottom - top), tint(WHITE, 0.12))
    outline = np.array([[left, top], [right, top], [right, bottom], [left, bottom], [left, top]])
    stroke(painter, outline, tint(WHITE, 0.6), shadow=True)


def paint_caption(painter: QtGui.QPainter, text: str, area: QtCore.QRectF, align: int) -> QtCore.QRectF:
    """Plain text on a dark plate, in that corner or on that side of `area`. Returns the plate."""
    room = area.marginsRemoved(_PADDING)
    flags = int(align) | int(Qt.TextFlag.TextWordWrap)
    bounds = painter.boundingRect(room, flags, text)
    plate = bounds.marginsAdded(_PADDING)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(_PLATE)
    painter.drawRoundedRect(plate, 6, 6)
    painter.setPen(QtGui.QColor(_TEXT))
    painter.drawText(room, flags, text)
    return plate


def paint_tag(painter: QtGui.QPainter, text: str, place: Floats, area: QtCore.QRectF) -> None:
    """A caption beside a point, on whichever side has room."""
    metrics = painter.fontMetrics()
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, 320)
    plate = QtCore.QRectF(0, 0, metrics.horizontalAdvance(text) + 2, metrics.height()).marginsAdded(_PADDING)
    plate.moveBottomLeft(QtCore.QPointF(place[0] + 12, place[1] - 10))
    if plate.right() > area.right():
        plate.moveRight(place[0] - 12)
    if plate.top() < area.top():
        plate.moveTop(place[1] + 14)
    paint_caption(painter, text, plate, Qt.AlignmentFlag.AlignCenter)


def paint_name(painter: QtGui.QPainter, text: str, above: Floats, colour: str, *, filled: bool) -> None:
    """A track's name over its instance. The selected one's plate has the track's colour."""
    metrics = painter.fontMetrics()
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, 140)
    plate = QtCore.QRectF(0, 0, metrics.horizontalAdvance(text) + 10, metrics.height() + 2)
    plate.moveCenter(QtCore.QPointF(above[0], above[1] - 20 - plate.height() / 2))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QtGui.QColor(colour) if filled else _PLATE)
    painter.drawRoundedRect(plate, 4, 4)
    painter.setPen(INK if filled else QtGui.QColor(colour))
    painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)


def paint_scale_bar(painter: QtGui.QPainter, mm_per_pixel: float, area: QtCore.QRectF) -> None:
    """A round number of millimetres, in the bottom right corner. The pixel is one of the screen."""
    most = _BAR_LENGTH * mm_per_pixel
    decade = 10 ** np.floor(np.log10(most))
    length = max(step * decade for step in (1, 2, 5) if step * decade <= most * 1.000001)
    corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
    plate = paint_caption(painter, f"{length:g} mm", area, corner)
    right, y = plate.left() - GAP, plate.center().y()
    bar = QtCore.QRectF(right - length / mm_per_pixel, y - 1.5, length / mm_per_pixel, 3)
    painter.fillRect(bar.adjusted(-1, -1, 1, 1), INK)
    painter.fillRect(bar, QtGui.QColor(WHITE))
