"""The earlier versions of a label."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from aamcore.formats import parse_asf
from aamcore.labelset.instance import Key
from aamcore.labelset.snapshot import Snapshot
from aamcore.support.errors import FileError


@dataclass(frozen=True)
class Version:
    """What a label's file held before it was changed or removed."""

    content: bytes
    replaced: datetime
    cause: str
    """What replaced it, as the Undo menu had it."""
    point_ids: tuple[int, ...]
    """Those of the set's scheme then, for a file that does not name its own."""
    first_found: bool = False
    """These are the bytes that the file had before the workbench ever touched it."""


def in_todays_scheme(snapshot: Snapshot, key: Key, stored: Iterable[Version]) -> list[Version]:
    """The versions with today's points in today's order, less those that differ from a later one only in marks."""
    now, versions = snapshot.files.of(key), []
    seen = {_label_in(now.content)}
    for version in stored:
        label, version = _label_in(version.content), replace(version, content=_renumbered(snapshot, key, version))
        if version.content != now.content and (label not in seen or version.first_found):
            versions.append(version)
        seen.add(label)
    return versions


def _renumbered(snapshot: Snapshot, key: Key, version: Version) -> bytes:
    with suppress(FileError):
        asf = parse_asf(version.content, snapshot.label_path(key))
        shape = asf.shape(snapshot.frames.size(key.frame))
        today = snapshot.project.renumbered(shape, asf.note.point_ids or version.point_ids)
        if today is not shape:
            return snapshot.files.holding(key, today, snapshot.note(key, today)).content or b""
    return version.content


def _label_in(content: bytes | None) -> object:
    with suppress(FileError):
        return parse_asf(content or b"", "").relative
    return content
