"""The model of one range of angles, and what is learnt from its labels' angles and people."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aamcore.geometry import Similarity
from aamcore.model import Model
from aamcore.shapes import Scheme
from aamcore.stats import ridge
from aamcore.support.arrays import Floats, Indices, Points
from aamcore.views.angle_model import AngleModel

_DAMPING = 0.02


@dataclass(frozen=True, eq=False)
class ViewRegressions:
    """All that a view learns from its labels' angles and hidden points, which a file holds in their place."""

    of_parameters: AngleModel
    of_shape: AngleModel
    hidden: tuple[Indices, Floats, Floats, Floats]
    """The hidden points that most labels place, then the regression onto them: two means and a matrix."""


@dataclass(frozen=True, eq=False)
class ViewModel:
    """A model with its labels' angles and people.

    Its arrays have a row for each of the model's exemplars, whose groups are the people. One from a file has no
    labels or angles, but what was learnt from them.
    """

    name: str
    model: Model
    """Of the points that this view shows."""
    scheme: Scheme
    """Of the labels, with the points that this view hides."""
    shown: Indices
    """Which of the scheme's points the model has."""
    labels: Floats
    """(k, n, 2): every point of the scheme, NaN where it is missing."""
    angles: Floats
    low: float
    high: float
    """The angles at which this is the model to use. Its labels reach further, into its neighbours' ranges."""
    counterparts: Indices | None
    """Each point's counterpart in a mirror, if the model also serves from `-high` to `-low`."""
    saved: ViewRegressions | None = None

    @cached_property
    def regressions(self) -> ViewRegressions:
        return self.saved or ViewRegressions(
            AngleModel.fit(self.parameters, self.angles), AngleModel.fit(self._shapes, self.angles), self._hidden()
        )

    @cached_property
    def people(self) -> list[str]:
        return [exemplar.group for exemplar in self.model.exemplars]

    @cached_property
    def parameters(self) -> Floats:
        """(k, modes): each exemplar's combined parameters c."""
        appearance = self.model.appearance
        return appearance.combine(appearance.shape.scores, appearance.texture.scores)

    @property
    def angle_model(self) -> AngleModel:
        """Of the combined parameters."""
        return self.regressions.of_parameters

    @cached_property
    def angle_free(self) -> Floats:
        """(k, modes): each exemplar's c_res."""
        return self.parameters - self.angle_model.at(self.angles)

    def angle_of(self, points: Points) -> float:
        """From the model's points alone, so that it costs a tracker next to nothing."""
        return self.regressions.of_shape.angle_of(self._aligned(points))

    def misfit(self, points: Points) -> float:
        """How far the model's points are from the mean shape, as a share of the diagonal."""
        return float(np.sqrt(np.mean((self._aligned(points) - self.model.mean.ravel()) ** 2)))

    def completed(self, points: Points) -> Points:
        """All the scheme's points, from the model's. A hidden one is NaN unless the labels say where it lies."""
        whole = np.full((self.scheme.size, 2), np.nan)
        whole[self.shown] = points
        hidden, inputs, outputs, matrix = self.regressions.hidden
        if len(hidden):
            pose = Similarity.between(self.model.mean, points)
            whole[hidden] = pose(((pose.inverse(points).ravel() - inputs) @ matrix + outputs).reshape(-1, 2))
        return whole

    def _aligned(self, points: Points) -> Floats:
        return Similarity.between(self.model.mean, points).inverse(points).ravel()

    @cached_property
    def _shapes(self) -> Floats:
        return np.array([self._aligned(exemplar.points) for exemplar in self.model.exemplars])

    def _hidden(self) -> tuple[Indices, Floats, Floats, Floats]:
        present = ~np.isnan(self.labels[..., 0])
        hidden = np.setdiff1d(np.flatnonzero(present.mean(axis=0) > 0.5), self.shown)
        rows = np.flatnonzero(present[:, hidden].all(axis=1))
        if not (len(hidden) and len(rows)):
            return hidden[:0], np.empty(0), np.empty(0), np.empty(0)
        exemplars = [self.model.exemplars[int(row)] for row in rows]
        into = [Similarity.between(self.model.mean, e.points).inverse @ e.placement for e in exemplars]
        inputs = self._shapes[rows]
        outputs = np.array([pose(self.labels[row, hidden]).ravel() for pose, row in zip(into, rows, strict=True)])
        means = inputs.mean(axis=0), outputs.mean(axis=0)
        return hidden, *means, ridge(inputs - means[0], outputs - means[1], _DAMPING)
