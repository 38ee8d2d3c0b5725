"""Where each frame of a video is, found by reading its packets once, without decoding them.

Headers give wrong counts and seeks land on wrong frames, so neither is believed. A packet's *ordinal* is its place
in the file; a frame's *number* is its place on the screen. B-frames make the two differ.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import av
import numpy as np

from aamcore.media.frames import DEFAULT_FPS, Renumbering
from aamcore.media.limits import MOST_FRAMES, MOST_PIXELS, check_length, check_size
from aamcore.media.video_packets import is_never_shown, unpacked
from aamcore.support.arrays import Floats, Indices
from aamcore.support.errors import MediaError

if TYPE_CHECKING:
    from av.container import InputContainer

    from aamcore.media.video_packets import Packet

MOST_REORDERING = 32
"""No codec moves a frame further than this between file order and screen order."""

# A playlist under a video's name must not make FFmpeg open other files or addresses.
_CONTAINERS = ",".join(
    av.formats_available - {"concat", "dash", "hls", "imf", "sdp", "rtp", "rtsp", "lavfi", "image2", "tty"}
)


@dataclass(frozen=True)
class Keyframe:
    ordinal: int
    number: int
    pts: int | None
    dts: int | None
    position: int | None
    size: int

    def is_in(self, packet: Packet) -> bool:
        """Neither alone will do: packets can share a position, and timestamps can repeat."""
        placed = packet.pos == self.position or None in (packet.pos, self.position)
        timed = (self.pts is not None and packet.pts == self.pts) or (self.dts is not None and packet.dts == self.dts)
        return packet.size == self.size and placed and timed


@dataclass(frozen=True)
class VideoIndex:
    numbers: Indices
    """Each packet's frame number; -1 for one that is decoded but never shown, or is a frame's second field."""
    counted: bool
    """The timestamps do not give the screen order (AVI, raw streams), so frames are counted as they are decoded."""
    keyframes: list[Keyframe]
    times: Floats
    renumbering: Renumbering | None = None


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (av.FFmpegError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is damaged, cut off, or not a video"
        raise MediaError(path, f"cannot be read as a video: {cause}.") from error


def open_video(path: Path) -> tuple[InputContainer, av.VideoStream]:
    options = {"protocol_whitelist": "file", "format_whitelist": _CONTAINERS, "max_pixels": str(MOST_PIXELS)}
    container = av.open(f"file:{path}", options=options, metadata_errors="replace")
    try:
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            raise MediaError(path, "holds no video that can be decoded.")
        check_size(path, stream.width, stream.height)
        stream.codec_context.options = {"max_pixels": str(MOST_PIXELS)}  # a later picture may claim more
    except BaseException:
        container.close()
        raise
    return container, stream


def packets(container: InputContainer, stream: av.VideoStream) -> Iterator[Packet]:
    """From where the file stands, until it ends or breaks off."""
    # PyAV raises IndexError after the last packet of a file in which a new stream appeared.
    with suppress(av.InvalidDataError, av.EOFError, IndexError):
        stored = (packet for packet in container.demux(stream) if packet.size)
        yield from unpacked(stored) if stream.codec_context.name == "mpeg4" else stored


def decode(stream: av.VideoStream, labelled: Iterable[tuple[int, Packet]]) -> Iterator[av.VideoFrame]:
    """Each picture comes out with its packet's ordinal in place of a timestamp."""
    for ordinal, packet in labelled:
        packet.pts = packet.dts = ordinal
        with suppress(av.FFmpegError):  # a damaged packet costs one picture, not the rest of the video
            yield from stream.decode(packet)
    with suppress(av.FFmpegError):
        yield from stream.decode(None)


@dataclass(frozen=True)
class _Packets:
    """What one pass through a file learns. Packets are given by their ordinals."""

    seconds: Floats
    keys: list[Keyframe]
    """Their frame numbers are still to be found."""
    first: int
    """The packet of the first picture that is decoded: a clip may begin in mid-sequence."""
    discarded: list[int]
    """Hidden by the container's edit list."""
    halves: set[int]
    """Second fields."""
    never_shown: list[int]
    was_packed: bool
    reorders: bool
    fps: float


def build_index(path: Path, first: av.VideoFrame) -> VideoIndex:
    """`first` is the first picture that `decode` gives."""
    found = _read_packets(path, first)
    index, pictureless = _numbered(found, []), found.never_shown
    if index.counted:  # timestamps, which would have shown the frames that a cut has orphaned, are of no use
        pictureless = pictureless + _orphans(path)
    pictureless = [ordinal for ordinal in pictureless if ordinal < len(index.numbers) and index.numbers[ordinal] >= 0]
    if found.was_packed:
        renumbering = Renumbering("it often showed the frame before or after, as this video packs its B-frames")
        return replace(_numbered(found, pictureless), renumbering=renumbering)
    if not pictureless:
        return index
    mended, shown = _numbered(found, pictureless), index.numbers >= 0
    today = np.maximum.accumulate(mended.numbers[shown][np.argsort(index.numbers[shown])])
    renumbering = Renumbering("it counted packets of this video that give no picture", None if index.counted else today)
    return replace(mended, renumbering=renumbering)


