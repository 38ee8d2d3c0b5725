"""Draws shapes. `view` maps the image's coordinates to the painter's, and lines keep their width at any zoom."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

import numpy as np

from aamcore.geometry import Similarity
from aamcore.shapes import Shape
from aamcore.support.arrays import Floats, Indices, Points
from annotator.canvas.markers import (
    INK,
    MARK_SIZE,
    WHITE,
    Marker,
    marker_image,
    markers_of,
    path_colour,
    pen,
    point_colour,
)
from annotator.qt import Qt, QtCore, QtGui, pg
from annotator.theme import tint
from annotator.tools import path_line

_SHADOW = QtGui.QColor(0, 0, 0, 110)
_MESH = QtGui.QColor(150, 185, 225, 190)
"""A middle tone, which shows on both dark and light images."""
_ROOMY = 16.0
"""Marks shrink where neighbouring points are closer than this on the screen, so that the image still shows."""
_MOST_TEXTS = 400
"""Of more than this in view, only some are drawn: they would cover each other."""
_THREE_WAYS = (-1, -1), (1.4, -0.4), (-0.4, 1.4)
"""Where a line's hairlines lie. With only two, a line that runs the same way as they are spread would be faint."""


def paint_shape(
    painter: QtGui.QPainter,
    shape: Shape,
    view: Similarity,
    *,
    pins: Collection[int] = (),
    selection: Iterable[int] = (),
    colour: str = "",
    lines: bool = True,
) -> None:
    """A label has solid lines and dots, and a proposal dashes and rings. `colour` replaces the scheme's."""
    painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
    scheme, places = shape.scheme, view(shape.points)
    if lines:
        style = Qt.PenStyle.DashLine if shape.origin.is_machine_output else Qt.PenStyle.SolidLine
        for number, line in _lines(shape, view):
            stroke(painter, line, colour or path_colour(scheme, number), style, shadow=True)
    marks, scale = markers_of(shape, pins), _mark_scale(places, scheme.segments)
    visible = _visible(painter, places)
    stamp(painter, places[visible], [(marks[i], colour or point_colour(scheme, i)) for i in visible], scale)
    chosen = sorted(set(selection) & set(visible))
    stamp(painter, places[chosen], [(Marker.SELECTED, WHITE)] * len(chosen), 1.0 if len(chosen) == 1 else 0.8 * scale)


def paint_ghost(painter: QtGui.QPainter, shape: Shape, view: Similarity, colour: str, opacity: float = 0.6) -> None:
    """A faint shape that cannot be taken hold of."""
    painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
    painter.setOpacity(opacity)
    for _, line in _lines(shape, view):
        stroke(painter, line, colour)
    places = view(shape.points)
    places = places[_visible(painter, places)]
    stamp(painter, places, [(Marker.SPACED, colour)] * len(places), 0.8)
    painter.setOpacity(1)


def paint_mesh(painter: QtGui.QPainter, places: Points, edges: Indices) -> None:
    ends = places[edges].reshape(-1, 2)
    if len(ends) and np.isfinite(ends).all():
        painter.strokePath(pg.arrayToQPath(ends[:, 0], ends[:, 1], connect="pairs"), _hairline(_MESH))


def paint_uncertainty(painter: QtGui.QPainter, places: Points, radii: Floats) -> None:
    """A faint ring of the expected error, round each point where that is larger than its mark."""
    painter.setPen(_hairline(tint(WHITE, 0.4)))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for index in _visible(painter, places)[:_MOST_TEXTS]:
        if MARK_SIZE / 3 < radii[index] < painter.window().height():
            painter.drawEllipse(QtCore.QPointF(*places[index]), radii[index], radii[index])


def paint_direction(painter: QtGui.QPainter, shape: Shape, number: int, view: Similarity) -> None:
    """An arrowhead on a path's first line, which shows where its numbering starts and which way it runs."""
    path, line = shape.scheme.paths[number], view(path_line(shape, number))
    if not path.connected or path.size < 2:
        return
    half = (len(line) - 1) // (path.size - (not path.closed)) // 2
    start, end = complex(*line[half]), complex(*line[half + 1])
    if abs(end - start) > 0:
        paint_arrowhead(painter, (start + end) / 2, end - start, path_colour(shape.scheme, number))


def paint_arrowhead(painter: QtGui.QPainter, at: complex, towards: complex, colour: str) -> None:
    corners = at + towards / abs(towards) * np.array([6, -4 + 4.5j, -4 - 4.5j])
    painter.setPen(pen(INK))
    painter.setBrush(QtGui.QColor(colour))
    painter.drawPolygon(QtGui.QPolygonF(QtCore.QPointF(corner.real, corner.imag) for corner in corners))


