"""The object cut out of each frame, at sizes that do not depend on the video's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from aamcore.geometry import Similarity, diagonal, procrustes
from aamcore.imaging import Pyramid, cut, shrink, to_grey
from aamcore.support.arrays import Array, Image, Mask, Points

DIAGONAL = 56.0
"""The object's size in a coarse picture."""
_FINE_DIAGONAL = 448
_LEAST_DIAGONAL = 24.0
_MARGIN = 0.28
_LEAST_EXTENT = 0.35
"""A flat shape, such as a closed mouth, is given room to open."""
_THUMBNAIL_STEP = 3
_CONTRAST = 32
_MOST_ZOOM = 1.6
"""As a logarithm. Points that run together must not take the view with them."""

# Much of a small change in the object's pose or brightness is deformation. Following it would only add noise,
# so a picture stays as it is for the keyframes until the change is greater than these.
_SHIFT_SLACK = 0.08
_TURN_SLACK = 0.2
_EXPOSURE_SLACK = 0.35


@dataclass(frozen=True, eq=False)
class Roi:
    """The region of interest in one frame, at two sizes. Tracking works in the coarse picture's pixels."""

    coarse: Array
    fine: Array
    placement: Similarity
    """From the frame into `coarse`."""
    gain: float
    """Of the frame's grey values."""
    frame_size: tuple[int, ...]

    def within_frame(self, points: Points) -> Mask:
        """(n,): which of these points of `coarse` lie within the frame."""
        places = self.placement.inverse(points)
        return np.asarray(((places >= 0) & (places < self.frame_size)).all(axis=1))


