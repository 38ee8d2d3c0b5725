"""The marker for each kind of point. Each differs in form, and not only in colour."""

from __future__ import annotations

from collections.abc import Collection
from enum import Enum
from functools import lru_cache

from aamcore.shapes import PointState, Scheme, Shape
from annotator.qt import Qt, QtCore, QtGui
from annotator.theme import PATH_COLOURS, distinct_colour

MARK_SIZE = 20
"""The side of the square that any mark fits in."""
INK = QtGui.QColor(8, 10, 14, 215)
"""The dark edge that keeps a mark clear on a bright image."""
WHITE = "#ffffff"


class Marker(Enum):
    """The symbols that points are drawn with. Each value says what its symbol means."""

    PLACED = "placed"
    SPACED = "evenly spaced"
    PROPOSED = "proposed"
    PINNED = "pinned"
    OCCLUDED = "occluded"
    ESTIMATED = "estimated"
    MISSING = "missing"
    SELECTED = "selected"
    DOUBTFUL = "doubtful"
    ABSENT = "absent"


_OF_STATE = {
    int(PointState.OCCLUDED): Marker.OCCLUDED,
    int(PointState.ESTIMATED): Marker.ESTIMATED,
    int(PointState.MISSING): Marker.MISSING,
}


def markers_of(shape: Shape, pins: Collection[int] = ()) -> list[Marker]:
    proposed = shape.origin.is_machine_output
    plain = [
        Marker.PROPOSED if proposed else Marker.SPACED if each.spaced else Marker.PLACED
        for each in shape.scheme.landmarks
    ]
    for index in pins:
        plain[index] = Marker.PINNED
    return [_OF_STATE.get(state, mark) for state, mark in zip(shape.states.tolist(), plain, strict=True)]


def path_colour(scheme: Scheme, number: int) -> str:
    """A path's points share its colour, and each isolated point has its own."""
    path = scheme.paths[number]
    return path.colour or (PATH_COLOURS[number % len(PATH_COLOURS)] if path.size > 1 else distinct_colour(number))


def point_colour(scheme: Scheme, index: int) -> str:
    number = int(scheme.path_of[index])
    is_loose = not (scheme.paths[number].connected or scheme.paths[number].colour)
    return scheme.landmarks[index].colour or (distinct_colour(index) if is_loose else path_colour(scheme, number))


@lru_cache(maxsize=512)
def marker_image(mark: Marker, colour: str, ratio: float, scale: float = 1.0) -> QtGui.QImage:
    """A square picture with the mark at its centre. Copying it is many times quicker than drawing the mark."""
    side = round(MARK_SIZE * ratio) | 1
    image = QtGui.QImage(side, side, QtGui.QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    outline, width, filled = _outline(mark)
    with QtGui.QPainter(image) as painter:
        painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
        painter.translate(side / 2, side / 2)
        painter.scale(ratio * scale, ratio * scale)
        painter.strokePath(outline, pen(INK, width + 2))
        if filled:
            painter.fillPath(outline, QtGui.QColor(colour))
        if width:
            painter.strokePath(outline, pen(WHITE if mark is Marker.PINNED else colour, width))
    image.setDevicePixelRatio(ratio)
    return image


def pen(colour: str | QtGui.QColor, width: float = 1.0, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QtGui.QPen:
    return QtGui.QPen(QtGui.QColor(colour), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def _outline(mark: Marker) -> tuple[QtGui.QPainterPath, float, bool]:
    """The mark's form, the width of its line, and whether it is filled."""
    path = QtGui.QPainterPath()
    if mark is Marker.PINNED:
        path.addRect(-3.7, -3.7, 7.4, 7.4)
        return path, 1.4, True
    if mark is Marker.ESTIMATED:
        path.addPolygon(QtGui.QPolygonF(QtCore.QPointF(x, y) for x, y in ((0, -6), (6, 0), (0, 6), (-6, 0), (0, -6))))
        return path, 1.6, False
    if mark is Marker.DOUBTFUL:  # corners round the point, which leave its own mark and the image clear
        for x, y in (1, 1), (1, -1), (-1, 1), (-1, -1):
            path.moveTo(8 * x, 4 * y)
            path.lineTo(8 * x, 8 * y)
            path.lineTo(4 * x, 8 * y)
        return path, 1.8, False
    if mark is Marker.ABSENT:
        path.addEllipse(QtCore.QPointF(), 4.5, 4.5)
        path.moveTo(-3.2, 3.2)
        path.lineTo(3.2, -3.2)
        return path, 1.2, False
    if mark in (Marker.OCCLUDED, Marker.MISSING):
        for rise in (-3.4, 3.4) if mark is Marker.OCCLUDED else (0,):
            path.moveTo(-3.4, -rise)
            path.lineTo(3.4, rise)
        return path, 1.8, False
    radius, width = {
        Marker.PLACED: (3.2, 0),
        Marker.SPACED: (2.3, 0),
        Marker.PROPOSED: (2.9, 1.4),
        Marker.SELECTED: (7.2, 1.4),
    }[mark]
    path.addEllipse(QtCore.QPointF(), radius, radius)
    return path, width, not width


@lru_cache(maxsize=128)
def marker_icon(mark: Marker, colour: str) -> QtGui.QIcon:
    """For lists and legends."""
    icon = QtGui.QIcon()
    for ratio in 1.0, 2.0:
        pixmap = QtGui.QPixmap.fromImage(marker_image(mark, colour, ratio))
        for mode in QtGui.QIcon.Mode.Normal, QtGui.QIcon.Mode.Selected:
            icon.addPixmap(pixmap, mode)
    return icon
