"""Text, numbers and JSON as other tools and people write them."""

from __future__ import annotations

import json
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from aamcore.formats.table import NO_VALUE
from aamcore.support.errors import FormatError, LimitError

NUMBER = r"(?:[-+−]?(?:\d{1,20}(?:[.,]\d{0,30})?|\.\d{1,30})(?:e[-+]?\d{1,3})?|nan?)"
NOT_2D = "holds 3-D points, and only 2-D landmarks can be imported."
MILLIMETRES = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "um": 0.001, "µm": 0.001, "in": 25.4}
"""In each unit that a scale may be given in."""

_PAIR_SEPARATOR = re.compile(r"\s*;\s*|,?\s+")
_CVAT_FRAME = re.compile(r"(?:.*/)?frame_([0-9]{6})(?:\.png|\.jpg)?", re.IGNORECASE)
_AXIS_WITH_UNIT = re.compile(r"([xyz])[ _.]?[(\[]?(px|pixels?|[cmuµ]m)[)\]]?")
_SYNONYMS = {
    "image": "file filename imagename imagefile imagepath img picture photo video videopath videoname",
    "frame": "frameidx frameindex framenumber frameno",
    "object": "individual track animal",
    "point": "landmark node bodypart keypoint lm",
    "specimen": "id specimenid sample",
    "confidence": "instancescore",
    "score": "likelihood",
    "unit": "units",
}
_ROLES = {word: role for role, words in _SYNONYMS.items() for word in words.split()}


def plain(name: str) -> str:
    """One spelling for names that differ only in how an accent, a space or an apostrophe was typed."""
    return unicodedata.normalize("NFKC", name).replace("’", "'").replace("–", "-").strip()


def column_role(name: str) -> str:
    """Our word for a table's column, or else its own name in lower case."""
    name = name.strip().lower()
    if match := _AXIS_WITH_UNIT.fullmatch(name):
        return match[1]
    return _ROLES.get(re.sub(r"[ _.]", "", name), name)


def check_pixels(unit: str, path: Path, line: int) -> None:
    if unit.strip().lower() not in ("px", "pixel", "pixels", *NO_VALUE):
        raise FormatError(path, f"has positions in {unit[:20]}, and only pixels can be imported.", line)


def is_serial(names: Sequence[str]) -> bool:
    """True for 0, 1, 2 or 1, 2, 3: such numbers count a file's specimens, and name nothing. A few may be deleted."""
    if not all(re.fullmatch(r"0|[1-9][0-9]{0,8}", name) for name in names):
        return False
    return max(map(int, names), default=0) <= 2 * len(set(names))


def cvat_frame(name: str) -> int | None:
    """The number in CVAT's name for a frame of a video, which counts from 0."""
    return int(match[1]) if (match := _CVAT_FRAME.fullmatch(name)) else None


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
    with fields_expected(path, kind):
        try:
            document = json.loads(text)
        except json.JSONDecodeError as error:
            raise FormatError(path, f"is not valid JSON: {error.msg}.", error.lineno) from error
        yield document


@contextmanager
def fields_expected(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except RecursionError as error:
        raise LimitError(path, "is nested more deeply than any annotation file.") from error
    except KeyError as error:
        raise FormatError(path, f"is not a whole {kind} file: {str(error)[:60]} is missing.") from error
    except (AttributeError, IndexError, OverflowError, TypeError, ValueError) as error:
        raise FormatError(path, f"is not laid out as a {kind} file: {str(error)[:120]}") from error
