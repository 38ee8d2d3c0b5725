"""What the workflows have in common."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from aamcore.labelset import Edit, TrackLabels
from aamcore.support.progress import Progress
from annotator.document import Document
from annotator.jobs import Job, JobRunner
from annotator.qt import QtCore, Signal

Result = TypeVar("Result")


class Workflow(QtCore.QObject):
    """The base of the workflows. Its jobs end when it is closed, so that no late result reaches another set."""

    changed = Signal()

    def __init__(self, document: Document, jobs: JobRunner) -> None:
        super().__init__()
        self.document, self.jobs = document, jobs
        self.closed = False
        self._prefix = f"{id(self)} "

    @property
    def labels(self) -> TrackLabels:
        """The selected track as it is now. A job takes it before it starts."""
        return self.document.labels

    def key(self, name: str) -> str:
        return self._prefix + name

    def job(self, name: str) -> Job | None:
        return self.jobs.find(self.key(name))

    def run(
        self,
        name: str,
        title: str,
        work: Callable[[Progress], Result],
        on_done: Callable[[Result], object],
        **options: Any,
    ) -> None:
        """Replaces this workflow's job of the same name. The options are `JobRunner.run`'s."""
        if not self.closed:
            self.jobs.run(title, work, on_done, key=self.key(name), **options)

    def without_newer_work(self, edit: Edit, began: int) -> Edit:
        """A job's edit, less the frames that the person has worked on since it `began`."""
        edited = {key.frame for key in edit.keys if self.document.edited_since(key, began)}
        return edit.without({index: self.document.frames.name(index) for index in edited})

    def close(self) -> None:
        self.closed = True
        for job in list(self.jobs.running):
            if job.key and job.key.startswith(self._prefix):
                job.cancel()
