"""Footage whose motion is known exactly."""

import cv2
import numpy as np

import aamcore
import sample_sets
from aamcore.geometry import diagonal


def sample_face(number):
    """A grey picture, and its exact shape."""
    with aamcore.open_frames(sample_sets.folder("faces")) as frames:
        return cv2.cvtColor(frames[number], cv2.COLOR_RGB2GRAY), sample_sets.truth("faces")[number]


def warped(image, motion):
    return cv2.warpAffine(image, motion, image.shape[1::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def affine_clip(image, points, frames=60, noise=2.0, seed=0):
    """The images, and (frames, n, 2) where the points are in them. The first is at rest.

    All six parameters swing at once, each at its own rate: the shifts by 15% of the diagonal, the angle by 20°, the
    scale by 20%, and stretch and shear by 10%. Each frame has its own noise.
    """
    random, centre, reach = np.random.default_rng(seed), points.mean(axis=0), 0.15 * diagonal(points)
    swings = np.sin(np.arange(frames)[:, None] * 2 * np.pi / random.uniform(40, 70, 6)) * random.choice([-1, 1], 6)
    images, truth = [], []
    for x, y, angle, scale, stretch, shear in swings * (reach, reach, np.radians(20), 0.2, 0.1, 0.1):
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        linear = (1 + scale) * turn @ [[1 + stretch, shear], [shear, 1 - stretch]]
        shift = centre + np.array([x, y]) - linear @ centre
        noisy = warped(image, np.c_[linear, shift]) + noise * random.standard_normal(image.shape, np.float32)
        images.append(noisy.round().clip(0, 255).astype(np.uint8))
        truth.append(points @ linear.T + shift)
    return images, np.array(truth)


def misses(fits, truth):
    """The mean distance in each frame."""
    return np.linalg.norm([fit.points for fit in fits] - truth, axis=2).mean(axis=1)
