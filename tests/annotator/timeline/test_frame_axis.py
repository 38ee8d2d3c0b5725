import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from annotator.timeline.frame_axis import FrameAxis, runs

whole_sets = st.builds(
    lambda total, width: FrameAxis(total, width, 0, total), st.integers(1, 200_000), st.integers(50, 2000)
)
shares = st.floats(0, 0.999)


@given(whole_sets, st.floats(0.1, 1000), shares, shares)
def test_a_frame_is_found_at_its_own_centre_at_any_zoom(scale, factor, x, frame):
    frame = int(frame * scale.total)
    scale = scale.zoomed(factor, x * scale.width).revealing(frame)
    assert 0 <= scale.first <= frame < scale.first + scale.shown <= scale.total
    assert scale.frame_at(scale.centre(frame)) == frame


@given(whole_sets, st.floats(1, 1000), shares)
def test_zooming_keeps_the_frame_under_the_pointer(scale, factor, x):
    x *= scale.width
    assert abs(scale.zoomed(factor, x).frame_at(x) - scale.frame_at(x)) <= 1


@given(whole_sets, shares)
def test_one_bad_frame_shows_however_long_the_set(scale, frame):
    frame = int(frame * scale.total)
    confidence = np.ones(scale.total)
    confidence[frame] = 0
    [(start, stop)] = runs(scale.columns(confidence, np.fmin) == 0)
    assert start - 1 <= scale.centre(frame) <= stop + 1


def test_ticks_are_round_numbers():
    assert list(FrameAxis(5000, 700, 130, 300).ticks(70)) == [150, 200, 250, 300, 350, 400]
