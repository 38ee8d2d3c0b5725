"""Small sets with known truth: a textured blob with an outline and a mouth, which drifts from frame to frame."""

import os
from contextlib import contextmanager
from dataclasses import replace

import cv2
import numpy as np
import pytest

from aamcore.formats import write_shape
from aamcore.labelset import Proposal, survey
from aamcore.media import write_image, write_video
from aamcore.shapes import LandmarkPath, Origin, Scheme, Shape

SIZE = 128, 96
SCHEME = Scheme((LandmarkPath(6, closed=True), LandmarkPath(3)))
_POINTS = np.array([[-26, 0], [-14, -24], [16, -20], [28, 2], [12, 25], [-15, 22], [-12, 6], [0, 12], [13, 5]], float)


def truth(index):
    centre = np.array([64 + 12 * np.sin(index / 9), 48 + 6 * np.cos(index / 7)])
    return Shape(_POINTS * (1 + 0.05 * np.sin(index / 5)) + centre, SCHEME)


def picture(index):
    image = np.random.default_rng(0).integers(30, 50, SIZE[::-1], np.uint8)
    points = np.rint(16 * truth(index).points).astype(np.int32)
    cv2.fillPoly(image, [points[:6]], 190, cv2.LINE_AA, 4)
    cv2.polylines(image, [points[6:]], False, 20, 2, cv2.LINE_AA, 4)
    cv2.circle(image, tuple((points[1] + points[7]).tolist() // np.array(2)), 64, 90, -1, cv2.LINE_AA, 4)
    return image


def make_folder(folder, count=6, labelled=(0, 1, 2)):
    folder.mkdir(parents=True, exist_ok=True)
    for index in range(count):
        write_image(folder / f"{index}.png", picture(index))
    for index in labelled:
        write_shape(folder / f"{index}.asf", truth(index), f"{index}.png", SIZE, durable=False)
    return folder


def make_clip(folder, count=40, labelled=(0, 20), blank=()):
    """The object is gone from the `blank` frames."""
    folder.mkdir(parents=True, exist_ok=True)
    images = (np.full(SIZE[::-1], 40, np.uint8) if index in blank else picture(index) for index in range(count))
    write_video(folder / "clip.mp4", images, 25)
    for index in labelled:
        write_shape(folder / f"clip.{index:04d}.asf", truth(index), "clip.mp4", SIZE, durable=False)
    return folder / "clip.mp4"


def shifted(shape, by=1.0):
    return shape.with_points(shape.points + by)


def proposed(index, origin=Origin.PROPOSAL, **fields):
    return Proposal(replace(truth(index), origin=origin, confidence=0.9), **fields)


def same_place(shape, other):
    """To the precision of an ASF file."""
    return shape.points.shape == other.points.shape and np.allclose(shape.points, other.points, 0, 1e-4, True)


def troubled(labels):
    """The frames that have a problem, once every file has been looked at."""
    labels.note_problems(survey(labels))
    return [key.frame for key in labels.snapshot.troubled]


def files_in(folder, pattern="*"):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob(pattern) if path.is_file()}


@contextmanager
def no_room():
    """Every write to a file fails, as on a full disk."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def forbid_writing(monkeypatch, folder):
    """Permissions do not bind the root user, who may be running the tests."""
    allowed = os.access
    monkeypatch.setattr(
        os, "access", lambda path, mode: allowed(path, mode) and not (path == folder and mode & os.W_OK)
    )
