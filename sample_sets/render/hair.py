"""Hair, as a shell round the skull whose texture is transparent where none grows."""

from __future__ import annotations

import cv2
import numpy as np

from aamcore.support.arrays import Array
from sample_sets.render.fields import blur, bump, look_up, noise, ramp, vector
from sample_sets.render.person import Person
from sample_sets.render.skull import CROWN, slices
from sample_sets.render.stage import Surface

_AZIMUTHS = np.linspace(-np.pi, np.pi, 57)
_WIDEST = -22
_TEXTURE = 256, 512


def hairline(person: Person, azimuth: Array) -> Array:
    """The y above which hair grows: over the forehead, down the temple, round the ear and to the nape."""
    top = person.hairline
    heights = [top, top + 1, top + 7, -34, -12, 12, 12, -12, -10, 34, 58]
    return np.interp(np.abs(azimuth), [0, 0.4, 0.8, 1.02, 1.2, 1.34, 1.46, 1.56, 1.85, 2.15, np.pi], heights)


def hair(person: Person) -> Surface:
    random = person.random("hair")
    crown = CROWN + (_WIDEST - CROWN) * np.linspace(0, 1, 20, endpoint=False) ** 1.8
    y = np.concatenate([crown, np.linspace(_WIDEST, person.hair_length + 14 if person.hair_length else 66, 18)])
    points = slices(person, np.minimum(y, _WIDEST) if person.hair_length else y, _AZIMUTHS)
    outwards = points - vector(0, _WIDEST, 0)
    outwards[..., 1] = np.minimum(outwards[..., 1], 0)
    outwards /= np.linalg.norm(outwards, axis=-1, keepdims=True)
    y = y[:, None]
    if person.hair_length:
        points[..., 1] = y
        points[..., ::2] *= (1 - 0.1 * ramp(y, 0, 110) - 0.1 * ramp(y - person.hair_length, -35, 14))[..., None]
    rise = ramp(_edge(person, _AZIMUTHS) - y, -4, 32) * (1 if person.hair_length else 1 - 0.65 * ramp(y, -70, 10))
    if person.hair_length:
        rise = np.maximum(rise, ramp(np.abs(_AZIMUTHS), 0.9, 1.5))
    locks = 1 + (0.08 + 0.12 * person.curl) * noise(random, rise.shape, 2, 7 - 4 * person.curl) * ramp(y, CROWN, -95)
    locks[:, -1] = locks[:, 0]
    parting = 1 - 0.35 * bump(_AZIMUTHS - person.parting, 0.14) * ramp(y, CROWN, -98)
    points += outwards * (2 + person.hair_volume * rise * locks * parting)[..., None]
    return Surface(points, _strands(person, y), gloss=0.035 * (1.2 - person.curl), sheer=True)


def _edge(person: Person, azimuth: Array) -> Array:
    """The y at which the hair ends. Long hair is swept from its parting, and hangs over the ears."""
    if not person.hair_length:
        return hairline(person, azimuth)
    sweep = person.hairline - 3 + 30 * np.abs(azimuth - 0.7 * person.parting).clip(0, 1.2) ** 1.4
    return np.asarray(sweep + (person.hair_length - sweep) * ramp(np.abs(azimuth), 1.05, 1.6) ** 1.5)


def _strands(person: Person, levels: Array) -> Array:
    random = person.random("strands")
    height, width = _TEXTURE
    y = cv2.resize(levels.astype(np.float32), (1, height))
    azimuth = np.linspace(-np.pi, np.pi, width)
    length = 70 * (1.1 - person.curl) if person.hair_length else 26 * (1.15 - person.curl)
    straight = 0.6 * noise(random, _TEXTURE, 1.5, length) + 0.5 * noise(random, _TEXTURE, 5, 2 * length)
    combed = np.tanh(3 * (azimuth - person.parting)) * bump(azimuth, 1.7) * 55 * ramp(y, CROWN, 10)
    rows, columns = np.indices(_TEXTURE)
    waves = (1 + 4 * person.curl) * noise(random, _TEXTURE, 22, 16)
    strands = look_up(straight, np.dstack([columns - combed + waves, rows]))
    shade = np.exp(0.42 * strands) * (1 - 0.55 * bump(azimuth - person.parting, 0.035) * (person.hair_length > 0))
    inside = blur((_edge(person, azimuth) - y).astype(np.float32), 2.5)
    cover = ramp(inside + strands * (2.5 + 5 * ramp(y, -30, 60) * (person.hair_length > 0)), -2, 4)
    return np.dstack([person.hair * shade[..., None], cover]).astype(np.float32)
