"""The curves of the eyes, brows and lips, as seen from the front.

The relief, the paint and the landmarks all come from these curves, which is why the landmarks are exact. Each curve
gives y for a position `along` it from -1 to 1: inner to outer end for eyes and brows, left to right for the mouth.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aamcore.support.arrays import Array
from sample_sets.render.fields import arch, bump
from sample_sets.render.person import Expression, Person

BROW_HALF_LENGTH = 21


@dataclass(frozen=True)
class Contours:
    person: Person
    expression: Expression

    @property
    def gap(self) -> float:
        """The distance between the lips."""
        return 0.8 + 19 * self.expression.opening

    @property
    def jaw_drop(self) -> float:
        return 13 * self.expression.opening

    @property
    def mouth_width(self) -> float:
        """From the midline to a corner."""
        mood = self.expression
        return self.person.mouth_width * (1 + 0.2 * mood.smile - 0.27 * mood.pucker - 0.06 * mood.opening)

    @property
    def brow_x(self) -> float:
        return self.person.eye_x + 2.5 + min(self.expression.brows, 0) * 2

    def lids(self, along: Array) -> tuple[Array, Array, Array]:
        """The crease above the eye, the upper lid and the lower lid."""
        person, mood = self.person, self.expression
        line = 1 - person.eye_tilt * along
        lower = line + person.eye_height * (3.7 - 1.3 * max(mood.smile, 0)) * arch(along) * (1 + 0.2 * along)
        wide = line - person.eye_height * (6 + 0.9 * mood.brows) * arch(along, 0.85) * (1 - 0.15 * along)
        crease = line - 1.5 - person.eye_height * 7.5 * arch(along / 1.2, 0.9)
        return crease, wide + (lower - wide) * 0.95 * mood.blink, lower

    def brow(self, along: Array) -> Array:
        person = self.person
        curve = person.brow_arch * (bump(along - 0.2, 0.75) - 0.5) * 1.5 + (person.brow_tilt - 1) * along
        return np.asarray(person.brow_y - curve - self.expression.brows * (4.2 - 1.3 * along))

    def lips(self, along: Array) -> tuple[Array, Array, Array, Array]:
        """The four edges of the lips, from the top down."""
        person, mood = self.person, self.expression
        fullness = person.lips * (1 - 0.2 * mood.smile + 0.25 * mood.pucker)
        line = person.mouth_y + 0.3 * self.gap + mood.smile * (0.5 - 6.5 * np.minimum(along * along, 1.3))
        parted = self.gap * arch(along, 0.7)
        upper, lower = line - 0.36 * parted, line + 0.64 * parted
        bow = arch(along, 0.95) - 0.22 * bump(along, 0.15)
        return upper - 7.6 * fullness * bow, upper, lower, lower + 9.6 * fullness * arch(along, 0.75)
