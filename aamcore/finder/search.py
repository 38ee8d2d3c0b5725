"""The finder's two stages: the whole image, then a crop round what was found there."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from aamcore.finder.heatmaps import Heatmaps
from aamcore.finder.inference import log_likelihood, posterior
from aamcore.finder.learning import CROP, OVERVIEW, Finder
from aamcore.finder.poses import likely_poses
from aamcore.finder.search_image import SearchImage
from aamcore.finder.settings import METHOD
from aamcore.geometry import Similarity
from aamcore.support.arrays import Array, Floats, Indices

FinderPins = tuple[Indices, Array]
"""Rows of the framing's points, and their complex places."""
_NO_PINS: FinderPins = np.empty(0, np.intp), np.empty(0, complex)
_MOST_RECROPS = 2
_OFF, _FAR = 0.04, 0.11
"""Shares of the diagonal: where a point would need a drag, and where it would be on something else."""
_OFF_IMAGE_HEAT = 0.3
"""Beyond the image nothing is known, so a point goes there if the others put it there and no good peak is near."""
_BLURRED = 45
"""The points of an object that is smaller than this in the overview blur together, which would shrink its crop."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """One object as the finder sees it in a crop. Its arrays have a row for each of the framing's points."""

    finder: Finder
    maps: Heatmaps
    evidence: Array
    """(n, cells): log likelihoods."""
    pose: Similarity
    """In which it was cropped."""
    shape: Array
    """Complex, in the image."""
    spread: Floats
    """The expected distance from the true place, in pixels, going by the heatmaps alone."""
    wide_spread: Floats
    heat: Floats
    ncc: Floats
    """Both at the points."""

    @classmethod
    def inferred(cls, finder: Finder, maps: Heatmaps, evidence: Array, pose: Similarity, pins: FinderPins) -> Candidate:
        found = posterior(finder.layout, pose, maps, evidence, *pins)
        heat, ncc = (maps.at(planes, found.shape[:, None])[:, 0].astype(float) for planes in (maps.heat, maps.ncc))
        return cls(finder, maps, evidence, pose, found.shape, found.spread, found.wide_spread, heat, ncc)

    def pinned(self, pins: FinderPins) -> Candidate:
        """From the same heatmaps, which takes a few milliseconds."""
        return self.inferred(self.finder, self.maps, self.evidence, self.pose, pins)

    def rivals(self) -> tuple[Floats, Floats]:
        """(n,) each: the highest heat a little way from each point, and far from it, as shares of its own."""
        gaps = np.abs(self.maps.places.astype(np.complex64) - self.shape[:, None].astype(np.complex64))
        gaps /= self.pose.scale * self.finder.layout.diagonal
        heat, own = self.maps.heat.reshape(len(gaps), -1), self.heat.clip(0.1)
        near, far = (gaps > _OFF) & (gaps <= _FAR), gaps > _FAR
        return ((heat * near).max(axis=1) / own).clip(0, 1.5), ((heat * far).max(axis=1) / own).clip(0, 1.5)

    @property
    def mean_heat(self) -> float:
        return float(np.average(self.heat.clip(0, 1.1), weights=self.finder.layout.weights))


@dataclass(frozen=True, eq=False)
class ImageSearch:
    """One finder at work on one image."""

    finder: Finder
    image: SearchImage
    pins: FinderPins = _NO_PINS
    known_overview: Heatmaps | None = None

    @cached_property
    def overview(self) -> Heatmaps:
        return self.known_overview or self.finder.heatmaps(
            OVERVIEW, self.image, self.finder.framing.overview(self.image.extent)
        )

    def turning(self) -> ImageSearch:
        """The same search, for an object at an angle that no label has."""
        return replace(self, finder=self.finder.turning, known_overview=self.__dict__.get("overview"))

    def poses(self, count: int) -> list[tuple[float, Similarity]]:
        """Where the overview shows something like the object, best first, each with about its mean heat."""
        return likely_poses(self.finder, self.overview, self.image.extent, count, *self.pins)

    def best(self, enough: float) -> tuple[float, Candidate]:
        """The best of the likely poses after a crop of each, and its merit. It stops at one with `enough` mean heat."""
        poses, tried = self.poses(METHOD.poses), list[tuple[float, Candidate]]()
        if self.finder.framing.turns:  # a head and a tail are easily confused in the overview
            score, pose = poses[0]
            middle = pose.turn * (self.finder.layout.mean[np.abs(self.finder.layout.mean).argmax()] / 4) + pose.shift
            poses.insert(2, (score - 2 * METHOD.close_second, Similarity(-pose.turn, 2 * middle - pose.shift)))
        for score, pose in poses:
            if tried and score < poses[0][0] - METHOD.close_second and max(c.mean_heat for _, c in tried) > enough:
                break
            if not tried or score > METHOD.faintest_instance * poses[0][0]:
                candidate = self.from_pose(pose)
                tried.append((candidate.mean_heat + score / 2, candidate))
        return max(tried, key=lambda each: each[0])

    def from_pose(self, pose: Similarity) -> Candidate:
        """The object that the overview shows in about this pose."""
        evidence = log_likelihood(self.overview.heat.reshape(len(self.overview.heat), -1))
        shape = posterior(self.finder.layout, pose, self.overview, evidence, *self.pins).shape
        if pose.scale * self.overview.window.into.scale < _BLURRED:
            seen = self._pose_of(shape)
            shape = (shape - seen.shift) / seen.turn * pose.turn + seen.shift
        return self.from_shape(shape, with_overview=True)

    def from_shape(self, shape: Array, *, with_overview: bool = False) -> Candidate:
        """The object in a crop round this complex shape."""
        pose = self._pose_of(shape)
        maps = self.finder.heatmaps(CROP, self.image, self.finder.framing.crop(shape, pose))
        evidence = log_likelihood(maps.heat.reshape(len(shape), -1))
        evidence[:, ~self.image.shows(maps.places)] = log_likelihood(np.array(_OFF_IMAGE_HEAT))
        if with_overview:
            heat = self.overview.at(self.overview.heat, maps.places)
            evidence += np.float32(METHOD.overview_share) * log_likelihood(heat)
        return Candidate.inferred(self.finder, maps, evidence, pose, self.pins)

    def settled(self, found: Candidate, *, with_overview: bool = False, second_view: bool = False) -> Candidate:
        """Cropped again for as long as the object turns out to lie otherwise than it was cropped.

        A `second_view`, at a slightly other size and angle, averages out some of the features' noise.
        """
        for _ in range(_MOST_RECROPS):
            usual = found.shape[self.finder.layout.presence > 0.5]
            turned = abs(np.log(self._pose_of(found.shape).turn / found.pose.turn))
            if turned < METHOD.recrop and found.maps.window.holds(usual, METHOD.crop_margin / 3).all():
                break
            again = self.from_shape(found.shape, with_overview=with_overview)
            if again.mean_heat < 0.9 * found.mean_heat:
                break
            found = again
        if not second_view:
            return found
        pose = self._pose_of(found.shape)
        other = self.finder.heatmaps(
            CROP, self.image, self.finder.framing.crop(found.shape, Similarity(pose.turn * np.exp(METHOD.second_view)))
        )
        places, heat = found.maps.places, found.maps.heat.reshape(len(found.shape), -1)
        change = (log_likelihood(other.at(other.heat, places)) - log_likelihood(heat)) * other.window.holds(places)
        return Candidate.inferred(self.finder, found.maps, found.evidence + change / 2, pose, self.pins)

    def _pose_of(self, shape: Array) -> Similarity:
        return self.finder.framing.pose_of(shape, self.image.size, self.finder.layout.weights)
