"""Short-axis slices through the heart, as bright-blood MR shows them. Lengths are millimetres."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from aamcore.geometry import as_complex, as_points
from aamcore.shapes import Landmark, LandmarkPath, Scheme, Shape
from aamcore.support.arrays import Array, Image
from sample_sets.render.fields import blur, bump, noise, ramp
from sample_sets.render.studio import Picture

_RING_POINTS = 16
_FIELD = 170
_BLOOD, _MUSCLE, _FAT, _LUNG, _LIVER = 0.86, 0.2, 0.8, 0.035, 0.3
_WHITE = 2600
"""The stored value of a signal of 1: a scanner fills about twelve of the sixteen bits."""

HEART = Scheme(
    (
        LandmarkPath(_RING_POINTS, closed=True, smooth=True, name="epicardium"),
        LandmarkPath(_RING_POINTS, closed=True, inside=True, hole=True, smooth=True, name="endocardium"),
    ),
    tuple(
        Landmark(f"{wall} {number}" if number else f"{wall} at the anterior junction")
        for wall in ("epicardium", "endocardium")
        for number in range(_RING_POINTS)
    ),
)


@dataclass(frozen=True)
class _Outline:
    """A circle with ripples, in the complex plane."""

    centre: complex
    radius: float
    ripples: Array

    @classmethod
    def draw(cls, random: Generator, centre: complex, radius: float, roughness: float) -> _Outline:
        return cls(centre, radius, as_complex(random.normal(0, roughness, (4, 2))) / [1, 1.8, 3.5, 5])

    def reach(self, direction: Array) -> Array:
        """The radius in each direction, given as a unit number."""
        return np.asarray(self.radius * (1 + (direction**2 * np.polyval(self.ripples[::-1], direction)).real))

    def depth(self, places: Array) -> Array:
        """How far inside each place lies."""
        offset = places - self.centre
        return np.asarray(self.reach(offset / (np.abs(offset) + 1e-9)) - np.abs(offset))


class _Slice:
    """Tissues painted over one another. `places` has the left ventricle at 0 and the right one towards -1."""

    def __init__(self, random: Generator, places: Array) -> None:
        self.random, self.places = random, places
        self.signal = _LUNG + 0.2 * ramp(self.grain(3.5), 1.3, 2.8) + 0.012 * self.grain(12)

    def grain(self, millimetres: float) -> Array:
        return noise(self.random, self.places.shape, millimetres * len(self.places) / _FIELD)

    def paint(self, depth: Array, signal: Array | float, softness: float = 0.8) -> None:
        self.signal += (signal - self.signal) * ramp(depth, -softness, softness)

    def organ(self, centre: complex, radius: float, roughness: float) -> Array:
        centre += complex(*self.random.normal(0, 0.05 * radius, 2))
        return _Outline.draw(self.random, centre, radius, roughness).depth(self.places)


def heart_slice(patient: int, size: int = 160) -> Picture:
    """The 16-bit slice of the patient whom a number stands for, somewhere between diastole and systole."""
    random = np.random.default_rng([patient, *b"heart"])
    squeeze, radius = random.random(), random.uniform(28, 37)
    outer = _Outline.draw(random, 0, radius * (1 - 0.1 * squeeze), 0.032)
    wall = random.uniform(6.5, 10) + 4.5 * squeeze
    inner = _Outline.draw(random, complex(*random.normal((0.7, 0), 0.7)), outer.radius - wall, 0.022)
    inner = _Outline(inner.centre, inner.radius, inner.ripples + outer.ripples)
    junction = np.exp(1j * (np.pi + random.normal(1.15, 0.07)))

    centre = complex(*random.uniform((0.5, 0.41), (0.62, 0.53))) * size
    to_pixels = size / _FIELD * np.exp(1j * random.normal(0.25, 0.17))
    rows, columns = (np.indices((2 * size, 2 * size)) - 0.5) / 2
    tissues = _Slice(random, (columns + 1j * rows - centre) / to_pixels)
    _paint_chest(tissues, outer.radius)
    _paint_right_ventricle(tissues, outer, junction, squeeze)
    _paint_left_ventricle(tissues, outer, inner)

    directions = junction * np.exp(2j * np.pi * np.arange(_RING_POINTS) / _RING_POINTS)
    rings = np.concatenate([ring.centre + directions * ring.reach(directions) for ring in (outer, inner)])
    return Picture(_scan(tissues), Shape(as_points(centre + to_pixels * rings), HEART))


def _paint_chest(tissues: _Slice, radius: float) -> None:
    random = tissues.random
    belly = np.maximum(
        tissues.organ(-38 + 1j * (radius + 78), 80, 0.03), tissues.organ(48 + 1j * (radius + 58), 56, 0.04)
    )
    tissues.paint(belly, _MUSCLE)
    tissues.paint(belly - 2.5, 0.7 * _FAT + 0.1 * tissues.grain(7))
    liver = np.minimum(tissues.organ(-42 + 1j * (radius + 72), 72, 0.04), belly - 1)
    tissues.paint(liver, _LIVER * (1 + 0.07 * tissues.grain(4)) + 0.35 * ramp(tissues.grain(6), 1.5, 2.3))
    stomach = np.minimum(tissues.organ(50 + 1j * (radius + 36), random.uniform(18, 28), 0.1), belly - 4)
    tissues.paint(stomach, 0.26)
    tissues.paint(stomach - 4 + tissues.grain(5), random.uniform(0.1, 0.8) * (1 + 0.15 * tissues.grain(6)))

    beyond = -tissues.organ(50 + 32j, 88 + radius + random.uniform(0, 8), 0.008)
    ribs = bump(beyond - 7, 4.5) * ramp(
        np.sin(np.angle(tissues.places - 50 - 32j) * 24 + random.uniform(0, 6)), 0.2, 0.7
    )
    fat = 17 + random.uniform(0, 7) + 1.2 * tissues.grain(16)
    tissues.paint(beyond, 0.6 * _FAT)
    tissues.paint(beyond - 2, _MUSCLE * (1 + 0.15 * tissues.grain(3) - 0.7 * ribs) + 0.3 * bump(beyond - fat + 6, 0.9))
    tissues.paint(beyond - fat, _FAT * (1 + 0.08 * tissues.grain(3)))
    tissues.paint(beyond - fat - random.uniform(6, 16), 0)


def _paint_right_ventricle(tissues: _Slice, left: _Outline, junction: complex, squeeze: float) -> None:
    """A crescent whose cavity meets the left ventricle at `junction`, and the fat round both."""
    centre = -left.radius * (tissues.random.uniform(0.7, 0.95) - 0.15 * squeeze) + 2j
    right = _Outline.draw(tissues.random, centre, 1, 0.045)
    towards = junction * left.reach(np.array(junction)) - centre
    right = _Outline(centre, float(abs(towards) / right.reach(towards / abs(towards))), right.ripples)
    cavity, ventricle = right.depth(tissues.places), left.depth(tissues.places)
    sac = (
        6 * np.logaddexp((cavity + 3) / 6, ventricle / 6) + tissues.random.uniform(-0.5, 2.5) + 1.5 * tissues.grain(24)
    )
    tissues.paint(sac + 1.5, 0.1)
    tissues.paint(sac, 0.85 * _FAT * (1 + 0.1 * tissues.grain(4)))
    tissues.paint(cavity + 3, _MUSCLE)
    trabeculae = ramp(tissues.grain(3.2), 0.2, 1.4) * ramp(cavity, 11, 2)
    tissues.paint(cavity, 0.9 * _BLOOD * (1 + 0.05 * tissues.grain(11) - 0.65 * trabeculae))


def _paint_left_ventricle(tissues: _Slice, outer: _Outline, inner: _Outline) -> None:
    random, cavity = tissues.random, inner.depth(tissues.places)
    muscle = _MUSCLE * random.uniform(0.9, 1.3) * (1 + 0.07 * tissues.grain(5))
    tissues.paint(outer.depth(tissues.places), muscle)
    trabeculae = ramp(tissues.grain(2.8), 0.1, 1.3) * ramp(cavity, 5, 1) * ramp(tissues.places.real, -14, 6)
    tissues.paint(cavity, _BLOOD * (1 + 0.045 * tissues.grain(10) - 0.6 * trabeculae))
    # The papillary muscles belong to the cavity, even where they touch the wall.
    for direction in np.exp(1j * random.normal((-0.75, 1.15), 0.17)):
        thickness = random.uniform(3.2, 5.4)
        centre = inner.centre + direction * (inner.reach(direction) - thickness - random.uniform(-0.8, 2.2))
        tissues.paint(tissues.organ(centre, thickness, 0.13), 1.15 * muscle, softness=1.2)


def _scan(tissues: _Slice) -> Image:
    """Half the resolution, under the coil's uneven sensitivity, with Rician noise."""
    random = tissues.random
    nearer_coil = (tissues.places * np.exp(1j * random.normal(-0.6, 0.5))).real / -random.uniform(170, 420)
    signal = blur(tissues.signal * np.exp(nearer_coil + 0.07 * tissues.grain(120)), 0.8)
    size = len(signal) // 2
    signal = signal.reshape(size, 2, size, 2).mean(axis=(1, 3))
    real, imaginary = random.normal(0, random.uniform(0.014, 0.032), (2, size, size))
    return np.asarray(np.rint(np.hypot(signal + real, imaginary) * _WHITE * random.uniform(0.6, 1.2)), np.uint16)
