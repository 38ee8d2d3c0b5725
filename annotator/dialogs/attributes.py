"""Gives images attributes: typed for the selection, or from a spreadsheet, subfolders or the file names."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from aamcore import morphometry
from aamcore.labelset import GROUP_BY, Snapshot, set_attributes
from aamcore.morphometry import Described
from aamcore.support.errors import AamError
from aamcore.support.wording import counted
from annotator import theme
from annotator.dialogs.form import FormDialog, show_field
from annotator.qt import QtWidgets
from annotator.theme.files import ask_to_open
from annotator.workflows import Workflows

TYPED, TABLE, NAME_PART, SUBFOLDER = "A value that I type", "A spreadsheet", "Part of the file name", "The subfolder"
_PREVIEW = "attributes preview"


class AttributesDialog(FormDialog):
    """It says what would happen before anything does."""

    def __init__(self, parent: QtWidgets.QWidget, workflows: Workflows) -> None:
        self.source, self.name, self.part = QtWidgets.QComboBox(), QtWidgets.QLineEdit(), QtWidgets.QComboBox()
        self.value, self.file = QtWidgets.QLineEdit(), theme.button("Choose…", self._ask_for_table)
        self.groups = QtWidgets.QCheckBox("Keep each group together when the model is tested")
        fields = {"From": self.source, "Attribute": self.name, "Value": self.value, "Part": self.part}
        super().__init__(parent, "Attributes", "Apply", {**fields, "File": self.file, "": self.groups})
        self._document, self._jobs = workflows.document, workflows.jobs
        self._table: Path | None = None
        clips, self._host = workflows.clips, self._document.frames.host_name(self._document.index)
        self._frames = self._document.selected_frames or (clips.current if clips.are_videos else [self._document.index])
        self.source.addItems([TYPED, TABLE, NAME_PART, *[SUBFOLDER] * ("/" in self._host)])
        if not (self._document.selected_frames or self._document.snapshot.attribute_names):
            self.source.setCurrentText(SUBFOLDER)  # where there is one
        self.name.setCompleter(QtWidgets.QCompleter(self._document.snapshot.attribute_names, self))
        self.source.currentIndexChanged.connect(self._choose_source)
        for signal in self.name.textChanged, self.value.textChanged, self.part.currentIndexChanged:
            signal.connect(self._preview)
        self.finished.connect(lambda: self._jobs.cancel(_PREVIEW))
        self._choose_source()
        self.name.setFocus()

    def use_table(self, path: Path) -> None:
        self._table = path
        self.file.setText(theme.menu_text(path.name))
        self._preview()

    def accept(self) -> None:
        if describe := self._describer():
            is_grouped = self.groups.isVisible() and self.groups.isChecked()
            settings = {GROUP_BY: self.name.text().strip()} if is_grouped else {}
            super().accept()
            self._document.apply_long(
                lambda labels, _: replace(describe(labels).edit, settings=settings),
                "Set attributes",
                partial(
                    self._document.say, "The thumbnails can now be narrowed by these, and Modes > Groups compares them."
                ),
            )

    def _ask_for_table(self) -> None:
        suffixes = ".csv", ".tsv", ".txt", ".xlsx"
        ask_to_open(self, "A table with a row for each image", "Spreadsheets", suffixes, self.use_table)

    def _choose_source(self) -> None:
        source = self.source.currentText()
        show_field(self.form, self.name, source != TABLE)
        show_field(self.form, self.groups, source != TABLE)
        show_field(self.form, self.value, source == TYPED)
        show_field(self.form, self.part, source in (NAME_PART, SUBFOLDER))
        show_field(self.form, self.file, source == TABLE)
        self.part.clear()
        self.part.addItems(self._host.split("/")[:-1] if source == SUBFOLDER else morphometry.name_parts(self._host))
        self._preview()

    def _describer(self) -> Callable[[Snapshot], Described] | None:
        source, name, place = self.source.currentText(), self.name.text().strip(), self.part.currentIndex() + 1
        if source == TABLE:
            return partial(morphometry.attributes_from_table, path=self._table) if self._table else None
        if not name:
            return None
        if source == SUBFOLDER:
            return partial(morphometry.attributes_from_subfolders, name=name, level=place)
        if source == NAME_PART:
            return partial(morphometry.attributes_from_names, name=name, part=place)
        frames, value = self._frames, self.value.text().strip()
        remark = f"{'For' if value else 'An empty value removes it from'} {counted(len(frames), 'frame')}."
        return lambda labels: Described(set_attributes(labels, frames, {name: value}), [remark])

    def _preview(self) -> None:
        def failed(error: Exception) -> None:
            self.say(str(error), ready=False)
            if not isinstance(error, AamError):
                raise error

        describe, snapshot = self._describer(), self._document.snapshot
        self._jobs.cancel(_PREVIEW)
        wanted = (
            "Choose a table with a column of image names." if self.file.isVisibleTo(self) else "Name the attribute."
        )
        self.say("" if describe else wanted, ready=describe is not None)
        if describe:
            self._jobs.run(
                "Reading attributes",
                lambda _: " ".join(describe(snapshot).remarks),
                partial(self.say, ready=True),
                on_error=failed,
                key=_PREVIEW,
                quiet=True,
            )
