"""Draws shapes. `view` maps the image's coordinates to the painter's, and lines keep their width at any zoom."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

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
_MOST_RINGS = 400
_EDGE_COLOUR = "#dfe6f0"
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
    line_colour: str = "",
    lines: bool = True,
) -> None:
    """A label has solid lines and dots, and a proposal dashes and rings.

    `colour` replaces the scheme's, and `line_colour` replaces it for the lines alone.
    """
    painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
    scheme, places = shape.scheme, view(shape.points)
    if lines:
        style = Qt.PenStyle.DashLine if shape.origin.is_machine_output else Qt.PenStyle.SolidLine
        for number, line in _lines(shape, view):
            own = _EDGE_COLOUR if number is None else path_colour(scheme, number)
            stroke(painter, line, colour or line_colour or own, style, shadow=True)
    marks, scale = markers_of(shape, pins), _mark_scale(places, scheme.lines)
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
    for index in _visible(painter, places)[:_MOST_RINGS]:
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


def _lines(shape: Shape, view: Similarity) -> Iterator[tuple[int | None, Points]]:
    """Each path's line with its number, then all the skeleton's edges as one line with gaps."""
    scheme = shape.scheme
    for number, path in enumerate(scheme.paths):
        if path.connected and path.size > 1:
            yield number, view(path_line(shape, number))
    if len(edges := scheme.lines[len(scheme.segments) :]):
        yield None, np.pad(view(shape.points)[edges], ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2)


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
