"""The part of a face's colour that no expression changes: complexion, freckles, nostrils, beard and scalp."""

from __future__ import annotations

import cv2
import numpy as np

from aamcore.support.arrays import Array
from sample_sets.render.fields import bump, mix, noise, ramp
from sample_sets.render.hair import hairline
from sample_sets.render.person import Person
from sample_sets.render.skull import AZIMUTHS, Skull

_FINER = 3
"""Texels to a cell of the skull's grid."""


def skin_texture(person: Person, skull: Skull) -> Array:
    random = person.random("skin")
    coarse = np.dstack([skull.bare[..., :2], np.broadcast_to(AZIMUTHS, skull.bare.shape[:2])]).astype(np.float32)
    x, y, azimuth = cv2.split(cv2.resize(coarse, None, fx=_FINER, fy=_FINER))
    x, shape = np.abs(x), x.shape
    front = ramp(np.abs(azimuth), 1.6, 1.2)

    mottle = 0.022 * noise(random, shape, 30) + 0.018 * noise(random, shape, 7) + 0.03 * noise(random, shape, 1.6)
    colour = person.skin * (1 + mottle * (1 + person.age))[..., None]
    flush = bump(x - 42, 20) * bump(y - 32, 18) + 0.8 * bump(x, 14) * bump(y - person.nose_y + 10, 12)
    flush = flush * front * random.uniform(0.3, 0.9) + 0.1 * noise(random, shape, 18)
    colour = mix(colour, colour * (0.98, 0.7, 0.72), flush)

    freckles = ramp(noise(random, shape, 2.6), 0.9, 1.9) * person.freckles * bump(y - 20, 30)
    moles = ramp(noise(random, shape, 5), 2.9, 3.3)
    sockets = bump(x - person.eye_x + 4, 17) * bump(y - 1, 11) * (0.4 + 0.3 * person.age)
    furrows = ramp(np.sin(y * 0.75 + 0.5 * noise(random, shape, 45) + x * x / 900), 0.6, 1) * bump(y + 44, 13)
    marks = freckles + moles + sockets + 0.4 * person.age * furrows * bump(x, 42)
    colour = mix(colour, colour * (0.58, 0.47, 0.45), np.minimum(marks * front, 1))

    below = y - person.nose_y
    nostril = bump(x - 0.5 * person.nose_width, 0.27 * person.nose_width) * bump(below + 1.6 + 0.06 * x, 2.1)
    colour = mix(colour, person.skin * (0.13, 0.07, 0.07), ramp(nostril, 0.1, 0.75) * front)

    grain = noise(random, shape, 1, 2.2)
    colour = mix(colour, person.hair * 0.6 * np.exp(0.3 * grain)[..., None], _beard(person, x, y, azimuth, grain))
    return mix(colour, person.hair * 0.45, ramp(hairline(person, azimuth) - y + 2 * grain, -3, 7))


def _beard(person: Person, x: Array, y: Array, azimuth: Array, grain: Array) -> Array:
    edge = np.interp(x / person.width, [0, 16, 30, 45, 60, 70], [4, 4, 13, 15, 2, -28]) + person.nose_y
    bare = bump(x - 12, 13) * bump(y - person.mouth_y - 11, 8)
    growth = ramp(y - edge + 1.5 * grain, -4, 11) * ramp(np.abs(azimuth), 1.75, 1.5) * (1 - 0.85 * bare)
    return np.asarray(np.clip(person.beard * growth * (1 + 0.16 * grain), 0, 1))
