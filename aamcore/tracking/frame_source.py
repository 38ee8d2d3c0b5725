"""One way to read a video, a folder or a list of images."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Protocol

import cv2
import numpy as np

from aamcore.imaging import DenseFlow, read_at, to_grey
from aamcore.media import Frames
from aamcore.model import checked_image
from aamcore.support.arrays import Array, Image
from aamcore.support.errors import FileError
from aamcore.tracking.roi import unit_detail

UNREADABLE = np.zeros((1, 1), np.uint8)
"""Stands for a picture in a folder that cannot be read, so that one bad file costs only its own frame."""
_DESCRIPTOR_SIZE = 48
_PAIRS_TRIED = 5
_SAME_AS_IT_IS = 0.85
_SAME_WHEN_MOVED = 0.95
_FLOW_SIZE = 128
_LEAST_VIDEO = 3


class FrameSource(Protocol):
    """What `open_frames` returns, or any sequence of images."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> Image: ...


def stream(frames: FrameSource, indices: range, *, grey: bool = False) -> Iterator[tuple[int, Image]]:
    """The frames in that order. With `grey`, a video may skip its colour conversion."""
    if isinstance(frames, Frames) and frames.is_sequence:
        yield from frames.stream(indices, grey=grey)
    else:
        yield from ((index, _read(frames, index)) for index in indices)


def _read(frames: FrameSource, index: int) -> Image:
    try:
        return checked_image(frames[index])
    except FileError:
        return UNREADABLE


def global_descriptor(image: Image) -> Array:
    """A unit vector, whose product with another says how alike two whole pictures are."""
    return unit_detail(_reduced(image, _DESCRIPTOR_SIZE))


def shows_motion(frames: FrameSource) -> bool:
    """Whether each picture follows on from the one before. A folder may hold a video's frames, or unrelated stills."""
    if isinstance(frames, Frames) and frames.is_sequence:
        return True
    if len(frames) < _LEAST_VIDEO:
        return False
    firsts = np.unique(np.linspace(0, len(frames) - 2, _PAIRS_TRIED).astype(int)).tolist()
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
