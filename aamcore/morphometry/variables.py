"""What specimens can be coloured, grouped or regressed by: their attributes and their measurements."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from aamcore.formats.table import Numbers
from aamcore.labelset import HasSnapshot, Key
from aamcore.media import natural_key
from aamcore.morphometry.measurements import Measure, saved_measurements
from aamcore.morphometry.measuring import measure_instances
from aamcore.support.arrays import Floats, Indices
from aamcore.support.errors import FormatError

_MOST_NUMBERED_GROUPS = 8
"""An attribute with no more different numbers than this, such as a site, is shown as groups."""
_BINS = 4


@dataclass(frozen=True, eq=False)
class Variable:
    """A value for each specimen."""

    name: str
    texts: Sequence[str]
    """Empty where a specimen has none."""
    numbers: Floats | None
    """NaN where a specimen has none. None unless every value is a number."""
    unit: str = ""

    @classmethod
    def of_texts(cls, name: str, texts: Sequence[str]) -> Variable:
        """Numbers are read as a table's are. Where a comma could mark decimals or thousands, they stay text."""
        reader = Numbers(Path())
        try:
            numbers = np.array([reader.read(text, 0) for text in texts])
            reader.settle()
        except FormatError:
            return cls(name, texts, None)
        return cls(name, texts, numbers if np.isfinite(numbers).any() else None)

    @property
    def is_continuous(self) -> bool:
        return self.numbers is not None and len(set(self.texts) - {""}) > _MOST_NUMBERED_GROUPS

    @property
    def groups(self) -> dict[str, Indices]:
        """The specimens that have each value, in order. A continuous variable is cut into its quartiles."""
        if self.numbers is None or not self.is_continuous:
            texts = np.array(self.texts)
            return {text: np.flatnonzero(texts == text) for text in sorted(set(self.texts) - {""}, key=natural_key)}
        known = np.flatnonzero(np.isfinite(self.numbers))
        parts = np.array_split(known[np.argsort(self.numbers[known], kind="stable")], _BINS)
        names = (f"{self.numbers[part[0]]:.4g} to {self.numbers[part[-1]]:.4g} {self.unit}".strip() for part in parts)
        groups: dict[str, Indices] = {}
        for name, part in zip(names, parts, strict=True):
            groups[name] = np.concatenate([groups.get(name, part[:0]), part])
        return groups


def variables_of(labels: HasSnapshot, keys: Sequence[Key]) -> dict[str, Variable]:
    """The attributes, track, centroid size and saved measurements of these instances."""
    snapshot, rows = labels.snapshot, [labels.snapshot.attributes(key.frame) for key in keys]
    variables = [Variable.of_texts(name, [row.get(name, "") for row in rows]) for name in snapshot.attribute_names]
    if len(snapshot.tracks) > 1:
        variables.append(Variable("track", [snapshot.track(key.track).title for key in keys], None))
    measurements = saved_measurements(snapshot)
    measured = measure_instances(snapshot, keys, measurements)
    kinds = {"centroid_size": Measure.CENTROID_SIZE, **{each.name: each.kind for each in measurements}}
    for column, (name, kind) in enumerate(kinds.items()):
        numbers, unit = measured.in_one_unit(column, kind)
        texts = ["" if np.isnan(number) else f"{number:.7g}" for number in numbers]
        variables.append(Variable(name, texts, numbers, unit))
    return {variable.name: variable for variable in variables if any(variable.texts)}
