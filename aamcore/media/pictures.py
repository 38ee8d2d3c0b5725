"""The image formats that Pillow reads, turned upright and kept in their own bit depth."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageFile
from PIL import ExifTags

from aamcore.arrays import Image
from aamcore.atomic import replacing
from aamcore.errors import AamError, LimitError, MediaError, StorageError
from aamcore.media.limits import MOST_PIXELS, check_size
from aamcore.media.orientation import Orientation

# Pillow knows many more, and hands some of them (EPS) to other programs.
_FORMATS = ("PNG", "JPEG", "BMP", "PPM", "TIFF", "GIF", "WEBP")
_HARMLESS_TAGS = ("jfif", "adobe", "progress", "dpi", "aspect", "gamma", "srgb", "chromaticity", "icc_", "compression")

PLAIN_SUFFIXES = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".bmp": "BMP"}
"""What nearly every program can open."""

# `check_size` refuses large images. Pillow would warn of those that are half as large.
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)


def read(path: Path, page: int = 0) -> Image:
    with _opened(path, page) as picture:
        if not page and _is_deep_colour(picture):
            return _orientation(picture).upright(_deep_colour(path, picture))
        orientation = Orientation() if picture.format == "TIFF" else _orientation(picture)
        return orientation.upright(_pixels(picture))


def size(path: Path, page: int = 0) -> tuple[int, int]:
    with _opened(path, page) as picture:
        return picture.size if picture.format == "TIFF" else _orientation(picture).size(*picture.size)


def page_count(path: Path) -> int:
    with _opened(path) as picture:
        return int(getattr(picture, "n_frames", 1)) if picture.format == "TIFF" else 1


def is_plain(path: Path) -> bool:
    """True for an 8-bit PNG, JPEG or BMP file that is what its suffix says, and has no tags to turn it or to leak."""
    with _opened(path) as picture:
        if picture.format == "PNG":
            picture.load()  # text may follow the pixels
        return (
            PLAIN_SUFFIXES.get(path.suffix.lower()) == picture.format
            and picture.mode in ("L", "P", "RGB")
            and all(tag.startswith(_HARMLESS_TAGS) for tag in map(str, picture.info))
        )


def write_image(path: str | os.PathLike[str], image: Image) -> None:
    """The suffix gives the format. Nothing but the pixels is written."""
    with replacing(path, durable=False) as scratch:
        try:
            PIL.Image.fromarray(image).save(scratch, quality=95, compress_level=3)
        except (KeyError, TypeError, ValueError) as error:
            raise StorageError(path, f"could not be written as an image: {error}") from error


@contextmanager
def _opened(path: Path, page: int = 0) -> Iterator[PIL.ImageFile.ImageFile]:
    try:
        # Given a name, Pillow maps a TIFF into memory, and then shears it if its tag turns it sideways.
        with path.open("rb") as file, PIL.Image.open(file, formats=_FORMATS) as picture:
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


def _orientation(picture: PIL.Image.Image) -> Orientation:
    """Pillow applies a TIFF's itself. The base class's method reads the header alone, where PNG's decodes it all."""
    return Orientation.from_exif(PIL.Image.Image.getexif(picture).get(ExifTags.Base.Orientation))


def _is_deep_colour(picture: PIL.ImageFile.ImageFile) -> bool:
    """16 bits a channel, which Pillow would cut to 8."""
    layout = picture.tile[0].args if picture.tile and picture.mode in ("RGB", "RGBA") else ""
    if picture.format == "PPM":
        return isinstance(layout, tuple) and layout[1] > 255
    return picture.format in ("PNG", "TIFF") and ";16" in str(layout)


def _deep_colour(path: Path, picture: PIL.Image.Image) -> Image:
    import av

    decoder = av.CodecContext.create(str(picture.format).lower(), "r")
    assert isinstance(decoder, av.VideoCodecContext)
    return decoder.decode(av.Packet(path.read_bytes()))[0].to_ndarray(format="rgb48le")


def _pixels(picture: PIL.Image.Image) -> Image:
    if picture.mode in ("I", "F") or picture.mode.startswith("I;16"):
        values = np.asarray(picture)
        return values.astype(
            np.uint16 if picture.format == "PPM" and picture.mode == "I" else values.dtype.newbyteorder("=")
        )
    if picture.mode in ("1", "LA") or (picture.mode == "P" and _has_grey_palette(picture)):
        picture = picture.convert("L")
    return np.asarray(picture if picture.mode in ("L", "RGB") else picture.convert("RGB"))


def _has_grey_palette(picture: PIL.Image.Image) -> bool:
    palette = picture.getpalette() or []
    return palette[0::3] == palette[1::3] == palette[2::3]
