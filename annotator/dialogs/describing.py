"""Naming and colouring the selection."""

from __future__ import annotations

from annotator import theme
from annotator.canvas import point_colour
from annotator.qt import Qt, QtGui, QtWidgets
from annotator.tools import Editor


def ask_for_name(parent: QtWidgets.QWidget, editor: Editor) -> None:
    """Of the selected point, or of the path where several of its points are selected."""
    structure, selection = editor.scheme_commands, editor.document.selection
    scheme, path = structure.shape.scheme, structure.paths[0]
    point = selection[0] if len(selection) == 1 else None
    dialog = QtWidgets.QInputDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle("Name")
    dialog.setLabelText(f"Name of path {path + 1}" if point is None else f"Name of point {point}")
    dialog.setTextValue(scheme.paths[path].name if point is None else scheme.landmarks[point].name)
    dialog.textValueSelected.connect(lambda name: structure.rename(name, point=point, path=path))
    dialog.open()


def ask_for_colour(parent: QtWidgets.QWidget, editor: Editor) -> None:
    for slot, colour in enumerate(theme.PATH_COLOURS):
        QtWidgets.QColorDialog.setCustomColor(2 * slot, QtGui.QColor(colour))
    now = point_colour(editor.scheme_commands.shape.scheme, editor.document.selection[0])
    dialog = QtWidgets.QColorDialog(QtGui.QColor(now), parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.colorSelected.connect(lambda colour: editor.scheme_commands.set_colour(colour.name()))
    dialog.open()
