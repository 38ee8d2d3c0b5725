"""Gets the finder's pretrained weights. Until they are here, models are trained on the built-in features."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from aamcore import backbone
from aamcore.backbone.weights import FOLDER_VARIABLE
from aamcore.support.errors import Cancelled
from aamcore.support.progress import Progress
from annotator.document import Document
from annotator.jobs import JobRunner
from annotator.qt import Signal
from annotator.settings import Setting
from annotator.workflows.workflow import Workflow

if TYPE_CHECKING:
    from aamcore.model import Model

FOLDER = Setting("weights_folder", "")


class Weights(Workflow):
    arrived = Signal()

    def __init__(self, document: Document, jobs: JobRunner) -> None:
        super().__init__(document, jobs)
        self._has_tried = False
        if folder := FOLDER.get():
            os.environ.setdefault(FOLDER_VARIABLE, folder)

    @property
    def busy(self) -> bool:
        return self.job("get") is not None

    def after_training(self, lacking: str | None) -> None:
        """`lacking` names the features whose weights are still to be downloaded. A stopped download stays stopped."""
        self._tell_of_fall_back()
        if lacking and not self._has_tried:
            self._get(lambda progress: backbone.available_backbone(lacking, _in_megabytes(progress)))

    def download(self) -> None:
        def work(progress: Progress) -> None:
            backbone.use_weights_folder(None)
            backbone.download_weights(_in_megabytes(progress))

        FOLDER.set("")
        self._get(work)

    def use_folder(self, folder: Path) -> None:
        """One that does not hold them is refused."""
        self._get(lambda _: backbone.use_weights_folder(folder), folder)

    def _get(self, work: Callable[[Progress], object], folder: Path | None = None) -> None:
        def done(features: object) -> None:
            if folder:
                FOLDER.set(os.fspath(folder.resolve()))
            if features == backbone.BUILT_IN:
                self._tell_of_fall_back()
            else:
                self.document.say("The pretrained weights are ready.")
                self.arrived.emit()

        self._has_tried = True
        self.run("get", "Getting the pretrained weights", work, done, on_end=self.changed.emit)
        self.changed.emit()

    def _tell_of_fall_back(self) -> None:
        if notice := backbone.fallback_notice():
            self.document.warn(f"{notice} Model > Settings downloads them again, or takes them from a folder.")


def features_at_hand(wanted: str) -> str | None:
    """For a job: the features that a model would get in place of `wanted`. None if that takes a download."""
    no_download = Progress()
    no_download.cancel()
    try:
        return backbone.available_backbone(wanted, no_download)
    except Cancelled:
        return None


def features_of(model: Model) -> str:
    """Those that its finder was trained on, which are not its setting's after a fall back."""
    trained = model.known("finder")
    return str(trained.finder.sums.backbone if trained else model.settings.features)


def _in_megabytes(progress: Progress) -> Progress:
    return Progress(lambda done, total, activity: progress.update(done // 10**6, total // 10**6, f"{activity} (MB)"))
