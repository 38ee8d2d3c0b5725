"""The calls that place a model's points on an image."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from typing import Protocol, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from aamcore.finder import chance_within
from aamcore.fitting.finder_training import trained_finder
from aamcore.fitting.finding import Finding
from aamcore.fitting.gauss_newton import ITERATIONS, GaussNewtonFitter
from aamcore.fitting.held_out import calibrated
from aamcore.fitting.multistart import best_start, penalised_score, starts_around
from aamcore.fitting.pins import NO_PINS, CheckedPins, Pins, condition_on_pins, dragged
from aamcore.fitting.result import MEAN_OVER_MEDIAN, Fit
from aamcore.geometry import Similarity, diagonal
from aamcore.model import FINEST_SIZE, SIZES, FeaturePyramid, Model, checked_image
from aamcore.shapes import FARTHEST
from aamcore.support.arrays import Floats, Image, Points
from aamcore.support.errors import ShapeError
from aamcore.support.parallel import serial_blas

Outcome = TypeVar("Outcome")

_RESTART_SHARE = 0.82
"""A search that scores under this share of the usual is tried again from other starts."""
_CLEARLY_BETTER = 0.03
_QUICK_ITERATIONS = 3
_SURE = 0.95
"""The confidence that the finder needs to overrule patches that say the object is lost."""
_LEAST_TRUST = 0.35
_OWN_OBJECT = 0.4
"""Of the diagonal: how far a point may be from its usual place among the others."""
_DENSE = 20
"""With this many points or more, patches hold each other in place."""
_WHOLE_SHAPE = 0.5
"""A rigid shape goes along with a drag that is longer than this share of its diagonal."""
_PRECISE = 2.2
"""Where patches alone have a held-out error under this percentage, fits from a start do without the finder..."""
_FINDER_GAIN = 1.15
"""...and also where the finder does not divide that error by this much. It takes twenty times as long."""


class Search(Protocol):
    """Another way to search, in place of the default."""

    def steps(self, model: Model, image: Image, start: Points | None, pins: Pins) -> Iterator[Points]:
        """Each shape that the search passes through. The last is its answer."""


@serial_blas
def fit(
    model: Model,
    image: Image,
    start: ArrayLike | None = None,
    pins: Pins | None = None,
    *,
    search: Search | None = None,
    only: Iterable[int] | None = None,
) -> Fit:
    """Place the model's points on the image.

    `start` is a rough (n, 2) guess; without it the object is sought over the whole image. `pins` maps points to
    the (x, y) where they must end up. The other points follow them. With `only`, just those points are fitted, and
    all others stay exactly where `start` or their pin has them.

    An unaided fit is remembered, so a background thread can work ahead by making the same call.
    """
    if only is not None:
        return _fit_some(model, image, start, pins or {}, search, only)
    if search:
        *_, points = search_steps(model, image, start, pins, search=search)
        return assess(model, image, points)
    return _outcome(_default_steps(model, *_checked(model, image, start, pins)))


@serial_blas
def fit_by_patches(model: Model, image: Image, start: ArrayLike) -> Fit:
    """`fit` from a rough (n, 2) start by the patch search alone, which never trains the model's finder."""
    points = _checked_points(model, start)
    return _outcome(_patch_steps(model, checked_image(image), points, points, NO_PINS))[0]


@serial_blas
def detect(model: Model, image: Image) -> list[Fit]:
    """Every instance of the object in the image, best first. The list is empty if there is none."""
    return [proposal.fit for proposal in Finding(model, checked_image(image)).everywhere()]


@serial_blas
def fit_near(model: Model, image: Image, points: ArrayLike, pins: Pins | None = None) -> Fit:
    """The finder's fit in one upright crop round (n, 2) predicted points, for a tracker.

    They may be off by about 15% of the diagonal. `lost` says that the object is not there.
    """
    pinned = CheckedPins.checked(pins, model.scheme.size)
    return Finding(model, checked_image(image), pinned).in_one_crop(_checked_points(model, points)).fit


def search_steps(
    model: Model,
    image: Image,
    start: ArrayLike | None = None,
    pins: Pins | None = None,
    *,
    search: Search | None = None,
) -> Iterator[Points]:
    """Each shape that `fit` passes through. The last is its answer."""
    image, start, pinned = _checked(model, image, start, pins)
    return search.steps(model, image, start, pins or {}) if search else _default_steps(model, image, start, pinned)


