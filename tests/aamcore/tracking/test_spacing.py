"""Points that have slid along a contour."""

import numpy as np

from aamcore import LandmarkPath, Scheme
from aamcore.tracking.spacing import respaced

SCHEME = Scheme((LandmarkPath(6), LandmarkPath(1)))
KEYFRAME = np.array([[0, 0], [20, 0], [60, 0], [80, 0], [80, 30], [80, 60], [30, 40]], float)
SLID = KEYFRAME + np.array([[0, 0], [8, 3], [-6, 0], [0, 0], [0, 5], [0, 0], [4, 4]])


def moved(error, keyframes=(KEYFRAME,)):
    return respaced(SLID[None], np.full((1, 7), error), np.array(keyframes), SCHEME)[0]


def test_unsure_points_go_back_along_the_path_and_not_across_it():
    points = moved(5)
    assert np.allclose([points[1, 0], points[2, 0], points[4, 1]], [20, 60, 30], atol=0.5)
    assert abs(points[1, 1] - 3) < 0.3


def test_ends_corners_and_loose_points_stay():
    assert np.array_equal(moved(5)[[0, 3, 5, 6]], SLID[[0, 3, 5, 6]])


def test_sure_points_stay_and_so_do_those_that_the_keyframes_space_differently():
    assert np.abs(moved(0.05) - SLID).max() < 0.2
    varied = [KEYFRAME + np.outer(np.arange(7) == 4, [0, slide]) for slide in (-15, 15)]
    assert abs(moved(2, varied)[4, 1] - SLID[4, 1]) < 0.2
