"""The changes of shape that the Groups page can show, each along one slider."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import permutations

from aamcore.morphometry import ShapeAnalysis, Variable
from aamcore.support.arrays import Indices, Points
from aamcore.support.errors import ModelError

_MOST_MODES, _MOST_PAIRED_GROUPS = 8, 12


@dataclass(frozen=True, eq=False)
class Change:
    start: Points
    shape_at: Callable[[float], Points]
    limits: tuple[float, float]
    usual: float
    wording: str
    """Formats the slider's value."""
    members: Indices | None = None
    """The specimens whose mean image is shown. None is all of them."""


def changes_of(analysis: ShapeAnalysis, by: Variable | None) -> dict[str, Callable[[], Change]]:
    """By their titles. Each is worked out when it is chosen."""
    changes: dict[str, Callable[[], Change]] = {
        analysis.mode_title(mode): partial(
            Change, analysis.mean, partial(analysis.mode_shape, mode), (-3, 3), 3, "{:+.1f}σ"
        )
        for mode in range(min(len(analysis.pca), _MOST_MODES))
    }
    if by:
        groups = list(by.groups)
        changes |= {f"Mean of {group}": partial(_towards, analysis, by.name, None, group) for group in groups}
        pairs = permutations(groups if len(groups) <= _MOST_PAIRED_GROUPS else (), 2)
        changes |= {f"From {start} to {end}": partial(_towards, analysis, by.name, start, end) for start, end in pairs}
    for name, variable in analysis.variables.items():
        with suppress(ModelError):
            line = analysis.regression(name)
            change = partial(Change, analysis.mean, line, (line.lowest, line.highest), line.highest)
            changes[f"Along {name} ({line.explained:.1%})"] = partial(change, f"{{:.4g}} {variable.unit}")
    return changes


def _towards(analysis: ShapeAnalysis, name: str, start: str | None, end: str) -> Change:
    """Differences between groups are small, so the slider goes on to three times the way."""
    first = analysis.mean if start is None else analysis.group_mean(name, start)
    way = analysis.group_mean(name, end) - first
    return Change(first, lambda share: first + share * way, (0, 3), 1, "× {:.1f}", analysis.members(name, end))
