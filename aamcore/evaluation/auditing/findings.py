"""What the audit reports, and the scale that its kinds of evidence share."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

import numpy as np

from aamcore.labelset import FIRST, Key
from aamcore.shapes import Scheme, Shape
from aamcore.support.arrays import Floats

SUSPECT = 1.0
"""Every score is a measure divided by the most that sound labels reach."""

_FENCE_SIGMAS = 3.5
_LEAST_SPREAD, _MOST_SPREAD = 0.15, 0.4
_NAMED_POINTS = 3


class Fault(Enum):
    NONE = "nothing unusual"
    SWAPPED = "points swapped"
    MIRRORED = "left and right exchanged"
    REVERSED = "path reversed"
    WRONG_START = "path starts at the wrong point"
    STRAY = "stray point"
    SHIFTED = "whole shape shifted"
    OTHER_IMAGE = "label of another image"
    UNUSUAL = "unusual shape"
    OFF_IMAGE = "disagrees with the image"
    UNUSABLE = "cannot be checked"


@dataclass(frozen=True, eq=False)
class FaultScore:
    """How suspect one label is, and why."""

    score: float
    fault: Fault
    reason: str
    points: tuple[int, ...] = ()
    """The points concerned; none where it is the whole shape."""
    suggestion: Shape | None = None
    """The label as it would be without the fault."""

    @property
    def suspect(self) -> bool:
        return self.score >= SUSPECT


@dataclass(frozen=True, eq=False, kw_only=True)
class Finding(FaultScore):
    """The audit's verdict on one example."""

    index: int
    """Its place among the examples given, or its frame in a label set."""
    name: str
    track: str = FIRST

    @property
    def key(self) -> Key:
        """Its instance in a label set."""
        return Key(self.index, self.track)


def outlier_threshold(measures: Floats) -> float:
    """The most that a positive measure reaches on sound labels, judged from a set in which most are sound.

    Such measures are close to log-normal. A few labels say little of the spread, so it is kept within bounds.
    """
    logs = np.log(np.maximum(measures, 1e-9))
    centre = np.median(logs)
    spread = np.clip(1.4826 * np.median(np.abs(logs - centre)), _LEAST_SPREAD, _MOST_SPREAD)
    return float(np.exp(centre + _FENCE_SIGMAS * (spread + 0.5 / len(logs))))


def name_points(scheme: Scheme, points: tuple[int, ...]) -> str:
    """To begin a sentence: "Point 3", or "Points 3, 4 and 6 (chin)"."""
    known = [(scheme.number(index), scheme.landmarks[index].name) for index in points[:_NAMED_POINTS]]
    names = [f"{index} ({name})" if name else str(index) for index, name in known]
    if len(points) > _NAMED_POINTS:
        names.append(f"{len(points) - _NAMED_POINTS} more")
    return f"Point {names[0]}" if len(names) == 1 else f"Points {', '.join(names[:-1])} and {names[-1]}"


def name_path(scheme: Scheme, path: int) -> str:
    span = scheme.spans[path]
    return (
        f"path “{scheme.paths[path].name}”"
        if scheme.paths[path].name
        else f"path of points {scheme.number(span[0])}–{scheme.number(span[-1])}"
    )
