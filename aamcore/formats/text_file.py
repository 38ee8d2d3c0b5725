"""The one way from a file's bytes to its text, whichever program or system saved it."""

from __future__ import annotations

import codecs
import locale
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import chardetng_py

from aamcore.support.errors import FormatError, LimitError

_MARKED = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_PYTHON_NAMES = {"Shift_JIS": "cp932", "EUC-KR": "cp949", "Big5": "cp950", "windows-874": "cp874"}
"""The web's names stand for Windows' code pages, which have more characters than Python's codecs of those names."""
_ENOUGH_BYTES = 8
"""Different ones beyond ASCII. With fewer, the detector names the wrong code page for one table of names in four."""


class Text(NamedTuple):
    text: str
    """With one kind of line end."""
    encoding: str = "utf-8"
    is_doubtful: bool = False
    """Too few of its letters tell the code page, and it is neither Windows-1252 nor this system's own."""

    def check(self, words: Iterable[str], path: str | os.PathLike[str]) -> None:
        """Refuse words of the text that may have been misread, before they are stored as names."""
        if self.is_doubtful and (word := next((word for word in words if not word.isascii()), None)):
            cause = (
                f"does not state its encoding, so {word[:40]!r} may be misread. Save it as UTF-8 (in Excel, CSV UTF-8)."
            )
            raise FormatError(path, cause, self.text.count("\n", 0, max(self.text.find(word), 0)) + 1)


def decode(content: bytes) -> Text:
    """By the byte-order mark, or else by Firefox's detector, which is made for short texts."""
    if content.isascii():  # as are the thousands of labels that a set opens with
        return Text(_one_line_end(content.decode()))
    name = _MARKED.get(content[:3]) or _MARKED.get(content[:2]) or chardetng_py.detect(content, allow_utf8=True)
    encoding = codecs.lookup(_PYTHON_NAMES.get(name, name)).name
    is_usual = encoding.startswith("utf") or encoding in ("cp1252", codecs.lookup(locale.getencoding()).name)
    is_doubtful = not is_usual and sum(byte in content for byte in range(128, 256)) < _ENOUGH_BYTES
    return Text(_one_line_end(content.decode(encoding, "replace")), encoding, is_doubtful)


def decoded(content: bytes) -> str:
    return decode(content).text


def read_bytes(path: str | os.PathLike[str], most_megabytes: int) -> bytes:
    check_file(path, most_megabytes)
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise FormatError(path, f"cannot be read: {error.strerror}.") from error


def read_text(path: str | os.PathLike[str], most_megabytes: int) -> str:
    """Of a table whose words will be stored."""
    found = decode(read_bytes(path, most_megabytes))
    found.check((word[0] for word in re.finditer(r"[^,;\t\n]+", found.text)), path)
    return found.text


def check_file(path: str | os.PathLike[str], most_megabytes: int) -> None:
    try:
        if Path(path).stat().st_size > most_megabytes * 2**20:
            raise LimitError(path, f"is larger than the limit of {most_megabytes:,} MB for such a file.")
    except OSError as error:
        raise FormatError(path, f"cannot be read: {error.strerror}.") from error
    if not Path(path).is_file():
        raise FormatError(path, "is not an ordinary file.")


def _one_line_end(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
