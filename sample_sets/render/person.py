"""Who is pictured, and what their face is doing.

Lengths are millimetres. The origin lies in the middle of the head at the level of the eyes, with x to the right of a
frontal picture, y downwards and z towards the camera. Traits without a unit are ratios to the average.
"""

from __future__ import annotations

import colorsys
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from aamcore.support.arrays import Array
from sample_sets.render.fields import linear, vector

_SKINS = np.array([(234, 195, 174), (220, 174, 146), (203, 152, 116), (164, 114, 82), (104, 70, 54)])
_DARK_HAIR = [(30, 26, 26), (48, 35, 29), (70, 47, 33)]
_FAIR_HAIR = [(104, 72, 46), (128, 70, 42), (172, 140, 96), (140, 108, 70)]
_DARK_EYES = [(74, 46, 28), (52, 34, 24), (104, 70, 36)]
_FAIR_EYES = [(78, 110, 138), (84, 102, 68), (96, 110, 118)]


@dataclass(frozen=True)
class Expression:
    """0 is at rest. `opening`, `pucker` and `blink` reach 1, and the others run from -1 to 1."""

    opening: float = 0
    smile: float = 0
    pucker: float = 0
    brows: float = 0
    blink: float = 0
    gaze: float = 0

    @classmethod
    def draw(cls, random: Generator) -> Expression:
        def sometimes(chance: float, least: float, most: float) -> float:
            return random.uniform(least, most) * (random.random() < chance)

        smile = sometimes(0.7, -0.35, 1)
        pucker = sometimes(0.25, 0.2, 0.8) * (smile < 0.3)
        opening, brows = sometimes(0.5, 0.1, 0.7), sometimes(0.6, -0.7, 1)
        return cls(opening, smile, pucker, brows, blink=sometimes(0.3, 0, 0.4), gaze=random.uniform(-0.5, 0.5))


class Person:
    """The traits of the person whom a seed stands for."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        random = self.random("traits")

        def about(mean: float, spread: float) -> float:
            return mean + spread * float(np.clip(random.standard_normal(), -1.8, 1.8))

        build = random.uniform(-1, 1)  # from fine to heavy
        self.age = random.random() ** 1.5
        self.width, self.depth = about(1 + 0.02 * build, 0.04), about(1, 0.025)
        self.jaw_width, self.cheeks = about(0.96 + 0.06 * build, 0.04), about(1, 0.4)
        self.chin_y, self.chin_jut = about(111 + 3 * build, 3.5), about(0, 2.5)
        self.neck = about(46 + 5 * build, 1.5)

        self.eye_x, self.eye_width = about(31.5, 1.4) * self.width, about(14.2, 0.8)
        self.eye_height, self.eye_tilt = about(1 - 0.07 * build, 0.11), about(0.9, 0.8)
        self.socket = about(1 + 0.15 * build, 0.2)
        self.brow_y, self.brow_arch = about(-18 + 1.5 * build, 1.5), about(3.8 - build, 1)
        self.brow_tilt, self.brow_thickness = about(0, 1.5), about(3.2 + 0.8 * build, 0.5)

        self.nose_y, self.nose_height = about(0.395, 0.018) * self.chin_y, about(22.5 + 1.5 * build, 2.4)
        self.nose_width, self.nose_hump = about(17.8 + build, 1.7), about(0.3, 1.2)
        self.mouth_y = self.nose_y + about(0.31, 0.02) * (self.chin_y - self.nose_y)
        self.mouth_width, self.lips = about(25 + build, 1.9), about(1 - 0.1 * build - 0.15 * self.age, 0.16)
        self.ear_size, self.ear_flare = about(1, 0.07), about(0.5, 0.1)

        tone = random.random() * (len(_SKINS) - 1)
        self.skin = linear([np.interp(tone, range(len(_SKINS)), channel) for channel in _SKINS.T])
        fair = tone < 1.8
        self.iris = linear(random.choice(_DARK_EYES + _FAIR_EYES * 2 * fair))
        hair = linear(random.choice(_DARK_HAIR + _FAIR_HAIR * fair))
        self.hair: Array = hair + (linear((158, 156, 154)) - hair) * max(0, (self.age - 0.65) / 0.35)
        self.brow_colour: Array = np.minimum(0.55 * self.hair, 0.22 * self.skin)
        self.lip_colour: Array = self.skin * vector(0.8, 0.5, 0.6) ** random.uniform(0.8, 1.3 - 0.4 * build)
        self.freckles = random.random() ** 3 * fair
        self.beard = random.choice([0, 0.25, 0.45, 0.9]) * (build > 0.1)

        self.hair_length = random.uniform(80, 150) if build + about(0, 0.25) < -0.1 else 0.0
        self.hair_volume = random.uniform(12, 19) if self.hair_length else random.uniform(4, 17)
        self.hairline = about(-69 - 10 * self.age * (build > 0), 5)
        self.parting, self.curl = random.uniform(-0.55, 0.55), random.random() ** 2
        shirt = colorsys.hsv_to_rgb(random.random(), random.uniform(0.15, 0.65), random.uniform(70, 200))
        self.shirt, self.stripes = linear(shirt), random.choice([0, 0, 0.45])

    def random(self, purpose: str) -> Generator:
        """Separate numbers for each purpose, so that a change to the hair leaves the face as it was."""
        return np.random.default_rng([self.seed, *purpose.encode()])
