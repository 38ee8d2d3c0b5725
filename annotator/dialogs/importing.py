"""File > Import: choose another tool's files, see what they would do, and then make that one undoable edit."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from aamcore import formats, labelset
from aamcore.support.errors import AamError
from aamcore.support.progress import Progress
from annotator import theme
from annotator.dialogs.form import show_field
from annotator.dialogs.name_pairs import NamePairs
from annotator.dialogs.path_field import PathField
from annotator.document import Document
from annotator.jobs import JobRunner
from annotator.qt import Qt, QtCore, QtWidgets

if TYPE_CHECKING:
    from annotator.workflows import Workflows

_JOB = "import"
_TYPING_PAUSE_MS = 300
_MOST_FAILURES_SHOWN = 20
_ADVICE = "Choose a file, a folder of files, or another tool's project. Nothing changes until you press Import."


def open_import(parent: QtWidgets.QWidget, workflows: Workflows, source: str = "") -> ImportDialog:
    dialog = ImportDialog(parent, workflows.document, workflows.jobs)
    dialog.source.line.setText(source)
    dialog.open()
    return dialog


@dataclass(frozen=True)
class _ImportPreview:
    source: tuple[Path, str | None]
    annotations: formats.Annotations
    plan: labelset.Imported
    edit: labelset.Edit
    """Prepared, so that applying it is quick."""


class ImportDialog(QtWidgets.QDialog):
    def __init__(self, parent: QtWidgets.QWidget | None, document: Document, jobs: JobRunner) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import labels")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._document, self._jobs = document, jobs
        self._preview: _ImportPreview | None = None
        self.source = PathField("Import from", document.frames.root, formats.ANNOTATION_SUFFIXES)
        self.format, self.object = QtWidgets.QComboBox(), QtWidgets.QComboBox()
        self.format.addItem("Recognise it", None)
        for row in formats.FORMATS.values():
            if row.read:
                self.format.addItem(row.title, row.name)
        self.format.setMaxVisibleItems(self.format.count())
        self.scale_unit, self.first_frame = QtWidgets.QComboBox(), QtWidgets.QComboBox()
        self.scale_unit.addItems(formats.MILLIMETRES)
        for text, first in ("As the numbers suggest", None), ("0", 0), ("1", 1):
            self.first_frame.addItem(text, first)
        self.as_pixels = QtWidgets.QCheckBox("The coordinates are pi&xels, however they look")
        self.names = NamePairs()
        self._form = QtWidgets.QFormLayout()
        self.proposals = QtWidgets.QCheckBox("Bring them in as &proposals, to be checked")
        self.overwrite = QtWidgets.QCheckBox("&Replace labels that are already there")
        self.report = QtWidgets.QPlainTextEdit(_ADVICE)
        self.report.setReadOnly(True)
        self.report.setTabChangesFocus(True)
        self.go = theme.button("Import", self.accept, primary=True)
        self.go.setDefault(True)
        self._pause = QtCore.QTimer(self)
        self._pause.setSingleShot(True)
        self._pause.setInterval(_TYPING_PAUSE_MS)
        self._lay_out()

        self._pause.timeout.connect(self._plan)
        self.source.changed.connect(self._source_changed)
        self.format.currentIndexChanged.connect(self._source_changed)
        for box in self.object, self.scale_unit, self.first_frame:
            box.activated.connect(self._plan)
        for tick in self.proposals, self.overwrite, self.as_pixels:
            tick.toggled.connect(self._plan)
        self.names.changed.connect(self._plan)
        self.finished.connect(self._stop)
        self._source_changed()

    def accept(self) -> None:
        if not self._preview or not self.go.isEnabled():
            return
        plan, document = self._preview.plan, self._document
        if not document.apply(self._preview.edit, f"Import {plan.amount}"):
            self._plan()
            return
        if document.index not in plan.edit.frames:
            document.go_to(min(plan.edit.frames))
        document.say(f"Imported {plan.amount}.")
        super().accept()

    def _lay_out(self) -> None:
        form = self._form
        form.addRow("&From", self.source)
        form.addRow("F&ormat", self.format)
        form.addRow("Ob&jects", self.object)
        form.addRow("&Unit of SCALE", self.scale_unit)
        form.addRow("Fir&st frame", self.first_frame)
        for tick in self.proposals, self.overwrite, self.as_pixels:
            form.addRow("", tick)
        buttons = theme.row(None, theme.button("Cancel", self.reject), self.go)
        self.setLayout(theme.column(form, self.report, self.names, buttons, margin=theme.MARGIN))
        self.resize(680, 560)

    def _stop(self) -> None:
        self._pause.stop()
        self._jobs.cancel(_JOB)
        self.go.setEnabled(False)

    def _source_changed(self) -> None:
        self._stop()
        self.object.clear()
        self.names.clear()
        self.first_frame.setCurrentIndex(0)
        with QtCore.QSignalBlocker(self.as_pixels):
            self.as_pixels.setChecked(False)
        for field in self.object, self.scale_unit, self.first_frame, self.as_pixels:
            show_field(self._form, field, False)
        self._pause.start()

    def _plan(self) -> None:
        self._stop()
        path, labels, earlier = self.source.path, self._document.snapshot, self._preview
        self.overwrite.setEnabled(not self.proposals.isChecked())
        self.report.setPlainText("Reading…" if path else _ADVICE)
        if path is None:
            return
        source = path, self.format.currentData()
        options = labelset.ImportOptions(
            choice=self.object.currentData(),
            proposals=self.proposals.isChecked(),
            overwrite=self.overwrite.isChecked(),
            renames=self.names.renames,
            scale_unit=self.scale_unit.currentText(),
            first_frame=self.first_frame.currentData(),
            as_pixels=self.as_pixels.isChecked(),
        )

        def work(progress: Progress) -> _ImportPreview:
            found = (
                earlier.annotations
                if earlier and earlier.source == source
                else formats.read_annotations(*source, progress)
            )
            plan = labelset.plan_import(labels, found, options, progress)
            return _ImportPreview(source, found, plan, labelset.prepare(labels, plan.edit, progress))

        self._jobs.run("Reading annotations", work, self._show, on_error=self._fail, key=_JOB)

    def _show(self, preview: _ImportPreview) -> None:
        self._preview, plan = preview, preview.plan
        lines = [f"{preview.annotations.format.title}: {plan.amount} to import.", *plan.remarks()]
        lines += [str(failure) for failure in plan.failures[:_MOST_FAILURES_SHOWN]]
        if more := plan.failures[_MOST_FAILURES_SHOWN:]:
            lines.append(f"{len(more):,} more files cannot be read.")
        self.report.setPlainText("\n\n".join(lines))
        self._offer(plan.objects)
        self.names.offer(plan.unmatched)
        annotations, first = preview.annotations, preview.annotations.found[0]
        show_field(
            self._form,
            self.scale_unit,
            annotations.format.unitless_scale and any(one.scale for one in annotations.found),
        )
        show_field(
            self._form, self.first_frame, formats.Quirk.FIRST_FRAME_UNKNOWN in first.quirks and first.frame is not None
        )
        show_field(self._form, self.as_pixels, self.as_pixels.isChecked() or labelset.NOT_PIXELS in plan.left_out)
        self.go.setEnabled(plan.count > 0)

    def _offer(self, objects: list[str]) -> None:
        if objects and not self.object.count():
            self.object.addItem("All, each on its own track", None)
            self.object.addItem("Only the largest", labelset.LARGEST)
            for name in objects:
                self.object.addItem(
                    *((f"Only number {name}", int(name)) if name.isdecimal() else (f"Only {name}", name))
                )
        show_field(self._form, self.object, bool(objects))

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, AamError | OSError):
            raise error
        self.report.setPlainText(str(error))
