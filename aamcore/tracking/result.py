"""What propagation says of one object on one frame."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from aamcore.finder import chance_within
from aamcore.fitting import Fit
from aamcore.support.arrays import Floats, Mask, Points
from aamcore.tracking.roi import extent

TOLERANCE = 0.03
"""Of the diagonal: a point this near its place needs no correction, unless the model's settings say otherwise."""
_MEDIAN_OVER_MEAN = 0.8
_LOST_MEAN, _LOST_MEDIAN, _GUESS_ERROR = 0.08, 0.065, 0.2
"""Of the diagonal: the expected errors at which a frame is lost, and that of a guess. The mean is allowed more, since
a few doubtful limbs on a body that is in its place need only a drag each."""


@dataclass(frozen=True, eq=False)
class TrackedFit(Fit):
    """A fit on a track. Its confidence is 0 if it is lost, and otherwise from 0.5 to 1, by its points' scores."""

    identity_in_doubt: bool = False
    """It may be on another track's object, as in a crossing or just after it was found again."""

    @classmethod
    def rated(cls, points: Points, error: Floats, tolerance: float, visible: Mask, in_doubt: bool) -> TrackedFit:
        """From each point's expected `error` in pixels. `tolerance` is a share of the diagonal."""
        scores = chance_within(_MEDIAN_OVER_MEAN * error, tolerance * extent(points))
        return cls(points.copy(), 0.5 + 0.5 * float(scores.mean()), error, False, scores, visible, in_doubt)

    @classmethod
    def guessed(cls, points: Points) -> TrackedFit:
        """For a frame where the object is lost."""
        error, count = _GUESS_ERROR * extent(points), len(points)
        return cls(points.copy(), 0.0, np.full(count, error), True, np.zeros(count), np.ones(count, bool))

    @classmethod
    def of(cls, fit: Fit) -> TrackedFit:
        """Another tracker's result. Where it does not rate its points, each gets the frame's confidence."""
        count = len(fit.points)
        scores = np.full(count, fit.confidence) if fit.scores is None else fit.scores
        visible = np.ones(count, bool) if fit.visible is None else fit.visible
        return cls(fit.points, fit.confidence, fit.uncertainty, fit.lost, scores, visible)

    def judged(self) -> TrackedFit:
        """Marked as lost if its points are expected to be far off, though they stay the best guess."""
        error = self.error / extent(self.points)
        is_far = not self.lost and (error.mean() > _LOST_MEAN or np.median(error) > _LOST_MEDIAN)
        return replace(self, confidence=0.0, lost=True) if is_far else self

    @property
    def error(self) -> Floats:
        """`uncertainty`, or 0 where none is stated."""
        return np.zeros(len(self.points)) if self.uncertainty is None else self.uncertainty

    @property
    def shown(self) -> Mask:
        """`visible`, or all where that is not stated."""
        return np.ones(len(self.points), bool) if self.visible is None else self.visible


Result = tuple[str, int, TrackedFit]
"""The track, the frame and the fit."""
Fits = dict[str, dict[int, TrackedFit]]
"""By track and frame."""
