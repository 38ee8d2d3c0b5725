"""Paints the parts of a face that move, pixel by pixel, so that they are sharp at any size."""

from __future__ import annotations

import numpy as np

from aamcore.support.arrays import Array
from sample_sets.render.contours import BROW_HALF_LENGTH, Contours
from sample_sets.render.fields import arch, bump, linear, mix, ramp

_LASHES, _WHITE, _TEAR_DUCT = linear((26, 20, 19)), linear((214, 206, 199)), linear((196, 128, 120))
_THROAT, _TONGUE, _TEETH = linear((44, 16, 18)), linear((150, 70, 72)), linear((232, 224, 206))
_IRIS_RADIUS = 6.1


def paint_features(colour: Array, x: Array, y: Array, shown: Array, contours: Contours) -> None:
    """Paint on skin, in place. Each pixel shows the point (x, y) of the front of the face where `shown`."""
    person, sideways = contours.person, np.abs(x)
    regions = (
        (_brows, (np.abs(sideways - contours.brow_x) < 25) & (np.abs(y - person.brow_y + 2) < 14)),
        (_eyes, (np.abs(sideways - person.eye_x) < 20) & (np.abs(y) < 13)),
        (_mouth, (sideways < contours.mouth_width + 4) & (np.abs(y - person.mouth_y - 8) < 26)),
    )
    for paint, region in regions:
        pixels = np.nonzero(region & shown)
        colour[pixels] = paint(colour[pixels], x[pixels], y[pixels], contours)


def _between(y: Array, top: Array, bottom: Array, softness: float) -> Array:
    """1 between two curves, fading out where they meet."""
    return np.asarray(ramp(y - top, -softness, softness) - ramp(y - bottom, -softness, softness))


def _brows(skin: Array, x: Array, y: Array, contours: Contours) -> Array:
    along, person = (np.abs(x) - contours.brow_x) / BROW_HALF_LENGTH, contours.person
    across = y - contours.brow(along)
    slant = np.abs(x) + across * (1.6 + 1.2 * along)
    hairs = np.sin(slant * 3.1) * np.sin(slant * 1.13 + across)
    half = person.brow_thickness * arch(along / 1.12, 0.4) * (0.85 - 0.3 * along)
    cover = _between(across + 0.5 * hairs, -half, half, 1.3) * ramp(along, -1.2, -0.7) * (0.88 + 0.12 * hairs)
    return mix(skin, person.brow_colour, cover)


def _eyes(skin: Array, x: Array, y: Array, contours: Contours) -> Array:
    person = contours.person
    along = (np.abs(x) - person.eye_x) / person.eye_width
    crease, upper, lower = contours.lids(along)
    folds = 0.6 * bump(y - crease, 0.9) + (0.12 + 0.25 * person.age) * bump(y - lower - 4.5 * arch(along / 1.4), 1.3)
    skin = mix(skin, skin * (0.42, 0.33, 0.32), folds * arch(along / 1.25, 0.5))

    right, down = x - np.sign(x) * (person.eye_x - 0.5) - 4.5 * contours.expression.gaze, y + 0.6
    radius, spoke = np.hypot(right, down) / _IRIS_RADIUS, np.arctan2(down, right)
    fibres = (1 + 0.2 * np.sin(17 * spoke) * np.sin(7 * spoke) + 0.06 * down) * (1.2 - 0.9 * ramp(radius, 0.7, 1))
    eye = mix(_WHITE * (0.6 + 0.4 * person.skin[0]), _TEAR_DUCT, ramp(along, -0.68, -0.95) + 0.4 * ramp(along, 0.6, 1))
    eye = mix(eye, person.iris * fibres[:, None], ramp(radius, 1.06, 0.94))
    eye = mix(eye, _LASHES * 0.4, ramp(radius, 0.44, 0.32))
    eye *= (0.4 + 0.6 * ramp(y - upper, 0, 4))[:, None]
    eye += 1.6 * bump(np.hypot(right + 1.7, down + 1.5), 0.8)[:, None]

    skin = mix(skin, eye, _between(y, upper, lower, 0.4))
    skin = mix(skin, skin * 0.35, 0.6 * bump(y - lower - 0.4, 0.6) * arch(along / 1.05, 0.4))
    lashes = bump(y - upper + 0.4, 0.95 + 0.3 * along.clip(-1, 1)) * arch((along - 0.06) / 1.08, 0.3)
    return mix(skin, _LASHES, np.minimum(1.25 * lashes, 1))


def _mouth(skin: Array, x: Array, y: Array, contours: Contours) -> Array:
    person, along = contours.person, x / contours.mouth_width
    top, upper, lower, bottom = contours.lips(along)
    creases = 1 + 0.06 * np.sin(along * 47) * np.sin(along * 19 + 1)
    lips = person.lip_colour * (creases * (0.82 + 0.26 * ramp(y - upper, -1, 3)))[:, None]
    skin = mix(skin, lips, _between(y, top, bottom, 0.9))

    inside = mix(_THROAT, _TONGUE, 0.7 * ramp(y - lower, -9, -1) * arch(along / 0.7))
    gaps = bump(np.sin(np.pi * (np.abs(x) / 8.2) ** 1.2), 0.22)
    bite = person.mouth_y + 4.2 - 0.004 * x * x - 0.6 * gaps
    rows = ramp(y - bite, 0.4, -0.4) + 0.55 * ramp(y - bite - 1.05 * contours.jaw_drop, 0.4, 1.4)
    teeth = _TEETH * ((1 - 0.35 * gaps) * bump(x, 21))[:, None]
    inside = mix(inside, teeth, rows * ramp(lower - upper, 1, 3.5))
    skin = mix(skin, inside, _between(y, upper, lower, 0.45))
    seam = np.maximum(bump(y - upper, 0.8), 0.6 * bump(y - lower, 0.6)) * ramp(np.abs(along), 1.12, 0.98)
    return mix(skin, _THROAT, 0.7 * seam)
