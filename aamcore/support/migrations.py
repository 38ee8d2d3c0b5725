"""The chain of steps that brings a stored file of any released version up to today's."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

from aamcore.support.errors import FormatError, NewerFormatError

Content = TypeVar("Content")

Migrations = Sequence[Callable[[Content], Content]]
"""The first step takes version 1 to 2, the next 2 to 3, and so on."""


def current_version(migrations: Migrations[Content]) -> int:
    """The version that this release writes."""
    return len(migrations) + 1


def migrated(
    content: Content, version: object, migrations: Migrations[Content], path: str | os.PathLike[str]
) -> Content:
    """What a file of this `version` holds, as today's version would hold it. `path` only names it in messages."""
    if type(version) is not int or version < 1:
        raise FormatError(path, f"is damaged: {version!r} is not a format version.")
    if version > current_version(migrations):
        raise NewerFormatError(path, f"has format version {version}, from a newer AAM Workbench. Upgrade to read it.")
    for step in migrations[version - 1 :]:
        content = step(content)
    return content
