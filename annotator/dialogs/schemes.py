"""Choosing a scheme to start from, and saving one."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

import platformdirs

from aamcore.shapes import LAYOUTS, Shape, load_layout, save_layout
from aamcore.support.errors import AamError
from annotator import theme
from annotator.desktop import APP_ID
from annotator.dialogs.shape_preview import ShapePreview
from annotator.qt import Qt, QtWidgets
from annotator.theme.files import ask_to_open, ask_to_save
from annotator.tools import Editor

_Buttons = QtWidgets.QDialogButtonBox


def schemes_folder() -> Path:
    """Schemes that are saved here are offered in every set."""
    return platformdirs.user_data_path(APP_ID, appauthor=False) / "schemes"


class SchemeChooser(QtWidgets.QDialog):
    def __init__(self, parent: QtWidgets.QWidget, editor: Editor) -> None:
        super().__init__(parent)
        self.setWindowTitle("Use a scheme")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._editor = editor
        self._sources: list[Callable[[], Shape]] = []
        self._chosen: Shape | None = None
        self.list, self._preview = QtWidgets.QListWidget(), ShapePreview()
        self.list.setFixedWidth(220)
        self.list.setSpacing(2)
        self.outcome = theme.Label(role="muted", wrap=True)
        self.outcome.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        buttons = _Buttons(_Buttons.StandardButton.Cancel)
        self._use = QtWidgets.QPushButton("Use scheme")
        buttons.addButton(self._use, _Buttons.ButtonRole.AcceptRole)
        self._use.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        footer = theme.row(theme.button("From a file…", self._browse), buttons)
        self.setLayout(theme.column(theme.row(self.list, self._preview), self.outcome, footer, margin=theme.MARGIN))
        self.resize(620, 460)
        self.list.currentRowChanged.connect(self._show_row)
        self.list.itemDoubleClicked.connect(self._use.click)
        for path in sorted(schemes_folder().glob("*.json")):
            self._offer(path.stem, partial(load_layout, path))
        for name, layout in LAYOUTS.items():
            self._offer(name, layout)
        scheme = editor.document.scheme
        fitting = (
            row
            for row, layout in enumerate(LAYOUTS.values(), -len(LAYOUTS))
            if scheme and layout().scheme.size == scheme.size
        )
        self.list.setCurrentRow(next(fitting, 0) % len(self._sources))

    def accept(self) -> None:
        super().accept()
        if self._chosen:
            self._editor.use_layout(self._chosen)

    def offer_file(self, path: Path) -> None:
        self._offer(path.stem, partial(load_layout, path))
        self.list.setCurrentRow(len(self._sources) - 1)

    def _offer(self, name: str, source: Callable[[], Shape]) -> None:
        self._sources.append(source)
        self.list.addItem(name)

    def _browse(self) -> None:
        ask_to_open(self, "Open a scheme", "Schemes", [".json"], self.offer_file, schemes_folder())

    def _show_row(self, row: int) -> None:
        self._chosen = None
        try:
            layout = self._sources[row]()
        except AamError as error:
            self._preview.show_shape(None)
            self.outcome.setText(str(error))
        else:
            self._preview.show_shape(layout)
            size, own = layout.scheme.size, self._editor.scheme_commands.labelled_scheme
            self._chosen = layout if size and (own is None or own.size == size) else None
            if own is None:
                self.outcome.setText(f"{size} points, put on this image for you to drag into place.")
            elif own.size == size:
                self.outcome.setText("Your labels take its names, paths and mirror pairs. No point moves.")
            else:
                self.outcome.setText(f"It has {size} points, and your labels have {own.size}.")
        self._use.setEnabled(self._chosen is not None)


def save_scheme(parent: QtWidgets.QWidget, editor: Editor) -> None:
    """The shown shape goes with it, as the example that a new set starts from."""
    document, shape = editor.document, editor.scheme_commands.shape

    def save(path: Path) -> None:
        try:
            save_layout(shape, path)
        except AamError as error:
            document.warn(str(error))
        else:
            document.say(f"Saved the scheme as {path.name}.")

    schemes_folder().mkdir(parents=True, exist_ok=True)
    ask_to_save(
        parent, "Save the scheme", f"{Path(document.title).stem}.json", {".json": "Schemes"}, save, schemes_folder()
    )
