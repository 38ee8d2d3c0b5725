import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from aamcore.tracking import next_to_label, varied_frames
from tests.aamcore.tracking.puppet import draw


def test_varied_frames_take_one_of_each_pose_and_no_blank_frame():
    poses = [draw((60, 75))[0], draw((100, 60), 1)[0], draw((140, 80), -1)[0], np.zeros((150, 200), np.uint8)]
    shown = [0] * 30 + [3] * 8 + [1] * 10 + [0] * 20 + [2] * 4
    assert [shown[index] for index in varied_frames([poses[pose] for pose in shown], 3)] == [0, 1, 2]


def test_no_more_varied_frames_than_there_are():
    assert sorted(varied_frames([draw()[0]] * 3, 10)) == [0, 1, 2]
    assert varied_frames([], 10) == []


def hump(centre, width, depth):
    return depth * np.exp(-(((np.arange(300) - centre) / width) ** 2))


def test_each_bad_stretch_is_named_once_and_the_worst_comes_first():
    ripple = 1 + 0.2 * np.sin(np.arange(300))
    confidence = 0.998 - ripple * (hump(50, 15, 0.1) + hump(150, 15, 0.3) + hump(240, 15, 0.3))
    lost = np.zeros(300, bool)
    lost[[*range(230, 239), *range(241, 250)]] = True
    first, second, third = next_to_label(np.where(lost, 0, confidence), lost, [0, 100])
    assert lost[first]
    assert abs(second - 150) < 5
    assert abs(third - 50) < 5


def test_a_good_run_needs_nothing():
    assert next_to_label(np.full(50, 0.999), np.zeros(50, bool), [3]) == []
    assert next_to_label(np.full(50, np.nan), np.zeros(50, bool), []) == []


@given(st.lists(st.tuples(st.floats(0, 1) | st.just(np.nan), st.booleans(), st.booleans()), min_size=1, max_size=40))
def test_advice_is_never_a_label_a_repeat_or_a_frame_with_no_result(rows):
    confidence, lost, labelled = map(np.array, zip(*rows, strict=True))
    advice = next_to_label(confidence, lost, np.flatnonzero(labelled).tolist())
    assert len(set(advice)) == len(advice)
    assert not labelled[advice].any()
    assert (lost | np.isfinite(confidence))[advice].all()
    assert advice or not (lost & ~labelled).any()


def test_of_two_like_dips_the_one_far_from_a_label_comes_first():
    confidence = np.full(200, 0.999)
    confidence[[*range(8, 13), *range(148, 153)]] = 0.7
    assert [index // 100 for index in next_to_label(confidence, np.zeros(200, bool), [0])] == [1, 0]
    assert [index // 100 for index in next_to_label(confidence, np.zeros(200, bool), [160])] == [0, 1]
