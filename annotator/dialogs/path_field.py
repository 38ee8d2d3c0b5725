"""A path that can be typed or browsed for."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from annotator import theme
from annotator.qt import Qt, QtWidgets, Signal

_Chooser = QtWidgets.QFileDialog


class PathField(QtWidgets.QWidget):
    """For a folder, or with `suffixes` for a file too. A relative path starts from `home`."""

    changed = Signal()

    def __init__(self, title: str, home: Path, suffixes: Sequence[str] = ()) -> None:
        super().__init__()
        self._title, self._home, self._suffixes = title, home, suffixes
        self.line = QtWidgets.QLineEdit()
        self.line.setAccessibleName(title)
        self.line.textChanged.connect(lambda: self.changed.emit())
        buttons = [theme.button("File…", lambda: self._browse(_Chooser.FileMode.ExistingFile))] if suffixes else []
        buttons.append(theme.button("Folder…", lambda: self._browse(_Chooser.FileMode.Directory)))
        self.setLayout(theme.row(self.line, *buttons))
        self.setFocusProxy(self.line)

    @property
    def path(self) -> Path | None:
        text = self.line.text().strip().strip('"')  # Windows quotes a path that it copies
        return self._home / (Path.home() / text[2:] if text.startswith("~/") else text) if text else None

    def _browse(self, mode: QtWidgets.QFileDialog.FileMode) -> None:
        chooser = _Chooser(self, self._title, str(self._home))
        chooser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        chooser.setFileMode(mode)
        if mode == _Chooser.FileMode.ExistingFile:
            patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in self._suffixes)
            chooser.setNameFilters([f"Annotation files ({patterns})", "All files (*)"])
            chooser.setOption(_Chooser.Option.HideNameFilterDetails)
        chooser.fileSelected.connect(self.line.setText)
        chooser.open()
