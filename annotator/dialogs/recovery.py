"""What to ask when labels cannot be written."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from aamcore.support.errors import AamError
from annotator import theme
from annotator.document import Document
from annotator.qt import Qt, QtWidgets
from annotator.theme.files import ask_for_folder


def choose_label_folder(parent: QtWidgets.QWidget, document: Document, then: Callable[[], object]) -> None:
    """Ask where the labels are to be kept from now on. `then` should open the set again."""

    def move(folder: Path) -> None:
        try:
            document.label_set.move_labels(folder)
        except AamError as error:
            document.warn(str(error))
        else:
            then()

    ask_for_folder(parent, "Choose an empty folder for the labels", move, Path.home())


def confirm_close(parent: QtWidgets.QWidget, document: Document) -> bool:
    """True once everything is saved, or the person has chosen to lose what is not."""
    roles = QtWidgets.QMessageBox.ButtonRole
    while not document.save():
        advice = "Free some space and try again. If you close now, your latest edits may be lost."
        box = theme.message_box(parent, "Not saved", f"{document.save_error}\n\n{advice}")
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
        again = box.addButton("Try again", roles.AcceptRole)
        discard = box.addButton("Close anyway", roles.DestructiveRole)
        box.setEscapeButton(box.addButton("Keep it open", roles.RejectRole))
        box.setDefaultButton(again)
        box.exec()  # a close event must be answered before it returns
        box.deleteLater()
        if box.clickedButton() is not again:
            return box.clickedButton() is discard
    return True
