"""Asking where a file is, or where it should go."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from annotator.qt import Qt, QtWidgets
from annotator.settings import Setting

_LAST_FOLDER = Setting("last_folder", "")


def ask_to_save(
    parent: QtWidgets.QWidget, title: str, stem: str, kinds: dict[str, str], then: Callable[[Path], object]
) -> None:
    """`kinds` names each suffix. A file name with none takes that of the chosen kind."""
    dialog = _dialog(parent, title, kinds, then)
    dialog.setAcceptMode(QtWidgets.QFileDialog.AcceptMode.AcceptSave)
    suffixes = dict(zip(dialog.nameFilters(), kinds, strict=True))
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    dialog.selectFile(stem)
    dialog.open()


def ask_to_open(parent: QtWidgets.QWidget, title: str, kinds: dict[str, str], then: Callable[[Path], object]) -> None:
    dialog = _dialog(parent, title, kinds, then)
    dialog.setFileMode(QtWidgets.QFileDialog.FileMode.ExistingFile)
    dialog.open()


def ask_for_folder(parent: QtWidgets.QWidget, title: str, then: Callable[[Path], object]) -> None:
    dialog = _dialog(parent, title, {}, then)
    dialog.setFileMode(QtWidgets.QFileDialog.FileMode.Directory)
    dialog.open()


def _dialog(
    parent: QtWidgets.QWidget, title: str, kinds: dict[str, str], then: Callable[[Path], object]
) -> QtWidgets.QFileDialog:
    dialog = QtWidgets.QFileDialog(parent, title, _LAST_FOLDER.get() or str(Path.home()))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setNameFilters([f"{name} (*{suffix})" for suffix, name in kinds.items()])

    def chosen() -> None:
        path = Path(dialog.selectedFiles()[0])
        _LAST_FOLDER.set(str(path.parent))
        then(path)

    dialog.accepted.connect(chosen)
    return dialog
