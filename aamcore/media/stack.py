"""One image file: a single picture, or the pages of a TIFF or DICOM stack."""

from __future__ import annotations

from pathlib import Path

from aamcore.arrays import Image
from aamcore.media.frames import DEFAULT_FPS, Frames
from aamcore.media.images import image_size, pixel_spacing, read_image, stack_timing


class Stack(Frames):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._length, fps = stack_timing(path)
        self.is_sequence, self.fps = self._length > 1, fps or DEFAULT_FPS

    def __len__(self) -> int:
        return self._length

    def _read(self, index: int) -> Image:
        return read_image(self.path, index)

    def size(self, index: int) -> tuple[int, int]:
        return image_size(self.path, index)

    def spacing(self, index: int) -> tuple[float, float] | None:
        return pixel_spacing(self.path)
