"""The mean shape, laid on a label or a little off it."""

from __future__ import annotations

import numpy as np

from aamcore.geometry import Similarity
from aamcore.model import Model
from aamcore.shapes import Shape
from aamcore.support.arrays import Points

_PSEUDO_SHIFT, _PSEUDO_TURN, _PSEUDO_SCALE = 0.1, np.radians(5), 0.05


def mean_on(model: Model, truth: Shape) -> Points:
    """The mean shape, aligned with the label."""
    return Similarity.between(model.mean, truth.points, truth.present.astype(float))(model.mean)


def filled_in(model: Model, truth: Shape) -> Points:
    """The label's points, with the mean shape's where it has none."""
    return np.where(truth.present[:, None], truth.points, mean_on(model, truth))


def pseudo_starts(model: Model, truth: Shape) -> list[Points]:
    """Stegmann's eight: -x, +x, -y and +y by 10% of the shape, turned 5° each way, 5% smaller and larger."""
    mean = mean_on(model, truth)
    centre, (width, height) = mean.mean(axis=0), _PSEUDO_SHIFT * np.ptp(mean, axis=0)
    moves = [
        *(Similarity(1, shift) for shift in (-width, width, -1j * height, 1j * height)),
        *(Similarity.about(centre, angle=sign * _PSEUDO_TURN) for sign in (-1, 1)),
        *(Similarity.about(centre, 1 + sign * _PSEUDO_SCALE) for sign in (-1, 1)),
    ]
    return [move(mean) for move in moves]
