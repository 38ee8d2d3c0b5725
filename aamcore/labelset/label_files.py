"""The ASF files of a set, as they will be once every edit is written."""

from __future__ import annotations

import os
import posixpath
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from aamcore.formats import parse_asf
from aamcore.labelset.label_file import LabelFile, read_content
from aamcore.labelset.matching import Matcher
from aamcore.media import MICROSOFT_ASF_SIGNATURE, Frames, is_image, list_files, natural_key
from aamcore.shapes import Scheme, Shape
from aamcore.support.errors import FileError, MediaError, StorageError

_VOTERS = 25
"""How many labels are parsed on opening, to find the set's layout."""

Stamp = tuple[int, int, int, int]


class LabelFiles:
    def __init__(self, frames: Frames, folder: Path) -> None:
        self.frames, self.folder = frames, folder
        self.by_name: dict[str, LabelFile] = {}
        self.by_frame: dict[int, LabelFile] = {}
        """A file that is removed stays here without content, so that the frame's next label has the same name."""
        self.strays: dict[str, str] = {}
        self.added_images: list[str] = []
        """Those that `differing` has found in the folder since it was opened. They are not among the frames."""
        self._at_opening: set[str] = set()
        self._matcher = Matcher(frames)
        self._stamps: dict[str, Stamp | None] = {}

    def load(self, unwritten: Mapping[str, bytes | None]) -> None:
        """Read every file. `unwritten` stands in for those that an interrupted edit has yet to reach."""
        listed = self._listed()
        self._at_opening = set(listed)
        found = (self._read(name) for name in self._labels_among(listed) if name not in unwritten)
        due = (LabelFile(name, None, content) for name, content in unwritten.items() if content is not None)
        self._assign([*found, *due])
        self._stamps.update({name: self._stamp(name) for name in unwritten})

    def differing(self, names: Iterable[str] | None = None) -> list[str]:
        """The files, of these or of all, that are new, gone or touched since they were last read. For any thread."""
        if names is None:
            listed = self._listed()
            added = (name for name in listed if self._matcher.is_folder and name not in self._at_opening)
            self.added_images = sorted(name for name in added if is_image(f"{self.folder}/{name}"))
            names = {*self._stamps.copy(), *self._labels_among(listed)}
        return [name for name in names if self._stamp(name) != self._stamps.get(name)]

    def reread(self, names: Iterable[str]) -> list[tuple[LabelFile | None, LabelFile]]:
        """Take in what was changed outside. Returns each such file as it was, if it was known, and as it is."""
        changes, unassigned = [], []
        for name in names:
            old, new = self.by_name.get(name), self._read(name)
            if new.content == (old.content if old else None) and not new.problem:
                continue
            changes.append((old, new))
            if old and old.frame is not None:
                new.frame = old.frame
                self.put(new)
            else:
                unassigned.append(new)
        self._assign(unassigned)
        return changes

    def put(self, file: LabelFile) -> None:
        self.by_name[file.name] = file
        if file.frame is not None:
            self.by_frame[file.frame] = file

    def of_frame(self, index: int) -> LabelFile:
        """The frame's file, or the absence of one under the name that it would get."""
        if file := self.by_frame.get(index):
            return file
        number = self.frames.frame_number(index)
        long = self.frames.host_name(index) + ("" if number is None else f".{number:04d}")
        for stem in (self.frames.stem(index), long):
            taken = self.by_name.get(f"{stem}.asf")
            if taken is None or (taken.content is None and taken.frame is None and not taken.problem):
                return LabelFile(f"{stem}.asf", index, None)
        raise StorageError(self.folder / f"{long}.asf", "is there already, and is not this image's label.")

    def holding(self, index: int, shape: Shape | None) -> LabelFile:
        """The frame's file as it would be with this shape in it."""
        name = self.of_frame(index).name
        if shape is None:
            return LabelFile(name, index, None)
        host = self.frames.host_name(index)
        folder = posixpath.dirname(name)
        is_near = posixpath.dirname(host) in (folder, posixpath.dirname(folder))  # where readers look for a bare name
        host = posixpath.basename(host) if is_near else posixpath.relpath(f"/{host}", f"/{folder}")
        return LabelFile.holding(name, index, shape, self.frames.size(index), host)

    def has_lost_its_image(self, file: LabelFile) -> bool:
        return file.is_label and self._matcher.frame_of(file.name, file.host) is None

    def commonest_scheme(self, stored: Scheme | None) -> Scheme | None:
        """The stored scheme, unless the files, which are the truth, plainly have another layout."""
        files = [file for _, file in sorted(self.by_frame.items()) if file.content is not None]
        files = [file for file in files if file.is_label] or ([] if stored else files)
        schemes = []
        for file in files[:: -(-len(files) // _VOTERS) or 1]:
            with suppress(FileError):
                schemes.append(parse_asf(file.content or b"", file.name).relative.scheme)
        votes = Counter(scheme.layout for scheme in schemes if scheme.size)
        if not votes or (stored and votes[stored.layout]):
            return stored
        [(layout, _)] = votes.most_common(1)
        return Counter(scheme for scheme in schemes if scheme.layout == layout).most_common(1)[0][0]

    def _listed(self) -> list[str]:
        try:
            return list_files(self.folder) if self._matcher.is_folder else os.listdir(self.folder)  # noqa: PTH208
        except (OSError, MediaError) as error:
            raise StorageError(self.folder, "cannot be listed.") from error

    def _labels_among(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name[-4:].lower() == ".asf" and self._matcher.concerns(name)]

    def _stamp(self, name: str) -> Stamp | None:
        try:
            status = os.stat(f"{self.folder}/{name}")  # noqa: PTH116
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def _read(self, name: str) -> LabelFile:
        self._stamps[name] = self._stamp(name)
        try:
            content = read_content(f"{self.folder}/{name}")
        except StorageError as error:
            return LabelFile(name, None, None, problem=f"{name}: {error.cause}")
        if content and content.startswith(MICROSOFT_ASF_SIGNATURE):
            return LabelFile(name, None, None, problem=f"{name}: is a Microsoft ASF video, not a shape file.")
        return LabelFile(name, None, content)

    def _assign(self, files: Iterable[LabelFile]) -> None:
        """Where files compete for a frame, a label beats machine output, and then the closer match wins."""
        claims = []
        for file in files:
            self.strays.pop(file.name, None)
            if self._matcher.is_namesakes(file.host):
                continue
            self.by_name[file.name] = file
            if file.content is None:
                if file.problem and self.folder / file.name != self.frames.path:
                    self.strays[file.name] = file.problem
            elif match := self._matcher.frame_of(file.name, file.host):
                # Results in a folder of their own are not the set's: a label would later be written over them, there.
                if file.is_label or posixpath.dirname(file.name) == posixpath.dirname(self.frames.host_name(match[0])):
                    claims.append((file.is_machine_output, match[1], match[0], file))
            elif file.is_label:
                self.strays[file.name] = f"{file.name}: its image or frame is not in this set."
        claims.sort(key=lambda claim: (claim[:2], natural_key(claim[3].name)))
        for _, _, index, file in claims:
            holder = self.by_frame.get(index)
            if holder is None or holder.content is None or (holder.is_machine_output and file.is_label):
                if holder:
                    self.by_name[holder.name] = LabelFile(holder.name, None, holder.content)
                file.frame = index
                self.put(file)
            elif file.is_label:
                self.strays[file.name] = f"{file.name}: {holder.name} is the label of {self.frames.name(index)}."
