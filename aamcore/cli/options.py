"""Arguments that several commands share."""

from __future__ import annotations

import os
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from aamcore.support.errors import StorageError


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_out(parser: ArgumentParser, help: str, *, metavar: str = "DIR", required: bool = False) -> None:
    parser.add_argument("--out", type=Path, metavar=metavar, required=required, help=help)


def add_reduction(parser: ArgumentParser) -> None:
    parser.add_argument(
        "reduction", nargs="?", default=1, type=positive, metavar="REDUCTION", help="divide the size by this"
    )


def positive(word: str) -> int:
    """An argument type."""
    if not word.isdecimal() or int(word) < 1:
        raise ArgumentTypeError(f"{word!r} is not a whole number above 0")
    return int(word)


def made(folder: Path) -> Path:
    """The output folder, created if need be. One that takes no files is refused now, before the work."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError as error:
        raise StorageError(folder, "is a file, and the output needs a folder.") from error
    except OSError as error:
        raise StorageError(folder, f"the folder could not be made: {error.strerror}") from error
    if not os.access(folder, os.W_OK):
        raise StorageError(
            folder.absolute(), "is a read-only folder. Write to another, with --out if the command has it."
        )
    return folder


def made_apart(folder: Path) -> Path:
    """As `made`. If it is new, it is marked so that its pictures do not become frames of a set that it lies in."""
    from aamcore.media import IGNORE_MARK

    if not folder.exists():
        (made(folder) / IGNORE_MARK).touch()
    return made(folder)