@serial_blas
def refine(model: Model, image: Image, start: ArrayLike, pins: Pins | None = None) -> Fit:
    """A quicker `fit` from a start within a few percent of the diagonal, such as the previous frame's points."""
    search = _fitter_at(model, image, start, pins).run(SIZES[1:], _QUICK_ITERATIONS)
    return _result(search, search.ncc())


def assess(model: Model, image: Image, points: ArrayLike) -> Fit:
    """The confidence and uncertainty of these points, which stay where they are."""
    search = _fitter_at(model, image, points, None)
    return _result(search, search.ncc())


def follow(model: Model, points: ArrayLike, pins: Pins) -> Points:
    """Where the points go when some are dragged to `pins`, without a look at the image."""
    calibrated(model)
    return _followed(model, _checked_points(model, points), CheckedPins.checked(pins, model.scheme.size))


def _outcome(steps: Generator[Points, None, Outcome]) -> Outcome:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return cast(Outcome, end.value)


def _fit_some(
    model: Model, image: Image, start: ArrayLike | None, pins: Pins, search: Search | None, only: Iterable[int]
) -> Fit:
    if start is None:
        raise ShapeError("To fit only some points, the others need a start.")
    _checked_points(model, start)
    given, free = np.array(start, float), CheckedPins.checked(dict.fromkeys(only, (0, 0)), model.scheme.size).indices
    held = np.setdiff1d(np.arange(len(given)), free)
    absent = [index for index in held if index not in pins and not np.isfinite(given[index]).all()]
    pins = {int(index): given[index] for index in held if index not in absent} | dict(pins)
    found = fit(model, image, given, pins, search=search)
    points, visible = CheckedPins.checked(pins, len(given)).imposed(found.points), np.ones(len(given), bool)
    points[absent], visible[absent] = np.nan, False
    return replace(found, points=points, visible=visible)


def _default_steps(model: Model, image: Image, start: Points | None, pins: CheckedPins) -> Generator[Points, None, Fit]:
    finding = Finding(model, image, pins)
    if start is None:
        proposal = finding.anywhere()
        yield proposal.found
        found = proposal.fit
    else:
        calibrated(model)
        near = _followed(model, start, pins)
        if _needs_finder(model) or (pins and _drags_by_finder(model)):
            yield near
            found = finding.near(near).fit
        else:
            found, score = yield from _patch_steps(model, image, start, near, pins)
            if score < _RESTART_SHARE * calibrated(model).usual_score and model.latest_finder:
                found = _second_opinion(found, finding.near(found.points).fit)
        if found.lost and pins:  # pins say that the object is there, wherever the start is
            other = finding.anywhere().fit
            if other.confidence > found.confidence and _is_at_pins(model, other, pins):
                found = other
            elif not _is_at_pins(model, found, pins):  # patches cannot wander so far
                found = replace(found, points=_outcome(_patch_steps(model, image, start, near, pins))[0].points)
    yield found.points
    return found


def _is_at_pins(model: Model, found: Fit, pins: CheckedPins) -> bool:
    """Whether the free points are of the object that the pins are on, and not of a look-alike."""
    free = ~np.isin(np.arange(len(found.points)), pins.indices)
    if free.sum() < 2 or not trained_finder(model).finder.framing.has_angle:  # a loose shape's points may be anywhere
        return True
    pose = model.reference_shape.pose_of(found.points, free)
    misses = np.linalg.norm(pose(model.prior.mean)[pins.indices] - pins.places, axis=1)
    return bool(np.median(misses) < _OWN_OBJECT * pose.scale)


def _needs_finder(model: Model) -> bool:
    """Whether the labels have shown that patches alone do not serve, even from a good start."""
    by_patches = calibrated(model).held_out
    if by_patches is None:
        return model.scheme.size < _DENSE
    if by_patches.mean() < _PRECISE * (1 if model.scheme.size < _DENSE else 2):
        return False
    unaided = trained_finder(model).reliability.held_out
    return unaided is None or bool(_FINDER_GAIN * unaided.mean() < by_patches.mean())


def _drags_by_finder(model: Model) -> bool:
    """Whether drags go by the finder's errors. Only a dense shape that patches fit well moves as a whole."""
    trained = model.latest_finder
    return bool(trained and (model.scheme.size < _DENSE or trained.reliability.trust.mean() < _LEAST_TRUST))


def _second_opinion(by_patches: Fit, by_finder: Fit) -> Fit:
    """For patches that match poorly. Only the finder knows whether the object is there at all."""
    if by_finder.lost or (by_patches.lost and by_finder.confidence > _SURE):
        return by_finder
    return by_patches


