"""One way in for every still image, whatever its suffix claims."""

from __future__ import annotations

import os
from pathlib import Path

import numpy as np

from aamcore.arrays import Image
from aamcore.media import pictures
from aamcore.media.kinds import is_dicom


def read_image(path: str | os.PathLike[str], page: int = 0) -> Image:
    """(h, w) or (h, w, 3), upright, in the file's own bit depth. `page` picks an image from a stack.

    A float image's NaN and infinite values become its lowest or highest finite one.
    """
    if is_dicom(path):
        from aamcore.media import dicom

        return _finite(dicom.read(Path(path), page))
    return _finite(pictures.read(Path(path), page))


def image_size(path: str | os.PathLike[str], page: int = 0) -> tuple[int, int]:
    """The upright (width, height), from the header alone."""
    if is_dicom(path):
        from aamcore.media import dicom

        return dicom.header(Path(path)).size
    return pictures.size(Path(path), page)


def pixel_spacing(path: str | os.PathLike[str]) -> tuple[float, float] | None:
    """A pixel's (width, height) in mm. Only DICOM has one: the dpi of other formats says nothing of the object."""
    if is_dicom(path):
        from aamcore.media import dicom

        return dicom.header(Path(path)).spacing
    return None


def stack_timing(path: Path) -> tuple[int, float | None]:
    """How many images the file holds, and how many a second where it says so."""
    if is_dicom(path):
        from aamcore.media import dicom

        header = dicom.header(path)
        return header.pages, header.fps
    return pictures.page_count(path), None


def _finite(image: Image) -> Image:
    if image.dtype.kind != "f" or (finite := np.isfinite(image)).all():
        return image
    low, high = (image[finite].min(), image[finite].max()) if finite.any() else (0, 0)
    return np.nan_to_num(image, nan=low, neginf=low, posinf=high)
