"""Text, numbers and JSON as other tools and people write them."""

from __future__ import annotations

import json
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from aamcore.formats.table import NO_VALUE
from aamcore.support.errors import FileError, FormatError, LimitError

_PAIR_SEPARATOR = re.compile(r"\s*;\s*|,?\s+")


def plain(name: str) -> str:
    """One spelling for names that differ only in how an accent, a space or an apostrophe was typed."""
    return unicodedata.normalize("NFKC", name).replace("’", "'").replace("–", "-").strip()


def lines_of(text: str) -> Iterator[tuple[int, str]]:
    """Numbered from 1, without blank lines and comments."""
    for number, line in enumerate(text.split("\n"), 1):
        if (content := line.strip()) and not content.startswith(("#", "//", "%")):
            yield number, content


def parse_point(line: str, path: Path, number: int) -> tuple[float, float]:
    """`x y`, with decimal points or commas."""
    try:
        x, y = line.split()
        return float(x), float(y)
    except ValueError:
        return _spelled_point(line, path, number)


def _spelled_point(line: str, path: Path, number: int) -> tuple[float, float]:
    fields = _PAIR_SEPARATOR.split(line.replace("−", "-"))
    fields = line.split(",") if len(fields) == 1 else fields
    try:
        values = [math.nan if field.lower() in NO_VALUE else float(field.replace(",", ".")) for field in fields]
    except ValueError:
        values = []
    if len(values) == 3:
        raise FormatError(path, "has three coordinates for a point, and only 2-D landmarks can be imported.", number)
    if len(values) != 2:
        raise FormatError(path, f"a point's x and y belong here, not {line[:40]!r}.", number)
    return values[0], values[1]


def parse_count(word: str, path: Path, number: int) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", word := word.strip()):
        raise FormatError(path, f"a count belongs here, not {word[:40]!r}.", number)
    return int(word)


@contextmanager
def json_document(text: str, path: Path, kind: str) -> Iterator[Any]:
    """Within the block, a field that is absent or of the wrong type is reported as a fault of the file."""
    try:
        yield json.loads(text)
    except FileError:
        raise
    except json.JSONDecodeError as error:
        raise FormatError(path, f"is not valid JSON: {error.msg}.", error.lineno) from error
    except RecursionError as error:
        raise LimitError(path, "is nested more deeply than any annotation file.") from error
    except KeyError as error:
        raise FormatError(path, f"is not a whole {kind} file: {str(error)[:60]} is missing.") from error
    except (AttributeError, IndexError, OverflowError, TypeError, ValueError) as error:
        raise FormatError(path, f"is not laid out as a {kind} file: {str(error)[:120]}") from error
