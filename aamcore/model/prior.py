"""Which shapes are likely: a Gaussian over all 2n coordinates, so that any shape can be reached."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from aamcore.geometry import diagonal
from aamcore.model.exemplar import Exemplar
from aamcore.model.kernels import DEFORMATION, LABEL_NOISE, covariance
from aamcore.model.reference_shape import ReferenceShape
from aamcore.shapes import Scheme
from aamcore.stats import leading_modes, solve_positive
from aamcore.support.arrays import Floats, Indices, Points

_SAMPLE_SHARE = 0.7
_POSE_VARIANCE = 0.1**2
_MOST_MODES = 200
"""Enough for every coordinate of 100 points. Beyond that, only the finest wiggles are left out."""
_DENSE = 200
"""Beyond this many points, the kernels are those of the reference shape, which folds and retrains share."""


@dataclass(frozen=True, eq=False)
class ShapePrior:
    """A Gaussian prior on shapes.

    All in the model's frame, where the diagonal is 1. Rows of matrices are x0, y0, x1, y1, ...
    """

    mean: Points
    modes: Floats
    """(2n, r): a shape is the mean plus these times standard normal scores. They move, scale and turn it too."""
    angle: float
    """The frame's usual angle in the labelled images."""
    angle_variance: float
    sizes: Floats
    """The size of each label in its own image, in pixels."""

    @classmethod
    def build(
        cls, exemplars: list[Exemplar], scheme: Scheme, frame: ReferenceShape, mirror: Indices | None
    ) -> ShapePrior:
        poses = [frame.pose_of(exemplar.points) for exemplar in exemplars]
        shapes = np.array([pose.inverse(exemplar.points) for pose, exemplar in zip(poses, exemplars, strict=True)])
        turns = np.array([pose.turn / e.placement.turn for pose, e in zip(poses, exemplars, strict=True)])
        if mirror is not None:
            shapes = np.concatenate([shapes, (shapes * [-1, 1])[:, mirror]])
        mean = shapes.mean(axis=0)
        rest = (shapes - mean).reshape(len(shapes), -1)
        rows = np.vstack([np.sqrt(_SAMPLE_SHARE / len(rest)) * rest, _pose_moves(mean)])
        if len(mean) > _DENSE:
            modes = _modes_of_rows(np.vstack([_reference_deformations(frame, scheme).T, rows]))
        else:
            modes = _modes(covariance(mean / diagonal(mean), scheme, DEFORMATION) + rows.T @ rows)
        usual = np.angle((turns / np.abs(turns)).sum())
        scatter = (np.angle(turns * np.exp(-1j * usual)) ** 2).sum()
        return cls(
            mean,
            modes,
            float(usual),
            float(scatter + 0.2**2) / len(turns),  # a few labels that agree prove little
            np.abs(turns),
        )

    def label_noise(self, scheme: Scheme) -> Floats:
        """(2n, 2n): the covariance of a label about the shape that its image shows."""
        moves, own = _pose_moves(self.mean), covariance(self.mean / diagonal(self.mean), scheme, LABEL_NOISE)
        return np.asarray(own + 0.004 * self.modes @ self.modes.T - 0.003 * moves.T @ moves)

    def mean_squared_score(self, points: Points) -> float:
        """The mean squared score of points in the frame: under 1 for a shape like the labels."""
        scores = (points - self.mean).ravel() @ self.modes / self._variances
        return float(scores @ scores / len(scores))

    def precision(self, information: Floats) -> Floats:
        """(r, r): of the scores, given (n, 2, 2) information on each point."""
        weighted = information @ self.modes.reshape(len(information), 2, -1)
        return self.modes.T @ weighted.reshape(self.modes.shape) + np.eye(self.modes.shape[1])

    def posterior_covariance(self, information: Floats) -> Floats:
        """(2n, 2n): the covariance of the points, given that information."""
        return np.asarray(self.modes @ solve_positive(self.precision(information), self.modes.T.copy()))

    @cached_property
    def _variances(self) -> Floats:
        return np.asarray((self.modes**2).sum(axis=0))


def rotation_jacobian(points: Points) -> Points:
    """How centred points move for each radian of rotation."""
    return points[:, ::-1] * [-1, 1]


def _pose_moves(mean: Points) -> Floats:
    """(4, 2n): one standard deviation of each shift, of size and of angle."""
    moves = [np.broadcast_to(move, mean.shape).ravel() for move in ([1, 0], [0, 1], mean, rotation_jacobian(mean))]
    return np.asarray(_POSE_VARIANCE**0.5 * np.array(moves))


def _modes(matrix: Floats) -> Floats:
    """(2n, r): a covariance's leading directions, each times its standard deviation."""
    variances, directions = leading_modes(matrix, _MOST_MODES)
    return np.asarray(directions * np.sqrt(variances.clip(1e-12)))


def _modes_of_rows(rows: Floats) -> Floats:
    """The modes of `rows.T @ rows`, which is not formed while the rows are few."""
    if len(rows) >= rows.shape[1]:
        return _modes(rows.T @ rows)
    return np.asarray(rows.T @ leading_modes(rows @ rows.T, _MOST_MODES)[1])


@lru_cache(maxsize=2)
def _reference_deformations(frame: ReferenceShape, scheme: Scheme) -> Floats:
    return _modes(covariance(frame.reference / diagonal(frame.reference), scheme, DEFORMATION))
