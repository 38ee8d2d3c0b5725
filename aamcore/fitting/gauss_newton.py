"""The default search: Gauss-Newton on all 2n coordinates, from coarse to fine."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from aamcore.fitting.pins import CheckedPins
from aamcore.geometry import Similarity
from aamcore.model import SIZES, FeatureLevel, FeaturePyramid, Model, PatchExperts, rotation_jacobian
from aamcore.stats import solve_positive
from aamcore.support.arrays import Array, Floats, Points

ITERATIONS = 5
_SETTLED = 0.1
"""A level ends when no point moves by more than this many of its pixels."""
_OVERSTEP = 1.2
"""The mean of many patches is blurred, so its slope makes every step a little short."""
_CARRIED = 0.45
"""How much of a level's evidence the next one keeps."""
_PIN_DEVIATION = 0.008
_START_ANGLE_VARIANCE = 0.08**2
_HELD_ANGLE = 0.02
_YIELD = 0.4
_DEFORMATION_COST = 0.07
_LEAST_SHOWN = 0.75
_ODD_POSE_COST = 0.08


@dataclass(frozen=True, eq=False)
class PointLikelihood:
    """A Gaussian likelihood of each point, in information form."""

    information: Floats
    """(n, 2, 2)"""
    information_vector: Floats
    """(n, 2)"""

    @classmethod
    def at(cls, points: Points, information: Floats, gradient: Array | float = 0) -> PointLikelihood:
        return cls(information, (information @ points[..., None])[..., 0] + gradient)

    def __add__(self, other: PointLikelihood) -> PointLikelihood:
        return PointLikelihood(self.information + other.information, self.information_vector + other.information_vector)

    def __mul__(self, weight: float) -> PointLikelihood:
        return PointLikelihood(self.information * weight, self.information_vector * weight)

    def moved(self, by: Similarity) -> PointLikelihood:
        """The same evidence, for coordinates that have been mapped by this similarity."""
        back = by.inverse.matrix
        information_vector = (self.information_vector - self.information @ back[:, 2]) @ back[:, :2]
        return PointLikelihood(back[:, :2].T @ self.information @ back[:, :2], information_vector)


