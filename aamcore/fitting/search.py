"""The calls that place a model's points on an image."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Protocol

import numpy as np

from aamcore.arrays import Image, Points
from aamcore.fitting.result import Fit
from aamcore.geometry import Similarity, diagonal
from aamcore.imaging import Pyramid, to_grey
from aamcore.model import Model
from aamcore.model.patches import GRID, look

Pins = Mapping[int, Any]
"""Point index to its (x, y)."""


class Search(Protocol):
    def steps(self, model: Model, image: Image, start: Points | None, pins: Pins) -> Iterator[Points]:
        """Each shape that the search passes through. The last is its answer."""


def _pinned(points: Points, covariance: Any, pins: Pins, into: Similarity) -> Points:
    if not pins:
        return points
    rows = (2 * np.array(list(pins))[:, None] + [0, 1]).ravel()
    pulls = into(np.array(list(pins.values()), float)).ravel() - points.ravel()[rows]
    return points + (covariance[:, rows] @ np.linalg.solve(covariance[np.ix_(rows, rows)], pulls)).reshape(-1, 2)


def _descend(model: Model, pyramid: Pyramid, points: Points, pins: Pins, first: int = 0) -> Iterator[Points]:
    for level in model.patches[first:]:
        features, into = look(pyramid, points, model.mean, level.size)
        information = np.einsum("ij,iab->iajb", np.eye(len(points)), level.information).reshape(points.size, -1)
        posterior = model.part(
            level.size,
            lambda: np.linalg.inv(np.linalg.inv(model.covariance * level.size**2) + information),  # noqa: B023
        )
        at = into(points)
        mean = model.mean * level.size + at.mean(axis=0)
        for _ in range(6):
            push = (level.filters @ (level.mean - features.sample(at, GRID))[..., None]).ravel()
            at = mean + (posterior @ (information @ (at - mean).ravel() + push)).reshape(-1, 2)
            at = _pinned(at, posterior, pins, into)
            points = into.inverse(at)
            points[list(pins)] = np.reshape(list(pins.values()), (-1, 2))
            yield points


def _judge(model: Model, pyramid: Pyramid, points: Points) -> Fit:
    level = model.patches[1]
    features, into = look(pyramid, points, model.mean, level.size)
    found = features.sample(into(points), GRID)
    likeness = np.corrcoef(found.ravel() + 1e-6 * level.mean.ravel(), level.mean.ravel())[0, 1]
    confidence = float(1 / (1 + np.exp((0.4 - likeness) * 15)))
    return Fit(points, confidence, np.full(len(points), 0.02 * diagonal(points)), confidence < 0.5)


def search_steps(
    model: Model, image: Image, start: Points | None = None, pins: Pins | None = None, *, search: Search | None = None
) -> Iterator[Points]:
    if search:
        return search.steps(model, image, start, pins or {})
    pyramid = Pyramid(to_grey(image))
    if start is None:
        starts = [
            model.mean * diagonal(e.shape.points) + np.nanmean(e.shape.points, axis=0) for e in model.exemplars[:6]
        ]
        start = max((refine(model, image, s, first=0) for s in starts), key=lambda f: f.confidence).points
    return _descend(model, pyramid, np.asarray(start, float), pins or {})


def fit(
    model: Model, image: Image, start: Points | None = None, pins: Pins | None = None, *, search: Search | None = None
) -> Fit:
    *_, points = search_steps(model, image, start, pins, search=search)
    return _judge(model, Pyramid(to_grey(image)), points)


def assess(model: Model, image: Image, points: Points) -> Fit:
    return _judge(model, Pyramid(to_grey(image)), points)


def refine(model: Model, image: Image, start: Points, pins: Pins | None = None, *, first: int = 1) -> Fit:
    pyramid = Pyramid(to_grey(image))
    *_, points = _descend(model, pyramid, start, pins or {}, first)
    return _judge(model, pyramid, points)


def follow(model: Model, points: Points, pins: Pins) -> Points:
    into = Similarity.between(model.mean, points).inverse
    moved = into.inverse(_pinned(into(points), model.covariance, pins, into))
    moved[list(pins)] = np.reshape(list(pins.values()), (-1, 2))
    return moved
