"""Asking where a file is, or where it should go. With no `start`, a chooser opens where the last one was left."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path

from annotator.qt import Qt, QtWidgets
from annotator.settings import Setting

_LAST_FOLDER = Setting("last_folder", "")
Then = Callable[[Path], object]


def ask_to_save(
    parent: QtWidgets.QWidget, title: str, stem: str, kinds: dict[str, str], then: Then, start: Path | None = None
) -> None:
    """`kinds` names each suffix. A file name with none takes that of the chosen kind."""
    dialog, suffixes = _dialog(parent, title, then, start), {f"{name} (*{end})": end for end, name in kinds.items()}
    dialog.setNameFilters(suffixes)
    dialog.setAcceptMode(QtWidgets.QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    dialog.selectFile(stem)
    dialog.open()


def ask_to_open(
    parent: QtWidgets.QWidget, title: str, kind: str, suffixes: Iterable[str], then: Then, start: Path | None = None
) -> None:
    """Files with other suffixes can be shown too."""
    dialog, patterns = _dialog(parent, title, then, start), " ".join(f"*{end} *{end.upper()}" for end in suffixes)
    dialog.setNameFilters([f"{kind} ({patterns})", "All files (*)"])
    dialog.setOption(QtWidgets.QFileDialog.Option.HideNameFilterDetails)
    dialog.setFileMode(QtWidgets.QFileDialog.FileMode.ExistingFile)
    dialog.open()


def ask_for_folder(parent: QtWidgets.QWidget, title: str, then: Then, start: Path | None = None) -> None:
    dialog = _dialog(parent, title, then, start)
    dialog.setFileMode(QtWidgets.QFileDialog.FileMode.Directory)
    dialog.open()


def _dialog(parent: QtWidgets.QWidget, title: str, then: Then, start: Path | None) -> QtWidgets.QFileDialog:
    dialog = QtWidgets.QFileDialog(parent, title, str(start or _LAST_FOLDER.get() or Path.home()))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def chosen() -> None:
        path = Path(dialog.selectedFiles()[0])
        if start is None:
            _LAST_FOLDER.set(str(path.parent))
        then(path)

    dialog.accepted.connect(chosen)
    return dialog
