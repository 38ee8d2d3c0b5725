"""Follow a network's region from frame to frame, notice when it is lost, and find it again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import starmap

import cv2
import numpy as np

from aamcore.fitting import Fit
from aamcore.geometry import Similarity
from aamcore.support.arrays import Array, Floats, Image, Points
from aamcore.wavelets.network import USUAL_WAVELETS, Network, build_network
from aamcore.wavelets.region import SearchWindow, homogeneous, moved
from aamcore.wavelets.subspace import Subspace, distortion

_KEPT, _FOUND_AGAIN = 0.25, 0.4
"""The correlation that it takes to keep the object, and to take it up again."""
_SUDDEN_DROP = 0.1
_DOUBTFUL, _RECHECK_EVERY = 0.6, 4
"""A search can settle on the wrong features, so below this correlation other starts are tried at times."""
_CLEARLY_BETTER = 0.05
_COARSE_BLUR = 2.0
_MOST_DISTORTION = 0.4
_MOST_ZOOM = 5.0
_SEARCH_REACH, _NEAR_REACH, _FAR_REACH = 0.3, 1.0, 8.0
"""In region sizes."""
_FAR_EVERY = 4
_SCAN_STEP = 2
_FLOOR = 0.01
"""Of the greatest energy. It keeps a faint pattern on a plain wall from matching as well as the object does."""


@dataclass(frozen=True, eq=False)
class AffineFit:
    """The region's affine motion in one frame, and how well it matches there."""

    motion: Floats
    """(3, 3): the affine map from the network's own image into this one. Where it is lost, the last that was found."""
    ncc: float
    """Up to 1: the correlation of the detail there with the template's."""
    cycles: int
    """Of Levenberg-Marquardt, from all the starts that were tried."""
    lost: bool

    def fit(self, points: Points) -> Fit:
        """Where points of the network's own image have gone."""
        confidence = float(np.interp(self.ncc, (0, _KEPT, 1), (0, 0.5, 1)))
        return Fit(moved(self.motion, points), confidence / 2 if self.lost else confidence, lost=self.lost)


def track(network: Network, images: Iterable[Image]) -> Iterator[AffineFit]:
    """The region's motion in each of the images, which follow the network's own, forwards or backwards."""
    return starmap(_RegionTracker(network), enumerate(images))


@dataclass(frozen=True)
class WaveletTracker:
    """For `propagate`. It fits a network to each keyframe, and moves the label with it as one piece."""

    wavelets: int = USUAL_WAVELETS

    def carry(self, image: Image, points: Points, images: Iterator[Image]) -> Iterator[Fit]:
        return (match.fit(points) for match in track(build_network(image, points, self.wavelets), images))


class _RegionTracker:
    def __init__(self, network: Network) -> None:
        self._region, self._fine, self._coarse = network.region, Subspace(network), Subspace(network, _COARSE_BLUR)
        self._pose, self._unplaced = self._region.placement, np.linalg.inv(self._region.placement)
        self._centre = self._region.corners[2] / 2
        self._roots = np.sqrt(self._region.window).astype(np.float32)
        self._detail = self._unit_detail(network.template)
        self._sought = cv2.pyrDown(self._detail * self._roots)
        self._velocity, self._ncc, self._lost_for = np.zeros(2), 1.0, 0

    def __call__(self, number: int, image: Image) -> AffineFit:
        pose, ncc, cycles = self._search(image, _shifted(self._pose, self._velocity), [self._fine])
        needed = _FOUND_AGAIN if self._lost_for else _KEPT
        is_due = ncc < _DOUBTFUL and number % _RECHECK_EVERY == 0
        if is_due or ncc < max(needed, self._ncc - _SUDDEN_DROP):
            for start in self._other_starts(image):
                other, other_ncc, more = self._search(image, start, [self._coarse, self._fine])
                cycles += more
                if other_ncc > max(ncc + _CLEARLY_BETTER, _FOUND_AGAIN):
                    pose, ncc = other, other_ncc
        if ncc < needed:
            self._velocity, self._lost_for = np.zeros(2), self._lost_for + 1
        else:
            self._velocity = np.zeros(2) if self._lost_for else moved(pose - self._pose, self._centre)
            self._pose, self._ncc, self._lost_for = pose, ncc, 0
        return AffineFit(self._pose @ self._unplaced, ncc, cycles, self._lost_for > 0)

    def _search(self, image: Image, start: Floats, stages: list[Subspace]) -> tuple[Floats, float, int]:
        """The pose, its correlation and the cycles. A few weights can match by chance, so the pixels are the judge."""
        window = SearchWindow(image, self._region, start, _SEARCH_REACH)
        pose, cycles = start, 0
        for subspace in stages:
            pose, more = subspace.search(window, pose)
            cycles += more
        area = np.linalg.det(pose @ self._unplaced)
        if not (_MOST_ZOOM**-2 < area < _MOST_ZOOM**2 and distortion(pose) < _MOST_DISTORTION):
            return start, 0.0, cycles
        return pose, float(np.vdot(self._unit_detail(window.sample(pose)), self._detail)), cycles

    def _other_starts(self, image: Image) -> Iterator[Floats]:
        """Where it last was, and the best match nearby. While it is lost, now and then the best far off."""
        yield self._pose
        corners = self._region.corners
        undistorted = homogeneous(Similarity.between(corners, moved(self._pose, corners)))
        if self._lost_for % _FAR_EVERY != 1:
            yield self._scan(image, undistorted, _NEAR_REACH)
        else:
            yield self._scan(image, undistorted, _FAR_REACH)
            yield self._scan(image, self._region.placement, _FAR_REACH)

    def _scan(self, image: Image, pose: Floats, reach: float) -> Floats:
        """The pose, shifted to where a coarse copy of the template correlates best."""
        size, frame = np.array(self._region.size), np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * image.shape[1::-1]
        limits, margin = moved(np.linalg.inv(pose), frame) - self._centre, reach * np.sqrt(size.prod())
        low, high = limits.min(axis=0).clip(-margin, 0), limits.max(axis=0).clip(0, margin)
        wide = _shifted(pose, pose[:2, :2] @ low)
        scene = SearchWindow(image, self._region, pose, reach).sample(
            wide, tuple((high - low + size).astype(int).tolist())
        )
        coarse = cv2.pyrDown(_detail(scene))
        energy = cv2.matchTemplate(coarse * coarse, cv2.pyrDown(self._roots**2), cv2.TM_CCORR)
        products = cv2.matchTemplate(coarse, self._sought, cv2.TM_CCORR)
        scores = products / np.sqrt(np.abs(energy) + _FLOOR * energy.max() + 1e-30)
        return _shifted(wide, pose[:2, :2] @ cv2.minMaxLoc(scores)[3] * _SCAN_STEP)

    def _unit_detail(self, picture: Array) -> Array:
        detail = _detail(picture) * self._roots
        return np.asarray(detail / (np.linalg.norm(detail) + 1e-5 * abs(picture[0, 0]) + 1e-30))


def _detail(picture: Array) -> Array:
    """Less its shading, which any two smooth things share."""
    return np.asarray(picture - cv2.blur(picture, (9, 9)))


def _shifted(pose: Floats, shift: Floats) -> Floats:
    shifted = pose.copy()
    shifted[:2, 2] += shift
    return shifted
