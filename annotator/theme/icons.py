"""Icons that take the colours in use when they are painted."""

from __future__ import annotations

from functools import cache

from annotator.qt import Qt, QtCore, QtGui
from annotator.theme.palette import colours


def icon(name: str, colour: str = "text", *, checked: str = "") -> QtGui.QIcon:
    """`name` is a Material Design icon, such as "play". `colour` names a field of `Colours`."""
    return QtGui.QIcon(_ThemedIcon(name, colour, checked or name))


@cache
def _glyph(name: str, colour: str) -> QtGui.QIcon:
    import qtawesome  # It loads its fonts, which start-up need not wait for.

    glyph: QtGui.QIcon = qtawesome.icon(f"mdi6.{name}", color=colour)
    return glyph


class _ThemedIcon(QtGui.QIconEngine):
    def __init__(self, name: str, colour: str, checked: str) -> None:
        super().__init__()
        self._name, self._colour, self._checked = name, colour, checked

    def paint(
        self, painter: QtGui.QPainter | None, rect: QtCore.QRect, mode: QtGui.QIcon.Mode, state: QtGui.QIcon.State
    ) -> None:
        colour = "faint" if mode == QtGui.QIcon.Mode.Disabled else self._colour
        name = self._checked if state == QtGui.QIcon.State.On else self._name
        _glyph(name, getattr(colours(), colour)).paint(painter, rect)

    def pixmap(self, size: QtCore.QSize, mode: QtGui.QIcon.Mode, state: QtGui.QIcon.State) -> QtGui.QPixmap:
        pixmap = QtGui.QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QtGui.QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap

    def clone(self) -> QtGui.QIconEngine:
        return _ThemedIcon(self._name, self._colour, self._checked)
