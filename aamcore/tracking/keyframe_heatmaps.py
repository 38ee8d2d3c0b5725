"""A heatmap for each point, learnt from one clip's keyframes: the finder's regression, made sharper for one scene."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import compress
from operator import add
from typing import NamedTuple

import cv2
import numpy as np

from aamcore.backbone import BUILT_IN, FeatureMap, describe
from aamcore.finder import SearchImage, spread_points
from aamcore.finder.framing import Window
from aamcore.finder.heatmaps import HeatmapFilters, Heatmaps, HeatmapSums
from aamcore.fitting import Fit
from aamcore.geometry import Similarity, as_complex, as_points, diagonal
from aamcore.model.reference_shape import find_mirror_order
from aamcore.shapes import Scheme
from aamcore.support.arrays import Array, Floats, Image, Indices, Mask, Points
from aamcore.support.progress import Progress
from aamcore.tracking.heatmap_settings import HEATMAPS
from aamcore.tracking.limbs import LIMBS, Limbs
from aamcore.tracking.occlusion import neighbourhoods

_STEP = 4
"""Between a heatmap's cells."""
_INTERCEPT = np.float32(0.3)
_NEW_POSE = 0.15
"""A crop is made again if the object lies in it otherwise by this much, in angle or as a share of its size."""


class Keyframe(NamedTuple):
    image: Callable[[], Image]
    points: Points
    placed: Mask


@dataclass(frozen=True, eq=False)
class Crop:
    """One upright picture of an object, with its heatmaps. Places in it are complex."""

    picture: Array
    """(side, side) uint8"""
    maps: Heatmaps

    @property
    def into(self) -> Similarity:
        return self.maps.window.into

    def read(self, planes: Array, places: Array) -> Array:
        """(n, k): each point's plane at its own (n, k) places in the crop."""
        return self.maps.at(planes, (places - self.into.shift) / self.into.turn)


