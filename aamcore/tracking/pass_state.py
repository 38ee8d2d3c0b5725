"""Where one pass through the frames has got to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from aamcore.geometry import Similarity
from aamcore.support.arrays import Image, Points
from aamcore.tracking.links import Node
from aamcore.tracking.roi import Roi, extent
from aamcore.tracking.smoothing import FlowStep

ELSEWHERE, FASTEST = 0.25, 0.5
"""Shifts, in diagonals. One that is greater than the second in one frame is a cut."""

Visit = tuple[FlowStep, Roi]


@dataclass
class PassState:
    points: Points
    """In the latest frame. While the object is lost, they are a guess."""
    velocity: Points = field(default_factory=lambda: np.zeros(2))
    node: Node | None = None
    picture: Image | None = None
    """The latest frame in which the object was found."""
    lost_for: int = 0
    is_covered: bool = False
    """Part of the object was recognised in the latest frame, and the rest was not."""
    was_covered: bool = False
    """So it was in some frame since it was last found."""
    since_node: list[FlowStep] = field(default_factory=list)
    course: Points = field(default_factory=lambda: np.zeros(2))
    """The velocity over the last several frames, which a hidden object is assumed to keep."""
    coasted: Points = field(default_factory=lambda: np.zeros(2))
    """How far that has taken it from `points`."""
    taken: Sequence[Points] = ()
    """The other tracks' objects in the latest frame."""
    had_choice: bool = False
    """It was last found in a picture with several objects that might have been its own."""

    checked: int = 0
    checked_at: Points | None = None
    """The frame on which the heatmaps last looked at it, and its points there."""
    spin: float = 0
    """In radians a frame."""

    def motion(self, points: Points) -> Points:
        """The points a frame on, if the object goes on moving and turning as it has."""
        return Similarity.about(points.mean(axis=0), angle=self.spin)(points) + self.velocity

    @property
    def expected(self) -> Points:
        return self.points + self.coasted


def is_near(points: Points, others: Points, diagonals: float) -> bool:
    return bool(np.hypot(*(points - others).mean(axis=0)) < diagonals * extent(others))
