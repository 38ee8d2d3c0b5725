"""The tool that takes the two ends of a known length."""

from __future__ import annotations

import math
from collections.abc import Callable

from aamcore.support.arrays import Floats
from annotator.tools.pointer import POINT_REACH, Pointer, Tool


class ScaleTool(Tool):
    def __init__(self, on_measured: Callable[[float], object]) -> None:
        """`on_measured` is given the length in pixels."""
        self.start: Floats | None = None
        self._on_measured = on_measured

    def click(self, pointer: Pointer) -> None:
        if self.start is None:
            self.start = pointer.at
        elif pointer.distance(self.start) > POINT_REACH:
            self._on_measured(math.dist(self.start, pointer.at))
