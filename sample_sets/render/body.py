"""The ears, and the neck and shoulders."""

from __future__ import annotations

import cv2
import numpy as np
from scipy.interpolate import PchipInterpolator

from sample_sets.render.fields import bump, mix, noise, ramp
from sample_sets.render.person import Person
from sample_sets.render.stage import Surface


def ear(person: Person, side: int) -> Surface:
    """A dish with a rim, hinged to the head at its front. `side` is the sign of its x."""
    radius, turn = np.meshgrid(np.linspace(0.01, 1.1, 14), side * np.linspace(-np.pi, np.pi, 25))
    reach = np.minimum(radius, 2 - radius) * person.ear_size
    down = 29 * reach * np.sin(turn)
    back = 15 * reach * np.cos(turn) * (1 - 0.25 * np.sin(turn)) - 0.2 * down + 10
    rimmed = ramp(np.cos(turn) - 0.6 * np.sin(turn), -1, -0.3)
    bowl = bump(back - 5, 7.5) * bump(down - 4, 10)
    groove = bump(radius - 0.72, 0.1) * rimmed
    out = 5 + person.ear_flare * back - 4 * bowl - 2.5 * groove - 7 * ramp(radius, 0.92, 1.12)
    points = np.dstack([side * (68 * person.width + out), down + 15, -back - 1])
    colour = mix(person.skin * (0.96, 0.84, 0.82), person.skin * (0.3, 0.17, 0.15), 0.9 * bowl**1.5 + 0.5 * groove)
    return Surface(points.astype(np.float32), colour, gloss=0.03)


def torso(person: Person) -> Surface:
    random, neck = person.random("torso"), person.neck
    outline = PchipInterpolator(
        [20, 80, 118, 140, 160, 180, 215, 330],
        [
            # half-width, half-depth, z of the middle
            (neck + 6, 52, -10),
            (neck + 1, neck + 3, -6),
            (neck + 1, neck + 3, -14),
            (neck + 12, neck + 9, -22),
            (neck + 62, 70, -26),
            (neck + 122, 84, -24),
            (neck + 155, 100, -18),
            (neck + 170, 116, -10),
        ],
    )
    y = np.concatenate([np.linspace(20, 200, 36), np.linspace(210, 330, 6)])[:, None]
    width, depth, middle = outline(y[:, 0]).T[..., None]
    azimuth = np.linspace(-np.pi, np.pi, 41)
    folds = 1.6 * noise(random, (len(y), len(azimuth)), 1.5, 9) * ramp(y, 160, 200)
    axes = np.broadcast_arrays(width * np.sin(azimuth), y, middle + (depth + folds) * np.cos(azimuth))
    points = np.dstack(axes).astype(np.float32)

    x, y, z = cv2.split(cv2.resize(points, None, fx=8, fy=6))
    collar = y - 138 - random.uniform(20, 42) * ramp(z, -30, 50) * bump(x, 62)
    stripes = 1 - person.stripes * ramp(np.sin(y * 0.42), -0.3, 0.3) * (collar > 8)
    cloth = stripes * (1 + 0.05 * noise(random, x.shape, 1.3)) * (1 - 0.35 * bump(collar - 7, 1.5))
    shade = (0.6 + 0.35 * ramp(y, 95, 150)) * (1 - 0.4 * bump(collar, 2.5)) + 0.02 * noise(random, x.shape, 3)
    return Surface(points, mix(person.skin * shade[..., None], person.shirt * cloth[..., None], ramp(collar, -1, 1)))
