"""The form of a head: a stack of horizontal slices, with the relief of the face on its front."""

from __future__ import annotations

import numpy as np
from scipy.interpolate import PchipInterpolator

from aamcore.support.arrays import Array
from sample_sets.render.contours import Contours
from sample_sets.render.fields import arch, bump, ramp
from sample_sets.render.person import Person

CROWN, CHIN = -108, 114
_SLICES = PchipInterpolator(
    [CROWN, -106, -99, -84, -58, -22, 0, 20, 44, 66, 84, 99, 108, 112.5, CHIN],
    [
        # half-width, then z of the front, of the widest part and of the back, then squareness
        (0.1, -5, -6, -7, 2),
        (15, 13, -6, -27, 2),
        (33, 37, -6, -50, 2),
        (52, 62, -6, -74, 2.1),
        (67, 80, -4, -92, 2.3),
        (72, 88, 0, -99, 2.6),
        (71, 86, 4, -95, 2.7),
        (70.5, 86, 8, -85, 2.55),
        (66.5, 89, 10, -62, 2.2),
        (61, 90, 12, -32, 1.95),
        (52, 86, 20, -12, 1.85),
        (38, 86, 38, 6, 1.9),
        (25, 83, 52, 26, 2),
        (13, 76, 60, 44, 2),
        (0.1, 64, 63, 62, 2),
    ],
)
# The grid is finest where the face is.
LEVELS = np.concatenate(
    [
        CROWN + 78 * np.linspace(0, 1, 20, endpoint=False) ** 1.7,
        np.linspace(-30, 98, 92, endpoint=False),
        CHIN - 16 * np.linspace(1, 0, 12) ** 1.7,
    ]
)
_AROUND = np.linspace(-1, 1, 101)
AZIMUTHS = np.pi * (0.36 * _AROUND + 0.34 * _AROUND**3 + 0.3 * _AROUND**7)


def slices(person: Person, levels: Array, azimuths: Array) -> Array:
    """(levels, azimuths, 3): the head without its features. A level is a y of the average head; azimuth 0 is ahead."""
    width, front, widest, back, squareness = _SLICES(levels).T[..., None]
    y = levels[:, None]
    width = width * person.width * (1 + (person.jaw_width - 1) * ramp(y, 10, 85))
    front = front + person.chin_jut * ramp(y, 55, 100) * ramp(y, CHIN, 106)
    sine, ahead = np.sin(azimuths), np.cos(azimuths) > 0
    forwards = (front - widest) * (1 - np.abs(sine) ** squareness) ** (1 / squareness)
    z = widest + np.where(ahead, forwards, (widest - back) * np.cos(azimuths))
    y = np.where(y > 0, y * person.chin_y / CHIN, y)
    return np.stack(np.broadcast_arrays(width * sine, y, z * person.depth), axis=-1).astype(np.float32)


class Skull:
    def __init__(self, person: Person) -> None:
        self.bare = slices(person, LEVELS, AZIMUTHS)
        self.front = ramp(np.abs(AZIMUTHS), 1.45, 1.1).astype(np.float32)
        x, y = np.abs(self.bare[..., 0]), self.bare[:, :1, 1]
        self._relief = _bones(person, x, y) + _nose(person, x, y)

    def posed(self, contours: Contours) -> tuple[Array, Array]:
        """The (rows, columns, 3) points of the head with an expression, and the relief that is part of their z."""
        person, points = contours.person, self.bare.copy()
        points[..., 1] += contours.jaw_drop * ramp(points[:, :1, 1], person.nose_y, person.mouth_y + 22)
        relief = (self._relief + _mouth(contours, np.abs(points[..., 0]), points[:, :1, 1])) * self.front
        points[..., 2] += relief - 0.4 * contours.jaw_drop * ramp(points[:, :1, 1], person.mouth_y, person.chin_y)
        return points, relief.astype(np.float32)


def _bones(person: Person, x: Array, y: Array) -> Array:
    socket = -9.5 * person.socket * bump(x - person.eye_x + 3, 21) * bump(y + 1, 13)
    eyeball = 5.5 * bump(x - person.eye_x, 13) * bump(y, 9)
    ridge = 2 * person.socket * bump(x - 24, 26) * bump(y + 18, 8)
    cheek = 4 * person.cheeks * bump(x - 43, 19) * bump(y - 29, 18)
    chin = 5 * bump(x, 19) * bump(y - person.chin_y + 15, 11)
    return np.asarray(socket + eyeball + ridge + cheek + chin)


def _nose(person: Person, x: Array, y: Array) -> Array:
    """The height of the nose above the face, where x is the distance from the midline."""
    tip, width = person.nose_y - 10, person.nose_width
    along = np.clip((y + 8) / (tip + 8), 0, 1)
    ridge = person.nose_height * (0.12 * ramp(y, -16, -2) + 0.88 * along**1.35) + person.nose_hump * bump(
        along - 0.55, 0.25
    )
    underside = arch(np.maximum(y - tip, 0) / 13, 1.3)
    bridge = ridge * underside * bump(x, width * (0.5 + 0.24 * along))
    wing = (
        0.5
        * person.nose_height
        * arch(np.hypot((x - 0.5 * width) / (0.56 * width), (y - person.nose_y + 7.5) / 9), 0.8)
    )
    return np.asarray(np.cbrt(bridge**3 + wing**3))


def _mouth(contours: Contours, x: Array, y: Array) -> Array:
    person, mood = contours.person, contours.expression
    along = x / contours.mouth_width
    top, upper, lower, bottom = contours.lips(along)
    pout = (4.2 * person.lips + 5 * mood.pucker - 1.5 * mood.smile) * bump(along, 0.8)
    upper_lip = bump(y - top - 1.5, np.where(y < top + 1.5, np.float32(10), np.float32(5.5)))
    lower_lip = bump(y - (0.45 * lower + 0.55 * bottom), 5.5)
    hollow = 0.45 * contours.gap * arch(along) * arch((2 * y - upper - lower) / (lower - upper + 2))
    dents = 1.5 * bump(x, 18) * bump(y - bottom - 5, 5) + 1.4 * bump(along - 1.05, 0.2) * bump(y - upper, 5)
    philtrum = 0.8 * bump(x, 3.2) * bump(y - top + 4, 6)
    # The cheek swells beyond the fold that runs from the nose round the corner of the mouth.
    down = np.clip((y - person.nose_y + 10) / (person.mouth_y - person.nose_y + 10), 0, 1.2)
    beyond = x - person.nose_width - (contours.mouth_width + 7 - person.nose_width) * down * (1.6 - 0.6 * down)
    swell = 0.8 + 1.5 * person.age + 3.2 * max(mood.smile, 0)
    cheek = swell * ramp(beyond, -2.5, 7) * bump(beyond, 26) * bump(y - person.nose_y - 3, 19)
    return np.asarray(pout * (upper_lip + lower_lip) - hollow - dents - philtrum + cheek)
