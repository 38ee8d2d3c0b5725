"""CSV as spreadsheets save it, and as is safe to open in one."""

from __future__ import annotations

import csv
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from aamcore.support.atomic import replacing
from aamcore.support.errors import FormatError

Row = tuple[int, list[str]]

NO_VALUE = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"})

_TITLE_ROWS = 30
_SEPARATORS = ",;\t|"
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_PERHAPS_THOUSANDS = re.compile(r"-?[1-9]\d?,\d{3}")
_SPELLINGS = str.maketrans(
    {"−": "-", "\uff0d": "-", "\uff0e": ".", " ": "", "\u00a0": "", "\u202f": "", "'": "", "’": ""}
)
_TOTAL = re.compile(
    r"((grand |sub)?total|sum|mean|average|median|totale|totaal|suma|somme|summe|gesamt|ergebnis|итого?|всего"
    r"|合計|合计|总计|합계):?"
)
"""What begins the rows under a table. SD, Min and Max can only follow, since they are also landmarks and animals."""
_STATISTIC = re.compile(r"(s\.?[de]\.?|st\.? ?dev|std|sem|var(iance)?|min(imum)?|max(imum)?|n|count):?")
_UNITS = frozenset({"", "-", "px", "pixel", "pixels", "°", "deg", "degrees"})


def write_table(path: str | os.PathLike[str], rows: Iterable[Iterable[object]]) -> None:
    """CSV, with the mark by which Excel knows UTF-8."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        file.writelines(table_line(row) + "\n" for row in rows)


def encoding_for(texts: Iterable[str]) -> str:
    """Excel takes a file for UTF-8 only if it has a byte-order mark, which some other readers trip over."""
    return "utf-8" if all(map(str.isascii, texts)) else "utf-8-sig"


def table_line(row: Iterable[object]) -> str:
    return ",".join(cell(value) if isinstance(value, str) else "" if value is None else str(value) for value in row)


def cell(text: str) -> str:
    """Text as a CSV field. An apostrophe, which `text_of` removes, stops a spreadsheet from running it."""
    text = f"'{text}" if _FORMULA.match(text) else text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


def text_of(field: str) -> str:
    field = field.strip()
    return field[1:] if field.startswith("'") and _FORMULA.match(field) else field


def rows_from(text: str, path: Path, is_header: Callable[[list[str]], bool], header: str) -> Iterator[Row]:
    """(line, fields) of each row that is not empty, from the header on. The separator is the one that reveals it."""
    for separator in _SEPARATORS:
        rows = _rows(text, path, separator)
        for row in islice(rows, _TITLE_ROWS):
            if is_header([field.strip().lower() for field in row[1]]):
                return chain([row], rows)
    raise FormatError(path, f"has no header row with {header}.")


def rows_with(text: str, path: Path, is_known: Callable[[list[str]], bool]) -> Iterator[Row]:
    """Each row that is not empty. The separator is the first that reveals a known row; with none, there are no rows."""
    for separator in _SEPARATORS:
        if any(len(fields) > 1 and is_known(fields) for _, fields in _rows(text, path, separator)):
            return _rows(text, path, separator)
    return iter(())


def data_rows(rows: Iterable[Row], width: int, path: Path) -> Iterator[Row]:
    """The rows under a header of `width` columns, each of that width, less a row of units and the totals at the end."""
    for place, (line, fields) in enumerate(without_totals(rows)):
        if len(fields) != width:
            if "".join(fields[width:]).strip():
                cause = "this row has more values than the header has columns. Is a comma used as the decimal mark?"
                raise FormatError(path, cause, line)
            fields = fields[:width] + [""] * (width - len(fields))
        if place or fields[0].strip() or not _UNITS.issuperset(field.strip(" ()[]").lower() for field in fields):
            yield line, fields


def without_totals(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows, less the sums and means that people put under the last one."""
    held: list[Row] = []
    for row in rows:
        first = (row[1][0] or next(filter(None, row[1]))).strip().lower()
        if _TOTAL.fullmatch(first) or (held and _STATISTIC.fullmatch(first)):
            held.append(row)
        elif held:
            yield from (*held, row)
            held = []
        else:
            yield row


class Numbers:
    """Reads one file's numbers. Call `settle` after the last."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._doubtful: tuple[str, int] | None = None
        self._comma_is_decimal = False

    def read(self, field: str, line: int) -> float:
        try:
            return float(field)
        except ValueError:
            return self._read_spelled(field, line)

    def whole(self, field: str, line: int) -> int | None:
        if math.isnan(value := self.read(field, line)):
            return None
        if not value.is_integer() or value < 0:
            raise FormatError(self._path, f"a whole number belongs here, not {field[:40]!r}.", line)
        return int(value)

    def settle(self) -> None:
        """`1,234` was read as a decimal. That stands only if another number shows that commas are decimal marks."""
        if self._doubtful and not self._comma_is_decimal:
            word, line = self._doubtful
            cause = f"the comma in {word} may mark decimals or thousands. Save the table without thousands separators."
            raise FormatError(self._path, cause, line)

    def _read_spelled(self, field: str, line: int) -> float:
        word = field.strip().translate(_SPELLINGS)
        if word.lower() in NO_VALUE:
            return math.nan
        if _PERHAPS_THOUSANDS.fullmatch(word):
            self._doubtful = self._doubtful or (word, line)
        elif word.rfind(",") > word.rfind("."):
            self._comma_is_decimal = True
        try:
            return float(
                word.replace(".", "").replace(",", ".") if word.rfind(",") > word.rfind(".") else word.replace(",", "")
            )
        except ValueError:
            raise FormatError(self._path, f"a number belongs here, not {field[:40]!r}.", line) from None


def _rows(text: str, path: Path, separator: str) -> Iterator[Row]:
    reader = csv.reader((line[0] for line in _LINE.finditer(text)), delimiter=separator, skipinitialspace=True)
    try:
        for fields in reader:
            if "".join(fields).strip():
                yield reader.line_num, fields
    except csv.Error as error:
        raise FormatError(path, f"is not a table: {error}.", reader.line_num) from error