class KeyframeHeatmaps:
    """Learns from the keyframes of all tracks. Its arrays have a row for each of `points`."""

    def __init__(self, keyframes: Sequence[Keyframe], scheme: Scheme, backbone: str, progress: Progress) -> None:
        self._backbone = backbone
        keyframes = keyframes[:: -(-len(keyframes) // HEATMAPS.most_keyframes)]
        self._size = max(float(np.median([diagonal(each.points) for each in keyframes])), 1e-6)
        first = max(keyframes, key=lambda each: each.placed.sum()).points
        self.points = spread_points(first) if scheme.size > HEATMAPS.most_points else np.arange(scheme.size)
        zoom = min(HEATMAPS.size / self._size, HEATMAPS.most_zoom)
        self.mean = zoom * (first - (first.min(axis=0) + first.max(axis=0)) / 2)[self.points]
        """(n, 2): the usual shape, about the crop's centre."""
        self.mean = np.median([self._aligned(each.points) for each in keyframes], axis=0)
        self.side = 2 * _STEP * int((np.hypot(*self.mean.T).max() + HEATMAPS.margin) / _STEP + 1)
        self.mean = self.mean + self.side / 2
        mirror = self._mirror_order(keyframes, scheme)
        lines = scheme.lines if len(self.points) == scheme.size else scheme.lines[:0]
        self.limbs = Limbs(self.mean, lines[(scheme.neighbours[lines] == lines[..., None]).all(axis=(1, 2))], mirror)
        self._filters = _solved(self._sums(keyframes, mirror, progress))
        self.learnt = self._filters.learnt
        self._pool = neighbourhoods(self.mean) * (self.learnt + 1e-6)

        layouts = as_complex(np.array([self._aligned(each.points) for each in keyframes]))
        placed = np.array([each.placed[self.points] for each in keyframes]) + 1e-6
        if mirror is not None:
            reflected = [self._aligned_own(as_points(-layout.conj())[mirror]) for layout in layouts]
            layouts, placed = (
                np.vstack([layouts, as_complex(np.array(reflected))]),
                np.vstack([placed, placed[:, mirror]]),
            )
        self._layouts, self._shares = layouts, placed / placed.sum(axis=0)
        radii = np.hypot(*(self.mean - self.mean.mean(axis=0)).T)
        self._looseness = HEATMAPS.looseness[0] + HEATMAPS.looseness[1] * radii
        steps = np.arange(0, self.side, _STEP)
        blur = np.exp(-0.5 * ((steps - steps[:, None]) / HEATMAPS.smoothing) ** 2)
        self._smoothing = (HEATMAPS.smoothing_gain**0.5 * blur / blur.sum(axis=1, keepdims=True)).astype(np.float32)
        self._cells = (steps + 1j * steps[:, None]).ravel()
        self._log_prior = np.log(self.prior(self._cells[None])).astype(np.float32)
        chance = min(self._chance_match(), HEATMAPS.most_chance)
        self.absent_below, self._present_above, self._covered_below = (
            max(least, chance + lead) for least, lead in (HEATMAPS.absent, HEATMAPS.present, HEATMAPS.covered)
        )

    def pose_of(self, points: Points, weights: Floats | None = None) -> Similarity:
        """The map from the image into the crop for these (n, 2) of `points`. A few that are far out do not count."""
        weights = np.ones(len(points)) if weights is None else weights + 1e-6
        pose = Similarity.between(self.mean, points, weights)
        for _ in range(3):
            misses = np.hypot(*(pose(self.mean) - points).T)
            pose = Similarity.between(self.mean, points, weights / (1 + (misses / (np.median(misses) + 1e-6)) ** 2))
        if pose.scale < 1e-3:
            pose = Similarity(1, complex(*(points - self.mean).mean(axis=0)))
        return pose.inverse

    def crop(self, image: Image, into: Similarity) -> Crop:
        window = Window(into, (self.side, self.side))
        picture = SearchImage.of(image).picture(into, window.size)
        filters, steps, first = self._filters.filters, np.arange(0, self.side, _STEP), 0
        planes = filters[:, -1, None, None] * _INTERCEPT
        for each in self._features(picture):
            last = first + each.cells.shape[2]
            planes, first = planes + each.responses(filters[:, first:last], steps, steps), last
        heat = planes[: len(planes) // 2]
        heat[:] = self._smoothing @ heat @ self._smoothing.T
        return Crop(np.ascontiguousarray(picture[..., 0]), Heatmaps(window, _STEP, *np.split(planes, 2)))

    def prior(self, places: Array) -> Floats:
        """(n, k): the density of each point at (n, k) places in the crop, going by the keyframes' layouts."""
        variances = self._looseness[:, None] ** 2
        near = (1 + np.abs(places - self._layouts[..., None]) ** 2 / (4 * variances)) ** -3 / (2 * np.pi * variances)
        if self.limbs.tips.any():
            near += LIMBS.swinging * self.limbs.tips[:, None] * (self.limbs.prior(self._layouts, places) - near)
        return np.asarray((near * self._shares[..., None]).sum(axis=0))

    def peaks(self, crop: Crop, count: int) -> Array:
        """(n, count): each point's likeliest places in the crop, best first."""
        heat = crop.maps.heat
        tops = np.array([cv2.dilate(plane, np.ones((3, 3))) for plane in heat]) <= heat
        scores = np.where(tops, log_likelihood(heat), -99).reshape(len(heat), -1) + self._log_prior
        cells = np.argsort(-scores, axis=1)[:, :count]
        around = self._cells[cells][..., None] + _STEP * np.array([0, -1, 1, -1j, 1j])
        middle, *sides = np.moveaxis(crop.read(heat, around.reshape(len(heat), -1)).reshape(around.shape), -1, 0)
        x, y = (
            ((after - before) / np.maximum(4 * middle - 2 * (before + after), 1e-6)).clip(-0.5, 0.5)
            for before, after in (sides[:2], sides[2:])
        )
        return np.asarray(self._cells[cells] + _STEP * (x + 1j * y))

    def settled_crop(self, image: Image, into: Similarity, crops: int) -> tuple[Crop, Array]:
        """The crop in about this pose, and its (n, peaks) peaks.

        Further `crops` set the object upright, but in a crossing they can walk onto the other animal.
        """
        for _ in range(crops):
            crop = self.crop(image, into)
            peaks = self.peaks(crop, HEATMAPS.peaks)
            change = self.pose_change(crop, peaks[:, 0])
            centre = complex(self.side, self.side) / 2
            if abs(change.angle) + abs(change.turn * centre + change.shift - centre) / HEATMAPS.size < _NEW_POSE:
                break
            into = change @ into
        return crop, peaks

    def find_near(self, image: Image, points: Points, crops: int = 3) -> Fit | None:
        """The object at about these points of the scheme, if all is in plain sight. Its confidence is its match."""
        own = points[self.points]
        crop, peaks = self.settled_crop(image, self.pose_of(own), crops)
        found = crop.into.inverse(as_points(peaks[:, 0]))
        inside = np.asarray(((found >= 0) & (found < image.shape[1::-1])).all(axis=1))
        whole, worst = self.match(crop, peaks[:, 0], inside)
        if whole < self._present_above or worst < self._covered_below or inside.mean() < HEATMAPS.least_inside:
            return None
        moved = Similarity.between(own, found)(points)
        moved[self.points[self.learnt]] = found[self.learnt]
        return Fit(moved, whole)

    def shows(self, image: Image, points: Points) -> bool:
        """Whether anything of the object is at about these points of the scheme."""
        crop = self.crop(image, self.pose_of(points[self.points]))
        return self.match(crop, self.peaks(crop, 1)[:, 0])[0] >= self.absent_below

    def pose_change(self, crop: Crop, places: Array) -> Similarity:
        """The turn and shift of the crop that would set these (n,) places upright."""
        heat = crop.read(crop.maps.heat, places[:, None])[:, 0].clip(0, 1)
        change, centre = (
            self.pose_of(as_points(places), heat**2 * np.where(self.limbs.tips, LIMBS.pose_weight, 1)),
            self.mean.mean(axis=0),
        )
        return Similarity.about(centre, 1 / change.scale) @ change

    def claimed(self, crop: Crop, places: Array, best: Array) -> Floats:
        """(n, k): the log odds that each place loses as the (n, 1) `best` of another point, which it suits better."""
        own, theirs = (log_likelihood(crop.read(crop.maps.heat, p)) + np.log(self.prior(p)) for p in (places, best))
        are_limbs = (self.limbs.tips[:, None] & self.limbs.tips)[:, None].astype(int)
        widths, costs = np.take(HEATMAPS.claim_width, are_limbs), np.take(HEATMAPS.exclusion, are_limbs)
        on = np.exp(-0.5 * (np.abs(places[..., None] - best[:, 0]) / widths) ** 2)
        others = ~np.eye(len(best), dtype=bool)[:, None]
        return np.asarray((costs * on * others * (theirs[:, 0] > own[..., None])).max(axis=2))

    def match(self, crop: Crop, places: Array, counted: Mask | bool = True) -> tuple[float, float]:
        """The correlation with the keyframes at (n,) places: of all `counted`, and of the worst neighbourhood."""
        ncc, weights = crop.read(crop.maps.ncc, places[:, None])[:, 0].clip(0, 1), self.learnt * counted + 1e-6
        pool = self._pool * weights
        return float(np.average(ncc, weights=weights)), float((pool @ ncc / pool.sum(axis=1)).min())

    def _chance_match(self) -> float:
        """What pictures of nothing but blotches score, which depends on the features and on the object."""
        noise = np.random.default_rng(0).normal(size=(len(HEATMAPS.blotches), self.side, self.side)).astype(np.float32)
        pictures = (cv2.GaussianBlur(each, (0, 0), size) for each, size in zip(noise, HEATMAPS.blotches, strict=True))
        crops = [self.crop(picture, Similarity()) for picture in pictures]
        return float(np.mean([self.match(crop, self.peaks(crop, 1)[:, 0])[0] for crop in crops]))

    def _aligned(self, points: Points) -> Points:
        return self._aligned_own(points[self.points])

    def _aligned_own(self, points: Points) -> Points:
        return self.pose_of(points)(points)

    def _features(self, picture: Array) -> list[FeatureMap]:
        """The finest map also gets its four neighbours' features, which places a point far more exactly."""
        maps = describe(self._backbone, picture, keep=False)
        if self._backbone == BUILT_IN:  # its cells have them already
            return maps
        return [_with_neighbours(maps[0]), *maps[1:]]

    def _sums(self, keyframes: Sequence[Keyframe], mirror: Indices | None, progress: Progress) -> list[HeatmapSums]:
        """One for each set of points that some pictures show."""
        random, centre = np.random.default_rng(0), np.full(2, self.side / 2)
        pictures = defaultdict(list)
        views = 2 * -(-HEATMAPS.views * (1 + self.limbs.tips.any()) // (2 * len(keyframes)))
        for keyframe in keyframes:
            image, own = SearchImage.of(keyframe.image()), keyframe.points[self.points]
            for view in range(views):
                progress.check()
                size, angle = random.normal(0, HEATMAPS.jitter, 2)
                shift = Similarity(1, complex(*random.uniform(-2 * _STEP, 2 * _STEP, 2)))
                into = shift @ Similarity.about(centre, np.exp(0.7 * size), 1.2 * angle) @ self.pose_of(own)
                picture, at = image.picture(into, (self.side, self.side)), as_complex(into(own))
                placed = keyframe.placed[self.points]
                if mirror is not None and view % 2:
                    picture, at = picture[:, ::-1], (self.side - 1 - at.conj())[mirror]
                    back = self.pose_of(as_points(at))
                    picture = cv2.warpAffine(picture, (shift @ back).matrix, picture.shape[:2], borderMode=1)
                    at, placed = as_complex((shift @ back)(as_points(at))), placed[mirror]
                if self.limbs.tips.any() and random.random() < 0.5:
                    picture, at = self.limbs.swung(np.ascontiguousarray(picture), at, placed, random)
                if random.random() < 0.5:
                    picture = cv2.GaussianBlur(picture, (0, 0), HEATMAPS.blur * random.uniform(0.5, 1))
                tones = 255 * np.linspace(0, 1, 256) ** np.exp(random.normal(0, HEATMAPS.tone))
                pictures[placed.tobytes()].append(self._sampled(tones.astype(np.uint8)[picture], at, placed, random))
        return [HeatmapSums.of(alike, 0.5) for alike in pictures.values()]

    def _sampled(
        self, picture: Array, at: Array, placed: Mask, random: np.random.Generator
    ) -> tuple[Array, Array, Array]:
        """(m, d + 1) features, their (m, n) targets, and the (n, d + 1) features at the points."""
        count, width, maps = HEATMAPS.samples, HEATMAPS.peak_width, self._features(picture)
        near = np.resize(at[placed], count) + as_complex(random.normal(0, 2 * width, (count, 2)))
        places = np.concatenate([near, as_complex(random.uniform(0, self.side, (count, 2))), at])
        rows = np.hstack([*(each.sample(places) for each in maps), np.full((len(places), 1), _INTERCEPT)])
        peaks = np.exp(-0.5 * np.minimum(np.abs(places[:, None] - at) / width, 7) ** 2) * placed
        return rows, peaks.astype(np.float32), rows[-len(at) :] * placed[:, None]

    def _mirror_order(self, keyframes: Sequence[Keyframe], scheme: Scheme) -> Indices | None:
        """Each point's counterpart: as the scheme says, or as a keyframe that looks symmetric suggests."""
        if len(self.points) < scheme.size or scheme.size < 3:
            return None
        if scheme.mirror_order is not None:
            return scheme.mirror_order
        for keyframe in sorted(keyframes, key=lambda each: -each.placed.sum())[:4]:
            if diagonal(keyframe.points) and (found := find_mirror_order(keyframe.points, scheme)) is not None:
                image, size = SearchImage.of(keyframe.image()), (self.side, self.side)
                picture = image.picture(into := self.pose_of(keyframe.points), size)[..., 0]
                flipped = (into(keyframe.points) * [-1, 1] + [self.side - 1, 0])[found]
                reflection = cv2.warpAffine(picture[:, ::-1], self.pose_of(flipped).matrix, size, borderMode=1)
                middle = np.s_[self.side // 4 : -self.side // 4, self.side // 4 : -self.side // 4]
                if np.corrcoef(picture[middle].ravel(), reflection[middle].ravel())[0, 1] > HEATMAPS.symmetric:
                    return found
        return None


def _solved(sums: Sequence[HeatmapSums]) -> HeatmapFilters:
    """Each point learns only from the pictures that have it: where it was left out, it may well be in sight."""
    has = np.array([each.at_points[:, -1] > 0 for each in sums]).T
    filters = np.zeros((2, *sums[0].targets.shape), np.float32)
    for chosen in np.unique(has[has.any(axis=1)], axis=0):
        own = (has == chosen).all(axis=1)
        filters[:, own] = HeatmapFilters.solved(reduce(add, compress(sums, chosen))).filters.reshape(filters.shape)[
            :, own
        ]
    return HeatmapFilters(np.vstack([*filters]), np.asarray(has.any(axis=1)))


def _with_neighbours(features: FeatureMap) -> FeatureMap:
    padded = np.pad(features.cells, ((1, 1), (1, 1), (0, 0)), mode="edge")
    around = [features.cells, padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]]
    return FeatureMap(np.concatenate(around, axis=2), features.stride, features.origin)


def log_likelihood(heat: Array) -> Array:
    return np.asarray(HEATMAPS.sharpness * np.log(HEATMAPS.floor + heat.clip(0, 1.2)))
