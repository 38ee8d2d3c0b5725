"""What a search returns."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from aamcore.shapes import Origin, Scheme, Shape
from aamcore.support.arrays import Floats, Mask, Points

MEAN_OVER_MEDIAN = 1.25
"""Of a point's error."""


@dataclass(frozen=True, eq=False)
class Fit:
    """The points that a search found in one image, and how far to trust them."""

    points: Points
    confidence: float
    """0 to 1: the chance that the shape is on the object."""
    uncertainty: Floats | None = None
    """(n,): each point's expected distance from where a person would put it, in pixels."""
    lost: bool = False
    """The object is not there or was not found, and `points` is only a guess."""
    scores: Floats | None = None
    """(n,), 0 to 1: the chance that each point needs no correction."""
    visible: Mask | None = None
    """(n,): False where the point is judged absent. Its position is still the best guess."""

    def copy(self) -> Fit:
        return deepcopy(self)

    def as_shape(self, scheme: Scheme) -> Shape:
        """The points, marked as machine output. Those that are judged absent are missing."""
        origin = Origin.LOST if self.lost else Origin.PROPOSAL
        points = self.points if self.visible is None else np.where(self.visible[:, None], self.points, np.nan)
        return Shape(points, scheme, origin=origin, confidence=self.confidence, scores=self.scores)
