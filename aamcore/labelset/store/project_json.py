"""`aam-project.json` as bytes, with a line for each point, path and track, so that it diffs well."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from aamcore.formats.text_file import decoded
from aamcore.labelset.project import Project, Track, new_point_ids
from aamcore.shapes import Landmark, LandmarkPath, Scheme
from aamcore.support.errors import FormatError
from aamcore.support.migrations import Migrations, current_version, migrated

_FORMAT = "aam-project"
_MIGRATIONS: Migrations[dict[str, Any]] = ()
_INNERMOST = re.compile(r"^( {4,})([\[{])\n((?:\1 +[^\[{\n ][^\n]*\n)+)\1([\]}])", re.MULTILINE)


class ProjectFile(NamedTuple):
    project: Project
    covers_subfolders: bool
    """False where only videos beside it have used it, so that one in a downloads folder speaks for nothing below."""


def format_project(file: ProjectFile) -> bytes:
    project = file.project
    content = {
        "format": _FORMAT,
        "version": current_version(_MIGRATIONS),
        "covers_subfolders": file.covers_subfolders,
        "scheme": project.scheme and _scheme_to_json(project.scheme, project.point_ids),
        "tracks": [{"name": track.name, **_unlike(Track(name=track.name), track)} for track in project.tracks],
        **{name: project.settings[name] for name in sorted(project.settings)},
    }
    text = _INNERMOST.sub(_on_one_line, json.dumps(content, indent=2, ensure_ascii=False))
    return f"{text}\n".encode("utf-8", "backslashreplace")


def parse_project(content: bytes, path: str | os.PathLike[str]) -> ProjectFile:
    try:
        found = json.loads(decoded(content))
        if not isinstance(found, dict) or found.pop("format", None) != _FORMAT:
            raise FormatError(path, "is not a project file of AAM Workbench.")
        found = migrated(found, found.pop("version"), _MIGRATIONS, path)
        scheme, point_ids = _scheme_from_json(stored) if (stored := found.pop("scheme", None)) else (None, ())
        tracks = tuple(
            Track(**{name: str(value) for name, value in track.items()}) for track in found.pop("tracks", [{}])
        )
        covers_subfolders = bool(found.pop("covers_subfolders", True))
        return ProjectFile(Project(scheme, point_ids, tracks or (Track(),), found), covers_subfolders)
    except json.JSONDecodeError as error:
        raise FormatError(path, f"is not valid JSON: {error.msg}.", error.lineno) from error
    except KeyError as error:
        raise FormatError(path, f"has no {error}.") from error
    except (AttributeError, OverflowError, RecursionError, TypeError, ValueError) as error:
        raise FormatError(path, f"is damaged: {error}") from error


def _scheme_to_json(scheme: Scheme, point_ids: tuple[int, ...]) -> dict[str, Any]:
    points = zip(point_ids, scheme.landmarks, strict=True)
    return {
        "points": [
            {"id": point_id, "name": each.name, **_unlike(Landmark(each.name), each)} for point_id, each in points
        ],
        "paths": [{"size": path.size, **_unlike(LandmarkPath(path.size), path)} for path in scheme.paths],
        "mirror_pairs": scheme.mirror_pairs,
        "edges": scheme.edges,
        "first_number": scheme.first_number,
    }


def _scheme_from_json(stored: Mapping[str, Any]) -> tuple[Scheme, tuple[int, ...]]:
    """A scheme that a person has typed may leave out the ids and the paths."""
    points = [dict(point) for point in stored["points"]]
    point_ids = tuple(
        int(point.pop("id", spare)) for point, spare in zip(points, new_point_ids(len(points)), strict=True)
    )
    if min(point_ids, default=0) < 0:
        raise ValueError("a point's id cannot be negative")
    return Scheme.from_json({"paths": [{"size": 1}] * len(points), **stored, "landmarks": points}), point_ids


def _unlike(default: Any, record: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(record).items() if value != getattr(default, name)}


def _on_one_line(match: re.Match[str]) -> str:
    return f"{match[1]}{match[2]}{' '.join(line.strip() for line in match[3].split(chr(10))[:-1])}{match[4]}"
