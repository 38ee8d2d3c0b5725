"""Decoding from any frame onwards, with each picture's true number."""

from __future__ import annotations

from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import av

from aamcore.media.video_index import MOST_REORDERING, Keyframe, VideoIndex, decode, open_video, packets

if TYPE_CHECKING:
    from aamcore.media.video_packets import Packet

Numbered = tuple[int, av.VideoFrame]

_SMALL_PICTURE = 500_000


class Decoder:
    """An open file and a place in it, for one thread at a time."""

    def __init__(self, path: Path, index: VideoIndex) -> None:
        self._path, self._index = path, index
        self._pictures: Iterator[Numbered] = iter(())
        self._last: int | None = None
        self._needed_from = 0
        self._open()

    def close(self) -> None:
        self._container.close()

    def run_to(self, number: int, *, needed_from: int) -> Iterator[Numbered]:
        """The pictures up to `number`, or to the next one if it has none. Those before `needed_from` may be skipped."""
        key = max(bisect_right(self._index.keyframes, number, key=lambda keyframe: keyframe.number) - 1, 0)
        if self._last is None or not self._index.keyframes[key].number - 2 <= self._last < number:
            self._start(key)
        self._needed_from = needed_from
        fresh = self._last is None
        while (picture := next(self._pictures, None)) is not None:
            if fresh and picture[0] > number and key > 0:
                key -= 1  # the frame is shown before its keyframe, and is built from the one before that
                self._start(key)
                continue
            fresh, self._last = False, picture[0]
            yield picture
            if picture[0] >= number:
                return
        self._last = None

    def _open(self) -> None:
        self._container, self._stream = open_video(self._path)
        # Handing a small picture from thread to thread takes longer than decoding it.
        self._stream.thread_type = "AUTO" if self._stream.width * self._stream.height > _SMALL_PICTURE else "NONE"

    def _start(self, key: int) -> None:
        keyframe = self._index.keyframes[key]
        pictures = decode(self._stream_at(keyframe, key), self._thinned(enumerate(self._packets, keyframe.ordinal)))
        self._last = None
        self._pictures = self._counted(pictures, keyframe) if self._index.counted else self._timed(pictures, keyframe)

    def _stream_at(self, keyframe: Keyframe, key: int) -> av.VideoStream:
        """Seek to the keyframe's own packet, starting further back each time that a seek overshoots."""
        for back in (0, 1, 4):
            earlier = self._index.keyframes[max(key - back, 0)]
            stamp = earlier.pts if earlier.pts is not None else earlier.dts
            if stamp is None:
                break
            with suppress(av.FFmpegError):
                self._container.seek(stamp, stream=self._stream)
                ahead = packets(self._container, self._stream)
                reach = keyframe.ordinal - self._index.keyframes[max(key - back - 1, 0)].ordinal + MOST_REORDERING
                found = next(filter(keyframe.is_in, islice(ahead, reach)), None)
                if found is not None:
                    self._packets: Iterator[Packet] = chain([found], ahead)
                    return self._stream
        self.close()
        self._open()
        self._packets = islice(packets(self._container, self._stream), keyframe.ordinal, None)
        return self._stream

    def _thinned(self, labelled: Iterable[tuple[int, Packet]]) -> Iterator[tuple[int, Packet]]:
        """On the way to a distant frame, pictures that no other is built from are not decoded."""
        numbers, codec = self._index.numbers, self._stream.codec_context
        for ordinal, packet in labelled:
            if ordinal >= len(numbers):
                return
            if numbers[ordinal] >= 0:  # a second field shares the fate of its first
                needed = self._index.counted or numbers[ordinal] >= self._needed_from
                codec.skip_frame = "DEFAULT" if needed else "NONREF"
            yield ordinal, packet

    def _timed(self, pictures: Iterator[av.VideoFrame], start: Keyframe) -> Iterator[Numbered]:
        for picture in pictures:
            if picture.pts is not None and (number := int(self._index.numbers[picture.pts])) >= start.number:
                yield number, picture

    def _counted(self, pictures: Iterator[av.VideoFrame], start: Keyframe) -> Iterator[Numbered]:
        """Count on from each keyframe, which is shown after all the packets that precede its first follower."""
        keys = {keyframe.number for keyframe in self._index.keyframes}
        placed = ((int(self._index.numbers[picture.pts or 0]), picture) for picture in pictures)
        ahead: deque[Numbered] = deque()
        number = None
        while (coming := ahead.popleft() if ahead else next(placed, None)) is not None:
            place, picture = coming
            if place in keys:
                while len(ahead) < MOST_REORDERING and all(later != place + 1 for later, _ in ahead):
                    if (following := next(placed, None)) is None:
                        break
                    ahead.append(following)
                number = min((later for later, _ in ahead if later > place), default=len(self._index.times)) - 1
            elif number is not None:
                number += 1
            if number is not None:
                yield number, picture
