"""Small clips of a mouth whose opening is known."""

import cv2
import numpy as np

import aamcore
from aamcore.behaviour import Take
from aamcore.media import write_video

SCHEME = aamcore.Scheme((aamcore.LandmarkPath(8, closed=True),))
SIZE = 96, 64


def syllables(frames, seed=0):
    """Openings from 0 to 1: swells of varied height and length, and some pauses."""
    random, parts = np.random.default_rng(seed), []
    while sum(map(len, parts)) < frames:
        height = random.uniform(0.4, 1) * (random.random() < 0.8)
        parts.append(height * np.sin(np.linspace(0, np.pi, random.integers(8, 15), endpoint=False)) ** 2)
    return np.concatenate(parts)[:frames]


def mouth(opening, shift=0):
    angles = np.pi + np.arange(8) * np.pi / 4
    return np.column_stack([48 + shift + 24 * np.cos(angles), 32 + (5 + 12 * opening) * np.sin(angles)])


def picture(points):
    image = np.tile(np.linspace(150, 230, SIZE[0]).astype(np.uint8), (SIZE[1], 1))
    return cv2.fillPoly(image, [np.rint(16 * points).astype(np.int32)], 40, cv2.LINE_AA, 4)


def film(path, shapes, labelled=()):
    """Write the clip, and labels for those of its frames."""
    write_video(path, map(picture, shapes), 25)
    for index in labelled:
        label = path.with_name(f"{path.stem}.{index:04d}.asf")
        aamcore.write_shape(label, aamcore.Shape(shapes[index], SCHEME), path.name, SIZE, durable=False)
    return Take(aamcore.open_frames(path), SCHEME, np.array(shapes))


def opening_of(points):
    return (np.linalg.norm(points[..., 2, :] - points[..., 6, :], axis=-1) - 10) / 24
