"""Which `aam-project.json` speaks for a set, and where a changed project is written."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from aamcore.labelset.project import Project
from aamcore.labelset.store.journal import PROJECT_FILE, Stamp, read_content, stamp_of
from aamcore.labelset.store.label_folder import LabelFolder
from aamcore.labelset.store.location import Location
from aamcore.labelset.store.project_json import ProjectFile, format_project, parse_project
from aamcore.support.errors import FileError


class ProjectFiles:
    """Files are named from the labels' folder, so a study's may be `../aam-project.json`."""

    def __init__(self, location: Location, labels: LabelFolder, unwritten: Mapping[str, bytes | None]) -> None:
        self._location, self._labels = location, labels
        self._sidecar = [] if location.is_folder else [f"{location.frames.path.name}.{PROJECT_FILE}"]
        above = ["../" * way.count("/") + PROJECT_FILE for _, way in location.folders_above() if way]
        self.candidates = [*self._sidecar, PROJECT_FILE, *above]
        """Nearest first."""
        listed = (name for name in {*labels.listed, *unwritten} if name.endswith(PROJECT_FILE) and location.is_folder)
        self.nested = sorted(set(listed) - set(self.candidates))
        """Those of subfolders and videos that were opened alone."""
        self.in_use: str | None = None
        self._stamps: dict[str, Stamp] = {}
        self._contents = {name: content for name, content in unwritten.items() if name.endswith(PROJECT_FILE)}

    def read(self, name: str) -> Project | None:
        """None if there is no such file, or it does not speak for this set. Raises if it is damaged or too new."""
        file = self._parsed(name)
        return file.project if file and (file.covers_subfolders or not name.startswith("../")) else None

    def read_nested(self) -> Iterator[Project]:
        for name in self.nested:
            with suppress(FileError):
                if project := self.read(name):
                    yield project

    def changed_outside(self, unwritten: set[str]) -> str | None:
        """The file to follow, if another program has made or changed it since it was last read."""
        for name in self.candidates[: self.candidates.index(self.in_use) + 1] if self.in_use else self.candidates:
            if name not in unwritten and stamp_of(self._location.folder / name) != self._stamps.get(name):
                known = self._contents.pop(name, None)
                with suppress(FileError):
                    if self.content(name) != known:
                        return name
        return None

    def is_shared(self, name: str) -> bool:
        """Whether the file would also speak for labels that are not this set's."""
        if name in self._sidecar or (name == PROJECT_FILE and self._location.is_folder):
            return False
        folder, own = (self._location.folder / name).parent.resolve(), self._location.folder.resolve()
        for path in (folder.rglob if name != PROJECT_FILE else folder.glob)("*.[aA][sS][fF]"):
            is_near = path.is_relative_to(own) if self._location.is_folder else path.parent == own
            if not (is_near and self._labels.matcher.concerns(path.name)):
                return True
        return False

    def changes_for(self, before: Project, project: Project) -> dict[str, tuple[bytes | None, bytes | None]]:
        """What files hold, and are to hold, for the set to have this project. From here on they count as written."""
        is_renumbered = before.scheme is not None and _numbering(before) != _numbering(project)
        name = self._target(is_renumbered=is_renumbered)
        covers = self._location.is_folder or name.startswith("../")
        with suppress(FileError):
            covers = covers or bool((stored := self._parsed(name)) and stored.covers_subfolders)
        contents = {name: format_project(ProjectFile(project, covers))}
        if before.scheme and before.scheme != project.scheme:
            contents |= self._nested_following(before, project)
        changes = {name: (self.content(name), new) for name, new in contents.items() if self.content(name) != new}
        self.in_use = name
        self._contents.update(contents)
        return {name: (old, new) for name, (old, new) in changes.items()}

    def content(self, name: str) -> bytes | None:
        if name not in self._contents:
            path = self._location.folder / name
            self._stamps[name] = stamp_of(path)
            self._contents[name] = read_content(path) if self._stamps[name] else None
        return self._contents[name]

    def _parsed(self, name: str) -> ProjectFile | None:
        content = self.content(name)
        return None if content is None else parse_project(content, os.path.normpath(self._location.folder / name))

    def _target(self, *, is_renumbered: bool) -> str:
        """Part of a study gets a file of its own when its points are renumbered, since the other labels are not."""
        name = self.in_use or (PROJECT_FILE if self.content(PROJECT_FILE) is None else self.candidates[0])
        is_writable = os.access((self._location.folder / name).parent, os.W_OK)
        return name if is_writable and not (is_renumbered and self.is_shared(name)) else self.candidates[0]

    def _nested_following(self, before: Project, project: Project) -> dict[str, bytes]:
        """A part that is opened alone later must find the scheme that its labels have by then."""
        contents = {}
        for name in self.nested:
            with suppress(FileError):
                file = self._parsed(name)
                own = file.project if file else Project()
                if file and own.scheme and before.scheme and own.scheme.layout == before.scheme.layout:
                    keeps_order = before.point_ids == project.point_ids and set(own.point_ids) != set(before.point_ids)
                    point_ids = own.point_ids if keeps_order else project.point_ids
                    contents[name] = format_project(
                        file._replace(project=replace(own, scheme=project.scheme, point_ids=point_ids))
                    )
        return contents


def _numbering(project: Project) -> object:
    return project.point_ids, project.scheme and project.scheme.layout
