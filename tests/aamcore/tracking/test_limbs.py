"""Limbs that swing to where no keyframe shows them, and points that a keyframe leaves out."""

import cv2
import numpy as np

from aamcore import Example, LandmarkPath, Scheme, Shape, propagate, train
from aamcore.geometry import as_complex, as_points
from aamcore.support.progress import Progress
from aamcore.tracking.keyframe_heatmaps import Keyframe, KeyframeHeatmaps
from aamcore.tracking.limbs import Limbs
from tests.aamcore.tracking.puppet import draw, performance

HEAD, THORAX, TAIL, LEFT, RIGHT = range(5)
INSECT = np.array([[0, -20], [0, 0], [0, 50], [-15, 55], [15, 55], [-8, -16], [8, -16]], float) + 90
BONES = np.array([[1, 0], [1, 2], [1, 3], [1, 4], [0, 5], [0, 6]])
LIMBS = Limbs(INSECT, BONES, np.array([0, 1, 2, 4, 3, 6, 5]))


def test_limbs_are_the_long_free_ends_off_the_midline():
    assert np.flatnonzero(LIMBS.tips).tolist() == [LEFT, RIGHT]
    assert np.flatnonzero(Limbs(INSECT, BONES, None).tips).tolist() == [TAIL, LEFT, RIGHT]


def test_a_tip_may_swing_out_but_not_stretch_or_change_sides():
    joint, wing = complex(*INSECT[THORAX]), complex(*(INSECT[LEFT] - INSECT[THORAX]))
    places = joint + wing * np.array([np.exp(1j), np.exp(-1j), 1.9])
    spread, crossed, stretched = LIMBS.prior(as_complex(INSECT)[None], np.tile(places, (len(INSECT), 1)))[0, LEFT]
    assert spread > 50 * max(crossed, stretched)


def test_a_swung_limb_takes_its_picture_with_it():
    picture, at = np.zeros((180, 180, 3), np.uint8), as_complex(INSECT)
    for tip in LEFT, RIGHT:
        cv2.circle(picture, INSECT[tip].astype(int).tolist(), 4, (255,) * 3, -1)
    swung, moved = LIMBS.swung(picture, at, np.ones(len(at), bool), np.random.default_rng(1))
    assert np.abs(moved - at)[[LEFT, RIGHT]].max() > 20
    assert np.array_equal(moved[~LIMBS.tips], at[~LIMBS.tips])
    assert all(swung[y, x, 0] > 200 for x, y in as_points(moved[LIMBS.tips]).round().astype(int))


def test_a_keyframe_that_leaves_a_point_out_does_not_teach_that_it_is_not_there():
    (shut, shape), (open_, other) = draw(), draw(opening=14)
    loose, without = Scheme((LandmarkPath(1),) * 12), np.arange(12) != 8
    keyframes = [Keyframe(lambda: shut, shape.points, np.ones(12, bool))]
    keyframes += [Keyframe(lambda: open_, other.points, without & (np.arange(12) != 9))] * 3
    heatmaps = KeyframeHeatmaps(keyframes, loose, "built-in", Progress())
    crop = heatmaps.crop(open_, heatmaps.pose_of(other.points))
    assert crop.read(crop.maps.heat, as_complex(crop.into(other.points))[:, None])[8, 0] > 0.8


def test_the_guess_for_a_point_that_a_keyframe_lacks_does_not_pull_the_track():
    frames, truth = performance(12)
    points = truth[11].points.copy()
    points[6] = np.nan
    model = train(Example(frames[index], truth[index]) for index in (0, 8))
    fits = dict(propagate(frames, {0: truth[0], 11: Shape(points, truth[0].scheme)}, model))
    assert np.linalg.norm(fits[10].points[6] - truth[10].points[6]) < 2