def _read_packets(path: Path, first: av.VideoFrame) -> _Packets:
    first_ordinal = first.pts or 0
    halves = _second_fields(path, first_ordinal) if first.interlaced_frame else set()
    container, stream = open_video(path)
    with container:
        stamps: list[float] = []
        discarded, never_shown, keys, cut_off, was_packed = [], [], [], False, False
        codec = stream.codec_context.name
        for ordinal, packet in enumerate(packets(container, stream)):
            if ordinal == MOST_FRAMES:
                check_length(path, ordinal + 1)
            stamps.append(stamps[-1] + 0.5 if ordinal in halves else np.nan if packet.pts is None else packet.pts)
            cut_off = packet.is_corrupt
            was_packed = was_packed or (codec == "mpeg4" and packet.time_base is None)  # made by `unpacked`
            if packet.is_discard:
                discarded.append(ordinal)
            if is_never_shown(codec, packet):
                never_shown.append(ordinal)
            elif (packet.is_keyframe or not ordinal) and ordinal not in halves:
                keys.append(Keyframe(ordinal, 0, packet.pts, packet.dts, packet.pos, packet.size))
        if cut_off and len(stamps) > first_ordinal + 1:
            stamps.pop()
        seconds = np.array(stamps, np.float64) * float(stream.time_base or 0)
        reorders, fps = stream.codec_context.has_b_frames or was_packed, float(stream.guessed_rate or DEFAULT_FPS)
    return _Packets(seconds, keys, first_ordinal, discarded, halves, never_shown, was_packed, reorders, fps)


def _numbered(found: _Packets, pictureless: list[int]) -> VideoIndex:
    """The index, in which the `pictureless` packets and their timestamps count for nothing."""
    kept = np.delete(np.arange(len(found.seconds)), pictureless)
    order = kept[np.argsort(found.seconds[kept], kind="stable")]
    steps = np.diff(found.seconds[order])
    timed = bool((steps > 0 if found.reorders else steps >= 0).all() and np.abs(order - kept).max() <= MOST_REORDERING)
    counted = bool(found.reorders and not found.discarded and (not timed or (order == kept).all()))
    places = np.full(len(found.seconds), -1)
    places[order if timed else kept] = np.arange(len(kept))
    shown = places >= (0 if counted else max(places[found.first], 0))
    shown[[ordinal for ordinal in (*found.discarded, *found.halves) if ordinal < len(shown)]] = False
    shown_before = np.searchsorted(np.sort(places[shown]), places)
    times = np.sort(found.seconds[shown]) if timed else np.arange(shown.sum()) / found.fps
    keyframes = [replace(key, number=int(shown_before[key.ordinal])) for key in found.keys if key.ordinal < len(shown)]
    return VideoIndex(np.where(shown, shown_before, -1), counted, keyframes, times - times[0])


def _orphans(path: Path) -> list[int]:
    """The packets at the start that give no picture, because they were built from frames that were trimmed off."""
    container, stream = open_video(path)
    with container:
        given: list[int | None] = []
        opening = takewhile(lambda _: len(given) < 2, enumerate(packets(container, stream)))
        for picture in decode(stream, opening):
            given.append(picture.pts)
    second = sorted(ordinal or 0 for ordinal in given)[:2][-1]
    return [ordinal for ordinal in range(second) if ordinal not in given]


def _second_fields(path: Path, first_ordinal: int) -> set[int]:
    """Camcorders and broadcasters give each field of an interlaced H.264 frame a packet that lasts half a frame."""
    container, stream = open_video(path)
    with container:
        if stream.codec_context.name != "h264":
            return set()
        frames_a_tick = float((stream.time_base or 0) * (stream.codec_context.framerate or 0))
        halves, awaited, after_key = set(), False, False
        for ordinal, packet in enumerate(islice(packets(container, stream), MOST_FRAMES)):
            is_field = 0 < (packet.duration or 0) * frames_a_tick < 0.75
            starts_anew = ordinal == first_ordinal or (packet.is_keyframe and not after_key)  # in case one was lost
            if is_field and awaited and not starts_anew:
                halves.add(ordinal)
            awaited, after_key = is_field and ordinal not in halves, packet.is_keyframe
    if not halves:
        return halves
    # Whole frames that were given a higher rate look the same, until they are decoded.
    container, stream = open_video(path)
    with container:
        opening = islice(enumerate(packets(container, stream)), first_ordinal + MOST_REORDERING // 2)
        return set() if any(picture.pts in halves for picture in decode(stream, opening)) else halves
