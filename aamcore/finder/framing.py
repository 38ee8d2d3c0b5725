"""How a set's objects are brought to one size and angle for the backbone, which is learnt from the labels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aamcore.finder.settings import METHOD
from aamcore.geometry import Similarity, as_points, diagonal
from aamcore.support.arrays import Array, Floats, Indices, Mask

_STEP = 14
"""A picture's sides are multiples of DINOv2's patch."""
_RIGID = 0.25
"""Shapes that differ by less than this share of their spread, once aligned, have a well-defined angle."""
_TURNING_GAIN = 0.5
"""Looser ones are turned only if that takes away this share of their differences, as for an animal seen from above."""
_STEADY_SIZE = 0.35
"""A loose shape is given a fixed size if the log of its own has less than this σ."""
_SLACK = 1.25
"""A choice is kept until the labels are against it by this factor, since a new one means learning them all again."""


@dataclass(frozen=True)
class Window:
    """A picture of part of an image."""

    into: Similarity
    """Maps the image's pixels into the picture's."""
    size: tuple[int, int]

    @classmethod
    def round(cls, places: Array, turn: complex, margin: float, area: float) -> Window:
        """Of the complex `places` times `turn`, with a margin. It is reduced if it would have more than `area`."""
        turned = as_points(places * turn)
        low, high = turned.min(axis=0), turned.max(axis=0)
        sides = np.maximum(high - low + 2 * margin, 2 * _STEP)
        zoom = min(1, (area / sides.prod()) ** 0.5, 4 * area**0.5 / sides.max())
        size = np.maximum(np.rint(sides * zoom / _STEP), 2).astype(int) * _STEP
        shift = (size - 1) / 2 - zoom * (low + high) / 2
        return cls(Similarity(turn * zoom, complex(*shift)), (int(size[0]), int(size[1])))

    def holds(self, places: Array, margin: float = 0) -> Mask:
        """Which of the image's complex `places` are this far inside the picture."""
        at = as_points(self.into.turn * places + self.into.shift)
        return np.asarray(((at >= margin) & (at <= np.array(self.size) - 1 - margin)).all(axis=-1))


@dataclass(frozen=True, eq=False)
class Framing:
    """Shapes are complex here: x + iy. A pose's scale is the object's size, which is about its diagonal in pixels."""

    points: Indices
    """The scheme's points that have heatmaps. All shapes in the finder are of these alone."""
    reference: Array
    """(n,): the mean shape, at size 1."""
    spread: float
    """The RMS distance of a shape's points from their centre, at size 1."""
    has_angle: bool
    """Whether the shape is rigid enough to have an angle."""
    turns: bool
    """Whether the object comes at any angle, so that a crop is turned to make it upright."""
    fixed_size: float
    """The object's size as a share of the image's, where its shape says nothing more about that; otherwise 0."""
    overview_area: int

    @classmethod
    def learnt(
        cls, points: Indices, shapes: Array, present: Mask, image_sizes: Floats, earlier: Framing | None = None
    ) -> Framing:
        """From (k, n) shapes, with estimates where points are not `present`. `earlier` is kept while it suits."""
        centred = shapes - shapes.mean(axis=1, keepdims=True)
        spreads = np.maximum(np.sqrt((np.abs(centred) ** 2).mean(axis=1)), 1e-6)
        upright = centred / spreads[:, None]
        turned = _turned_alike(upright)
        angle_deviation, size_deviation = _steadiest_pairs(shapes / image_sizes[:, None], present)

        slack = 1.0 if earlier is None else _SLACK if earlier.has_angle else 1 / _SLACK
        has_angle = _looseness(turned) < slack * max(_RIGID, _TURNING_GAIN * _looseness(upright))
        slack = 1.0 if earlier is None else _SLACK if earlier.turns else 1 / _SLACK
        turns = bool(has_angle and slack * angle_deviation > METHOD.free_angle)
        aligned = turned if turns else upright
        size = max(float(np.median([diagonal(as_points(shape)) for shape in aligned[-200:]])), 1e-6)
        shares = np.log(spreads * size / image_sizes)
        share = float(np.exp(np.median(shares)))

        slack = 1.0 if earlier is None else _SLACK if earlier.fixed_size else 1 / _SLACK
        fixed = bool(
            size_deviation < slack * _STEADY_SIZE
            and shares.std() < slack * _STEADY_SIZE
            and _looseness(aligned) * slack > METHOD.loose
        )
        areas = [
            _overview_area(share * slack, float(np.median(image_sizes)) / slack) for slack in (_SLACK, 1, 1 / _SLACK)
        ]
        if earlier and (earlier.has_angle, earlier.turns, bool(earlier.fixed_size)) == (has_angle, turns, fixed):
            same_size = not fixed or abs(np.log(earlier.fixed_size / share)) < 0.4
            if same_size and areas[0] <= earlier.overview_area <= areas[2] and np.array_equal(earlier.points, points):
                return earlier
        return cls(points, aligned.mean(axis=0) / size, 1 / size, bool(has_angle), turns, share * fixed, areas[1])

    def pose_of(self, shape: Array, image_size: float, weights: Floats | None = None) -> Similarity:
        """The map from the reference onto a shape, whose points count by `weights`."""
        weights = np.full(len(shape), 1 / len(shape)) if weights is None else weights / weights.sum()
        centre, own_centre = weights @ shape, weights @ self.reference
        spread = float(np.sqrt(weights @ np.abs(shape - centre) ** 2))
        if self.turns:
            own = self.reference - own_centre
            angle = np.angle(np.vdot(weights * own, shape - centre))
            turn = np.exp(1j * angle) * spread / max(float(np.sqrt(weights @ np.abs(own) ** 2)), 1e-6)
        else:
            turn = spread / self.spread
        if self.fixed_size:
            turn = np.exp(1j * np.angle(turn)) * self.fixed_size * image_size
        turn = complex(turn) if abs(turn) > 1 else 1
        return Similarity(turn, complex(centre - turn * own_centre))

    def is_turned(self, shape: Array, weights: Floats) -> bool:
        """Whether the shape stands at an angle that an upright crop would not serve."""
        own = self.reference - np.average(self.reference, weights=weights)
        return self.has_angle and abs(np.angle(np.vdot(weights * own, shape))) > METHOD.free_angle

    def overview(self, extent: tuple[int, int]) -> Window:
        """The whole image."""
        zoom = (self.overview_area / (extent[0] * extent[1])) ** 0.5
        return Window.round(np.array([0, complex(*extent) - 1 - 1j]), zoom, 0, self.overview_area)

    def crop(self, shape: Array, pose: Similarity) -> Window:
        """The object in this pose, upright and at the standard size."""
        return Window.round(shape, METHOD.crop_size / pose.turn, METHOD.crop_margin, METHOD.crop_area)


