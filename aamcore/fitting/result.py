"""What a search returns."""

from __future__ import annotations

from dataclasses import dataclass

from aamcore.shapes import Origin, Scheme, Shape
from aamcore.support.arrays import Floats, Points


@dataclass(frozen=True, eq=False)
class Fit:
    """The points that a search found in one image, and how far to trust them."""

    points: Points
    confidence: float
    """0 to 1: the chance that the shape is on the object."""
    uncertainty: Floats | None = None
    """(n,): each point's expected distance from where a person would put it, in pixels."""
    lost: bool = False
    """The object was not found, and `points` is only a guess."""

    def as_shape(self, scheme: Scheme) -> Shape:
        """The points, marked as machine output."""
        origin = Origin.LOST if self.lost else Origin.PROPOSAL
        return Shape(self.points, scheme, origin=origin, confidence=self.confidence)
