"""The one interface to a video, a stack, an image or a folder."""

from __future__ import annotations

import operator
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self, SupportsIndex

from aamcore.media.kinds import IMAGE_SUFFIXES, VIDEO_SUFFIXES, stem_of, suffix_of
from aamcore.support.arrays import Image, Indices, Points
from aamcore.support.errors import MediaError

DEFAULT_FPS = 25.0


@dataclass(frozen=True, eq=False)
class Renumbering:
    """How release 0.1 numbered a file's frames, where that was not as they are numbered today."""

    cause: str
    """A clause about release 0.1: "it counted packets that give no picture"."""
    today: Indices | None = None
    """By that release's number, today's number of the picture that it showed, or -1. None if that was not steady."""

    def number_today(self, number: int) -> int | None:
        known = self.today is not None and number < len(self.today) and self.today[number] >= 0
        return int(self.today[number]) if known and self.today is not None else None


class Frames(ABC):
    """Images by index, safe to share between threads. One that cannot be read raises `MediaError` when asked for.

    The defaults describe the frames of a single file.
    """

    is_sequence = False
    """True for one video or stack, whose frames follow on from each other."""
    fps = DEFAULT_FPS

    def __init__(self, path: Path) -> None:
        self.path = path

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _read(self, index: int) -> Image: ...

    @abstractmethod
    def size(self, index: int) -> tuple[int, int]:
        """The upright (width, height), without decoding."""

    def __getitem__(self, index: SupportsIndex) -> Image:
        position = operator.index(index)
        if not -len(self) <= position < len(self):
            raise IndexError(f"{self.path.name} has no frame {position}: it has {len(self)}.")
        return self._read(position % len(self))

    def __iter__(self) -> Iterator[Image]:
        return (image for _, image in self.stream(range(len(self))))

    def stream(self, indices: range, grey: bool = False) -> Iterator[tuple[int, Image]]:
        """The quick way through many frames, forwards or backwards. It does not hold up `frames[i]`."""
        import cv2

        for index in indices:
            image = self[index]
            yield index, cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if grey and image.ndim == 3 else image

    def read_in_background(self, index: int) -> Image:
        """As `frames[index]`, for a job that reads chosen frames. It leaves the decoder of `frames[i]` in place."""
        return self[index]

    def previews(self, indices: range, side: int) -> Iterator[tuple[int, Image]]:
        """As `stream`, but a JPEG is decoded at a smaller size, with sides of at least `side`, which is far quicker."""
        return self.stream(indices)

    @property
    def root(self) -> Path:
        """The folder that names are relative to."""
        return self.path.parent

    @cached_property
    def hosts(self) -> Mapping[str, int]:
        """The name of each file that holds frames, in order, and the index of its first."""
        return {self.host_name(0): 0}

    def hosts_called(self, name: str) -> tuple[str, ...]:
        """Those with this name or this stem, in any letter case."""
        folded = name.casefold()
        found = self._by_stem.get(folded, ())
        if (stem := stem_of(folded)) == folded:
            return found
        return *found, *(host for host in self._by_stem.get(stem, ()) if host.casefold() == folded)

    def host(self, index: int) -> Path:
        """The file that holds the frame."""
        return self.root / self.host_name(index)

    def host_name(self, index: int) -> str:
        """The host's path from `root`, with forward slashes."""
        return self.path.name

    def frame_number(self, index: int) -> int | None:
        """The frame's place in its host, from 0, or None where the host is a single image."""
        return index if self.is_sequence else None

    def name(self, index: int) -> str:
        """Unique in the set, and unchanged when files are added or the set is moved: `a/1.png`, `clip.mp4:0012`."""
        number = self.frame_number(index)
        return self.host_name(index) if number is None else f"{self.host_name(index)}:{number:04d}"

    def names(self) -> Iterable[str]:
        """Of every frame."""
        return map(self.name, range(len(self)))

    def stem(self, index: int) -> str:
        """What files about the frame are called, less their suffix: `a/1`, `clip.0012`, or `a/1.png` beside a/1.jpg."""
        host, number = self.host_name(index), self.frame_number(index)
        stem = host if self._shares_stem(host) else stem_of(host)
        return stem if number is None else f"{stem}.{number:04d}"

    def time(self, index: int) -> float:
        """Seconds from the first frame of the host."""
        return index / self.fps

    def is_timed(self, index: int) -> bool:
        """Whether the file gives the frame's time. If not, `time` and `fps` are only a pace at which to play it."""
        return False

    def stamp(self, index: int) -> str:
        """Changes when the host file does."""
        with suppress(OSError):
            status = self.host(index).stat()
            return f"{status.st_size}-{status.st_mtime_ns}"
        return "missing"

    def spacing(self, index: int, points: Points | None = None) -> tuple[float, float] | None:
        """A pixel's (width, height) in mm, where the file says.

        An ultrasound image has regions, each with its own scale. This is the scale of the one that holds all the
        (n, 2) `points`, or without them, the scale that the regions share.
        """
        return None

    def imagej_scale(self, index: int) -> tuple[float, float] | None:
        """A pixel's (width, height) in the unit, whatever it is, in which ImageJ measures on this file."""
        return None

    def renumbering(self, index: int) -> Renumbering | None:
        """None if release 0.1 gave the frames of this frame's host the numbers that they have today."""
        return None

    def close(self) -> None:  # noqa: B027
        """Let go of open files and cached pictures. Reading again reopens them."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _shares_stem(self, host: str) -> bool:
        return self._has_namesake

    @cached_property
    def _by_stem(self) -> dict[str, tuple[str, ...]]:
        found: dict[str, tuple[str, ...]] = {}
        for host in self.hosts:
            stem = stem_of(host).casefold()
            found[stem] = (*found[stem], host) if stem in found else (host,)
        return found

    @cached_property
    def _has_namesake(self) -> bool:
        stem, suffixes = stem_of(self.path.name).casefold(), IMAGE_SUFFIXES | VIDEO_SUFFIXES
        try:
            others = (name for name in os.listdir(self.root) if name != self.path.name)  # noqa: PTH208
            return any(suffix_of(name) in suffixes and stem_of(name).casefold() == stem for name in others)
        except OSError as error:
            raise MediaError(self.root, f"cannot be listed: {error.strerror}") from error