def paint_texts(painter: QtGui.QPainter, places: Points, texts: Sequence[str]) -> None:
    """Each text above and to the right of its place, unless an earlier one is in the way."""
    font, ratio, rows = painter.font().toString(), _ratio(painter), defaultdict[int, list[QtCore.QRect]](list)
    shown = [index for index in _visible(painter, places) if texts[index]]
    for index in shown[:: len(shown) // _MOST_TEXTS + 1]:
        image, (x, y) = _text_image(texts[index], font, ratio), map(round, places[index].tolist())
        width, height = round(image.width() / ratio), round(image.height() / ratio)
        core, row = QtCore.QRect(x + 5, y - height + 3, width - 4, height - 6), y // height
        if not any(any(map(core.intersects, rows[near])) for near in (row - 1, row, row + 1)):
            rows[row].append(core)
            painter.drawImage(x + 3, y - height, image)


def stroke(
    painter: QtGui.QPainter,
    line: Points,
    colour: str | QtGui.QColor,
    style: Qt.PenStyle = Qt.PenStyle.SolidLine,
    *,
    shadow: bool = False,
) -> None:
    """A polyline, with gaps at NaN. It is built of hairlines, which Qt draws much faster than wide ones."""
    path = pg.arrayToQPath(line[:, 0], line[:, 1], connect="finite")
    ratio = _ratio(painter)
    if shadow:
        painter.strokePath(path.translated(0.8, 0.8), _hairline(_SHADOW))
    ink = _hairline(colour)
    if style != Qt.PenStyle.SolidLine:
        ink.setDashPattern([5 * ratio, 3 * ratio])
    spread = (ratio - 0.6) / ratio / 2
    for x, y in _THREE_WAYS if ratio < 1.25 else ((-1, 0), (1, 0), (0, -1), (0, 1)):
        painter.strokePath(path.translated(x * spread, y * spread), ink)


def stamp(painter: QtGui.QPainter, places: Points, marks: Sequence[tuple[Marker, str]], scale: float = 1.0) -> None:
    ratio = _ratio(painter)
    corners = (np.floor(places * ratio) - (round(MARK_SIZE * ratio) | 1) // 2) / ratio
    for (x, y), (mark, colour) in zip(corners.tolist(), marks, strict=True):
        size = max(scale, 0.8) if mark in (Marker.PINNED, Marker.OCCLUDED, Marker.ESTIMATED) else scale
        painter.drawImage(QtCore.QPointF(x, y), marker_image(mark, colour, ratio, size))


def _lines(shape: Shape, view: Similarity) -> list[tuple[int, Points]]:
    paths = enumerate(shape.scheme.paths)
    return [(number, view(path_line(shape, number))) for number, path in paths if path.connected and path.size > 1]


def _visible(painter: QtGui.QPainter, places: Points) -> list[int]:
    area = painter.clipBoundingRect() if painter.hasClipping() else QtCore.QRectF(painter.window())
    low, high = np.array(area.getCoords()).reshape(2, 2) + np.array([[-MARK_SIZE], [MARK_SIZE]])
    return list(np.flatnonzero(((places >= low) & (places <= high)).all(axis=1)).tolist())


def _mark_scale(places: Points, segments: Indices) -> float:
    lengths = np.hypot(*(places[segments[:, 0]] - places[segments[:, 1]]).T)
    lengths = np.sort(lengths[np.isfinite(lengths)])
    return round(float(np.clip(lengths[len(lengths) // 4] / _ROOMY, 0.4, 1)), 1) if len(lengths) else 1.0


def _hairline(colour: str | QtGui.QColor) -> QtGui.QPen:
    return QtGui.QPen(QtGui.QColor(colour), 0, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap)


def _ratio(painter: QtGui.QPainter) -> float:
    device = painter.device()
    return device.devicePixelRatioF() if device else 1.0


@lru_cache(maxsize=2 * _MOST_TEXTS)
def _text_image(text: str, font_name: str, ratio: float) -> QtGui.QImage:
    font = QtGui.QFont()
    font.fromString(font_name)
    metrics = QtGui.QFontMetrics(font)
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, 240)
    size = QtCore.QSize(metrics.horizontalAdvance(text) + 4, metrics.height() + 2)
    image = QtGui.QImage(size * ratio, QtGui.QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    outline = QtGui.QPainterPath()
    outline.addText(2, 1 + metrics.ascent(), font, text)
    with QtGui.QPainter(image) as painter:
        painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
        painter.strokePath(outline, pen(INK, 2.6))
        painter.fillPath(outline, QtGui.QColor(WHITE))
    return image
