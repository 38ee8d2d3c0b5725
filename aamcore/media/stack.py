"""One image file: a single picture, or the pages of a TIFF or DICOM stack."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from aamcore.media.frames import DEFAULT_FPS, Frames
from aamcore.media.images import finite, open_image
from aamcore.support.arrays import Image

if TYPE_CHECKING:
    from aamcore.media.dicom import DicomFile
    from aamcore.media.pictures import PictureFile


class Stack(Frames):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        with closing(open_image(path)) as file:
            self._length, self.fps, self._spacing = file.count_pages(), file.fps or DEFAULT_FPS, file.spacing
        self.is_sequence = self._length > 1
        self._lock = threading.RLock()
        self._file: PictureFile | DicomFile | None = None

    def __len__(self) -> int:
        return self._length

    def _read(self, index: int) -> Image:
        with self._opened() as file:
            return finite(file.read(index))

    def size(self, index: int) -> tuple[int, int]:
        with self._opened() as file:
            return file.size(index)

    def spacing(self, index: int) -> tuple[float, float] | None:
        return self._spacing

    def close(self) -> None:
        with self._lock:
            if self._file:
                self._file.close()
            self._file = None

    @contextmanager
    def _opened(self) -> Iterator[PictureFile | DicomFile]:
        """A stack stays open, since finding a page means walking past all those before it."""
        with self._lock:
            self._file = self._file or open_image(self.path)
            try:
                yield self._file
            finally:
                if not self.is_sequence:
                    self.close()
