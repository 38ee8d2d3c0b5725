"""TIFF as cameras, microscopes and ImageJ write it. The channels of one time point and slice make one frame."""

from __future__ import annotations

import logging
import math
import re
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import PIL.Image
import tifffile
from tifffile import COMPRESSION, PHOTOMETRIC

from aamcore.media.frames import Renumbering
from aamcore.media.image_file import ImageFile, decoding
from aamcore.media.limits import check_length, check_size
from aamcore.media.orientation import Orientation
from aamcore.support.arrays import Array, Floats, Image
from aamcore.support.errors import MediaError

_MOST_CHANNELS = 7
"""As in an ImageJ composite. More are a stack that a script saved without naming its axes."""
_PILLOW_MODES = {PHOTOMETRIC.SEPARATED: "CMYK", PHOTOMETRIC.YCBCR: "YCbCr", PHOTOMETRIC.CIELAB: "LAB"}
_OME_COLOUR = re.compile(r'<(?:\w+:)?Channel\b[^<>]*\bColor="(-?\d+)"')
_SECONDS = {"sec": 1, "s": 1, "ms": 1e-3, "msec": 1e-3, "min": 60, "h": 3600, "hr": 3600}

# It logs each oddity that it gets past, and raises on the rest.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


class _Frame(NamedTuple):
    series: Any
    """None where the file is only a run of pages."""
    planes: list[int]
    """One for each channel: places in the series, or else in the file."""


