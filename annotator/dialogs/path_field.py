"""A path that can be typed or browsed for."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from annotator import theme
from annotator.qt import QtWidgets, Signal
from annotator.theme.files import ask_for_folder, ask_to_open


class PathField(QtWidgets.QWidget):
    """For a folder, or with `suffixes` for a file too. A relative path starts from `home`."""

    changed = Signal()

    def __init__(self, title: str, home: Path, suffixes: Sequence[str] = ()) -> None:
        super().__init__()
        self._home = home
        self.line = QtWidgets.QLineEdit()
        self.line.setAccessibleName(title)
        self.line.textChanged.connect(lambda: self.changed.emit())
        for_file = partial(ask_to_open, self, title, "Annotation files", suffixes, self._take, home)
        buttons = [theme.button("File…", for_file)] if suffixes else []
        buttons.append(theme.button("Folder…", partial(ask_for_folder, self, title, self._take, home)))
        self.setLayout(theme.row(self.line, *buttons))
        self.setFocusProxy(self.line)

    @property
    def path(self) -> Path | None:
        text = self.line.text().strip().strip('"')  # Windows quotes a path that it copies
        return self._home / (Path.home() / text[2:] if text.startswith("~/") else text) if text else None

    def _take(self, path: Path) -> None:
        self.line.setText(str(path))
