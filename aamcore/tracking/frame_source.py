"""One way to read a video, a folder or a list of images."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, TypeGuard

import cv2
import numpy as np

from aamcore.imaging import DenseFlow, as_filterable, read_at, to_grey
from aamcore.media import Frames
from aamcore.model import checked_image
from aamcore.support.arrays import Array, Image
from aamcore.support.errors import FileError
from aamcore.tracking.roi import unit_detail

UNREADABLE = np.zeros((1, 1), np.uint8)
"""Stands for a picture in a folder that cannot be read, so that one bad file costs only its own frame."""
_AHEAD = 3
_DESCRIPTOR_SIZE = 48
_PAIRS_TRIED = 5
_SAME_AS_IT_IS = 0.85
_SAME_WHEN_MOVED = 0.95
_FLOW_SIZE = 128
_LEAST_VIDEO = 3
_BLANK_RANGE = 6
"""Grey levels, which compression may leave in a black frame."""


class FrameSource(Protocol):
    """What `open_frames` returns, or any sequence of images."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> Image: ...


def stream(frames: FrameSource, indices: range, *, grey: bool = False) -> Iterator[tuple[int, Image]]:
    """The frames in that order. With `grey`, a video may skip its colour conversion."""
    if indices and _in_one_video(frames, indices):
        yield from _read_ahead(frames.stream(indices, grey=grey))
    else:
        yield from ((index, grey_frame(frames, index) if grey else _read(frames, index)) for index in indices)


def _read_ahead(frames: Iterator[tuple[int, Image]]) -> Iterator[tuple[int, Image]]:
    """Decodes on another core."""
    with ThreadPoolExecutor(1) as pool:
        coming = deque(pool.submit(next, frames, None) for _ in range(_AHEAD))
        while frame := coming.popleft().result():
            coming.append(pool.submit(next, frames, None))
            yield frame


def grey_frame(frames: FrameSource, index: int) -> Image:
    """(h, w), in the frame's own type where OpenCV can filter that."""
    image = as_filterable(_read(frames, index))
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image


def is_blank(image: Image) -> bool:
    """Whether the picture shows nothing, as a black frame does."""
    low, high, _, _ = cv2.minMaxLoc(as_filterable(image).reshape(len(image), -1))
    return bool(high - low <= (_BLANK_RANGE if image.dtype.kind in "iu" else 0))


def _in_one_video(frames: FrameSource, indices: range) -> TypeGuard[Frames]:
    if not isinstance(frames, Frames):
        return False
    return frames.frame_number(indices[0]) is not None and frames.host_name(indices[0]) == frames.host_name(indices[-1])


def _read(frames: FrameSource, index: int) -> Image:
    try:
        return checked_image(frames[index])
    except FileError:
        return UNREADABLE


def global_descriptor(image: Image) -> Array:
    """A unit vector, whose product with another says how alike two whole pictures are."""
    return unit_detail(_reduced(image, _DESCRIPTOR_SIZE))


def shows_motion(frames: FrameSource, clip: range | None = None) -> bool:
    """Whether each picture follows on from the one before. A folder may hold a video's frames, or unrelated stills."""
    clip = clip or range(len(frames))
    if clip and _in_one_video(frames, clip):
        return True
    if len(clip) < _LEAST_VIDEO:
        return False
    firsts = np.unique(np.linspace(clip[0], clip[-2], _PAIRS_TRIED).astype(int)).tolist()
    following = [_follows_on(_read(frames, index), _read(frames, index + 1)) for index in firsts]
    return 2 * sum(following) > len(following)


def _follows_on(first: Image, second: Image) -> bool:
    if first.shape[:2] != second.shape[:2]:
        return False
    if global_descriptor(first) @ global_descriptor(second) > _SAME_AS_IT_IS:
        return True
    small = np.array([_reduced(image, _FLOW_SIZE) for image in (first, second)])
    before, after = ((small - small.min()) * (255 / max(np.ptp(small), 1e-20))).astype(np.uint8)
    places = np.indices(before.shape).T + DenseFlow().between(before, after)
    return bool(unit_detail(small[0]) @ unit_detail(read_at(small[1], places)) > _SAME_WHEN_MOVED)


def _reduced(image: Image, side: int) -> Array:
    return cv2.resize(to_grey(image), (side, side), interpolation=cv2.INTER_AREA)
