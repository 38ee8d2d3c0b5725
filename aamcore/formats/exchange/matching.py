"""Which frame of a set another tool's name for an image means."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from urllib.parse import unquote

from aamcore.formats.exchange.records import Annotation
from aamcore.formats.exchange.text import plain
from aamcore.media import Frames, split_frame, stem_of
from aamcore.support.errors import AamError

_DEEPLABCUT_FRAME = re.compile(r"img(\d{1,9})")


class Unmatched(AamError):
    """The message is a phrase that says why."""


@dataclass(frozen=True)
class Match:
    index: int
    closeness: tuple[bool, int, bool]
    """Whether the suffix agrees too, how many folders do, and whether the letter case does."""


@dataclass(frozen=True)
class _Host:
    name: str
    folders: list[str]
    start: int
    length: int | None
    """None for a single image."""


class Matcher:
    """Names may be Windows paths, in another letter case, with another suffix, or with folders before them."""

    def __init__(self, frames: Frames) -> None:
        self._above = _parts(str(frames.root))
        self._by_name: defaultdict[str, list[_Host]] = defaultdict(list)
        self._by_stem: defaultdict[str, list[_Host]] = defaultdict(list)
        for name, run in groupby(range(len(frames)), frames.host_name):
            indices, (*folders, file) = list(run), _parts(name)
            host = _Host(name, folders, indices[0], None if frames.frame_number(indices[0]) is None else len(indices))
            self._by_name[file].append(host)
            self._by_stem[stem_of(file)].append(host)
        self._only_sequence = host if frames.is_sequence else None

    def find(self, annotation: Annotation) -> Match:
        image, frame = annotation.image or "", annotation.frame
        cause = "no image of that name in the set"
        for folders, file, number in _readings(_parts(image) or [""], frame):
            stem = stem_of(file)
            for exact, hosts in (
                (True, self._by_name.get(file)),
                (False, self._by_name.get(stem) or self._by_stem.get(stem)),
            ):
                hosts = [
                    host
                    for host in hosts or ()
                    if (host.length is None) == (number is None) or (host.length is None and frame is not None)
                ]
                agreeing = [host for host in hosts if _agree(host.folders, folders)]
                if agreeing:
                    return self._best(agreeing, image, folders, number, exact)
                cause = "the set's image of that name is in another folder" if hosts else cause
        if frame is not None and self._only_sequence and annotation.named_by_file:
            return Match(_index(self._only_sequence, frame), (False, 0, False))
        if frame is None and self._only_sequence:
            cause = f"not named as a frame of the video, such as {stem_of(self._only_sequence.name)}.0012"
        raise Unmatched(cause)

    def _best(self, hosts: list[_Host], image: str, folders: list[str], number: int | None, exact: bool) -> Match:
        def closeness(host: _Host) -> tuple[bool, int, bool]:
            pairs = zip(reversed(self._above + host.folders), reversed(folders), strict=False)
            shared = next((depth for depth, (ours, theirs) in enumerate(pairs) if ours != theirs), len(folders))
            return exact, shared + (host.folders == folders), stem_of(host.name) in image

        best, *others = sorted(hosts, key=closeness, reverse=True)
        if others and closeness(others[0]) == closeness(best):
            raise Unmatched("several images of the set have that name")
        return Match(_index(best, number), closeness(best))


def _parts(name: str) -> list[str]:
    parts = re.split(r"[/\\]", plain(unquote(name)).casefold())
    return [part for part in parts if part not in ("", ".", "..")]


def _readings(parts: list[str], frame: int | None) -> Iterator[tuple[list[str], str, int | None]]:
    """(folders, file, frame number): the name as it stands, and then as a picture of a video's frame."""
    *folders, file = parts
    yield folders, file, frame
    host, number = split_frame(stem_of(file))
    if number is not None:
        yield folders, host, number
    if folders and (match := _DEEPLABCUT_FRAME.fullmatch(stem_of(file))):
        yield [], folders[-1], int(match[1])


def _agree(ours: list[str], theirs: list[str]) -> bool:
    return all(one == other for one, other in zip(reversed(ours), reversed(theirs), strict=False))


def _index(host: _Host, number: int | None) -> int:
    if host.length is None or number is None:
        return host.start
    if number >= host.length:
        raise Unmatched(f"past the end of {host.name}, which has {host.length:,} frames")
    return host.start + number
