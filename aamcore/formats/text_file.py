"""The one way from a file's bytes to its text, whichever program or system saved it."""

from __future__ import annotations

import math
import os
from pathlib import Path

from aamcore.support.errors import FormatError, LimitError

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
"""The first that fits is taken, and the last fits all. The library's own ranking reads short UTF-8 as Windows-1252."""


def decoded(content: bytes) -> str:
    """With one kind of line end."""
    if content.isascii():  # as thousands of labels are when a set opens, which should not wait for the import below
        text = content.decode()
    else:
        from charset_normalizer import from_bytes

        readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
        text = str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding)))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str | os.PathLike[str], most_megabytes: int) -> str:
    file = Path(path)
    try:
        if file.stat().st_size > most_megabytes * 2**20:
            raise LimitError(path, f"is larger than the limit of {most_megabytes} MB for such a file.")
        if not file.is_file():
            raise FormatError(path, "is not an ordinary file.")
        return decoded(file.read_bytes())
    except OSError as error:
        raise FormatError(path, f"cannot be read: {error.strerror}.") from error
