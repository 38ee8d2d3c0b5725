import numpy as np

from aamcore.tracking.smoothing import eased, smoothed

TRIANGLE = np.array([[0.0, 0], [200, 0], [0, 200]])


def test_jitter_is_halved_and_a_blink_keeps_its_depth():
    truth = np.tile(TRIANGLE, (200, 1, 1))
    truth[100, 0, 1] = 5
    track = smoothed(truth + np.random.default_rng(0).normal(0, 0.2, truth.shape))
    assert np.diff(track[:90], axis=0).std() < 0.5 * 0.2 * 2**0.5
    assert np.abs(track[98:103, 0, 1] - truth[98:103, 0, 1]).max() < 0.5


def test_a_shaking_camera_is_not_jitter():
    track = TRIANGLE + np.random.default_rng(0).normal(0, 10, (100, 1, 2))
    assert np.abs(smoothed(track) - track).mean() < 0.05


def test_a_track_eases_through_its_targets_and_is_untouched_far_from_them():
    falling = np.arange(40.0)[:, None, None] * [0, 5]
    track = eased(falling, {10: np.array([[6.0, 50]]), 12: np.array([[2.0, 60]])})[:, 0, 0]
    assert np.allclose(track[3:13], [0, 0, 1, 2, 3, 4, 5, 6, 4, 2])
    assert not track[18:].any()


def test_a_miss_is_held_for_as_long_as_nothing_moves():
    still_then_falling = np.maximum(np.arange(60.0) - 30, 0)[:, None, None] * [0, 5]
    track = eased(still_then_falling, {30: np.array([[20.0, 0]])})[:, 0, 0]
    assert track[10] > 5
    assert not track[40:].any()
