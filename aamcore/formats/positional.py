"""What the AAM-API's settings files share: values known by their order, and `#` comments."""

from __future__ import annotations

import math
import os
import re
from typing import NamedTuple

from aamcore.formats.text_file import decoded, read_bytes
from aamcore.support.errors import FormatError

_NUMBER = re.compile(r"[-+]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]+)?")


class Line(NamedTuple):
    path: str | os.PathLike[str]
    number: int
    words: list[str]

    def value(self, position: int, name: str) -> float:
        """No value here reaches a thousand, so a comma is a decimal one."""
        word = self.words[position].replace("−", "-").removesuffix("%") if position < len(self.words) else ""
        if not _NUMBER.fullmatch(word) or not math.isfinite(value := float(word.replace(",", "."))):
            raise self.error(f"the {name} belongs here, as a number, but the line is {' '.join(self.words)[:40]!r}.")
        return value

    def error(self, cause: str) -> FormatError:
        return FormatError(self.path, cause, self.number)


def read_lines(path: str | os.PathLike[str]) -> list[Line]:
    """The lines that hold more than a comment."""
    text = decoded(read_bytes(path, most_megabytes=1))
    lines = (Line(path, number, line.partition("#")[0].split()) for number, line in enumerate(text.split("\n"), 1))
    return [line for line in lines if line.words]
