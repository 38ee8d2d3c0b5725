"""The scheme of every head, and where its points lie on the skull."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import map_coordinates

from aamcore.shapes import Landmark, LandmarkPath, Scheme
from aamcore.support.arrays import Array
from sample_sets.render.contours import BROW_HALF_LENGTH, Contours
from sample_sets.render.skull import AZIMUTHS, LEVELS

_JAW_LEVELS = np.array([8, 32, 55, 76, 94, 106.5, 111.5])
_JAW_AZIMUTHS = np.array([1.27, 1.27, 1.26, 1.24, 1.15, 0.9, 0])
_BROW = np.linspace(-0.95, 0.95, 5)
_LID = np.array([-1, -0.36, 0.36, 1])
_OUTER_LIP = np.array([-1, -0.62, -0.25, 0, 0.25, 0.62, 1])
_LOWER_LIP = np.array([0.68, 0.35, 0, -0.35, -0.68])
_INNER_LIP = np.array([-0.86, -0.42, 0, 0.42, 0.86])


def _face_scheme() -> Scheme:
    """Left and right are the person's own, so the right eye is on the left of a frontal picture."""

    def across(names: list[str], middle: str) -> list[str]:
        return [f"right {name}" for name in names] + [middle] + [f"left {name}" for name in reversed(names)]

    brow = ["brow head", "brow 2", "brow 3", "brow 4", "brow tail"]
    eye = ["inner eye corner", "upper lid 1", "upper lid 2", "outer eye corner", "lower lid 2", "lower lid 1"]
    outer = across(["mouth corner", "upper lip 1", "upper lip 2"], "top of upper lip")
    outer += across(["lower lip 1", "lower lip 2"], "bottom of lower lip")[::-1]
    inner = across(["inner mouth corner", "inner upper lip"], "bottom of upper lip")
    inner += across(["inner lower lip"], "top of lower lip")[::-1]
    paths = {
        "outline": across([f"outline {number}" for number in range(1, 7)], "chin"),
        **{f"{side} brow": [f"{side} {name}" for name in brow] for side in ("right", "left")},
        **{f"{side} eye": [f"{side} {name}" for name in eye] for side in ("right", "left")},
        "nose bridge": ["nose root", "nose bridge", "nose tip"],
        "nose base": across(["nose wing top", "nose wing", "nostril"], "nose base"),
        "outer lips": outer,
        "inner lips": inner,
    }
    names = [name for path in paths.values() for name in path]
    rights = [name for name in names if name.startswith("right")]
    return Scheme(
        tuple(
            LandmarkPath(len(path), closed=name.endswith(("eye", "lips")), name=name) for name, path in paths.items()
        ),
        tuple(Landmark(name) for name in names),
        tuple((names.index(name), names.index(name.replace("right", "left"))) for name in rights),
    )


FACE = _face_scheme()


def locate(contours: Contours, skull: Array) -> Array:
    """The (n, 3) landmarks on the (rows, columns, 3) points of a skull that wears this expression."""
    x, y = _features(contours).T
    rows = np.interp(y, skull[:, 0, 1], range(len(LEVELS)))
    front = np.flatnonzero(np.abs(AZIMUTHS) < np.pi / 2)
    below = rows.astype(int)
    row_x = skull[below][:, front, 0] + np.diff(skull[:, front, 0], axis=0)[below] * (rows - below)[:, None]
    columns = [np.interp(wanted, row, front) for wanted, row in zip(x, row_x, strict=True)]
    jaw_rows = np.interp(np.r_[_JAW_LEVELS, _JAW_LEVELS[-2::-1]], LEVELS, range(len(LEVELS)))
    jaw_columns = np.interp(np.r_[-_JAW_AZIMUTHS, _JAW_AZIMUTHS[-2::-1]], AZIMUTHS, range(len(AZIMUTHS)))
    places = np.r_[jaw_rows, rows], np.r_[jaw_columns, columns]
    return np.column_stack([map_coordinates(skull[..., axis], places, np.float64, order=1) for axis in range(3)])


def _features(contours: Contours) -> Array:
    """The x and y of every point after the outline."""
    person = contours.person
    brow = np.c_[contours.brow_x + BROW_HALF_LENGTH * _BROW, contours.brow(_BROW)]
    _, upper, lower = contours.lids(_LID)
    eye = np.c_[person.eye_x + person.eye_width * np.r_[_LID, _LID[2:0:-1]], np.r_[upper, lower[2:0:-1]]]
    bridge = np.c_[np.zeros(3), np.linspace(-4, person.nose_y - 10, 3)]
    base_x, base_y = np.array([-0.88, -1.05, -0.62, 0, 0.62, 1.05, 0.88]), np.array([-14, -6, 1, 2.5, 1, -6, -14])
    base = np.c_[base_x * person.nose_width, base_y + person.nose_y]
    edges = (_OUTER_LIP, 0), (_LOWER_LIP, 3), (_INNER_LIP, 1), (_INNER_LIP[3:0:-1], 2)
    lips = [np.c_[along * contours.mouth_width, contours.lips(along)[edge]] for along, edge in edges]
    return np.vstack([brow * (-1, 1), brow, eye * (-1, 1), eye, bridge, base, *lips])