def _patch_steps(
    model: Model, image: Image, start: Points, near: Points, pins: CheckedPins
) -> Generator[Points, None, tuple[Fit, float]]:
    """The patch search from `near`, which is `start` once it has followed the pins. It returns its score too."""
    calibration, features = calibrated(model), FeaturePyramid(image, near, colour=model.colour)
    close = 0 < pins.farthest(start) < 0.1 * diagonal(start) or (
        0 < len(pins) < model.scheme.size / 4 and pins.farthest(start) == 0
    )
    search = yield from _descend(model, features, near, pins, close)
    ncc = search.ncc()
    if (score := search.score(ncc)) < _RESTART_SHARE * calibration.usual_score:
        other, reached = best_start(model, features, starts_around(near), pins)
        if reached > penalised_score(search) + _CLEARLY_BETTER:
            search = yield from _descend(model, features, other, pins)
            ncc = search.ncc()
            score = search.score(ncc)
    if calibration.finest:
        yield from search.level(FINEST_SIZE, _QUICK_ITERATIONS)
        ncc = search.ncc()
    return _result(search, ncc), score


def _descend(
    model: Model, features: FeaturePyramid, start: Points, pins: CheckedPins, close: bool = False
) -> Generator[Points, None, GaussNewtonFitter]:
    search = GaussNewtonFitter(model, features, start, pins)
    if not pins:
        search.expect_usual_angle()
    yield start
    for size in SIZES[1:] if close else SIZES:
        yield from search.level(size, _QUICK_ITERATIONS if close else ITERATIONS)
    return search


def _result(search: GaussNewtonFitter, ncc: Floats) -> Fit:
    model, calibration = search.model, calibrated(search.model)
    score, points = search.score(ncc), search.points
    uncertainty = calibration.uncertainty(ncc, score) * search.pose.scale
    if search.pins:
        points, left = condition_on_pins(model, search.pose, search.unpinned(), search.pins)
        uncertainty *= left
    confidence = calibration.confidence(score)
    tolerance = model.settings.tolerance_given(calibration.median_error) * search.pose.scale
    scores = chance_within(uncertainty / MEAN_OVER_MEDIAN, tolerance) * np.where(uncertainty > 0, confidence, 1)
    return Fit(points, confidence, uncertainty, confidence < 0.5, scores, np.ones(len(points), bool))


def _followed(model: Model, points: Points, pins: CheckedPins) -> Points:
    if pins.farthest(points) == 0:
        return points
    pose, trained = model.reference_shape.pose_of(points), model.latest_finder
    if (
        trained
        and _drags_by_finder(model)
        and (pins.farthest(points) < _WHOLE_SHAPE * pose.scale or not trained.finder.framing.turns)
    ):
        errors = np.full(len(points), 0.03) if model.held_out is None else model.held_out / 100 + 0.005
        return dragged(model, trained.reliability, points, pins, errors, pose.scale)
    return condition_on_pins(model, pose, pose.inverse(points), pins)[0]


def _fitter_at(model: Model, image: Image, start: ArrayLike, pins: Pins | None) -> GaussNewtonFitter:
    calibrated(model)
    pinned = CheckedPins.checked(pins, model.scheme.size) if pins else NO_PINS
    near = _followed(model, _checked_points(model, start), pinned)
    return GaussNewtonFitter(model, FeaturePyramid(checked_image(image), near, colour=model.colour), near, pinned)


def _checked(
    model: Model, image: Image, start: ArrayLike | None, pins: Pins | None
) -> tuple[Image, Points | None, CheckedPins]:
    points = None if start is None else _checked_points(model, start)
    return checked_image(image), points, CheckedPins.checked(pins, model.scheme.size)


def _checked_points(model: Model, start: ArrayLike) -> Points:
    """Points that have no position get one from the others."""
    points = np.array(start, float)
    if points.shape != model.mean.shape:
        raise ShapeError(
            f"The model has {len(model.mean)} points, so it needs a {model.mean.shape} array, not {points.shape}."
        )
    known = (np.abs(points) <= FARTHEST).all(axis=1)
    if not known.any():
        raise ShapeError("None of these points has a position.")
    if not known.all() or diagonal(points) < 1:
        usual = np.median(model.prior.sizes) * np.exp(1j * model.prior.angle)
        pose = model.reference_shape.pose_of(points, known)
        if diagonal(points[known]) < 1:
            return Similarity(usual, complex(*points[known][0]))(model.prior.mean)
        points[~known] = pose(model.prior.mean)[~known]
    return points
