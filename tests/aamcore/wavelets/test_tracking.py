import cv2
import numpy as np
import pytest

import aamcore
from aamcore import wavelets
from tests.aamcore.wavelets.clips import affine_clip, misses, sample_face, warped

IMAGE, SHAPE = sample_face(1)
IMAGES, TRUTH = affine_clip(IMAGE, SHAPE.points, frames=30)


def followed(images, points=SHAPE.points):
    return list(wavelets.WaveletTracker().carry(images[0], points, iter(images)))


def test_affine_motion_is_followed_to_under_a_pixel():
    fits = followed(IMAGES)
    assert misses(fits, TRUTH).max() < 1
    assert min(fit.confidence for fit in fits) > 0.9


@pytest.mark.parametrize(
    "convert",
    [
        lambda image, i: np.dstack([image] * 3),
        lambda image, i: image.astype(np.uint16) * 4 + 60_000,
        lambda image, i: image * 1e-6,
        lambda image, i: image * (1 - i / 40) + np.linspace(0, 3 * i, len(image)),
    ],
    ids=["colour", "faint 16-bit", "tiny floats", "changing light"],
)
def test_the_pixels_units_and_the_light_do_not_matter(convert):
    assert misses(followed([convert(image, i) for i, image in enumerate(IMAGES)]), TRUTH).max() < 1


def test_a_large_picture_is_followed_with_no_bias():
    large = [cv2.resize(image, None, fx=5, fy=5) for image in IMAGES[:10]]
    assert misses(followed(large, 5 * SHAPE.points + 2), 5 * TRUTH[:10] + 2).mean() < 5 * 0.5


def test_a_jump_beyond_the_wavelets_reach_is_followed():
    [_, fit] = followed([IMAGE, warped(IMAGE, np.array([[1.0, 0, 60], [0, 1, -30]]))])
    assert not fit.lost
    assert np.abs(fit.points - SHAPE.points - (60, -30)).max() < 1


def test_it_is_lost_where_the_object_is_gone_and_found_again_far_away():
    wide = np.pad(IMAGE, ((0, 0), (0, 600)))
    noise = np.random.default_rng(0).integers(0, 255, wide.shape, np.uint8)
    gone = [0 * wide, noise, np.zeros((1, 1), np.uint8), cv2.resize(IMAGE[:60], wide.shape[::-1])]
    fits = followed([wide, *gone, *[np.roll(wide, 550, axis=1)] * 5])
    assert [fit.lost for fit in fits[:5]] == [False, True, True, True, True]
    assert all(fit.confidence < 0.5 and np.allclose(fit.points, fits[0].points) for fit in fits[1:5])
    assert not fits[-1].lost
    assert np.abs(fits[-1].points - SHAPE.points - (550, 0)).max() < 1


def test_propagation_goes_both_ways_from_a_box_and_trains_no_model(monkeypatch):
    monkeypatch.setattr("aamcore.tracking.inputs.train", None)
    low, high = TRUTH[12].min(axis=0), TRUTH[12].max(axis=0)
    box = wavelets.box(*low, *(high - low))
    fits = dict(aamcore.propagate(IMAGES, {12: box}, tracker=wavelets.WaveletTracker()))
    motions = [np.linalg.lstsq(np.c_[TRUTH[12], np.ones(len(points))], points)[0] for points in TRUTH]
    assert misses([fits[index] for index in range(30)], np.c_[box.points, np.ones(4)] @ motions).mean() < 1


def test_a_span_far_from_any_keyframe_still_follows_the_label(monkeypatch):
    monkeypatch.setattr("aamcore.tracking.inputs.train", None)
    images = [IMAGES[0]] * 200 + IMAGES[5:10]
    results = aamcore.propagate(images, {0: SHAPE}, span=range(200, 205), tracker=wavelets.WaveletTracker())
    assert misses(dict(results).values(), TRUTH[5:10]).max() < 1
