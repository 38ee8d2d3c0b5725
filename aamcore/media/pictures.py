"""The image formats that Pillow reads, turned upright and kept in their own bit depth."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import cast

import numpy as np
import PIL.Image
import PIL.ImageFile
from PIL import ExifTags
from PIL.TiffImagePlugin import II, MM, OPEN_INFO, TiffImageFile

from aamcore.media.limits import MOST_PIXELS, check_length, check_size
from aamcore.media.orientation import Orientation
from aamcore.support.arrays import Image
from aamcore.support.atomic import replacing
from aamcore.support.errors import AamError, LimitError, MediaError, StorageError

# Pillow knows many more, and hands some of them (EPS) to other programs.
_FORMATS = ("PNG", "JPEG", "BMP", "PPM", "TIFF", "GIF", "WEBP")
_WHITE_IS_ZERO = 0
_BACKDROP = "grey"
"""Behind transparent pixels, so that both black and white drawings show, and what was erased does not."""
_HARMLESS_TAGS = ("jfif", "adobe", "progress", "dpi", "aspect", "gamma", "srgb", "chromaticity", "icc_", "compression")

PLAIN_SUFFIXES = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".bmp": "BMP"}
"""What nearly every program can open."""

# Pillow can unpack numpy's float64, but does not list it among the kinds of TIFF.
OPEN_INFO.setdefault((II, 1, (3,), 1, (64,), ()), ("F", "F;64F"))
OPEN_INFO.setdefault((MM, 1, (3,), 1, (64,), ()), ("F", "F;64BF"))
# `check_size` refuses large images. Pillow would warn of those that are half as large.
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)


class PictureFile:
    """An open file, for one thread at a time. It remembers where the pages of a TIFF stack are."""

    spacing = None
    fps = None

    def __init__(self, path: Path) -> None:
        self._path = path
        with _reading(path), ExitStack() as resources:
            # Given a name, Pillow maps a TIFF into memory, and then shears it if its tag turns it sideways.
            self._picture = PIL.Image.open(resources.enter_context(path.open("rb")), formats=_FORMATS)
            self.close = resources.pop_all().close

    def read(self, page: int) -> Image:
        with self._at(page) as picture:
            if _is_deep_colour(picture) and isinstance(picture, TiffImageFile) and picture.is_animated:
                return _deep_colour_page(self._path, page)
            if _is_deep_colour(picture) and not getattr(picture, "is_animated", False):
                return _orientation(picture).upright(_deep_colour(self._path, picture))
            return self._still_to_turn().upright(_pixels(picture))

    def size(self, page: int) -> tuple[int, int]:
        with self._at(page) as picture:
            return self._still_to_turn().size(*picture.size)

    def count_pages(self) -> int:
        """A scanner's thumbnail and the levels of a pyramid are not pages."""
        pages = 1
        while isinstance(self._picture, TiffImageFile):
            try:
                with self._at(pages):
                    if self._picture.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & 1:
                        break
            except MediaError:  # the end, or where the file was cut off
                break
            check_length(self._path, pages := pages + 1)
        return pages

    def is_plain(self) -> bool:
        with self._at(0) as picture:
            if picture.format == "PNG":
                picture.load()  # text may follow the pixels
            return (
                PLAIN_SUFFIXES.get(self._path.suffix.lower()) == picture.format
                and picture.mode in ("L", "P", "RGB")
                and all(tag.startswith(_HARMLESS_TAGS) for tag in map(str, picture.info))
            )

    def _still_to_turn(self) -> Orientation:
        """Pillow turns a TIFF itself."""
        return Orientation() if self._picture.format == "TIFF" else _orientation(self._picture)

    @contextmanager
    def _at(self, page: int) -> Iterator[PIL.ImageFile.ImageFile]:
        with _reading(self._path):
            self._picture.seek(page)
            check_size(self._path, *self._picture.size)
            yield self._picture


def write_image(path: str | os.PathLike[str], image: Image) -> None:
    """The suffix gives the format. Nothing but the pixels is written."""
    with replacing(path, durable=False) as scratch:
        try:
            PIL.Image.fromarray(image).save(scratch, quality=95, compress_level=3)
        except (KeyError, TypeError, ValueError) as error:
            raise StorageError(path, f"could not be written as an image: {error}") from error


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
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
    """The base class's method reads the header alone, where PNG's decodes it all."""
    return Orientation.from_exif(PIL.Image.Image.getexif(picture).get(ExifTags.Base.Orientation))


def _is_deep_colour(picture: PIL.ImageFile.ImageFile) -> bool:
    """16 bits a channel, which Pillow would cut to 8."""
    layout = picture.tile[0].args if picture.tile and picture.mode in ("RGB", "RGBA") else ""
    if picture.format == "PPM":
        return isinstance(layout, tuple) and layout[1] > 255
    return ";16" in str(layout) and picture.format in ("PNG", "TIFF")


def _deep_colour(path: Path, picture: PIL.Image.Image) -> Image:
    import av

    decoder = av.CodecContext.create(str(picture.format).lower(), "r")
    assert isinstance(decoder, av.VideoCodecContext)
    return decoder.decode(av.Packet(path.read_bytes()))[0].to_ndarray(format="rgb48le")


def _deep_colour_page(path: Path, page: int) -> Image:
    """FFmpeg reads only a TIFF's first page. Pillow gives the high bytes, or told the wrong byte order, the low."""

    def byte_of_each(low: bool) -> Image:
        with path.open("rb") as file, TiffImageFile(file) as picture:
            picture.seek(page)
            for place, tile in enumerate(picture.tile if low else ()):
                layout, *rest = cast(tuple[str, ...], tile.args)
                picture.tile[place] = tile._replace(args=(layout[:-1] + ("L" if layout[-1] == "B" else "B"), *rest))
            return np.asarray(picture)[..., :3].astype(np.uint16)

    return np.asarray(byte_of_each(low=False) << 8 | byte_of_each(low=True))


def _pixels(picture: PIL.Image.Image) -> Image:
    if picture.mode in ("I", "F") or picture.mode.startswith("I;16"):
        values = np.asarray(picture)
        if isinstance(picture, TiffImageFile) and picture.mode.startswith("I;16"):
            values = (
                ~values if picture.tag_v2.get(ExifTags.Base.PhotometricInterpretation) == _WHITE_IS_ZERO else values
            )
        return values.astype(
            np.uint16 if picture.format == "PPM" and picture.mode == "I" else values.dtype.newbyteorder("=")
        )
    is_grey = picture.mode in ("1", "L", "LA") or (picture.mode == "P" and _has_grey_palette(picture))
    if picture.has_transparency_data and picture.format in ("PNG", "WEBP", "GIF"):  # elsewhere it may not be opacity
        picture = PIL.Image.alpha_composite(PIL.Image.new("RGBA", picture.size, _BACKDROP), picture.convert("RGBA"))
    mode = "L" if is_grey else "RGB"
    return np.asarray(picture if picture.mode == mode else picture.convert(mode))


def _has_grey_palette(picture: PIL.Image.Image) -> bool:
    palette = picture.getpalette() or []
    return palette[0::3] == palette[1::3] == palette[2::3]
