"""A small object whose shape and texture follow known parameters exactly."""

import cv2
import numpy as np

from aamcore import Example, LandmarkPath, Scheme, Shape
from aamcore.geometry import Similarity

SIZE = 128
ANGLES = np.linspace(0, 2 * np.pi, 12, endpoint=False)
SCHEME = Scheme((LandmarkPath(12, closed=True), LandmarkPath(1), LandmarkPath(1)))
EYES = np.array([[-12.0, -9], [11, -7]])


def blob(stretch=0.0, shade=0.0, pose=None, colour=False, size=SIZE):
    """An ellipse with two dark spots. `stretch` widens it, and `shade` lights it from one side."""
    pose = pose or Similarity(1, SIZE / 2 * (1 + 1j))
    axes = np.array([1 + stretch, 1 - stretch])
    grid = np.stack(np.meshgrid(np.arange(size), np.arange(size)), axis=-1)
    own = pose.inverse(grid) / axes
    inside = 1 / (1 + np.exp(np.minimum(np.linalg.norm(own, axis=-1) - 30, 30)))
    spots = sum(np.exp(-((own - eye) ** 2).sum(axis=-1) / 40) for eye in EYES)
    mouth = np.exp(-((own[..., 0] / 12) ** 2) - ((own[..., 1] - 14) / 4) ** 2)
    grey = 40 + inside * (140 + shade * own[..., 0] - 110 * spots - 70 * mouth)
    image = np.dstack([grey, 0.7 * grey + 15, 90 - 0.2 * grey]) if colour else grey
    points = np.vstack([30 * np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]), EYES])
    return cv2.convertScaleAbs(image), Shape(pose(points * axes), SCHEME)


def examples(count=8, seed=0, colour=False):
    random = np.random.default_rng(seed)
    made = []
    for number in range(count):
        turn = random.uniform(0.92, 1.08) * np.exp(1j * random.uniform(-0.1, 0.1))
        pose = Similarity(turn, complex(*random.uniform(56, 72, 2)))
        image, shape = blob(random.uniform(-0.15, 0.15), random.uniform(-1, 1), pose, colour)
        made.append(Example(image, shape, f"blob{number:02d}.png"))
    return made
