"""Synthetic specimens: a kite of three landmarks and a curve, of two species that differ in width."""

import numpy as np

from aamcore import media
from aamcore.labelset import Edit, LabelSet
from aamcore.shapes import Landmark, LandmarkPath, Scheme, Shape

NAMES = "snout", "tail", "belly", "back", "", "", "", "nape"
SCHEME = Scheme(
    (LandmarkPath(1), LandmarkPath(1), LandmarkPath(1), LandmarkPath(5, name="dorsum")),
    tuple(Landmark(name, spaced=not name) for name in NAMES),
)
KITE = np.array([[-40, 0], [40, 0], [0, 20], [30, -10], [15, -18], [0, -20], [-15, -18], [-30, -10]], float)


def shapes(count=8):
    """Every second one is wide. The numbers come from a formula, so that R can be given the same."""
    made = []
    for number in range(count):
        wobble = 1.5 * np.sin(np.arange(16) * (number + 1.7) + number).reshape(8, 2)
        x, y = (KITE * [1, 1 + 0.3 * (number % 2)] + wobble).T
        turned = (x + 1j * y) * (0.8 + 0.05 * number) * np.exp(0.1j * number) + (70 + 60j)
        made.append(np.column_stack([turned.real, turned.imag]))
    return np.array(made)


def make_specimens(folder, count=8):
    """Each image is dark, with a bright spot on the snout."""
    folder.mkdir(exist_ok=True)
    ys, xs = np.mgrid[:120, :140]
    for number, points in enumerate(shapes(count)):
        spot = np.exp(-((xs - points[0, 0]) ** 2 + (ys - points[0, 1]) ** 2) / 18)
        media.write_image(
            folder / f"{number:03}_{('slim', 'wide')[number % 2]}.png", (40 + 200 * spot).astype(np.uint8)
        )
    with LabelSet.open(folder) as labels:
        labels.apply(Edit(labels={at: Shape(points, SCHEME) for at, points in enumerate(shapes(count))}, scheme=SCHEME))
    return folder
