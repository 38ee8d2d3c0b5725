"""The image formats that Pillow reads, turned upright and kept in their own bit depth."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import PIL.Image
from PIL import ExifTags, ImageOps

from aamcore.arrays import Image
from aamcore.atomic import replacing
from aamcore.errors import AamError, LimitError, MediaError, StorageError
from aamcore.media.limits import MOST_PIXELS, check_size

# Pillow knows many more, and hands some of them (EPS) to other programs.
_FORMATS = ("PNG", "JPEG", "BMP", "PPM", "TIFF", "GIF", "WEBP")
_SIDEWAYS = (5, 6, 7, 8)

# `check_size` refuses large images. Pillow would warn of those that are half as large.
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)


def read(path: Path, page: int = 0) -> Image:
    with _opened(path, page) as picture:
        ImageOps.exif_transpose(picture, in_place=True)
        return _pixels(picture)


def size(path: Path, page: int = 0) -> tuple[int, int]:
    with _opened(path, page) as picture:
        width, height = picture.size
        # Pillow turns a TIFF's size itself. It would decode all of a PNG to look for a tag after the pixels.
        if picture.format != "TIFF" and "exif" in picture.info:
            return (height, width) if picture.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS else (width, height)
        return width, height


def page_count(path: Path) -> int:
    with _opened(path) as picture:
        return int(getattr(picture, "n_frames", 1)) if picture.format == "TIFF" else 1


def write_image(path: str | os.PathLike[str], image: Image) -> None:
    """The suffix gives the format. Nothing but the pixels is written."""
    with replacing(path, durable=False) as scratch:
        try:
            PIL.Image.fromarray(image).save(scratch, quality=95, compress_level=3)
        except (KeyError, TypeError, ValueError) as error:
            raise StorageError(path, f"could not be written as an image: {error}") from error


@contextmanager
def _opened(path: Path, page: int = 0) -> Iterator[PIL.Image.Image]:
    try:
        with PIL.Image.open(path, formats=_FORMATS) as picture:
            if page:
                picture.seek(page)
            check_size(path, *picture.size)
            yield picture
    except AamError:
        raise
    except PIL.Image.DecompressionBombError as error:
        raise LimitError(path, f"is larger than the limit of {MOST_PIXELS // 10**6} megapixels.") from error
    except PIL.UnidentifiedImageError as error:
        cause = "is not an image of a kind that can be read." if path.stat().st_size else "is empty."
        raise MediaError(path, cause) from error
    except Exception as error:  # Pillow's decoders raise errors of many classes on a damaged file
        raise MediaError(path, f"cannot be read: {getattr(error, 'strerror', None) or error}") from error


def _pixels(picture: PIL.Image.Image) -> Image:
    if picture.mode in ("I", "F") or picture.mode.startswith("I;16"):
        values = np.asarray(picture)
        return values.astype(values.dtype.newbyteorder("="))
    if picture.mode in ("1", "LA") or (picture.mode == "P" and _has_grey_palette(picture)):
        picture = picture.convert("L")
    return np.array(picture if picture.mode in ("L", "RGB") else picture.convert("RGB"))


def _has_grey_palette(picture: PIL.Image.Image) -> bool:
    palette = picture.getpalette() or []
    return palette[0::3] == palette[1::3] == palette[2::3]
