"""Videos for people to watch."""

from __future__ import annotations

import os
from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np
import PIL.Image

from aamcore.media.display import to_display
from aamcore.support.arrays import Image
from aamcore.support.atomic import replacing
from aamcore.support.errors import StorageError

_H264 = "libx264", "yuv420p", {"crf": "18", "preset": "veryfast"}
_ENCODINGS = {".mp4": _H264, ".avi": ("mpeg4", "yuv420p", {"qmax": "3"}), ".gif": ("gif", "pal8", {})}
MOVIE_SUFFIXES = tuple(_ENCODINGS)
_FEW_COLOURS = 4096


def write_video(path: str | os.PathLike[str], frames: Iterable[Image], fps: float) -> None:
    """MP4, AVI or GIF, by the suffix. Frames are encoded as they come, fitted into the size of the first."""
    suffix = Path(path).suffix.lower()
    if suffix not in _ENCODINGS:
        raise StorageError(path, f"must end in one of {', '.join(_ENCODINGS)}.")
    codec, layout, options = _ENCODINGS[suffix]
    images = iter(frames)
    if (first := next(images, None)) is None:
        raise StorageError(path, "was not written, because there are no frames.")
    # Players want even sizes.
    height, width = (side if suffix == ".gif" else side + side % 2 for side in first.shape[:2])
    try:
        with replacing(path, durable=False) as scratch, av.open(f"file:{scratch}", "w") as container:
            stream = container.add_stream(codec, Fraction(fps).limit_denominator(max(1, min(1001, int(65535 / fps)))))
            assert isinstance(stream, av.VideoStream)
            stream.width, stream.height, stream.pix_fmt, stream.options = width, height, layout, dict(options)
            stream.thread_type = "AUTO"
            for number, image in enumerate(chain([first], images)):
                picture = _picture(_fitted(to_display(image), width, height), layout)
                picture.pts = number
                container.mux(stream.encode(picture))
            container.mux(stream.encode(None))
    except av.FFmpegError as error:
        raise StorageError(path, f"could not be written: {error.strerror}") from error


def _fitted(image: Image, width: int, height: int) -> Image:
    """RGB of exactly this size: reduced if it is too large, and padded on the right and below."""
    if image.ndim == 2 or image.shape[2] == 4:
        image = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB if image.ndim == 2 else cv2.COLOR_RGBA2RGB)
    scale = min(width / image.shape[1], height / image.shape[0])
    if scale < 1:
        size = max(1, int(image.shape[1] * scale)), max(1, int(image.shape[0] * scale))
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return cv2.copyMakeBorder(image, 0, height - image.shape[0], 0, width - image.shape[1], cv2.BORDER_CONSTANT)


def _picture(image: Image, layout: str) -> av.VideoFrame:
    if layout != "pal8":
        return av.VideoFrame.from_ndarray(image, format="rgb24")
    # A palette of the frame's own colours: FFmpeg's fixed one ruins skin and grey.
    picture, methods = PIL.Image.fromarray(image), PIL.Image.Quantize
    # Only maximum coverage keeps greys smooth. On a colour photograph it is no better, and a hundred times slower.
    method = methods.MAXCOVERAGE if picture.getcolors(_FEW_COLOURS) else methods.FASTOCTREE
    indexed = picture.quantize(255, method, dither=PIL.Image.Dither.NONE)
    colours = np.reshape(indexed.getpalette() or [], (-1, 3))
    palette = np.full((256, 4), 255, np.uint8)
    palette[: len(colours), 1:] = colours
    return av.VideoFrame.from_ndarray((np.asarray(indexed), palette), format="pal8")  # type: ignore[arg-type]
