"""From what the finder sees to a finished proposal: the patch search's share, and how far to believe the result."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from aamcore.finder import METHOD, Candidate, Cues, Finder, ImageSearch, Reliability, SearchImage, chance_within
from aamcore.fitting.gauss_newton import GaussNewtonFitter
from aamcore.fitting.pins import NO_PINS, CheckedPins, dragged
from aamcore.fitting.result import MEAN_OVER_MEDIAN, Fit
from aamcore.geometry import Similarity, as_complex, as_points
from aamcore.model import FINEST_SIZE, SIZES, FeaturePyramid, Model
from aamcore.support.arrays import Array, Image, Indices, Points


@dataclass(frozen=True, eq=False)
class Proposal:
    """One object, with the stages that led to it."""

    candidate: Candidate
    found: Points
    """By the finder alone."""
    cues: Cues
    diagonal: float
    """The unit of the cues, in pixels."""
    fit: Fit


@dataclass(frozen=True, eq=False)
class Proposer:
    """One model at work on one image."""

    model: Model
    finder: Finder
    reliability: Reliability
    image: SearchImage
    pixels: Image
    """What the patch search reads: the image, or a part of it."""
    placement: Similarity = Similarity()  # noqa: RUF009 - it is frozen
    """Maps the image's pixels into `pixels`."""
    pins: CheckedPins = NO_PINS

    @cached_property
    def search(self) -> ImageSearch:
        rows = self._nearest[self.pins.indices]
        own = self.finder.framing.points[rows] == self.pins.indices
        return ImageSearch(self.finder, self.image, (rows[own], as_complex(self.pins.places)[own]))

    def best_candidate(self, *, second_view: bool = True) -> Candidate:
        """The likeliest object anywhere in the image. One that no label shows turned is sought so only if need be."""
        search, usual = self.search, self.reliability.usual_match[0]
        merit, best = search.best(METHOD.convincing * usual)
        if not self.finder.framing.turns and best.mean_heat < METHOD.doubtful * usual:
            turning = search.turning()
            other_merit, other = turning.best(METHOD.doubtful * usual)
            if other_merit > merit + METHOD.close_second and other.mean_heat > METHOD.doubtful * usual:
                search, best = turning, other
        return search.settled(best, with_overview=True, second_view=second_view)

    def candidate_near(self, points: Points, *, one_crop: bool = False) -> Candidate:
        """The object in a crop round these points, which is turned if they are."""
        shape, search = as_complex(points)[self.finder.framing.points], self.search
        if self.finder.framing.is_turned(shape, self.finder.layout.weights):
            search = search.turning()
        found = search.from_shape(shape)
        return found if one_crop else search.settled(found, second_view=True)

    def proposal(self, candidate: Candidate) -> Proposal:
        found, reliability = self._completed(candidate.shape), self.reliability
        diagonal = candidate.pose.scale * self.finder.layout.diagonal
        patches = self._patch_search(found)
        own = (
            candidate.spread / diagonal,
            candidate.wide_spread / diagonal,
            *candidate.rivals(),
            candidate.heat,
            candidate.ncc,
        )
        spread, wide_spread, near, far, heat, ncc = (each[self._nearest] for each in own)
        moves = as_complex(self.placement.inverse(patches.points) - found) / diagonal
        cues = Cues(spread, wide_spread, near, far, moves, heat, ncc, patches.ncc())
        points = self.pins.imposed(found + diagonal * as_points(cues.moves(reliability.trust)))
        errors, visible = reliability.typical_errors(cues), reliability.visible(cues)
        errors[self.pins.indices], visible[self.pins.indices] = 0, True
        there, found_there = reliability.chances(cues)
        confidence = there * found_there
        scores = chance_within(errors, self.model.settings.tolerance_given(reliability.median_error))
        scores *= np.where(errors > 0, there, 1)
        fit = Fit(points, confidence, MEAN_OVER_MEDIAN * errors * diagonal, confidence < 0.5, scores, visible)
        return Proposal(candidate, found, cues, diagonal, fit)

    def repinned(self, free: Proposal) -> Proposal:
        """An earlier proposal under the pins, from the same heatmaps.

        A point leaves its place only for another peak, or as far as its error is likely to be that of a pinned one.
        """
        pinned = self.proposal(free.candidate.pinned(self.search.pins))
        jumped = np.linalg.norm(pinned.fit.points - free.fit.points, axis=1) > METHOD.other_peak * free.diagonal
        jumped[self.pins.indices] = False
        points = np.where(jumped[:, None], pinned.fit.points, free.fit.points)
        errors = self.reliability.typical_errors(free.cues)
        moved = dragged(self.model, self.reliability, points, self.pins, errors, free.diagonal)
        moved[jumped] = points[jumped]
        return replace(pinned, fit=replace(pinned.fit, points=moved))

    def _patch_search(self, found: Points) -> GaussNewtonFitter:
        start, calibration = self.placement(found), self.model.calibration
        features = FeaturePyramid(self.pixels, start, colour=self.model.colour)
        search = GaussNewtonFitter(self.model, features, start, NO_PINS)
        if not self.finder.framing.turns:
            search.expect_usual_angle()
        search.run(SIZES)
        return search.run((FINEST_SIZE,), 3) if calibration and calibration.finest else search

    def _completed(self, shape: Array) -> Points:
        """All the scheme's points, from those that have heatmaps: the mean shape, moved as its nearest ones are."""
        known, mean = self.finder.framing.points, self.model.prior.mean
        if len(known) == len(mean):
            return as_points(shape)
        posed = Similarity.between(mean[known], as_points(shape))(mean)
        shares = 1 / (np.abs(as_complex(mean)[:, None] - as_complex(mean)[known]) ** 4 + 1e-12)
        return self.pins.imposed(posed + shares @ (as_points(shape) - posed[known]) / shares.sum(axis=1, keepdims=True))

    @cached_property
    def _nearest(self) -> Indices:
        """(n,): for each of the scheme's points, the row of the nearest one that has a heatmap."""
        known, mean = self.finder.framing.points, as_complex(self.model.prior.mean)
        rows = np.abs(mean[:, None] - mean[known]).argmin(axis=1)
        rows[known] = np.arange(len(known))
        return np.asarray(rows)
