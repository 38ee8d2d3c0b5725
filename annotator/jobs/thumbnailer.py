"""Makes small pictures of the frames that are in view, and remembers the most recent."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

import aamcore.media
from aamcore.support.arrays import Image
from aamcore.support.errors import AamError
from aamcore.support.progress import Progress
from annotator.jobs.frame_loader import FrameLoader
from annotator.jobs.runner import JobRunner
from annotator.qt import Qt, QtCore, QtGui, Signal, pg

MOST_KEPT = 600
PAUSE_MS = 100
"""Decoding waits for the list to rest this long, so that it never competes with scrubbing or playback."""


class Thumbnailer(QtCore.QObject):
    made = Signal()

    def __init__(self, images: FrameLoader, jobs: JobRunner, size: QtCore.QSize, parent: QtCore.QObject) -> None:
        super().__init__(parent)
        self._images, self._jobs, self._size = images, jobs, size
        self.pictures: OrderedDict[int, QtGui.QImage] = OrderedDict()
        """A frame that cannot be read has a null image."""
        self._wanted: list[int] = []
        self._pause = QtCore.QTimer(self)
        self._pause.setSingleShot(True)
        self._pause.setInterval(PAUSE_MS)
        self._pause.timeout.connect(self._start)

    def want(self, frames: Sequence[int]) -> None:
        """These frames, in ascending order, and no longer any others. It is called while painting, so emits nothing."""
        missing = [frame for frame in frames if frame not in self.pictures]
        if not set(missing) <= set(self._wanted):
            # To end the job here would update the progress bar, which repaints at once. Inside a paint, Qt crashes.
            if job := self._jobs.find("thumbnails"):
                job.progress.cancel()
            self._wanted = missing
            self._pause.start()

    def _start(self) -> None:
        wanted = self._wanted
        self._jobs.stream(
            "Thumbnails", lambda progress: self._make(wanted, progress), self._keep, key="thumbnails", quiet=True
        )

    def _keep(self, made: list[tuple[int, QtGui.QImage]]) -> None:
        self.pictures.update(made)
        while len(self.pictures) > MOST_KEPT:
            self.pictures.popitem(last=False)
        self.made.emit()

    def _make(self, wanted: list[int], progress: Progress) -> Iterator[tuple[int, QtGui.QImage]]:
        left = []
        for frame in wanted:
            if (image := self._images.cached(frame)) is None:
                left.append(frame)
            else:
                yield frame, small_picture(image, self._size)
        for _, run in groupby(enumerate(left), lambda placed: placed[1] - placed[0]):
            frames = [frame for _, frame in run]
            span = range(frames[0], frames[-1] + 1)
            while span:
                progress.check()
                try:
                    for frame, image in self._images.frames.previews(span, 3 * self._size.width()):
                        yield frame, small_picture(image, self._size)
                        span = span[1:]
                except (AamError, OSError):
                    yield span[0], QtGui.QImage()
                    span = span[1:]


def small_picture(image: Image, size: QtCore.QSize) -> QtGui.QImage:
    """Safe on any thread."""
    step = max(1, max(image.shape[:2]) // (3 * size.width()))
    small = np.ascontiguousarray(aamcore.media.to_display(image[::step, ::step]))
    layout = QtGui.QImage.Format.Format_RGB888 if small.ndim == 3 else QtGui.QImage.Format.Format_Grayscale8
    picture: QtGui.QImage = pg.functions.ndarray_to_qimage(small, layout).convertToFormat(
        QtGui.QImage.Format.Format_RGB32
    )
    return picture.scaled(size, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)
