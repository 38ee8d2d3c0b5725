"""The one way from a file's bytes to its text, whichever program or system saved it."""

from __future__ import annotations

import codecs
import os
from pathlib import Path

import chardetng_py

from aamcore.support.errors import FormatError, LimitError

_MARKED = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_PYTHON_NAMES = {"Shift_JIS": "cp932", "EUC-KR": "cp949", "Big5": "cp950", "windows-874": "cp874"}
"""The web's names stand for Windows' code pages, which have more characters than Python's codecs of those names."""


def encoding_of(content: bytes) -> str:
    """What the byte-order mark says, or else the choice of Firefox's detector, which is made for short texts."""
    name = _MARKED.get(content[:3]) or _MARKED.get(content[:2]) or chardetng_py.detect(content, allow_utf8=True)
    return _PYTHON_NAMES.get(name, name)


def decoded(content: bytes, encoding: str | None = None) -> str:
    """With one kind of line end."""
    return content.decode(encoding or encoding_of(content), "replace").replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: str | os.PathLike[str], most_megabytes: int) -> bytes:
    check_file(path, most_megabytes)
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise FormatError(path, f"cannot be read: {error.strerror}.") from error


def read_text(path: str | os.PathLike[str], most_megabytes: int) -> str:
    return decoded(read_bytes(path, most_megabytes))


def check_file(path: str | os.PathLike[str], most_megabytes: int) -> None:
    try:
        if Path(path).stat().st_size > most_megabytes * 2**20:
            raise LimitError(path, f"is larger than the limit of {most_megabytes:,} MB for such a file.")
    except OSError as error:
        raise FormatError(path, f"cannot be read: {error.strerror}.") from error
    if not Path(path).is_file():
        raise FormatError(path, "is not an ordinary file.")
