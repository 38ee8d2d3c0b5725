"""Reads a set's ASF files, and sees when another program has touched them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

from aamcore.labelset.host_matching import HostMatcher
from aamcore.labelset.label_file import LabelFile
from aamcore.labelset.store.journal import Stamp, read_content, stamp_of
from aamcore.labelset.store.location import Location
from aamcore.media import MICROSOFT_ASF_SIGNATURE, Folder, is_image, list_files
from aamcore.support.errors import MediaError, StorageError


class LabelFolder:
    def __init__(self, location: Location) -> None:
        self.folder, self.matcher = location.folder, HostMatcher(location.frames)
        self.added_images: list[str] = []
        """Those that `differing` has found in the folder since it was opened. They are not among the frames."""
        frames = location.frames
        self.listed = set(frames.files if isinstance(frames, Folder) and frames.path == self.folder else self._list())
        """Every file that was there on opening."""
        self._stamps: dict[str, Stamp] = {}
        parents = {name.rpartition("/")[0] for name in self.listed if "/" in name} | {""}
        self.subfolders = sorted(
            {"/".join(parts[:n]) for parts in (p.split("/") for p in parents) for n in range(len(parts) + 1)}
        )
        """The folders that hold them, from the empty name of the set's own."""

    def read_all(self, unwritten: Mapping[str, bytes | None]) -> list[LabelFile]:
        """`unwritten` stands in for the files that an interrupted edit has yet to reach."""
        due = {name: unwritten[name] for name in self._labels_among(unwritten)}
        self._stamps.update({name: stamp_of(f"{self.folder}/{name}") for name in due})
        found = [self.read(name) for name in self._labels_among(self.listed) if name not in due]
        return found + [LabelFile.of(name, None, content) for name, content in due.items() if content is not None]

    def differing(self, names: Iterable[str] | None = None) -> list[str]:
        """The files, of these or of all, that are new, gone or touched since they were last read. For any thread."""
        if names is None:
            listed = self._list()
            added = (name for name in listed if self.matcher.is_folder and name not in self.listed)
            self.added_images = sorted(name for name in added if is_image(f"{self.folder}/{name}"))
            names = {*self._stamps.copy(), *self._labels_among(listed)}
        return [name for name in names if stamp_of(f"{self.folder}/{name}") != self._stamps.get(name)]

    def read(self, name: str) -> LabelFile:
        self._stamps[name] = stamp_of(f"{self.folder}/{name}")
        try:
            content = read_content(f"{self.folder}/{name}")
        except StorageError as error:
            return LabelFile(name, unreadable=f"{name}: {error.cause}")
        if content and content.startswith(MICROSOFT_ASF_SIGNATURE):
            return LabelFile(name, unreadable=f"{name}: is a Microsoft ASF video, not a shape file.")
        return LabelFile.of(name, None, content)

    def _list(self) -> list[str]:
        try:
            return list_files(self.folder) if self.matcher.is_folder else os.listdir(self.folder)  # noqa: PTH208
        except (OSError, MediaError) as error:
            raise StorageError(self.folder, "cannot be listed.") from error

    def _labels_among(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name[-4:].lower() == ".asf" and self.matcher.concerns(name)]