class TiffFile(ImageFile):
    def __init__(self, path: Path) -> None:
        self._path = path
        with decoding(path, "TIFF"):
            # OME and Micro-Manager metadata may name other files, which are not opened.
            self._file: Any = tifffile.TiffFile(path, _multifile=False, is_mmstack=False, is_ndtiff=False)

    def close(self) -> None:
        self._file.close()

    def count_frames(self) -> int:
        with decoding(self._path, "TIFF"):
            return len(self._frames)

    def size(self, frame: int) -> tuple[int, int]:
        with decoding(self._path, "TIFF"):
            header = self._header(frame)
            return _orientation(header).size(header.imagewidth, header.imagelength)

    def read(self, frame: int) -> Image:
        with decoding(self._path, "TIFF"):
            header, (series, planes) = self._header(frame), self._frames[frame]
            if len(planes) == 1:
                pixels = _pixels(self._samples(series, planes[0], header), header, self._primaries)
            else:
                pixels = _rgb([self._samples(series, plane, header)[..., 0] for plane in planes[:3]], self._primaries)
            # OpenCV, which filters and turns images, takes no other types.
            usable = (np.uint8, np.uint16, np.float32, *((np.int16, np.int32) if pixels.ndim == 2 else ()))
            return _orientation(header).upright(pixels if pixels.dtype in usable else pixels.astype(np.float32))

    def times(self) -> Floats | None:
        with decoding(self._path, "TIFF"):
            fields = self._file.imagej_metadata or {}
            interval = fields.get("finterval", 0) * _SECONDS.get(fields.get("tunit", "sec"), 0)
            slices = fields.get("slices", 1) if "frames" in fields else 1
            return np.arange(len(self._frames)) // slices * float(interval) if interval > 0 else None

    def imagej_scale(self) -> tuple[float, float] | None:
        with decoding(self._path, "TIFF"):
            header = self._header(0)
            x, y = header.resolution
            # To ImageJ, 72 dots an inch means that the resolution is unknown.
            printed = "ResolutionUnit" in header.tags and header.resolutionunit > 1 and x != 72
            stated = printed or "unit" in (self._file.imagej_metadata or {})
            return (1 / x, 1 / y) if stated and x > 0 and y > 0 else None

    def renumbering(self) -> Renumbering | None:
        """Release 0.1 took each page for a frame, up to the first thumbnail."""
        with decoding(self._path, "TIFF"):
            pages = self._file.pages
            count = next((place for place in range(1, len(pages)) if pages[place].keyframe.is_reduced), len(pages))
            today = np.full(count, -1)
            for frame, (series, planes) in enumerate(self._frames):
                stored = planes if series is None else [_page_number(series, plane) for plane in planes]
                today[[page for page in stored if 0 <= page < count]] = frame
        if np.array_equal(today, np.arange(len(self._frames))):
            return None
        return Renumbering("it took each page of this TIFF file for a frame", today)

    @cached_property
    def _frames(self) -> list[_Frame]:
        check_length(self._path, len(self._file.pages))
        series = self._file.series
        if series[0].kind in ("generic", "uniform") or (series[0].kind == "shaped" and len(series) > 1):
            pages = [place for place, page in enumerate(self._file.pages) if not page.keyframe.subfiletype & 5]
            return [_Frame(None, [place]) for place in pages or [0]]  # not thumbnails, pyramids or masks
        # OME's further series are stage positions. Those of a slide scanner are photographs of the slide's label.
        series = series if series[0].kind == "ome" else series[:1]
        check_length(self._path, sum(one.size // one.keyframe.size for one in series))
        return [_Frame(one, planes) for one in series for planes in _channels_by_frame(one)]

    @cached_property
    def _primaries(self) -> list[int]:
        """Which of red, green and blue each channel is: as the file says, if it gives each a primary of its own."""
        colours = [
            table[:, -1].tolist() for table in (self._file.imagej_metadata or {}).get("LUTs", ()) if table.ndim > 1
        ]
        stated = _OME_COLOUR.findall(self._file.ome_metadata or "")
        colours = colours or [[int(word) >> shift & 255 for shift in (24, 16, 8)] for word in stated]
        primaries = [int(np.argmax(colour)) for colour in colours[:3] if np.count_nonzero(colour) == 1]
        return primaries if len(set(primaries)) == len(colours[:3]) > 1 else [0, 1, 2]

    def _header(self, frame: int) -> Any:
        series, planes = self._frames[frame]
        header = self._file.pages[planes[0]].keyframe if series is None else series.keyframe
        check_size(self._path, header.imagewidth, header.imagelength)
        check_size(self._path, header.size // 4, 1)
        return header

    def _samples(self, series: Any, plane: int, header: Any) -> Array:
        """(h, w, samples)"""
        if series is not None and series.is_truncated:  # one directory, and every plane after it
            self._file.filehandle.seek(series.dataoffset + plane * header.nbytes)
            stored = self._file.filehandle.read_array(self._file.byteorder + header.dtype.char, header.size)
        elif (page := (self._file.pages if series is None else series)[plane]) is None:
            raise MediaError(self._path, "does not hold this frame: it is in another file of the series.")
        else:
            stored = page.asarray()
        separate, _, height, width, _ = header.shaped
        planes = stored.reshape(header.shaped)[:, 0]
        return np.asarray(np.moveaxis(planes, 0, -1).reshape(height, width, -1) if separate > 1 else planes[0])


def _channels_by_frame(series: Any) -> list[list[int]]:
    count = series.size // series.keyframe.size
    depth = next(depth for depth in range(series.ndim + 1) if math.prod(series.shape[:depth]) == count)
    planes, axis = np.arange(count).reshape(series.shape[:depth]), series.axes[:depth].find("C")
    channels = planes.shape[axis] if axis >= 0 and series.keyframe.samplesperpixel == 1 else 1
    if not 1 < channels <= (_MOST_CHANNELS if channels < count else 4):
        return [[plane] for plane in range(count)]
    return list(np.moveaxis(planes, axis, -1).reshape(-1, channels).tolist())


def _page_number(series: Any, plane: int) -> int:
    page = None if series.is_truncated and plane else series[plane]
    return -1 if page is None else int(page.index)


def _orientation(header: Any) -> Orientation:
    return Orientation.from_exif(header.tags.valueof("Orientation"))


def _rgb(channels: list[Array], primaries: list[int]) -> Image:
    image = np.zeros((*channels[0].shape, 3), channels[0].dtype)
    for channel, primary in zip(channels, primaries, strict=False):
        image[..., primary] = channel
    return image


def _pixels(samples: Array, header: Any, primaries: list[int]) -> Image:
    """Grey or RGB, in which higher is brighter."""
    kind, first = header.photometric, samples[..., 0]
    if kind == PHOTOMETRIC.PALETTE and header.bitspersample <= 8:
        palette = header.colormap.T >> 8 if header.colormap.max() > 255 else header.colormap.T
        is_grey = (palette == palette[:, :1]).all()
        return np.asarray((palette[:, 0] if is_grey else palette).astype(np.uint8)[first.astype(np.uint8)])
    is_jpeg = header.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG)  # whose decoder gives RGB
    if kind in _PILLOW_MODES and not (kind == PHOTOMETRIC.YCBCR and is_jpeg):
        bands = samples[..., : 3 + (kind == PHOTOMETRIC.SEPARATED)] >> 8 * (samples.itemsize - 1)
        picture = PIL.Image.frombytes(_PILLOW_MODES[kind], first.shape[::-1], bands.astype(np.uint8).tobytes())
        return np.asarray(picture.convert("RGB"))
    colours = samples.shape[2] - sum(extra > 0 for extra in header.extrasamples)  # less opacity
    if colours > 1:
        return _rgb(list(np.moveaxis(samples[..., : min(colours, 3)], -1, 0)), primaries if kind < 2 else [0, 1, 2])
    if header.bitspersample < 8:
        first = first.astype(np.uint8) * np.uint8(255 // (2**header.bitspersample - 1))
    if kind == PHOTOMETRIC.MINISWHITE and first.dtype.kind == "u":
        return np.asarray(2 ** max(header.bitspersample, 8) - 1 - first)
    return first
