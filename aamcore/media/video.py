"""Any video that FFmpeg decodes: upright, in its own bit depth, and always the frame that decoding in order gives."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from aamcore.media import video_colour
from aamcore.media.frames import DEFAULT_FPS, Frames, Renumbering
from aamcore.media.limits import CACHE_BYTES
from aamcore.media.orientation import Orientation
from aamcore.media.video_decoder import Decoder
from aamcore.media.video_index import VideoIndex, build_index, decode, open_video, packets, reading
from aamcore.support.arrays import Image
from aamcore.support.errors import MediaError

_STEP = 12
"""A request this close behind the last one is taken for stepping backwards, rather than a jump."""


class Look:
    """How a video's pictures become images. The first picture decides for all."""

    def __init__(self, first: av.VideoFrame) -> None:
        self._width, self._height = first.width, first.height
        matrix = first.side_data.get("DISPLAYMATRIX")
        self._orientation = Orientation.from_matrix(np.frombuffer(matrix, np.int32)) if matrix else Orientation()
        self.size = self._orientation.size(first.width, first.height)
        self.bytes = sum(plane.buffer_size for plane in first.planes)
        bits = first.format.components[0].bits
        is_grey = first.format.name.startswith(("gray", "ya", "mono"))
        self._grey = "gray" if bits <= 8 else f"gray{bits}le" if is_grey and bits in (10, 12) else "gray16le"
        self._full = self._grey if is_grey else "rgb24" if bits <= 8 else "rgb48le"
        self._matrix, self._transfer = first.colorspace, first.color_trc

    def image(self, picture: av.VideoFrame, converter: VideoReformatter, grey: bool) -> Image:
        layout = self._grey if grey else self._full
        if self._matrix not in video_colour.CONVERTED_BY_FFMPEG:
            picture.colorspace = Colorspace.BT2020  # the nearest, and the brightness is the same in all
            if "rgb" in layout and self._matrix in video_colour.CONVERTED_HERE:
                return self._orientation.upright(self._rgb(picture, converter))
        converted = converter.reformat(picture, self._width, self._height, layout, threads=1)
        plane, dtype = converted.planes[0], np.dtype("u1" if layout in ("gray", "rgb24") else "<u2")
        rows = np.frombuffer(memoryview(plane), dtype).reshape(self._height, -1)
        pixels = rows[:, : 3 * self._width].reshape(self._height, -1, 3) if "rgb" in layout else rows[:, : self._width]
        return self._orientation.upright(pixels)

    def _rgb(self, picture: av.VideoFrame, converter: VideoReformatter) -> Image:
        size = self._width, self._height
        full = converter.reformat(picture, *size, "yuv444p16le", dst_color_range=ColorRange.JPEG, threads=1)
        planes = [np.frombuffer(memoryview(plane), "<u2").reshape(self._height, -1) for plane in full.planes]
        encoded = np.dstack(planes)[:, : self._width] / np.float32(65535) - np.array([0, 0.5, 0.5], np.float32)
        white, dtype = (255, "u1") if self._full == "rgb24" else (65535, "u2")
        rgb = video_colour.to_rgb(encoded, self._matrix, self._transfer)
        return np.asarray(np.rint(rgb * white), dtype)


class Reader:
    """A decoder and the pictures that it passed most recently, for one thread at a time."""

    def __init__(self, path: Path, index: VideoIndex, look: Look, cache_bytes: int) -> None:
        self._path, self._look = path, look
        self._decoder, self._converter = Decoder(path, index), VideoReformatter()
        self._cache: OrderedDict[int, av.VideoFrame] = OrderedDict()
        self._capacity = min(max(cache_bytes // look.bytes, 3), 1000)
        self._previous = 0

    def image(self, number: int, grey: bool = False) -> Image:
        backwards, self._previous = 0 < self._previous - number <= _STEP, number
        # A frame with no picture of its own shows the one before, as it does in a player.
        for wanted in range(number, max(number - _STEP, -1), -1):
            if wanted not in self._cache:
                self._decode_to(wanted, wanted - self._capacity if backwards else wanted)
            if wanted in self._cache:
                return self._look.image(self._cache[wanted], self._converter, grey)
        raise MediaError(self._path, f"is damaged at frame {number}.")

    def close(self) -> None:
        self._decoder.close()

    def _decode_to(self, wanted: int, needed_from: int) -> None:
        for number, picture in self._decoder.run_to(wanted, needed_from=needed_from):
            if number < needed_from - _STEP:
                continue  # the decoder can use its memory again, which is much quicker than fresh memory
            self._cache[number] = picture
            self._cache.move_to_end(number)
            if len(self._cache) > self._capacity:
                self._cache.popitem(last=False)


class SharedReader:
    """A reader for any thread, which opens when it is needed."""

    def __init__(self, opened: Callable[[], Reader]) -> None:
        self._opened, self._lock = opened, threading.Lock()
        self._reader: Reader | None = None

    def image(self, number: int) -> Image:
        with self._lock:
            self._reader = self._reader or self._opened()
            return self._reader.image(number)

    def close(self) -> None:
        with self._lock:
            if self._reader:
                self._reader.close()
            self._reader = None


class Video(Frames):
    is_sequence = True

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        first = first_picture(path)
        with reading(path):
            self._look, self._index = Look(first), build_index(path, first)
        duration = float(self._index.times[-1])
        self.fps = (len(self) - 1) / duration if duration > 0 else DEFAULT_FPS
        self._foreground, self._background = (
            SharedReader(partial(Reader, path, self._index, self._look, cache_bytes))
            for cache_bytes in (CACHE_BYTES, 0)
        )

    def __len__(self) -> int:
        return len(self._index.times)

    def size(self, index: int) -> tuple[int, int]:
        return self._look.size

    def time(self, index: int) -> float:
        return float(self._index.times[index])

    def is_timed(self, index: int) -> bool:
        return True

    def renumbering(self, index: int) -> Renumbering | None:
        return self._index.renumbering

    def _read(self, index: int) -> Image:
        with reading(self.path):
            return self._foreground.image(index)

    def read_in_background(self, index: int) -> Image:
        with reading(self.path):
            return self._background.image(range(len(self))[index])

    def stream(self, indices: range, grey: bool = False) -> Iterator[tuple[int, Image]]:
        if indices and not (0 <= indices[0] < len(self) and 0 <= indices[-1] < len(self)):
            raise IndexError(f"{self.path.name} has {len(self)} frames, and {indices} goes beyond them.")
        cache_bytes = CACHE_BYTES if indices.step < 0 else 0
        with reading(self.path), closing(Reader(self.path, self._index, self._look, cache_bytes)) as reader:
            for index in indices:
                yield index, reader.image(index, grey)

    def close(self) -> None:
        self._foreground.close()
        self._background.close()


def first_picture(path: Path) -> av.VideoFrame:
    with reading(path):
        container, stream = open_video(path)
        with container:
            picture = next(decode(stream, enumerate(packets(container, stream))), None)
    if picture is None:
        raise MediaError(path, "holds no frame that can be decoded.")
    return picture
