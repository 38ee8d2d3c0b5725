"""ACF, the AAM-API's configuration file, as its version 0.98 lays it out."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from aamcore.formats.positional import read_lines
from aamcore.support.errors import FormatError


class Acf(NamedTuple):
    """The fourteen values, in the file's order, with the AAM-API's defaults."""

    reduction: int = 1
    extents: float = 0.0
    hull: bool = False
    verbose: bool = False
    registration_movie: bool = False
    variance_image: bool = False
    documentation: bool = False
    tangent: bool = True
    learning_method: int = 1
    """0 for regression, 1 for the Jacobian."""
    shape_truncation: float = 95.0
    """A percentage of the variance, or -1 for parallel analysis; likewise the next two."""
    texture_truncation: float = 95.0
    combined_truncation: float = 95.0
    """-2 skips the combined PCA."""
    subsampling: int = 1
    warping: int = 1
    """It chose between software and OpenGL, and means nothing here."""


_Rule = tuple[str, Callable[[float], bool]]
_SWITCH: _Rule = "0 or 1", lambda value: value in (0, 1)
_TRUNCATION: _Rule = "a percentage from 1 to 100, or -1", lambda value: 1 <= value <= 100 or value == -1
_RULES: dict[str, _Rule] = {
    "reduction": ("a whole number from 1 to 1000", lambda value: value.is_integer() and 1 <= value <= 1000),
    "extents": ("from 0 to 1000 pixels", lambda value: 0 <= value <= 1000),
    "shape_truncation": _TRUNCATION,
    "texture_truncation": _TRUNCATION,
    "combined_truncation": (f"{_TRUNCATION[0]} or -2", lambda value: _TRUNCATION[1](value) or value == -2),
    "subsampling": ("a whole number up to a million", lambda value: value.is_integer() and value <= 1e6),
    "warping": ("0, 1 or 2", lambda value: value in (0, 1, 2)),
}


def read_acf(path: str | os.PathLike[str]) -> Acf:
    """Each line's first word is a value, and the rest of the line is a remark."""
    lines = read_lines(path)
    numbers = [line.value(0, "next setting") for line in lines]
    if len(numbers) != len(Acf._fields):
        raise FormatError(
            path,
            f"has {len(numbers)} values, and an ACF has {len(Acf._fields)}, one a line. "
            "Those of AAM-API versions before 0.98 have another order, which is not known.",
        )
    values: dict[str, Any] = {}
    for line, number, (name, default) in zip(lines, numbers, Acf._field_defaults.items(), strict=True):
        wanted, allows = _RULES.get(name, _SWITCH)
        if not allows(number):
            raise line.error(f"the value for {name.replace('_', ' ')} must be {wanted}, not {number:g}.")
        values[name] = type(default)(number)
    return Acf(**values)
