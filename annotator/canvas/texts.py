"""Writes the names and numbers of points where they cover neither a point nor each other."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from aamcore.support.arrays import Points
from annotator.canvas.markers import INK, WHITE, pen
from annotator.qt import Qt, QtCore, QtGui

_MOST_TEXTS = 400
"""Of more than this in view, only some are tried: they would cover each other."""
_CELL = 3
"""The side, in screen pixels, of the squares in which room is counted."""
_GAP = 5
_SIDES = (1, -1), (1, 1), (-1, -1), (-1, 1), (1, 0), (-1, 0), (0, -1), (0, 1)
"""Where a text is tried, from its point, with the best first."""


def paint_texts(painter: QtGui.QPainter, places: Points, texts: Sequence[str], others: Points | None = None) -> None:
    """Each text beside its place. One that has no room, clear of `places` and `others`, is left out."""
    device, window = painter.device(), painter.window()
    ratio, font = device.devicePixelRatioF() if device else 1.0, painter.font().toString()
    shown = [index for index in _within(places, window.width(), window.height()) if texts[index]]
    shown = shown[:: len(shown) // _MOST_TEXTS + 1]
    images = [_text_image(texts[index], font, ratio) for index in shown]
    sizes = [(round(image.width() / ratio), round(image.height() / ratio)) for image in images]
    points = places if others is None else np.vstack([places, others])
    for image, corner in zip(
        images, place_texts(places[shown], sizes, points, (window.width(), window.height())), strict=True
    ):
        if corner:
            painter.drawImage(*corner, image)


def place_texts(
    places: Points, sizes: Sequence[tuple[int, int]], points: Points, room: tuple[int, int]
) -> list[tuple[int, int] | None]:
    """The top left corner for a text of each size, in a view of (width, height); None where there is no room."""
    taken = np.zeros((room[1] // _CELL + 1, room[0] // _CELL + 1), bool)
    for column, row in (points[_within(points, *room)] // _CELL).astype(int).tolist():
        taken[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2] = True
    corners: list[tuple[int, int] | None] = []
    for (x, y), (width, height) in zip(places.round().astype(int).tolist(), sizes, strict=True):
        corners.append(None)
        for across, down in _SIDES:
            left = x + across * _GAP + (across - 1) * width // 2
            top = y + down * (_GAP - 2 * abs(across)) + (down - 1) * height // 2
            if left >= 0 and top >= 0 and left + width <= room[0] and top + height <= room[1]:
                # The ink stops short of the picture's edges.
                cells = taken[
                    (top + 4) // _CELL : (top + height - 4) // _CELL + 1,
                    (left + 2) // _CELL : (left + width - 3) // _CELL + 1,
                ]
                if not cells.any():
                    cells[:], corners[-1] = True, (left, top)
                    break
    return corners


def _within(places: Points, width: int, height: int) -> list[int]:
    return list(np.flatnonzero(((places >= 0) & (places < (width, height))).all(axis=1)).tolist())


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
