"""Saving what a page shows as a figure."""

from __future__ import annotations

import re
from pathlib import Path

from aamcore.support.atomic import write_bytes
from aamcore.support.errors import StorageError
from annotator import theme
from annotator.qt import QtCore, QtGui, QtSvg, QtWidgets
from annotator.theme.files import ask_to_save

_PNG_SCALE = 2


def offer_figure(widget: QtWidgets.QWidget, title: str, area: QtCore.QRect | None = None) -> None:
    """Ask where to save the widget, or that area of it."""

    def save(path: Path) -> None:
        try:
            save_figure(widget, path, area)
        except StorageError as error:
            theme.message_box(widget, "The figure was not saved", str(error)).open()

    name = re.sub(r"\W+", "-", title.lower()).strip("-")
    ask_to_save(widget, "Save the figure", name, {".png": "PNG image", ".svg": "SVG drawing"}, save)


def save_figure(widget: QtWidgets.QWidget, path: Path, area: QtCore.QRect | None = None) -> None:
    """SVG where the suffix says so, and otherwise PNG at twice the size that it has on the screen."""
    area = area or widget.rect()
    buffer = QtCore.QBuffer()
    if path.suffix.lower() == ".svg":
        drawing = QtSvg.QSvgGenerator()
        drawing.setOutputDevice(buffer)
        drawing.setResolution(widget.logicalDpiX())
        drawing.setSize(area.size())
        drawing.setViewBox(QtCore.QRect(QtCore.QPoint(), area.size()))
        _render(widget, area, drawing)
    else:
        image = QtGui.QImage(area.size() * _PNG_SCALE, QtGui.QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(_PNG_SCALE)
        _render(widget, area, image)
        image.save(buffer, "PNG")
    write_bytes(path, buffer.data().data())


def _render(widget: QtWidgets.QWidget, area: QtCore.QRect, device: QtGui.QPaintDevice) -> None:
    with QtGui.QPainter(device) as painter:
        painter.fillRect(QtCore.QRect(QtCore.QPoint(), area.size()), QtGui.QColor(theme.colours().surface))
        widget.render(painter, QtCore.QPoint(), QtGui.QRegion(area), QtWidgets.QWidget.RenderFlag.DrawChildren)
