"""Naming and colouring the selection."""

from __future__ import annotations

from collections.abc import Callable

from annotator import theme
from annotator.canvas import point_colour
from annotator.qt import Qt, QtGui, QtWidgets
from annotator.tools import Editor


def ask_for_name(parent: QtWidgets.QWidget, editor: Editor) -> None:
    """Of the selected point, or of the path where several of its points are selected."""
    structure, selection = editor.scheme_commands, editor.document.selection
    scheme, path = structure.shape.scheme, structure.paths[0]
    point = selection[0] if len(selection) == 1 else None
    what, name = (
        (f"path {path + 1}", scheme.paths[path].name)
        if point is None
        else (f"point {scheme.number(point)}", scheme.landmarks[point].name)
    )
    ask_for_text(parent, f"Name of {what}", name, lambda name: structure.rename(name, point=point, path=path))


def ask_for_colour(parent: QtWidgets.QWidget, editor: Editor) -> None:
    now = point_colour(editor.scheme_commands.shape.scheme, editor.document.selection[0])
    choose_colour(parent, now, editor.scheme_commands.set_colour)


def ask_for_text(parent: QtWidgets.QWidget, what: str, text: str, then: Callable[[str], None]) -> None:
    dialog = QtWidgets.QInputDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle("Name")
    dialog.setLabelText(what)
    dialog.setTextValue(text)
    dialog.textValueSelected.connect(then)
    dialog.open()


def choose_colour(parent: QtWidgets.QWidget, now: str, then: Callable[[str], None]) -> None:
    for slot, colour in enumerate(theme.PATH_COLOURS):
        QtWidgets.QColorDialog.setCustomColor(2 * slot, QtGui.QColor(colour))
    dialog = QtWidgets.QColorDialog(QtGui.QColor(now), parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.colorSelected.connect(lambda colour: then(colour.name()))
    dialog.open()
