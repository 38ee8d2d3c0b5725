"""One way to read a video, a folder or a list of images."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Protocol

from aamcore.arrays import Image


class Footage(Protocol):
    """What `open_frames` returns, or any sequence of images."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> Image: ...


def stream(frames: Footage, indices: range, *, grey: bool = False) -> Iterator[tuple[int, Image]]:
    """The frames in that order. With `grey`, a video may skip its colour conversion."""
    if hasattr(frames, "stream"):
        yield from frames.stream(indices, grey=grey)
    else:
        yield from ((index, frames[index]) for index in indices)
