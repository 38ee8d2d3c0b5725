"""One way in for every image file, whatever its suffix claims."""

from __future__ import annotations

import os
from contextlib import closing
from pathlib import Path

import numpy as np

from aamcore.media.image_file import ImageFile
from aamcore.media.kinds import is_dicom, is_tiff
from aamcore.media.pictures import PictureFile
from aamcore.support.arrays import Image, Points


def open_image(path: str | os.PathLike[str]) -> ImageFile:
    if is_dicom(path):  # first, since its preamble may be a TIFF header
        from aamcore.media.dicom import DicomFile

        return DicomFile(Path(path))
    if is_tiff(path):
        from aamcore.media.tiff import TiffFile

        return TiffFile(Path(path))
    return PictureFile(Path(path))


def read_image(path: str | os.PathLike[str]) -> Image:
    """(h, w) or (h, w, 3), upright, in the file's own bit depth. Of a stack, the first page."""
    with closing(open_image(path)) as file:
        return finite(file.read(0))


def read_preview(path: str | os.PathLike[str], side: int) -> Image:
    """See `Frames.previews`."""
    with closing(open_image(path)) as file:
        return finite(file.preview(side))


def image_size(path: str | os.PathLike[str]) -> tuple[int, int]:
    """The upright (width, height), from the header alone."""
    with closing(open_image(path)) as file:
        return file.size(0)


def pixel_spacing(path: str | os.PathLike[str], points: Points | None = None) -> tuple[float, float] | None:
    """A pixel's (width, height) in mm. Only DICOM has one: the dpi of other formats says nothing of the object."""
    return open_image(path).spacing(0, points) if is_dicom(path) else None


def is_plain(path: Path) -> bool:
    """True for an 8-bit PNG, JPEG or BMP file that is what its suffix says, and has no tags to turn it or to leak."""
    with closing(open_image(path)) as file:
        return file.is_plain()


def finite(image: Image) -> Image:
    """NaN and infinite values become the image's lowest or highest finite one."""
    if image.dtype.kind != "f" or (known := np.isfinite(image)).all():
        return image
    low, high = (image[known].min(), image[known].max()) if known.any() else (0, 0)
    return np.nan_to_num(image, nan=low, neginf=low, posinf=high)
