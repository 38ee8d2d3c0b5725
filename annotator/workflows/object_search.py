"""The searches behind a frame's proposals, and how their results become proposals. Nothing here needs Qt."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

import aamcore
from aamcore.geometry import diagonal
from aamcore.labelset import Instance, Key, Pins, Proposal, Snapshot
from aamcore.shapes import PointState, Scheme, Shape, completed
from aamcore.support.arrays import Floats, Image, Points
from aamcore.support.progress import Progress

if TYPE_CHECKING:
    from aamcore.fitting import Fit, Search
    from aamcore.model import Model

_SAME_OBJECT = 0.25
"""Shapes whose points are this near on average, as a share of the diagonal, lie on one object."""
_AGREEMENT = 0.05
"""Of the diagonal. A fit that is further than this from the points that the tracker believes corrects none."""
_PLACE_SPREAD, _BUILD_SPREAD = 0.5, 0.03
"""The least that a track's place, and its points' distances from their centre, vary by; in diagonals."""
_UNKNOWN_TRACK = 1e9
"""The cost of a track that has no shapes yet, which so takes what the others leave."""


class Expectation(NamedTuple):
    """What is known of a track's object before a search."""

    start: Points | None = None
    """Near enough to start from, as the shape on the frame before is."""
    examples: Sequence[Points] = ()
    """Its shapes so far. They only decide which of the objects that are found is whose."""


class FoundObjects(NamedTuple):
    by_track: dict[str, Fit]
    spare: list[Fit]
    """Those that no track was left for."""


def fit_one(
    model: Model, image: Image, start: Points | None, pins: Pins, search: Search | None, progress: Progress
) -> Fit:
    """The fit from `start`, or from anywhere if the object is not there."""
    found = aamcore.fit(model, image, start, pins, search=search)
    if found.lost and start is not None and not pins:  # with pins, it has looked everywhere already
        progress.check()
        unaided = aamcore.fit(model, image, search=search)
        return found if unaided.lost else unaided
    return found


def find_objects(
    model: Model,
    image: Image,
    wanted: Mapping[str, Expectation],
    taken: Sequence[Points],
    search: Search | None,
    progress: Progress,
    *,
    count_all: bool = False,
) -> FoundObjects:
    """An object for each of the `wanted` tracks, as far as there are any besides those at the `taken` points.

    With `count_all`, the whole image is searched even if every track has found its object from its start.
    """
    from scipy.optimize import linear_sum_assignment

    found: dict[str, Fit] = {}

    def is_free(fit: Fit) -> bool:
        claimed = (*taken, *(each.points for each in found.values()))
        return not fit.lost and all(_gap(fit, points) > _SAME_OBJECT for points in claimed)

    for track, (start, _) in wanted.items():
        progress.check()
        if start is not None and is_free(fit := aamcore.fit(model, image, start, search=search)):
            found[track] = fit
    left = [track for track in wanted if track not in found]
    if not (left or count_all):
        return FoundObjects(found, [])
    progress.check()
    free = list(filter(is_free, aamcore.detect(model, image)))
    best = free[: len(left)]
    if best:
        costs = _unlikeness(best, [wanted[track].examples for track in left])
        for row, column in zip(*linear_sum_assignment(costs), strict=True):
            fit = best[row]
            found[left[column]] = aamcore.fit(model, image, fit.points, search=search) if search else fit
    return FoundObjects(found, free[len(left) :])


def has_strayed(found: Fit, start: Points, taken: Sequence[Points]) -> bool:
    """Whether the fit has left its start for an object that another track has."""
    gaps = [_gap(found, points) for points in taken]
    return min(gaps, default=np.inf) < min(_SAME_OBJECT, _gap(found, start))


def as_proposal(found: Fit, scheme: Scheme, pins: Pins | None = None, earlier: Shape | None = None) -> Proposal:
    """What a person has said of the frame outlives a fit: the pins, and which points are there, occluded or missing."""
    points, pinned = np.array(found.points), list(pins or {})
    for point, at in (pins or {}).items():
        points[point] = at
    visible = np.ones(len(points), bool) if found.visible is None else found.visible.copy()
    visible = visible if earlier is None else earlier.present
    visible[pinned] = True
    shape = replace(found, points=points, visible=visible, lost=found.lost and not pins).as_shape(scheme)
    scores = None if found.scores is None else np.where(np.isin(np.arange(len(points)), pinned), 1, found.scores)
    states = shape.states if earlier is None else np.where(earlier.present, earlier.states, shape.states)
    return Proposal(replace(shape, states=states, scores=scores), found.uncertainty, guess=points)


