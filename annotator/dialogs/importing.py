"""File > Import: choose another tool's files, see what they would do, and then make that one undoable edit."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from aamcore import formats, labelset
from aamcore.support.errors import AamError
from aamcore.support.progress import Progress
from annotator import theme
from annotator.dialogs.path_field import PathField
from annotator.document import Document
from annotator.jobs import JobRunner
from annotator.qt import Qt, QtCore, QtWidgets

if TYPE_CHECKING:
    from annotator.workflows import Workflows

_JOB = "import"
_TYPING_PAUSE_MS = 300
_MOST_FAILURES_SHOWN = 20
_ADVICE = "Choose a file, or a folder of files, of PTS, TPS, dlib, COCO, DeepLabCut, LJSON, CSV or ASF landmarks."


def open_import(parent: QtWidgets.QWidget, workflows: Workflows) -> None:
    ImportDialog(parent, workflows.document, workflows.jobs).open()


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
        self.proposals = QtWidgets.QCheckBox("Bring them in as &proposals, to be checked")
        self.overwrite = QtWidgets.QCheckBox("&Replace labels that are already there")
        self.report = QtWidgets.QPlainTextEdit(_ADVICE)
        self.report.setReadOnly(True)
        self.report.setTabChangesFocus(True)
        self.go = theme.button("Import", self.accept, primary=True)
        self.go.setDefault(True)
        self._object_label = theme.Label("Object")
        self._pause = QtCore.QTimer(self)
        self._pause.setSingleShot(True)
        self._pause.setInterval(_TYPING_PAUSE_MS)
        self._lay_out()

        self._pause.timeout.connect(self._plan)
        self.source.changed.connect(self._source_changed)
        self.format.currentIndexChanged.connect(self._source_changed)
        self.object.activated.connect(self._plan)
        self.proposals.toggled.connect(self._plan)
        self.overwrite.toggled.connect(self._plan)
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
        form = QtWidgets.QFormLayout()
        form.addRow("&From", self.source)
        form.addRow("F&ormat", self.format)
        form.addRow(self._object_label, self.object)
        form.addRow("", self.proposals)
        form.addRow("", self.overwrite)
        buttons = theme.row(None, theme.button("Cancel", self.reject), self.go)
        self.setLayout(theme.column(form, self.report, buttons, margin=theme.MARGIN))
        self.resize(620, 400)

    def _stop(self) -> None:
        self._pause.stop()
        self._jobs.cancel(_JOB)
        self.go.setEnabled(False)

    def _source_changed(self) -> None:
        self._stop()
        self.object.clear()
        self._offer([])
        self._pause.start()

    def _plan(self) -> None:
        self._stop()
        path, labels, earlier = self.source.path, self._document.snapshot, self._preview
        self.overwrite.setEnabled(not self.proposals.isChecked())
        self.report.setPlainText("Reading…" if path else _ADVICE)
        if path is None:
            return
        source, choice = (path, self.format.currentData()), self.object.currentData()
        proposals, overwrite = self.proposals.isChecked(), self.overwrite.isChecked()

        def work(progress: Progress) -> _ImportPreview:
            found = (
                earlier.annotations
                if earlier and earlier.source == source
                else formats.read_annotations(*source, progress)
            )
            plan = labelset.plan_import(
                labels, found, choice=choice, proposals=proposals, overwrite=overwrite, progress=progress
            )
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
        self.go.setEnabled(plan.count > 0)

    def _offer(self, objects: list[str]) -> None:
        if objects and not self.object.count():
            self.object.addItem("Leave out images that have several", None)
            self.object.addItem("The largest", labelset.LARGEST)
            for name in objects:
                self.object.addItem(*((f"Number {name}", int(name)) if name.isdecimal() else (name, name)))
        self._object_label.setVisible(bool(objects))
        self.object.setVisible(bool(objects))

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, AamError | OSError):
            raise error
        self.report.setPlainText(str(error))
