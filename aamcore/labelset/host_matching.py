"""Which instance an ASF file belongs to, by the rules of `find_host`, but with no call to the disk for each file."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator

from aamcore.formats import NOTE_VERSION, AsfHeader, own_stems, split_track
from aamcore.labelset.instance import FIRST, Key
from aamcore.labelset.label_file import renumbering_of
from aamcore.labelset.project import Project, folded, key_for
from aamcore.media import Frames, split_frame, stem_of


class HostMatcher:
    def __init__(self, frames: Frames) -> None:
        self._frames = frames
        self.is_folder = frames.path == frames.root

    @property
    def hosts(self) -> Collection[str]:
        """The names of the set's images and videos."""
        return self._frames.hosts.keys()

    def concerns(self, name: str) -> bool:
        """A video or a single image shares its folder with other sets, whose files are not even read."""
        return self.is_folder or any(map(self._frames.hosts_called, own_stems(name[:-4])))

    def is_namesakes(self, host_line: str) -> bool:
        """True for clip.0001.asf in the set of clip.mp4, if it says that it describes clip.avi, which is there."""
        own, given = self._frames.path, _given(host_line).rpartition("/")[2]
        return (
            not self.is_folder
            and given.casefold() != own.name.casefold()
            and stem_of(given).casefold() == stem_of(own.name).casefold()
            and own.with_name(given).is_file()
        )

    def match(self, name: str, header: AsfHeader, project: Project) -> tuple[Key, int] | None:
        """The instance, and how far-fetched the match is, for when several files claim one."""
        stem, track = name[:-4], FIRST
        if self.looks_like_a_track(name, header.host) and not header.note.first_track:
            untracked, part = split_track(stem)
            # `a.old.asf` of another tool, or of release 0.1, is a copy and not a second object.
            if known := next((each for each in project.tracks if folded(each.key) == folded(part)), None):
                stem, track = untracked, known.key
            elif header.version >= NOTE_VERSION:
                stem, track = untracked, FIRST if folded(key_for(project.tracks[0].title)) == folded(part) else part
        found = self._frame_of(stem, header.host)
        return found and (Key(found[0], track), 2 * found[1] + (track == FIRST and stem != name[:-4]))

    def looks_like_a_track(self, name: str, host_line: str) -> bool:
        """False for `scan.left.asf` where there is, or was, an image `scan.left.png`."""
        stem, named = name[:-4], _given(host_line).rpartition("/")[2]
        if not split_track(stem)[1]:
            return False
        is_named = stem.rpartition("/")[2].casefold() == stem_of(named).casefold()
        return not (is_named or self._frames.hosts_called(stem))

    def _frame_of(self, path: str, host_line: str) -> tuple[int, int] | None:
        stem, given = path.rpartition("/")[2], _given(host_line)
        named = given.rpartition("/")[2]
        for rank, key in enumerate(_host_names(path, given)):
            if hosts := self._frames.hosts_called(key):
                # Letter case counts only where it tells two images apart, and the host line after the file's own name.
                doubts = [
                    (key not in (host, stem_of(host)), host.rpartition("/")[2].casefold() != named.casefold(), host)
                    for host in hosts
                ]
                other_case, other_name, host = min(doubts)
                frame = self._frame_within(host, stem)
                return None if frame is None else (frame, 4 * rank + 2 * other_name + other_case)
        return None

    def _frame_within(self, host: str, stem: str) -> int | None:
        frames, first, (name, number) = self._frames, self._frames.hosts[host], split_frame(stem)
        if frames.frame_number(first) is None:
            # Frame 12 of a video that no longer opens is not the label of the one frame that stands for it.
            base = host.rpartition("/")[2].casefold()
            is_numbered = number is not None and name.casefold() in (base, stem_of(base))
            # Release 0.1 took the channels of one picture for frames.
            return None if is_numbered and not renumbering_of(frames, first) else first
        if number is None and (old := renumbering_of(frames, first)) and old.today is not None and len(old.today) == 1:
            return first  # it saw only the first frame of a stack that has one directory
        index = len(frames) if number is None else first + number
        return index if index < len(frames) and frames.host_name(index) == host else None


def _host_names(path: str, given: str) -> Iterator[str]:
    """What the host of the label at `path` may be called, the likeliest first."""
    yield path
    folder, _, stem = path.rpartition("/")
    named = given.rpartition("/")[2]
    wanted = [name for name in (*dict.fromkeys([stem, split_frame(stem)[0]]), named, stem_of(named)) if name]
    yield from (f"{folder}/{name}" if folder else name for name in wanted[1:])
    if "/" in given:
        yield posixpath.normpath(posixpath.join(folder, given))
    if folder:
        yield from (posixpath.join(posixpath.dirname(folder), name) for name in wanted)


def _given(host_line: str) -> str:
    return host_line.replace("\\", "/")
