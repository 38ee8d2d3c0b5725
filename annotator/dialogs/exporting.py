"""File > Export: the set's labels in another tool's format, as masks, drawn over the frames, or measured."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from aamcore import formats, labelset, media, morphometry
from aamcore.support.errors import AamError
from aamcore.support.progress import Progress
from aamcore.support.wording import counted
from annotator import theme
from annotator.dialogs.path_field import PathField
from annotator.document import Document
from annotator.jobs import Job, JobRunner
from annotator.qt import Qt, QtWidgets
from annotator.settings import Setting

if TYPE_CHECKING:
    from annotator.workflows import Workflows

_MEASUREMENTS = "measurements"
_FORMAT = Setting("export_format", _MEASUREMENTS)
"""A set that has no measurements starts with the table of points instead."""


def open_export(parent: QtWidgets.QWidget, workflows: Workflows) -> None:
    ExportDialog(parent, workflows.document, workflows.jobs).open()


def open_measurement_export(parent: QtWidgets.QWidget, workflows: Workflows, proposals: bool) -> None:
    dialog = ExportDialog(parent, workflows.document, workflows.jobs)
    dialog.format.setCurrentIndex(dialog.format.findData(_MEASUREMENTS))
    dialog.proposals.setChecked(proposals and dialog.proposals.isEnabled())
    dialog.open()


class ExportDialog(QtWidgets.QDialog):
    """It stays open while the export runs, so that the labels cannot change under it, and to say what was left out."""

    def __init__(self, parent: QtWidgets.QWidget | None, document: Document, jobs: JobRunner) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._document, self._jobs = document, jobs
        self._job: Job | None = None
        self._suggested = ""
        self.format = QtWidgets.QComboBox()
        if morphometry.saved_measurements(document.snapshot):
            self.format.addItem("Table of measurements (CSV)", _MEASUREMENTS)
        for row in formats.FORMATS.values():
            if row.write:
                self.format.addItem(row.title, row.name)
        self.format.setMaxVisibleItems(self.format.count())
        last = self.format.findData(_FORMAT.get())
        self.format.setCurrentIndex(self.format.findData("csv") if last < 0 else last)
        self.folder = PathField("Export to", document.frames.root)
        status = np.array([summary.status for summary in document.snapshot.track_summaries.values()])
        proposed = np.count_nonzero((status == labelset.Status.PROPOSED) | (status == labelset.Status.LOST))
        self._labelled = document.snapshot.label_count
        self.proposals = QtWidgets.QCheckBox(f"Include the &proposals, which nobody has accepted ({proposed:,})")
        self.proposals.setEnabled(bool(proposed))
        self.images = QtWidgets.QCheckBox("Put an &image of each frame beside them")
        self.images.setChecked(True)
        self.report = theme.Label(wrap=True)
        self.report.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._bar = QtWidgets.QProgressBar()
        self._bar.setTextVisible(False)
        self.go, self._leave = theme.button("Export", self.accept, primary=True), theme.button("Close", self.reject)
        self.go.setDefault(True)
        self._options = QtWidgets.QWidget()
        self._lay_out()

        self.format.currentIndexChanged.connect(self._format_changed)
        self.folder.changed.connect(self._refresh)
        self.proposals.toggled.connect(self._refresh)
        jobs.changed.connect(self._show_progress)
        self._format_changed()

    def accept(self) -> None:
        if self._job or not (out := self.folder.path):
            return
        _FORMAT.set(name := self.format.currentData())
        snapshot, proposals, images = self._document.snapshot, self.proposals.isChecked(), self.images.isChecked()

        def export(progress: Progress) -> list[str]:
            if name == _MEASUREMENTS:
                return _write_measurements(snapshot, out / f"{name}.csv", proposals, progress)
            return labelset.export_labels(
                snapshot, out, name, proposals=proposals, images=images, progress=progress
            ).lines()

        self._job = self._jobs.run("Exporting", export, self._finish, on_error=self._fail, on_end=self._ended)
        self._refresh()
        self.report.setText("Exporting…")

    def reject(self) -> None:
        if self._job:
            self._job.cancel()
            self.report.setText("Stopped.")
        else:
            super().reject()

    def _lay_out(self) -> None:
        form = QtWidgets.QFormLayout(self._options)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("F&ormat", self.format)
        form.addRow("&To", self.folder)
        form.addRow("", self.proposals)
        form.addRow("", self.images)
        buttons = theme.row(None, self._leave, self.go)
        self.setLayout(theme.column(self._options, self.report, self._bar, None, buttons, margin=theme.MARGIN))
        self.resize(620, 260)

    def _format_changed(self) -> None:
        name = self.format.currentData()
        self.images.setVisible(name != _MEASUREMENTS and formats.FORMATS[name].with_images)
        if self.folder.line.text() == self._suggested:
            self._suggested = str(_beside(self._document.frames, name))
            self.folder.line.setText(self._suggested)
        self._refresh()

    def _refresh(self) -> None:
        self.report.setText(f"Confirmed labels: {self._labelled:,}." if self._labelled else "There are no labels yet.")
        self._show_running()

    def _show_running(self) -> None:
        has_shapes = bool(self._labelled) or self.proposals.isChecked()
        self.go.setEnabled(has_shapes and self.folder.path is not None and not self._job)
        self._options.setEnabled(not self._job)
        self._bar.setVisible(bool(self._job))
        self._leave.setText("Stop" if self._job else "Close")

    def _show_progress(self) -> None:
        if self._job:
            self._bar.setMaximum(self._job.total)
            self._bar.setValue(self._job.done)

    def _finish(self, lines: list[str]) -> None:
        summary, *remarks = lines
        self.report.setText("\n".join(lines))
        self._document.say(summary)
        if not remarks:
            super().accept()

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, AamError | OSError):
            raise error
        self.report.setText(str(error))

    def _ended(self) -> None:
        self._job = None
        self._show_running()


def _write_measurements(snapshot: labelset.Snapshot, path: Path, proposals: bool, progress: Progress) -> list[str]:
    table = morphometry.measure(snapshot, proposals=proposals, progress=progress)
    path.parent.mkdir(parents=True, exist_ok=True)
    formats.write_table(path, table.rows())
    return [f"Exported {counted(len(table.keys), 'row')} to {path}.", *table.remarks]


def _beside(frames: media.Frames, format: str) -> Path:
    """Next to the set where that can be written, and otherwise in the home folder."""
    parent = frames.path.parent if os.access(frames.path.parent, os.W_OK) else Path.home()
    return parent / f"{media.stem_of(frames.path.name)}-{format}"
