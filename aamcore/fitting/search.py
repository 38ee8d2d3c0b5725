"""The calls that place a model's points on an image."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from aamcore.fitting.gauss_newton import ITERATIONS, GaussNewtonFitter
from aamcore.fitting.held_out import calibrated
from aamcore.fitting.multistart import best_anywhere, best_start, penalised_score, starts_around
from aamcore.fitting.pins import NO_PINS, CheckedPins, Pins, condition_on_pins
from aamcore.fitting.result import Fit
from aamcore.geometry import Similarity, diagonal
from aamcore.model import FINEST_SIZE, SIZES, FeaturePyramid, Model, checked_image
from aamcore.shapes import FARTHEST
from aamcore.support.arrays import Image, Points
from aamcore.support.errors import ShapeError
from aamcore.support.parallel import serial_blas

_RESTART_SHARE = 0.82
"""A search that scores under this share of the usual is tried again from other starts."""
_CLEARLY_BETTER = 0.03
_QUICK_ITERATIONS = 3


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
) -> Fit:
    """Place the model's points on the image.

    `start` is a rough (n, 2) guess; without it the object is sought over the whole image. `pins` maps points to
    the (x, y) where they must end up. The other points follow them.
    """
    if search:
        *_, points = search_steps(model, image, start, pins, search=search)
        return assess(model, image, points)
    steps = _default_steps(model, *_checked(model, image, start, pins))
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]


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
    return _result(_fitter_at(model, image, start, pins).run(SIZES[1:], _QUICK_ITERATIONS))


def assess(model: Model, image: Image, points: ArrayLike) -> Fit:
    """The confidence and uncertainty of these points, which stay where they are."""
    return _result(_fitter_at(model, image, points, None))


def follow(model: Model, points: ArrayLike, pins: Pins) -> Points:
    """Where the points go when some are dragged to `pins`, without a look at the image."""
    calibrated(model)
    return _followed(model, _checked_points(model, points), CheckedPins.checked(pins, model.scheme.size))


def _default_steps(model: Model, image: Image, start: Points | None, pins: CheckedPins) -> Generator[Points, None, Fit]:
    calibration = calibrated(model)
    if start is None:
        features = FeaturePyramid(image, colour=model.colour)
        start, _ = best_anywhere(model, features, pins)
        search = yield from _descend(model, features, start, pins)
    else:
        near = _followed(model, start, pins)
        features = FeaturePyramid(image, near, colour=model.colour)
        close = bool(pins) and pins.farthest(start) < 0.1 * diagonal(start)
        search = yield from _descend(model, features, near, pins, close)
        if (score := search.score(search.ncc())) < _RESTART_SHARE * calibration.usual_score:
            if pins and calibration.confidence(score) < 0.5:  # pins say that the object is there, wherever the start is
                features = FeaturePyramid(image, colour=model.colour)
                other, reached = best_anywhere(model, features, pins, [start])
            else:
                other, reached = best_start(model, features, starts_around(near), pins)
            if reached > penalised_score(search) + _CLEARLY_BETTER:
                search = yield from _descend(model, features, other, pins)
    if calibration.finest:
        yield from search.level(FINEST_SIZE, _QUICK_ITERATIONS)
    found = _result(search)
    yield found.points
    return found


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


def _result(search: GaussNewtonFitter) -> Fit:
    model, calibration, ncc = search.model, calibrated(search.model), search.ncc()
    score, points = search.score(ncc), search.points
    uncertainty = calibration.uncertainty(ncc, score) * search.pose.scale
    if search.pins:
        points, left = condition_on_pins(model, search.pose, search.unpinned(), search.pins)
        uncertainty *= left
    confidence = calibration.confidence(score)
    return Fit(points, confidence, uncertainty, lost=confidence < 0.5)


def _followed(model: Model, points: Points, pins: CheckedPins) -> Points:
    if pins.farthest(points) == 0:
        return points
    pose = model.reference_shape.pose_of(points)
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
