"""AOF, the AAM-API's list of the sizes, rotations and modes that automatic initialisation tries."""

from __future__ import annotations

import math
import os
from typing import NamedTuple

from aamcore.formats.positional import Line, read_lines
from aamcore.support.errors import FormatError, LimitError

MOST_COMBINATIONS = 20_000


class Aof(NamedTuple):
    """Every combination of these is tried at every place in the image."""

    sizes: tuple[float, ...] = (1.0,)
    """As multiples of the model's usual size."""
    angles: tuple[float, ...] = (0.0,)
    """In radians from the mean shape's orientation."""
    modes: tuple[tuple[float, ...], ...] = ()
    """For each of the first combined modes, its values in σ."""


def read_aof(path: str | os.PathLike[str]) -> Aof:
    """Each line is a deviation and a number of steps: size in percent, rotation in π, then a line a mode, in σ."""
    lines = read_lines(path)
    ranges = [_deviation_and_steps(line) for line in lines]
    if len(lines) < 2:
        raise FormatError(path, "needs a line for the size and one for the rotation, such as `10 5` and `.1 3`.")
    limits = [("size", 99, "percent"), ("rotation", 1, "times π"), *[("mode", 10, "σ")] * (len(lines) - 2)]
    for line, (deviation, _), (name, most, unit) in zip(lines, ranges, limits, strict=True):
        if not 0 <= deviation <= most:
            raise line.error(f"the {name} may deviate by 0 to {most} {unit}, not by {deviation:g}.")
    if sum(math.log(steps) for _, steps in ranges) > math.log(MOST_COMBINATIONS + 0.5):
        raise LimitError(path, f"asks for more than {MOST_COMBINATIONS:,} combinations of size, rotation and modes.")
    sizes, angles, *modes = (_evenly(*pair) for pair in ranges)
    return Aof(tuple(1 + size / 100 for size in sizes), tuple(math.pi * angle for angle in angles), tuple(modes))


def _deviation_and_steps(line: Line) -> tuple[float, int]:
    words = [word for word in (word.rstrip(",;") for word in line.words) if word not in ("", "%")]
    line = line._replace(words=words)
    deviation, steps = line.value(0, "deviation"), line.value(1, "number of steps")
    if not steps.is_integer() or steps < 1:
        raise line.error(f"the number of steps must be a whole number from 1, not {steps:g}.")
    return deviation, int(steps)


def _evenly(deviation: float, steps: int) -> tuple[float, ...]:
    if steps == 1 or not deviation:
        return (0.0,)
    return tuple(deviation * (2 * step / (steps - 1) - 1) for step in range(steps))
