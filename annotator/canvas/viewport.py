"""Which part of the image is on the screen."""

from __future__ import annotations

import numpy as np

from aamcore.geometry import Similarity
from aamcore.support.arrays import Array, Floats, Points

MOST_ZOOM = 128.0
_LEAST_ZOOM = 1e-5
"""Enough to show the farthest point that a shape can hold."""
_IMAGE_MARGIN = 0.98
_SHAPE_MARGIN = 0.72
_LEAST_EXTENT = 24.0
"""Framing a single point shows this many image pixels round it."""


def framing(points: Points, size: Array, share: float = _SHAPE_MARGIN) -> Similarity:
    """The map that centres the points in a widget of (width, height), filling that share of it. NaN is ignored."""
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    zoom = share * float(np.min(np.maximum(size, 1) / np.maximum(high - low, _LEAST_EXTENT)))
    return _centred((low + high) / 2, size, zoom)


def _centred(centre: Floats, size: Array, zoom: float) -> Similarity:
    zoom = min(max(zoom, _LEAST_ZOOM), MOST_ZOOM)
    return Similarity(zoom, complex(*size) / 2 - zoom * complex(*centre))


class Viewport:
    """The canvas's zoom and pan.

    `view` maps the image, with pixel centres on the integers, to the widget, with pixel corners on them.
    """

    def __init__(self) -> None:
        self.view = Similarity()
        self.size = np.ones(2)
        self.fitted = True
        """The whole image is shown, and stays so when the widget or the image changes size."""
        self._image_size = np.ones(2)

    @property
    def zoom(self) -> float:
        return self.view.scale

    @property
    def centre(self) -> Floats:
        return self.view.inverse(self.size / 2)

    def resize(self, width: int, height: int) -> None:
        centre, self.size = self.centre, np.array([width, height], np.float64)
        if self.fitted:
            self.fit()
        else:
            self.look_at(centre)

    def set_image_size(self, width: int, height: int) -> None:
        """An image of another size shows the same part of itself."""
        old, new = self._image_size, np.array([width, height], np.float64)
        self._image_size = new
        if self.fitted:
            self.fit()
        elif (old != new).any():
            self.look_at((self.centre + 0.5) * new / old - 0.5, self.zoom * float(np.sqrt(np.prod(old / new))))

    def fit(self) -> None:
        self.view = framing(np.array([[0, 0], self._image_size]) - 0.5, self.size, _IMAGE_MARGIN)
        self.fitted = True

    def frame(self, points: Points) -> None:
        if np.isfinite(points).any():
            self.view, self.fitted = framing(points, self.size), False

    def look_at(self, centre: Floats, zoom: float | None = None) -> None:
        self.view, self.fitted = _centred(centre, self.size, zoom or self.zoom), False

    def pan(self, step: Floats) -> None:
        self.view, self.fitted = Similarity(1, complex(*step)) @ self.view, False

    def zoom_by(self, factor: float, about: Floats) -> None:
        """What lies at `about`, in the widget, stays there. Zooming out ends before the image is a speck."""
        least = min(self.zoom, float(np.min(self.size / self._image_size)) / 8, 0.25)
        zoom = min(max(self.zoom * factor, least), MOST_ZOOM)
        self.view, self.fitted = Similarity.about(about, zoom / self.zoom) @ self.view, False

    def shows(self, points: Points, margin: float = 0) -> Array:
        """(n,): the points that lie in the widget, and at least `margin` from its edge."""
        places = self.view(points)
        return np.asarray(((places >= margin) & (places <= self.size - margin)).all(axis=-1))
