"""A hand that passes in front of the face."""

from __future__ import annotations

import numpy as np

from aamcore.support.arrays import Array
from sample_sets.render.fields import blur, mix, ramp
from sample_sets.render.stage import Camera, Light

# Each bone is a rounded rod: x and y of its two ends, from the middle of the hand, and its radius.
_BONES = np.array(
    [
        (-31, -30, -44, -98, 10),
        (-10, -36, -15, -112, 10.5),
        (11, -34, 13, -106, 10),
        (31, -24, 41, -80, 9),
        (-14, 38, -46, 8, 18),
        (-46, 8, -70, -24, 11.5),
        (-22, -20, -12, 42, 22),
        (0, -22, 0, 42, 24),
        (21, -14, 12, 42, 22),
        (0, 50, 6, 420, 30),
    ],
    np.float32,
)
_LEAN = np.exp(0.45j)


def draw_hand(
    colour: Array, camera: Camera, light: Light, skin: Array, place: tuple[float, float]
) -> tuple[Array, Array]:
    """The picture with a hand whose middle is at `place`, in millimetres, and how much of each pixel that covers."""
    rows, columns = np.indices(colour.shape[:2], np.float32)
    spot = ((columns + 1j * rows - complex(*camera.centre)) / camera.scale - complex(*place)) * complex(_LEAN)
    squared = np.full(spot.shape, -1e4, np.float32)
    for start_x, start_y, end_x, end_y, radius in _BONES:
        offset, bone = spot - complex(start_x, start_y), complex(end_x - start_x, end_y - start_y)
        squared = np.maximum(squared, radius**2 - np.abs(offset - bone * (offset / bone).real.clip(0, 1)) ** 2)
    cover = ramp(squared, -12, 12)
    down, across = np.gradient(blur(np.sqrt(np.maximum(squared, 0)), 2 * camera.scale) * camera.scale)
    facing = (np.dstack([-across, -down, np.ones_like(down)]) @ light.frame[2]) / np.sqrt(1 + across**2 + down**2)
    hand = skin * (light.key * facing.clip(0)[..., None] + 0.9 * light.ambient)
    shaded = colour * (1 - 0.5 * blur(cover, 7 * camera.scale))[..., None]
    return mix(shaded, hand, cover), cover