def fresh_proposal(found: Fit, scheme: Scheme, earlier: Shape | None = None, pins: Pins | None = None) -> Proposal:
    """The model judges anew which points are there. A lost shape with too few shows them all, to be dragged home."""
    is_gone = found.visible is not None and (found.visible.mean() < 0.5 if found.lost else not found.visible.any())
    proposal = as_proposal(replace(found, visible=None) if is_gone else found, scheme, pins)
    if earlier is None:
        return proposal
    occluded = np.flatnonzero(earlier.states == PointState.OCCLUDED)
    points = np.array(proposal.shape.points)
    points[occluded] = np.asarray(proposal.guess)[occluded]
    return replace(proposal, shape=proposal.shape.with_points(points).with_state(occluded, PointState.OCCLUDED))


def keeping_tracked_points(refit: Proposal, before: Instance, pinned: Instance) -> Proposal:
    """The tracker has seen the neighbouring frames, so its points give way only where it doubts and the fit does not.

    That holds for the free points that the pin left where they were `before` it.
    """
    from aamcore.tracking import DOUBTFUL_SCORE

    old, new = pinned.shape, refit.shape
    if old.scores is None or new.scores is None or not before.status.is_proposal:
        return refit
    stays = np.linalg.norm(old.points - before.shape.points, axis=1) < 0.01
    stays[[*before.pins, *pinned.pins]] = False
    gaps = np.linalg.norm(new.points - old.points, axis=1)[stays & (old.scores >= DOUBTFUL_SCORE)]
    if not len(gaps) or np.median(gaps) < _AGREEMENT * diagonal(old.points):
        stays &= (old.scores >= DOUBTFUL_SCORE) | (new.scores < DOUBTFUL_SCORE)
    points, scores = np.where(stays[:, None], old.points, new.points), np.where(stays, old.scores, new.scores)
    return replace(refit, shape=replace(new, points=points, scores=scores))


def guessed_points(instance: Instance) -> Points:
    """The points that are shown, with the model's guess for a proposal's missing ones. NaN where there is neither."""
    shape, proposal = instance.shape, instance.proposal
    if proposal is None or proposal.guess is None or not instance.status.is_proposal:
        return shape.points
    return np.where(shape.present[:, None], shape.points, proposal.guess)


def is_untouched(snapshot: Snapshot, key: Key) -> bool:
    """Whether the instance shows a proposal just as a model made it here. An imported one has no uncertainty."""
    instance = snapshot.instance(key)
    proposal = instance.proposal if instance.status.is_proposal else None
    is_own = proposal is not None and proposal.uncertainty is not None and proposal.shape.confidence is not None
    return is_own and not (instance.pins or instance.review.corrections)


def _unlikeness(fits: list[Fit], tracks: list[Sequence[Points]]) -> Floats:
    """(fits, tracks): naive Bayes on where an object lies and how it is built, with the variances within tracks.

    So a left and a right hand are told apart by their places, and a male and a female that roam by their sizes.
    """

    def described(shapes: Sequence[Points]) -> Floats:
        filled = np.array([completed(Shape(points, scheme), fits[0].points) for points in shapes])
        centres = np.median(filled, axis=1)
        return np.hstack([centres, np.linalg.norm(filled - centres[:, None], axis=2)]) / diagonal(fits[0].points)

    count = len(fits[0].points)
    scheme, costs = Scheme.isolated(count), np.full((len(fits), len(tracks)), _UNKNOWN_TRACK)
    if known := {column: described(shapes) for column, shapes in enumerate(tracks) if shapes}:
        variances = np.mean([rows.var(axis=0) for rows in known.values()], axis=0)
        variances += np.repeat([_PLACE_SPREAD, _BUILD_SPREAD], [2, count]) ** 2
        found = described([fit.points for fit in fits])
        for column, rows in known.items():
            costs[:, column] = np.log1p((found - rows.mean(axis=0)) ** 2 / variances).sum(axis=1)  # heavy tails
    return costs


def _gap(fit: Fit, points: Points) -> float:
    """The mean distance between like points, in diagonals; far, where there is nothing to compare."""
    distances = np.linalg.norm(fit.points - points, axis=1)
    known = distances[np.isfinite(distances)]
    return float(known.mean()) / max(diagonal(fit.points), 1) if len(known) else np.inf
