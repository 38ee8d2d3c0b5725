"""Which frame of a set another tool's name for an image means."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby, product
from operator import itemgetter
from typing import NamedTuple
from urllib.parse import unquote

from aamcore.formats.asf_files import split_track
from aamcore.formats.exchange.records import Annotation, Quirk
from aamcore.formats.exchange.text import cvat_frame, plain
from aamcore.media import Frames, split_frame, stem_of
from aamcore.support.errors import AamError

_DEEPLABCUT_FRAME = re.compile(r"img(\d{1,9})")
_ROBOFLOW = re.compile(r"(.+?)(_(?:jpe?g|png|bmp|tiff?|webp))?\.rf\.[0-9a-z]{20,32}")
_LABEL_STUDIO = re.compile(r"[0-9a-f]{8}-(.+)")
_SEPARATORS = re.compile(r"[\W_]+")


class Unmatched(AamError):
    """The message is a phrase that says why."""


class UnknownImage(Unmatched):
    """The name is none of the set's, so the user may want to say which it stands for."""


@dataclass(frozen=True)
class Match:
    index: int
    closeness: tuple[bool, int, bool]
    """Whether the suffix agrees too, how many folders do, and whether the letter case does."""
    track: str = ""
    """Where the name went on after the image's, as in `a.male.pts`."""
    length: int | None = None
    """How many frames the host has. None for a single image."""


@dataclass(frozen=True)
class _Host:
    name: str
    folders: list[str]
    start: int
    length: int | None


class _Reading(NamedTuple):
    folders: list[str]
    file: str
    number: int | None


class FrameMatcher:
    """Names may be Windows paths, in another letter case, with another suffix, or with folders before them.

    `renames` gives the set's name for what an import calls an image or video.
    """

    def __init__(self, frames: Frames, renames: Mapping[str, str] | None = None) -> None:
        self._above = _parts(str(frames.root))
        self._renames = {"/".join(_parts(theirs)): ours for theirs, ours in (renames or {}).items()}
        self._by_name, self._by_stem, self._by_letters = (defaultdict[str, list[_Host]](list) for _ in range(3))
        for name, run in groupby(range(len(frames)), frames.host_name):
            indices, (*folders, file) = list(run), _parts(name)
            host = _Host(name, folders, indices[0], None if frames.frame_number(indices[0]) is None else len(indices))
            self._by_name[file].append(host)
            self._by_stem[stem_of(file)].append(host)
            self._by_letters[_letters(stem_of(file))].append(host)
        self._only_sequence = host if frames.is_sequence else None

    def name_to_map(self, annotation: Annotation) -> str:
        """What to ask the user about: the image's name, or the video's if the image is one of its frames."""
        image = annotation.image or ""
        *_, last = _readings(_parts(image) or [""], annotation.frame)
        return last.file if self._only_sequence and annotation.frame is None and last.number is not None else image

    def find(self, annotation: Annotation) -> Match:
        image, frame, quirks = annotation.image or "", annotation.frame, annotation.quirks
        for folders, file, number in _readings(_parts(image) or [""], frame) if self._renames else ():
            if ours := self._renames.get("/".join([*folders, file])) or self._renames.get(file):
                return self._by_own_name(ours, number)
        if Quirk.SERIAL in quirks:
            raise UnknownImage("only a running number, which does not say which image it is on (in TPS, IMAGE= does)")
        untracked, track = split_track(image) if Quirk.NAMED_BY_FILE in quirks else (image, "")
        attempts = [[(image, ""), (annotation.alias, "")], [(untracked, track)] * bool(track)]
        failure = None
        for loosely, names in product((False, True), attempts):
            found = []
            for name, part in filter(itemgetter(0), names):
                try:
                    found.append(replace(self._by_own_name(name, frame, loosely), track=part))
                except Unmatched as error:
                    failure = failure or error
            if len({match.index for match in found}) > 1:
                raise Unmatched("the file's own name and the name inside it lead to different images")
            if found:
                return found[0]
            if failure and not isinstance(failure, UnknownImage):
                raise failure
        names_no_video = Quirk.NAMED_BY_FILE in quirks or cvat_frame(image) is not None
        if frame is not None and self._only_sequence and names_no_video:
            return _match(self._only_sequence, frame, (False, 0, False))
        if frame is None and self._only_sequence:
            raise UnknownImage(f"not named as a frame of the video, such as {stem_of(self._only_sequence.name)}.0012")
        raise failure or UnknownImage("no image of that name in the set")

    def _by_own_name(self, image: str, frame: int | None, loosely: bool = False) -> Match:
        """`loosely` undoes what Roboflow and Label Studio do to the names of the files that are uploaded to them."""
        cause = "no image of that name in the set"
        for folders, file, number in _readings(_parts(image) or [""], frame):
            stem = stem_of(file)
            tables = (True, self._by_name.get(file)), (False, self._by_name.get(stem) or self._by_stem.get(stem))
            if loosely:
                rewritten = _ROBOFLOW.fullmatch(stem) or _LABEL_STUDIO.fullmatch(stem)
                folders = [] if rewritten else folders
                tables = (False, None), (False, self._by_letters.get(_letters(rewritten[1] if rewritten else stem)))
            for exact, hosts in tables:
                hosts = [
                    host
                    for host in hosts or ()
                    if (host.length is None) == (number is None) or (host.length is None and frame is not None)
                ]
                if agreeing := [host for host in hosts if _agree(host.folders, folders)]:
                    return self._best(agreeing, image, folders, number, exact)
                cause = "the set's image of that name is in another folder" if hosts else cause
        raise UnknownImage(cause)

    def _best(self, hosts: list[_Host], image: str, folders: list[str], number: int | None, exact: bool) -> Match:
        def closeness(host: _Host) -> tuple[bool, int, bool]:
            pairs = zip(reversed(self._above + host.folders), reversed(folders), strict=False)
            shared = next((depth for depth, (ours, theirs) in enumerate(pairs) if ours != theirs), len(folders))
            return exact, shared + (host.folders == folders), stem_of(host.name) in image

        best, *others = sorted(hosts, key=closeness, reverse=True)
        if others and closeness(others[0]) == closeness(best):
            raise Unmatched("several images of the set have that name")
        return _match(best, number, closeness(best))


def _parts(name: str) -> list[str]:
    parts = re.split(r"[/\\]", plain(unquote(name)).casefold())
    return [part for part in parts if part not in ("", ".", "..")]


def _letters(stem: str) -> str:
    return _SEPARATORS.sub(" ", stem).strip() or stem


def _readings(parts: list[str], frame: int | None) -> Iterator[_Reading]:
    """The name as it stands, and then as a picture of a video's frame."""
    *folders, file = parts
    yield _Reading(folders, file, frame)
    host, number = split_frame(stem_of(file))
    if number is not None:
        yield _Reading(folders, host, number)
    if folders and (match := _DEEPLABCUT_FRAME.fullmatch(stem_of(file))):
        above = folders[folders.index("labeled-data") + 1 : -1] if "labeled-data" in folders else []
        yield _Reading(above, folders[-1], int(match[1]))


def _agree(ours: list[str], theirs: list[str]) -> bool:
    return all(one == other for one, other in zip(reversed(ours), reversed(theirs), strict=False))


def _match(host: _Host, number: int | None, closeness: tuple[bool, int, bool]) -> Match:
    if host.length is None or number is None:
        return Match(host.start, closeness)
    if number >= host.length:
        raise Unmatched(f"past the end of {host.name}, which has {host.length:,} frames")
    return Match(host.start + number, closeness, length=host.length)