class GaussNewtonFitter:
    """One search from one start. After each level, the attributes describe where it stands."""

    def __init__(self, model: Model, features: FeaturePyramid, start: Points, pins: CheckedPins) -> None:
        self.model, self.features, self.pins = model, features, pins
        self.weight = model.calibration.weight if model.calibration else 1.0
        self.points = start
        self.pose = model.reference_shape.pose_of(start)
        """Maps the frame, in which `likelihood` is, onto the image."""
        self.angle = self.pose.angle
        """The angle that the object is expected to have."""
        self.likelihood = PointLikelihood.at(start, np.zeros((len(start), 2, 2)))
        self._views: dict[int, FeatureLevel] = {}

    def expect_usual_angle(self) -> None:
        """For a rough start. Where the labels agree on an angle, it settles what a round outline cannot."""
        prior = self.model.prior
        gap = wrapped(prior.angle - self.angle)
        variance = _START_ANGLE_VARIANCE + prior.angle_variance
        if gap**2 < 9 * variance:
            self.angle += gap * _START_ANGLE_VARIANCE / variance

    def _patches(self, size: int) -> PatchExperts:
        return self.model.patches(size, self.features.colour)

    def level(self, size: int, iterations: int = ITERATIONS) -> Iterator[Points]:
        """Search at one size, and yield the points after each step."""
        patches, earlier = self._patches(size), self.pose
        self.pose = self.model.reference_shape.pose_of(self.points)
        view = self._views[size] = self.features.view(self.points, self.pose, size)
        to_view, from_image = view.into @ self.pose, self.pose.inverse
        carried = self.likelihood.moved(from_image @ earlier) * _CARRIED
        # An enlarged image holds no more than its own pixels did.
        share = self.weight * min(1, self.pose.scale / size) * self.features.shows(self.points)
        information = patches.information * (share * size**2)[:, None, None]
        gain, held = (share * size * _OVERSTEP)[:, None], self._held(from_image)
        solve = self._solver(information + carried.information + held.information)
        at = from_image(self.points)
        for _ in range(iterations):
            gradient = (patches.filters @ (patches.mean - view.patches(to_view(at)))[..., None])[..., 0]
            self.likelihood = PointLikelihood.at(at, information, gain * gradient) + carried
            before, at = at, solve(self.likelihood.information_vector + held.information_vector)
            self.points = self.pose(at)
            yield self.points
            if np.abs(at - before).max() * size < _SETTLED:
                break

    def run(self, sizes: tuple[int, ...], iterations: int = ITERATIONS) -> GaussNewtonFitter:
        for size in sizes:
            for _ in self.level(size, iterations):
                pass
        return self

    def unpinned(self, weight: float = 1) -> Points:
        """Where the evidence so far, times `weight`, would put the points if there were no pins. In the frame."""
        return self._solver(weight * self.likelihood.information)(weight * self.likelihood.information_vector)

    def ncc(self, sizes: tuple[int, ...] = SIZES) -> Floats:
        """(n,): each patch's normalised cross-correlation with its mean, averaged over the sizes; 0 off the image."""
        total = np.zeros(len(self.points))
        for size in sizes:
            if size not in self._views:
                self._views[size] = self.features.view(
                    self.points, self.model.reference_shape.pose_of(self.points), size
                )
            view = self._views[size]
            total += self._patches(size).ncc(view.patches(view.into(self.points)))
        return total * self.features.shows(self.points) / len(sizes)

    def score(self, ncc: Floats) -> float:
        """How good the match is, from about 0.2 by chance to 1. Bending the shape to get it counts against it."""
        deformation = self.model.prior.mean_squared_score(
            self.model.reference_shape.pose_of(self.points).inverse(self.points)
        )
        judged = (self.features.shows(self.points) & self._patches(SIZES[0]).learnt).sum()
        match = ncc.sum() / max(judged, _LEAST_SHOWN * self._patches(SIZES[0]).learnt.sum(), 1)
        return float(match - _DEFORMATION_COST * min(deformation, 2))

    def _solver(self, information: Floats) -> Callable[[Floats], Points]:
        """A function from the pull of some evidence with this information to the likeliest points, in the frame."""
        prior, spin, gap = (
            self.model.prior,
            rotation_jacobian(self.model.prior.mean).ravel(),
            wrapped(self.angle - self.pose.angle),
        )
        angle = spin @ prior.modes / (spin @ spin)
        # Patches along a smooth outline all err the same way, so they would turn a shape too easily. The hold on the
        # angle gives way as the search leaves the expected one behind.
        firmness = 0 if self.pins else 1 / (_HELD_ANGLE**2 + (_YIELD * gap) ** 2)
        precision = prior.precision(information) + np.outer(firmness * angle, angle)
        at_mean = PointLikelihood.at(prior.mean, information).information_vector

        def solve(information_vector: Floats) -> Points:
            scores = solve_positive(
                precision, (information_vector - at_mean).ravel() @ prior.modes + firmness * gap * angle
            )
            return prior.mean + (prior.modes @ scores).reshape(-1, 2)

        return solve

    def _held(self, from_image: Similarity) -> PointLikelihood:
        """Pins as evidence. They are loose here, so that a pin which the image contradicts does not tear the shape."""
        places, information = np.zeros_like(self.points), np.zeros((len(self.points), 2, 2))
        places[self.pins.indices], information[self.pins.indices] = from_image(self.pins.places), np.eye(2)
        return PointLikelihood.at(places, information / _PIN_DEVIATION**2)


def wrapped(angle: Any) -> Any:
    return (angle + np.pi) % (2 * np.pi) - np.pi


def pose_penalty(model: Model, turns: Array) -> Array:
    """The penalty on the score of a pose whose angle or size no label has: enough to break a tie."""
    prior = model.prior
    angle = wrapped(np.angle(turns) - prior.angle) ** 2 / (prior.angle_variance + 0.1**2)
    size = np.log(np.clip(np.abs(turns), prior.sizes.min(), prior.sizes.max()) / np.abs(turns)) ** 2 / 0.2**2
    luck = max(1, (30 / len(prior.mean)) ** 0.5)  # a few points match by chance more easily
    return np.asarray(_ODD_POSE_COST * luck * (angle / (angle + 9) + size / (size + 9)))
