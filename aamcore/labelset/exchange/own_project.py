"""The project file that goes with an ASF export, and gives its points and tracks their names."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from aamcore.formats.text_file import read_bytes
from aamcore.labelset.exchange.placing import Placed
from aamcore.labelset.label_file import conformed
from aamcore.labelset.project import Project
from aamcore.labelset.store.project_json import ProjectFile, format_project, parse_project

_NAME = "aam-project.json"


def project_files(project: Project) -> dict[str, bytes]:
    return {_NAME: format_project(ProjectFile(project, True))}


def with_their_project(placed: list[Placed], folder: Path) -> tuple[list[Placed], list[str]]:
    """ASF labels with the names that the project file in their folder gives, and its tracks' names in order."""
    if not (path := folder / _NAME).is_file():
        return placed, []
    project = parse_project(read_bytes(path, most_megabytes=16), path).project
    titles = {track.key: track.title for track in project.tracks} if len(project.tracks) > 1 else {}

    def named(found: Placed) -> Placed:
        annotation = found.annotation
        shape = conformed(found.shape, annotation.note, project) if annotation.note else found.shape
        note = annotation.note and replace(
            annotation.note, point_ids=project.point_ids * (shape.scheme is project.scheme)
        )
        return Placed(
            replace(annotation, name=titles.get(annotation.name, annotation.name), note=note), found.index, shape
        )

    return list(map(named, placed)), list(titles.values())