class RoiCropper:
    """Crops the object's region of interest out of frames, given its `shapes` in a few of them."""

    def __init__(self, shapes: Sequence[Points]) -> None:
        mean, size = procrustes(np.array(shapes))[1], float(np.median([diagonal(shape) for shape in shapes]))
        self.template = mean * size / max(diagonal(mean), 1e-9)
        """The usual shape, centred, in a frame's pixels."""
        self._home = complex(*np.mean(shapes, axis=(0, 1)))
        self._extent = size = extent(self.template)
        self._scale = max(min(1, _FINE_DIAGONAL / size), DIAGONAL / size)
        self._reduction = DIAGONAL / size / self._scale
        self.zoom = Similarity(self._reduction, (self._reduction - 1) / 2 * (1 + 1j)).inverse
        """From a coarse picture into the fine one."""
        low, high = self.template.min(axis=0), self.template.max(axis=0)
        box = np.maximum(high - low, _LEAST_EXTENT * size) + 2 * _MARGIN * size
        self._size = np.ceil(box * self._scale).astype(int)
        self._centre = complex(*((self._size - 1) / 2 - (low + high) / 2 * self._scale))
        self._exposure: tuple[float, float] | None = None

    def view(self, image: Image, points: Points) -> Roi:
        """The view of an object that is near `points`."""
        into = self._framing(points, 0, _TURN_SLACK / 2)
        corners = into.inverse(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * self._size)
        crop, into_crop = cut(image, corners.min(axis=0), corners.max(axis=0))
        fine, gain = self._eight_bit(Pyramid(to_grey(crop), into_crop).view(into, tuple(self._size.tolist())))
        return Roi(shrink(fine, self._reduction)[0], fine, self.zoom.inverse @ into, gain, image.shape[1::-1])

    def thumbnails(self, view: Roi, points: Points) -> Array:
        """Two unit vectors for `thumbnail_similarity`. `points` are in the view.

        One is aligned on the points, as suits an object that moves about. The other stays where the keyframes are
        if it can, as suits a fixed camera, and is then free of the points' errors.
        """
        blurred = cv2.GaussianBlur(view.coarse.astype(np.float32), (5, 5), 1)
        size = blurred.shape[1] // _THUMBNAIL_STEP, blurred.shape[0] // _THUMBNAIL_STEP
        flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
        vectors = []
        for slacks in (0, 0), (_SHIFT_SLACK, _TURN_SLACK):
            framing = self.zoom.inverse @ self._framing(view.placement.inverse(points), *slacks)
            back = view.placement @ framing.inverse @ Similarity(_THUMBNAIL_STEP, 1 + 1j)
            vectors.append(unit_detail(cv2.warpAffine(blurred, back.matrix, size, flags=flags, borderMode=border)))
        return np.array(vectors)

    def find(self, image: Image, view: Roi, within: Points | None = None) -> Points:
        """The shift, in the frame's pixels, to where the image best matches the middle of `view`.

        It looks in the whole image, or only in the box that holds the points `within`.
        """
        part, into_part = (image, Similarity()) if within is None else cut(image, within.min(0), within.max(0))
        scene, into_scene = shrink(to_grey(part), view.placement.scale / 2)
        back = view.placement @ (into_scene @ into_part).inverse
        size = np.ceil((np.array(view.coarse.shape[::-1]) - _MARGIN * DIAGONAL) / back.scale).astype(int)
        corner = back.inverse(self.zoom.inverse((self._size - 1) / 2)) - (size - 1) / 2
        into_sought = Similarity(1, -complex(*corner)) @ back.inverse
        sought = _detail(Pyramid(view.coarse.astype(np.float32)).view(into_sought, tuple(size.tolist())))
        across, down = (size // 2 + 1).tolist()
        padded = cv2.copyMakeBorder(_detail(scene) * view.gain, down, down, across, across, cv2.BORDER_CONSTANT)
        # Unlike correlation, this does not take a faint edge in the background for a strong one on the object.
        products = cv2.matchTemplate(padded, sought, cv2.TM_CCORR)
        energy = cv2.sqrBoxFilter(padded, -1, tuple(size.tolist()), anchor=(0, 0), normalize=False)
        scores = products / (energy[: len(products), : products.shape[1]] + np.vdot(sought, sought) + 1)
        row, column = np.unravel_index(scores.argmax(), scores.shape)
        return np.asarray((np.array([column - across, row - down]) - corner) / into_scene.scale)

    def _framing(self, points: Points, shift_slack: float, turn_slack: float) -> Similarity:
        """From the frame into the fine picture."""
        pose = Similarity.between(self.template, points)
        change = _beyond(np.log(pose.turn + 1e-9), turn_slack)
        turn = np.exp(-complex(min(max(change.real, -_MOST_ZOOM), _MOST_ZOOM), change.imag))
        centre = self._home + _beyond(pose.shift - self._home, shift_slack * self._extent / abs(turn))
        shift = np.round(self._centre - turn * self._scale * centre)  # whole pixels need no interpolation
        return Similarity(complex(turn * self._scale), complex(shift))

    def _eight_bit(self, grey: Array) -> tuple[Array, float]:
        """With about one brightness and contrast, whatever the bit depth and exposure; and the gain that took."""
        mean, deviation = (float(value[0, 0]) for value in cv2.meanStdDev(grey))
        if deviation <= 1e-6 * abs(mean):
            return np.full(grey.shape, 128, np.uint8), 0
        usual_mean, usual_deviation = self._exposure = self._exposure or (mean, deviation)
        deviation = usual_deviation * np.exp(_beyond(np.log(deviation / usual_deviation), _EXPOSURE_SLACK).real)
        mean = usual_mean + _beyond(mean - usual_mean, 2 * _EXPOSURE_SLACK * deviation).real
        gain = _CONTRAST / deviation
        return cv2.addWeighted(grey, gain, grey, 0, 128 - gain * mean, dtype=cv2.CV_8U), float(gain)


def extent(points: Points) -> float:
    """The diagonal of the region that is watched, which even a single point has."""
    return max(diagonal(points), _LEAST_DIAGONAL)


def thumbnail_similarity(some: Array, others: Array) -> Array:
    """(k, m), up to 1: how alike frames look, in whichever alignment suits them better, from their thumbnails."""
    return np.asarray((some.transpose(1, 0, 2) @ others.transpose(1, 2, 0)).max(axis=0))


def unit_detail(picture: Array) -> Array:
    """A small picture less its shading, as a unit vector."""
    detail = _detail(picture).ravel()
    return np.asarray(detail / (np.linalg.norm(detail) + 1e-20))


def _detail(picture: Array) -> Array:
    return np.asarray(picture - cv2.blur(picture, (11, 11)))


def _beyond(change: complex, slack: float) -> complex:
    """As much of the change as exceeds the slack."""
    return change * (1 - slack / max(abs(change), slack, 1e-12))
