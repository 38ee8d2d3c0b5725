"""The bottom line: what just happened, what is running, and whether the work is saved."""

from __future__ import annotations

import time

from annotator import theme
from annotator.jobs import Job, JobRunner
from annotator.qt import QtCore, QtWidgets

MESSAGE_MS = 8000
SHOW_AFTER_SECONDS = 0.15
"""A job that is over sooner never shows, which would only flicker."""
SHOW_QUIET_AFTER_SECONDS = 1.0


class StatusBar(QtWidgets.QStatusBar):
    def __init__(self, jobs: JobRunner, stop_button: QtWidgets.QToolButton) -> None:
        super().__init__()
        self._jobs, self._stop_button = jobs, stop_button
        self.setSizeGripEnabled(False)
        self.setContentsMargins(theme.GAP, 0, theme.GAP, 0)
        self.setFixedHeight(self.fontMetrics().height() + 14)
        self.message = theme.ElidedLabel()
        self.message.setSizePolicy(QtWidgets.QSizePolicy.Policy.Ignored, QtWidgets.QSizePolicy.Policy.Preferred)
        self._expiry = QtCore.QTimer(self)
        self._expiry.setSingleShot(True)
        self._expiry.timeout.connect(self.message.clear)

        self.activity = theme.Label(role="muted")
        self.bar = QtWidgets.QProgressBar()
        self.bar.setTextVisible(False)
        self.bar.setFixedWidth(160)
        stop_button.setIconSize(QtCore.QSize(14, 14))
        self.progress = QtWidgets.QWidget()
        self.progress.setLayout(theme.row(self.activity, self.bar, stop_button))
        self.progress.hide()
        self.saving = theme.Label(role="muted")
        self.addWidget(self.message, 1)
        self.addPermanentWidget(self.progress)
        self.addPermanentWidget(self.saving)
        jobs.changed.connect(self._show_progress)

    def say(self, text: str) -> None:
        self.message.setText(text)
        self._expiry.start(MESSAGE_MS)

    def _show_progress(self) -> None:
        jobs = sorted(filter(_worth_showing, self._jobs.running), key=lambda job: not job.quiet)
        self.progress.setVisible(bool(jobs))
        if jobs:
            job = jobs[-1]
            self._stop_button.setVisible(not job.quiet)
            self.activity.setText(_describe(job) + (f", and {len(jobs) - 1} more" if jobs[1:] else ""))
            self.bar.setMaximum(1000 if job.total else 0)
            self.bar.setValue(min(1000, 1000 * job.done // max(job.total, 1)))


def _worth_showing(job: Job) -> bool:
    age = time.monotonic() - job.began
    return job.total > 0 and age >= SHOW_QUIET_AFTER_SECONDS if job.quiet else age >= SHOW_AFTER_SECONDS


def _describe(job: Job) -> str:
    doing = job.activity or job.title
    return f"{doing}: {job.done:,} of {job.total:,}" if job.total > 1 else f"{doing}…"
