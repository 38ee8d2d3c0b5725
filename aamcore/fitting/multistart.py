"""Choose among many starts, by searching from all of them coarsely and from the best ones finely."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from aamcore.fitting.gauss_newton import GaussNewtonFitter, pose_penalty
from aamcore.fitting.held_out import calibrated
from aamcore.fitting.pins import NO_PINS, CheckedPins
from aamcore.fitting.template_scan import likely_poses, sizes_to_try
from aamcore.geometry import Similarity, diagonal
from aamcore.model import SIZES, FeaturePyramid, Model
from aamcore.support.arrays import Image, Points

_SCANNED_STARTS = 36
_FRAMED_STARTS = 4
_SURVIVORS = (8, 3, 1)
"""After each level."""
_SKIP_SCAN_SHARE = 0.75
"""With this share of the usual score, the slow scan for a smaller object is not needed."""
_SAME_PLACE = 0.04
_PIN_COST = 1.0


def best_anywhere(model: Model, features: FeaturePyramid, pins: CheckedPins) -> tuple[Points, float]:
    """`best_start` over the whole image."""
    mean = model.prior.mean
    # Pictures of one set are often framed alike.
    poses = [
        model.reference_shape.pose_of(e.placement.inverse(e.points)) for e in model.training_exemplars[-_FRAMED_STARTS:]
    ]
    if len(pins) > 1 and diagonal(pins.places) > 0 and diagonal(mean[pins.indices]) > 1e-3:
        poses.append(Similarity.between(mean[pins.indices], pins.places))
    starts, reached = [pose(mean) for pose in poses], -np.inf
    for sizes in sizes_to_try(model, features):
        if reached < _SKIP_SCAN_SHARE * calibrated(model).usual_score:
            scanned = [pose(mean) for pose in likely_poses(model, features, sizes, pins, _SCANNED_STARTS)]
            best, reached = best_start(model, features, starts + scanned, pins)
            starts = [best]
    return starts[0], reached


def scanned_start(model: Model, image: Image, pins: CheckedPins = NO_PINS) -> Points:
    """A start from the template scan alone, which needs no finder but cannot say whether the object is there."""
    return best_anywhere(model, FeaturePyramid(image, colour=model.colour), pins)[0]


def starts_around(start: Points) -> list[Points]:
    """For a start that was rougher than the search can take."""
    centre, size = start.mean(axis=0), diagonal(start)
    poses = [(1, -0.35), (1, 0.35), (1, -0.7), (1, 0.7), (0.78, 0), (1.28, 0)]
    turned = [Similarity.about(centre, scale, angle)(start) for scale, angle in poses]
    return turned + [start + 0.13 * size * np.array(step) for step in ((1, 0), (-1, 0), (0, 1), (0, -1))]


def best_start(
    model: Model, features: FeaturePyramid, starts: Sequence[Points], pins: CheckedPins
) -> tuple[Points, float]:
    """The start from which the search does best, and the score that it reaches."""
    candidates = [(start, GaussNewtonFitter(model, features, start, pins)) for start in starts]
    for _, search in candidates:
        search.expect_usual_angle()
    for level, most in enumerate(_SURVIVORS, 1):
        scores = [penalised_score(search.run(SIZES[level - 1 : level], 4), SIZES[:level]) for _, search in candidates]
        ranked, candidates = [candidates[place] for place in np.argsort(scores)[::-1]], []
        for start, search in ranked:
            if len(candidates) < most and not any(_same_place(search, other) for _, other in candidates):
                candidates.append((start, search))
    return candidates[0][0], max(scores)


def penalised_score(search: GaussNewtonFitter, sizes: tuple[int, ...] = SIZES) -> float:
    """The score, less what an odd pose and straining against the pins take from it."""
    strain = search.pins.farthest(search.points) / search.pose.scale
    return (
        search.score(search.ncc(sizes))
        - float(pose_penalty(search.model, np.array(search.pose.turn)))
        - _PIN_COST * strain
    )


def _same_place(one: GaussNewtonFitter, other: GaussNewtonFitter) -> bool:
    return bool(np.linalg.norm(one.points - other.points, axis=1).mean() < _SAME_PLACE * one.pose.scale)
