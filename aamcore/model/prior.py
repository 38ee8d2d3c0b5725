"""Which shapes are likely: a Gaussian over all 2n coordinates, so that any shape can be reached."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aamcore.arrays import Floats, Indices, Points
from aamcore.geometry import diagonal
from aamcore.model.exemplar import Exemplar
from aamcore.model.frame import Frame
from aamcore.model.kernels import DEFORMATION, DISAGREEMENT, covariances
from aamcore.shapes import Scheme

_SAMPLE_SHARE = 0.7
_POSE_VARIANCE = 0.1**2


@dataclass(frozen=True, eq=False)
class ShapePrior:
    """All in the model's frame, where the diagonal is 1. Matrices are (2n, 2n), over x0, y0, x1, y1, ..."""

    mean: Points
    covariance: Floats
    """Of the shape, and of a loosely known position, size and angle."""
    precision: Floats
    disagreement: Floats
    """The covariance of a label about the shape that its image shows."""
    angle: float
    """The frame's usual angle in the labelled images."""
    angle_variance: float
    sizes: Floats
    """The size of each label in its own image, in pixels."""

    @classmethod
    def build(cls, exemplars: list[Exemplar], scheme: Scheme, frame: Frame, mirror: Indices | None) -> ShapePrior:
        poses = [frame.pose_of(exemplar.points) for exemplar in exemplars]
        shapes = np.array([pose.inverse(exemplar.points) for pose, exemplar in zip(poses, exemplars, strict=True)])
        turns = np.array([pose.turn / e.placement.turn for pose, e in zip(poses, exemplars, strict=True)])
        if mirror is not None:
            shapes = np.concatenate([shapes, (shapes * [-1, 1])[:, mirror]])
        mean = shapes.mean(axis=0)
        rest = (shapes - mean).reshape(len(shapes), -1)
        deformation, disagreement = covariances(mean / diagonal(mean), scheme, DEFORMATION, DISAGREEMENT)
        deformation += _SAMPLE_SHARE * rest.T @ rest / len(rest)
        moves = np.array([np.broadcast_to(move, mean.shape).ravel() for move in ([1, 0], [0, 1], mean, turning(mean))])
        covariance = deformation + _POSE_VARIANCE * moves.T @ moves
        usual = np.angle((turns / np.abs(turns)).sum())
        scatter = (np.angle(turns * np.exp(-1j * usual)) ** 2).sum()
        return cls(
            mean,
            covariance,
            np.linalg.inv(covariance),
            disagreement + 0.004 * covariance - 0.003 * _POSE_VARIANCE * moves.T @ moves,
            float(usual),
            float(scatter + 0.2**2) / len(turns),  # a few labels that agree prove little
            np.abs(turns),
        )


def turning(points: Points) -> Points:
    """How centred points move for each radian of rotation."""
    return points[:, ::-1] * [-1, 1]
