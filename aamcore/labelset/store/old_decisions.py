"""What a person decided in release 0.1, which kept it in the workspace: names, marks, people and scales.

A set reads them from its own old workspace, and from those of the sets that it contains or is part of. Its first edit
moves them into the labels' headers, the project file and the table of images.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aamcore.formats import NOTE_VERSION
from aamcore.labelset.frame_names import FrameNames
from aamcore.labelset.image_rows import MARK_COLUMNS, Cells
from aamcore.labelset.instance import Key
from aamcore.labelset.label_files import LabelFiles
from aamcore.labelset.project import Project, new_point_ids
from aamcore.labelset.store.location import HIDDEN_FOLDER, WORKSPACE, Location
from aamcore.labelset.store.work_json import generations_from_json
from aamcore.labelset.store.workspace import DAMAGE, Workspace, stated_version
from aamcore.labelset.store.workspace_versions import MOVING_OUT, VERSION
from aamcore.shapes import Scheme
from aamcore.support.errors import FileError


@dataclass(frozen=True)
class OldDecisions:
    project: Project = field(default_factory=Project)
    cells: Cells = field(default_factory=dict)

    @classmethod
    def among(cls, settings: Mapping[str, Any]) -> OldDecisions:
        """From the settings of a workspace that has been migrated."""
        if not (stored := settings.get(MOVING_OUT)):
            return cls()
        scheme = Scheme.from_json(stored["scheme"]) if stored["scheme"] else None
        generations = generations_from_json(settings["generations"])
        point_ids = generations[-1].point_ids if generations else new_point_ids(scheme.size if scheme else 0)
        cells = {name: {column: str(text) for column, text in row.items()} for name, row in stored["cells"].items()}
        return cls(Project(scheme, point_ids, settings=dict(stored["settings"])), cells)


def of_related_sets(location: Location, homes: Iterable[Path]) -> Iterator[OldDecisions]:
    """With their rows named as this set names its frames."""
    own = location.folder.resolve()
    for home in homes:
        version = stated_version(home / WORKSPACE)
        if version is None or version >= VERSION:
            continue
        folder = (home.parent if home.name == HIDDEN_FOLDER else home.parents[1]).resolve()
        inside = f"{folder.relative_to(own).as_posix()}/" if folder != own and folder.is_relative_to(own) else ""
        above = f"{own.relative_to(folder).as_posix()}/" if folder != own and own.is_relative_to(folder) else ""
        with suppress(FileError, *DAMAGE), closing(Workspace.copy_of(home / WORKSPACE)) as workspace:
            old = OldDecisions.among(workspace.settings())
            cells = {inside + name[len(above) :]: row for name, row in old.cells.items() if name.startswith(above)}
            yield OldDecisions(old.project, cells)


def still_standing(cells: Cells, rows: Cells, files: LabelFiles, names: FrameNames, *, own: bool) -> Cells:
    """The old cells that nothing has overruled: neither the table, nor for marks a header of today's version.

    Another set's cells count only for labels that have not been written since.
    """
    standing = {}
    for name, row in cells.items():
        index = names.index_of(name)
        file = None if index is None else files.by_key.get(Key(index))
        version = file.header.version if file and file.is_label else None
        if own or (version is not None and version < NOTE_VERSION):
            overruled = {*rows.get(name, ()), *(MARK_COLUMNS if version and version >= NOTE_VERSION else ())}
            standing[name] = {column: text for column, text in row.items() if column not in overruled}
    return {name: row for name, row in standing.items() if row}
