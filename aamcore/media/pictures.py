"""The image formats that Pillow reads, turned upright and kept in their own bit depth."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageFile
from PIL import ExifTags

from aamcore.media.image_file import ImageFile, decoding
from aamcore.media.limits import MOST_PIXELS, check_size
from aamcore.media.orientation import Orientation
from aamcore.support.arrays import Image
from aamcore.support.atomic import replacing
from aamcore.support.errors import LimitError, MediaError, StorageError

# Pillow knows many more, and hands some of them (EPS) to other programs.
_FORMATS = ("PNG", "JPEG", "BMP", "PPM", "GIF", "WEBP")
_BACKDROP = "grey"
"""Behind transparent pixels, so that both black and white drawings show, and what was erased does not."""
_BAND_PIXELS = 2**18
_HARMLESS_TAGS = ("jfif", "adobe", "progress", "dpi", "aspect", "gamma", "srgb", "chromaticity", "icc_", "compression")

PLAIN_SUFFIXES = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".bmp": "BMP"}
"""What nearly every program can open."""

# `check_size` refuses large images. Pillow would warn of those that are half as large.
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)


class PictureFile(ImageFile):
    def __init__(self, path: Path) -> None:
        self._path = path
        with _reading(path), ExitStack() as resources:
            self._picture = resources.enter_context(PIL.Image.open(path, formats=_FORMATS))
            check_size(path, *self._picture.size)
            self._resources = resources.pop_all()

    def close(self) -> None:
        self._resources.close()

    def read(self, frame: int) -> Image:
        picture = self._picture
        with _reading(self._path):
            is_deep = _is_deep_colour(picture) and not getattr(picture, "is_animated", False)
            return _orientation(picture).upright(_deep_colour(self._path, picture) if is_deep else _pixels(picture))

    def preview(self, side: int) -> Image:
        with _reading(self._path):
            self._picture.draft(None, (side, side))
        return self.read(0)

    def size(self, frame: int) -> tuple[int, int]:
        with _reading(self._path):
            return _orientation(self._picture).size(*self._picture.size)

    def is_plain(self) -> bool:
        picture = self._picture
        with _reading(self._path):
            if picture.format == "PNG":
                picture.load()  # text may follow the pixels
            return (
                PLAIN_SUFFIXES.get(self._path.suffix.lower()) == picture.format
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
def _reading(path: Path) -> Iterator[None]:
    with decoding(path, "an image"):
        try:
            yield
        except PIL.Image.DecompressionBombError as error:
            raise LimitError(path, f"is larger than the limit of {MOST_PIXELS // 10**6} megapixels.") from error
        except PIL.UnidentifiedImageError as error:
            cause = "is not an image of a kind that can be read." if path.stat().st_size else "is empty."
            raise MediaError(path, cause) from error


def _orientation(picture: PIL.Image.Image) -> Orientation:
    """The base class's method reads the header alone, where PNG's decodes it all."""
    return Orientation.from_exif(PIL.Image.Image.getexif(picture).get(ExifTags.Base.Orientation))


def _is_deep_colour(picture: PIL.ImageFile.ImageFile) -> bool:
    """16 bits a channel, which Pillow would cut to 8."""
    layout = picture.tile[0].args if picture.tile and picture.mode in ("RGB", "RGBA") else ""
    if picture.format == "PPM":
        return isinstance(layout, tuple) and layout[1] > 255
    return ";16" in str(layout) and picture.format == "PNG"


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
    is_grey = picture.mode in ("1", "L", "LA") or (picture.mode == "P" and _has_grey_palette(picture))
    if picture.has_transparency_data and picture.format in ("PNG", "WEBP", "GIF"):  # elsewhere it may not be opacity
        picture = PIL.Image.alpha_composite(PIL.Image.new("RGBA", picture.size, _BACKDROP), picture.convert("RGBA"))
    mode = "L" if is_grey else "RGB"
    return _in_bands(picture, mode)


def _in_bands(picture: PIL.Image.Image, mode: str) -> Image:
    """Converting a whole picture to an array would hold two more copies of it."""
    width, height = picture.size
    pixels, rows = np.empty((height, width, 3)[: 2 + (mode == "RGB")], np.uint8), max(_BAND_PIXELS // width, 1)
    for top in range(0, height, rows):
        band = picture.crop((0, top, width, min(top + rows, height)))
        pixels[top : top + rows] = np.asarray(band if band.mode == mode else band.convert(mode))
    return pixels


def _has_grey_palette(picture: PIL.Image.Image) -> bool:
    palette = picture.getpalette() or []
    return palette[0::3] == palette[1::3] == palette[2::3]
