"""One image file: a single picture, or the pages of a TIFF or DICOM stack."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

from aamcore.media.frames import DEFAULT_FPS, Frames, Renumbering
from aamcore.media.image_file import ImageFile
from aamcore.media.images import finite, open_image
from aamcore.support.arrays import Image, Points


class Stack(Frames):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        with closing(open_image(path)) as file:
            self._length, self._times = file.count_frames(), file.times()
        duration = 0 if self._times is None else float(self._times[-1])
        self.fps = (self._length - 1) / duration if duration > 0 else DEFAULT_FPS
        self.is_sequence = self._length > 1
        self._lock = threading.RLock()
        self._file: ImageFile | None = None

    def __len__(self) -> int:
        return self._length

    def _read(self, index: int) -> Image:
        with self._opened() as file:
            return finite(file.read(index))

    def size(self, index: int) -> tuple[int, int]:
        with self._opened() as file:
            return file.size(index)

    def time(self, index: int) -> float:
        return super().time(index) if self._times is None else float(self._times[index])

    def is_timed(self, index: int) -> bool:
        return self.is_sequence and self._times is not None

    def spacing(self, index: int, points: Points | None = None) -> tuple[float, float] | None:
        with self._opened() as file:
            return file.spacing(index, points)

    def imagej_scale(self, index: int) -> tuple[float, float] | None:
        with self._opened() as file:
            return file.imagej_scale()

    def renumbering(self, index: int) -> Renumbering | None:
        return self._renumbering

    @cached_property
    def _renumbering(self) -> Renumbering | None:
        with self._opened() as file:
            return file.renumbering()

    def close(self) -> None:
        with self._lock:
            if self._file:
                self._file.close()
            self._file = None

    @contextmanager
    def _opened(self) -> Iterator[ImageFile]:
        """A stack stays open, since finding a page means walking past all those before it."""
        with self._lock:
            self._file = self._file or open_image(self.path)
            try:
                yield self._file
            finally:
                if not self.is_sequence:
                    self.close()