def _turned_alike(shapes: Array) -> Array:
    """Centred (k, n) shapes, each turned to match their mean, which stands as they usually do."""
    turned = shapes[:1]
    for _ in range(3):
        turned = shapes * np.exp(-1j * np.angle(shapes @ turned.mean(axis=0).conj()))[:, None]
    return np.asarray(turned * np.exp(1j * np.angle(np.vdot(turned, shapes))))


def _looseness(shapes: Array) -> float:
    """The RMS distance of the shapes' points from their means."""
    return float(np.sqrt(shapes.var(axis=0).mean() * len(shapes) / max(len(shapes) - 1, 1)))


def _steadiest_pairs(shapes: Array, present: Mask) -> tuple[float, float]:
    """The least σ of the direction, and of the log length, of any long line between two points that are usually there.

    A paw that swings round a fixed lever changes the whole shape's angle and size, but not the lever's.
    """
    usual = np.flatnonzero(present.mean(axis=0) >= np.sort(present.mean(axis=0))[-2] * 0.7)
    usual = usual[:: 1 + len(usual) // 20]
    first, second = np.triu_indices(len(usual), 1)
    lines = shapes[:, usual[first]] - shapes[:, usual[second]] + 1e-9
    lengths = np.median(np.abs(lines), axis=0)
    lines = lines[:, lengths >= 0.4 * lengths.max()]
    directions = lines / np.abs(lines)
    angles = np.angle(directions * directions.sum(axis=0).conj())
    few = (len(lines) / max(len(lines) - 1, 1)) ** 0.5
    return few * float(angles.std(axis=0).min()), few * float(np.log(np.abs(lines)).std(axis=0).min())


def _overview_area(share: float, image_size: float) -> int:
    """The least that shows the object at its proper size, or at half that where the image has little more to show."""
    for area in METHOD.overview_areas:
        if share * area**0.5 >= METHOD.overview_size * (0.5 if area > 0.7 * image_size**2 else 1):
            break
    return area


def spread_points(mean: Floats) -> Indices:
    """The points of an (n, 2) shape that get heatmaps: all, or as many as may, each far from the others."""
    chosen, gaps = [], np.full(len(mean), np.inf)
    for _ in range(min(len(mean), METHOD.most_points)):
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(mean - mean[chosen[-1]], axis=1))
        gaps[chosen[-1]] = -1
    return np.sort(chosen)
