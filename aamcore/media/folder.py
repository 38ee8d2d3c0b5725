"""A folder of images, stacks or videos, with its subfolders, as one run of frames."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, groupby
from pathlib import Path

from aamcore.media.frames import Frames, Renumbering
from aamcore.media.images import image_size, pixel_spacing, read_image, read_preview
from aamcore.media.kinds import TIFF_SUFFIXES, stem_of, suffix_of
from aamcore.media.limits import check_length
from aamcore.media.stack import Stack
from aamcore.support.arrays import Image, Points
from aamcore.support.errors import MediaError

IGNORE_MARK = ".aam-ignore"
"""A subfolder that holds a file of this name is not part of the set."""

_DIGITS = re.compile(r"\d+")


def natural_key(name: str) -> tuple[str, str]:
    """Sorts f2 before f10, whatever the letter case, and keeps each folder's files together."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), stem_of(name).casefold()).replace("/", "\0"), name


def list_files(folder: Path) -> list[str]:
    """The paths from `folder` of all files below it, with forward slashes. Hidden files and folders are skipped."""
    names: list[str] = []
    pending, visited = [""], set()
    while pending:
        prefix = pending.pop()
        try:
            # A link may lead back. Inode numbers cannot tell, since some shares and cloud drives give 0 for all.
            if (real := os.path.realpath(folder / prefix)) in visited:
                continue
            visited.add(real)
            if prefix and os.path.exists(folder / prefix / IGNORE_MARK):  # noqa: PTH110
                continue
            with os.scandir(folder / prefix) as entries:
                for entry in entries:
                    if (name := entry.name)[0] == "." or name == "__MACOSX":
                        continue
                    if entry.is_dir():
                        pending.insert(0 if entry.is_symlink() else len(pending), f"{prefix}{name}/")
                    elif entry.is_file() or entry.is_symlink():
                        names.append(prefix + name)
        except OSError as error:
            if not prefix:
                raise MediaError(folder, f"cannot be listed: {error.strerror}") from error
        check_length(folder, len(names))
    return names


class Folder(Frames):
    """`hosts` are the images and videos in order, and `sequences` those of them that hold several frames."""

    def __init__(
        self, path: Path, files: list[str], hosts: Sequence[str], sequences: Mapping[str, Frames | MediaError]
    ) -> None:
        super().__init__(path)
        self.files = files
        """All that `list_files` found on opening."""
        self._hosts = hosts
        self._sequences = {name: frames for name, frames in sequences.items() if isinstance(frames, Frames)}
        self._failures = {name: error for name, error in sequences.items() if isinstance(error, MediaError)}
        lengths = (len(self._sequences[name]) if name in self._sequences else 1 for name in hosts)
        self._starts = list(accumulate(lengths, initial=0))
        self._open: list[Frames | None] = [None, None]
        self._sizes: dict[int, tuple[str, tuple[int, int]]] = {}
        check_length(path, len(self))

    def __len__(self) -> int:
        return self._starts[-1]

    @property
    def root(self) -> Path:
        return self.path

    @cached_property
    def hosts(self) -> Mapping[str, int]:
        return dict(zip(self._hosts, self._starts, strict=False))

    def host_name(self, index: int) -> str:
        return self._hosts[self._place(index) if self._sequences else index]

    def names(self) -> Iterable[str]:
        return super().names() if self._sequences else self._hosts

    def frame_number(self, index: int) -> int | None:
        if not self._sequences:  # asked of every frame when a set opens
            return None
        sequence, number = self._within(index)
        return number if sequence else None

    def time(self, index: int) -> float:
        sequence, number = self._within(index)
        return sequence.time(number) if sequence else super().time(index)

    def is_timed(self, index: int) -> bool:
        sequence, number = self._within(index)
        return sequence is not None and sequence.is_timed(number)

    def size(self, index: int) -> tuple[int, int]:
        sequence, number = self._within(index)
        if sequence:
            return self._turn_to(sequence).size(number)
        # An import or export asks several times, and reading a header takes most of its time.
        stamp, known = self.stamp(index), self._sizes.get(index)
        if known is None or known[0] != stamp:
            known = self._sizes[index] = stamp, image_size(self._still(index))
        return known[1]

    def spacing(self, index: int, points: Points | None = None) -> tuple[float, float] | None:
        sequence, number = self._within(index)
        return self._turn_to(sequence).spacing(number, points) if sequence else pixel_spacing(self.host(index), points)

    def imagej_scale(self, index: int) -> tuple[float, float] | None:
        sequence, number = self._within(index)
        return self._turn_to(sequence or Stack(self._still(index))).imagej_scale(number)

    def renumbering(self, index: int) -> Renumbering | None:
        sequence, number = self._within(index)
        if sequence:
            return self._turn_to(sequence).renumbering(number)
        is_tiff = suffix_of(self.host_name(index)) in TIFF_SUFFIXES
        return Stack(self._still(index)).renumbering(0) if is_tiff else None

    def stream(self, indices: range, grey: bool = False) -> Iterator[tuple[int, Image]]:
        for place, run in groupby(indices, self._place):
            wanted, start = list(run), self._starts[place]
            if sequence := self._sequences.get(self._hosts[place]):
                numbers = range(wanted[0] - start, wanted[-1] - start + indices.step, indices.step)
                for number, image in self._turn_to(sequence, background=True).stream(numbers, grey):
                    yield start + number, image
            else:
                yield from super().stream(range(start, start + 1), grey)

    def read_in_background(self, index: int) -> Image:
        sequence, number = self._within(index)
        return self._turn_to(sequence, background=True).read_in_background(number) if sequence else self[index]

    def previews(self, indices: range, side: int) -> Iterator[tuple[int, Image]]:
        for is_still, run in groupby(indices, lambda index: self.frame_number(index) is None):
            wanted = list(run)
            if is_still:
                yield from ((index, read_preview(self._still(index), side)) for index in wanted)
            else:
                yield from self.stream(range(wanted[0], wanted[-1] + indices.step, indices.step))

    def close(self) -> None:
        for sequence in self._sequences.values():
            sequence.close()

    def _read(self, index: int) -> Image:
        sequence, number = self._within(index)
        if not sequence:
            return read_image(self._still(index))
        return self._turn_to(sequence)[number]

    def _turn_to(self, sequence: Frames, *, background: bool = False) -> Frames:
        """Only two files at a time are open and have a cache: the one in view, and the one that a job reads."""
        previous, self._open[background] = self._open[background], sequence
        if previous and previous not in self._open:
            previous.close()
        return sequence

    def _place(self, index: int) -> int:
        return bisect_right(self._starts, range(len(self))[index]) - 1

    def _within(self, index: int) -> tuple[Frames | None, int]:
        place = self._place(index)
        return self._sequences.get(self._hosts[place]), int(index) % len(self) - self._starts[place]

    def _still(self, index: int) -> Path:
        if failure := self._failures.get(self.host_name(index)):
            raise MediaError(failure.path, failure.cause)
        return self.host(index)

    def _shares_stem(self, host: str) -> bool:
        stem = stem_of(host).casefold()
        before, _, number = stem.rpartition(".")
        # clip.0001.png beside clip.mp4 would have the label of that video's frame.
        return len(self._by_stem[stem]) > 1 or (number.isdecimal() and before in self._sequence_stems)

    @cached_property
    def _sequence_stems(self) -> set[str]:
        return {stem_of(name).casefold() for name in self._sequences}
