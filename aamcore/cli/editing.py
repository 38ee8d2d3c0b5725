"""What the commands that change a set have in common."""

from __future__ import annotations

from argparse import ArgumentParser
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from aamcore.cli.console import UsageError
from aamcore.labelset import LabelSet
from aamcore.support.errors import StorageError


def open_for_editing(path: Path) -> LabelSet:
    labels = LabelSet.open(path)
    if not labels.writable:
        why = " ".join([labels.access.value, *labels.notices])
        labels.close()
        raise StorageError(path, f"cannot be changed. {why}")
    return labels


def add_images(parser: ArgumentParser) -> None:
    parser.add_argument("--images", nargs="+", metavar="PATTERN", help="only these images or videos, such as 'p1/*'")


def chosen_frames(labels: LabelSet, patterns: Sequence[str] | None) -> list[int]:
    """All of them, without patterns."""
    hosts, names = labels.snapshot.files.matcher.hosts, labels.snapshot.names
    chosen = {
        pattern: [host for host in hosts if host == pattern or fnmatchcase(host, pattern)]
        for pattern in patterns or ["*"]
    }
    if unmatched := [pattern for pattern, found in chosen.items() if not found]:
        raise UsageError(f"No image of the set is called {unmatched[0]!r}")
    return sorted({index for found in chosen.values() for host in found for index in names.frames_of(host)})
