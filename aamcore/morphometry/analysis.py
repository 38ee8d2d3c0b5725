"""The shapes of a set's labels in Procrustes space, as geomorph's `gpagen` and `gm.prcomp` give them."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from aamcore.formats import point_names, write_table
from aamcore.geometry import procrustes
from aamcore.labelset import HasSnapshot, Key
from aamcore.morphometry.measurements import centroid_size
from aamcore.morphometry.measuring import scaled_points
from aamcore.morphometry.sliding import slide
from aamcore.morphometry.variables import Variable, variables_of
from aamcore.shapes import Example, Scheme
from aamcore.stats import Pca
from aamcore.support.arrays import Floats, Indices, Points
from aamcore.support.errors import ModelError
from aamcore.support.progress import Progress
from aamcore.support.wording import counted


@dataclass(frozen=True, eq=False)
class ShapeAnalysis:
    scheme: Scheme
    coordinates: Floats
    """(m, n, 2): centred, of unit centroid size, turned to the mean and projected onto its tangent plane; y down."""
    pca: Pca
    """Of the coordinates."""
    keys: Sequence[Key] = ()
    """The instance of each specimen, where they came from a set, as did the rest."""
    names: Sequence[str] = ()
    variables: Mapping[str, Variable] = field(default_factory=dict)
    remarks: Sequence[str] = ()

    @property
    def mean(self) -> Points:
        return np.asarray(self.pca.mean.reshape(-1, 2))

    @property
    def scores(self) -> Floats:
        """(m, modes), in units of Procrustes distance."""
        return self.pca.project(self.coordinates.reshape(len(self.coordinates), -1))

    def mode_shape(self, mode: int, sigmas: float) -> Points:
        """The mean, moved along a mode, which counts from 0."""
        if not 0 <= mode < len(self.pca):
            raise ModelError(f"There is no mode {mode + 1}: these shapes have {len(self.pca)}.")
        return np.asarray(self.mean + (sigmas * self.pca.deviations[mode] * self.pca.components[mode]).reshape(-1, 2))

    def mode_title(self, mode: int) -> str:
        return f"PC{mode + 1} ({self.pca.percent[mode]:.1f}%)"

    def examples(self, labels: HasSnapshot, members: Indices | None = None) -> list[Example]:
        """The image and label of each specimen, or of these, from the set that was analysed."""
        snapshot, keys = labels.snapshot, self.keys if members is None else [self.keys[row] for row in members]
        return [snapshot.example(key, label) for key in keys if (label := snapshot.label(key))]

    def variable(self, name: str) -> Variable:
        if name not in self.variables:
            raise ModelError(f"There is no attribute or measurement {name!r}. There are: {', '.join(self.variables)}.")
        return self.variables[name]

    def members(self, name: str, group: str) -> Indices:
        """The specimens that have this value of a variable."""
        groups = self.variable(name).groups
        if group not in groups:
            raise ModelError(f"No specimen's {name} is {group!r}. There are: {', '.join(groups)}.")
        return groups[group]

    def group_mean(self, name: str, group: str) -> Points:
        return np.asarray(self.coordinates[self.members(name, group)].mean(axis=0))

    def regression(self, name: str) -> Regression:
        """Of the coordinates on a number, over the specimens that have one."""
        numbers = self.variable(name).numbers
        known = np.isfinite(numbers) if numbers is not None else np.zeros(0, bool)
        if numbers is None or len(set(numbers[known])) < 2:
            raise ModelError(f"{name} is not a number that differs between specimens.")
        values, shapes = numbers[known], self.coordinates[known]
        offsets, mean = values - values.mean(), shapes.mean(axis=0)
        slope = np.tensordot(offsets, shapes - mean, 1) / (offsets @ offsets)
        explained = (offsets @ offsets) * np.square(slope).sum() / (np.square(shapes - mean).sum() or 1)
        return Regression(
            mean - slope * values.mean(), slope, float(values.min()), float(values.max()), float(explained)
        )

    def write_scores(self, path: str | os.PathLike[str]) -> None:
        self._write(path, [f"PC{mode + 1}" for mode in range(len(self.pca))], self.scores)

    def write_coordinates(self, path: str | os.PathLike[str]) -> None:
        header = [f"{name}.{axis}" for name in point_names(self.scheme) for axis in "xy"]
        self._write(path, header, self.coordinates.reshape(len(self.coordinates), -1))

    def write_variances(self, path: str | os.PathLike[str]) -> None:
        rows = zip(self.pca.variances.tolist(), self.pca.percent.tolist(), strict=True)
        write_table(path, [["mode", "variance", "percent"], *([f"PC{mode}", *row] for mode, row in enumerate(rows, 1))])

    def _write(self, path: str | os.PathLike[str], header: list[str], numbers: Floats) -> None:
        variables = list(self.variables.values())
        titles = [f"{each.name} ({each.unit})" if each.unit else each.name for each in variables]
        columns = [
            each.texts if each.numbers is None else [None if np.isnan(value) else value for value in each.numbers]
            for each in variables
        ]
        names = self.names or [str(row + 1) for row in range(len(numbers))]
        rows = (
            [name, *(column[row] for column in columns), *numbers[row].round(10).tolist()]
            for row, name in enumerate(names)
        )
        write_table(path, [["specimen", *titles, *header], *rows])


@dataclass(frozen=True, eq=False)
class Regression:
    """A straight line through shape space."""

    intercept: Points
    slope: Points
    lowest: float
    highest: float
    explained: float
    """Its share of the variance."""

    def __call__(self, value: float) -> Points:
        return self.intercept + value * self.slope


def analyse_shapes(
    shapes: Floats, scheme: Scheme, *, sliding: bool = False, progress: Progress | None = None
) -> ShapeAnalysis:
    """Generalised Procrustes analysis of (m, n, 2) shapes (Rohlf and Slice 1990), and its principal components.

    With `sliding`, the scheme's semilandmarks first slide along their curves.
    """
    if len(shapes) < 2 or scheme.size < 3:
        raise ModelError(
            "Shapes can be compared once there are two labels that have all their points, and at least three."
        )
    aligned, mean = procrustes(slide(shapes, scheme, progress) if sliding else shapes, tangent=False)
    coordinates = aligned + (1 - np.tensordot(aligned, mean, 2))[:, None, None] * mean
    return ShapeAnalysis(scheme, coordinates, Pca.fit(coordinates.reshape(len(shapes), -1)))


def analyse(labels: HasSnapshot, *, sliding: bool = False, progress: Progress | None = None) -> ShapeAnalysis:
    """The analysis of the labels that would be exported, less those that lack a point. No label is changed."""
    snapshot, specimens, left_out = labels.snapshot, dict[Key, Points](), Counter[str]()
    labelled = snapshot.keys_where({track: summary.label_status for track, summary in snapshot.track_summaries.items()})
    for key in (progress or Progress()).over(labelled, "Reading labels"):
        label = snapshot.label(key)
        points = scaled_points(snapshot, key.frame, label)[0] if label and snapshot.conforms(label) else None
        if snapshot.marks(key.frame).held_back:
            left_out["excluded or half done"] += 1
        elif points is None or not centroid_size(points) > 0:
            left_out["a point is missing or only estimated" if points is not None else "not of the set's scheme"] += 1
        else:
            specimens[key] = points
    analysis = analyse_shapes(
        np.array(list(specimens.values())), snapshot.scheme or Scheme(), sliding=sliding, progress=progress
    )
    remarks = [f"{counted(count, 'label')} left out: {why}." for why, count in left_out.items()]
    keys = list(specimens)
    return replace(
        analysis,
        keys=keys,
        names=list(map(snapshot.name_of, keys)),
        variables=variables_of(snapshot, keys),
        remarks=remarks,
    )
