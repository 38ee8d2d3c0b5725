from hypothesis import given
from hypothesis import strategies as st

from aamcore.tracking import span_between, stretches
from aamcore.tracking.spans import passes


def test_a_correction_redoes_only_what_lies_between_its_neighbours():
    assert span_between([10, 25, 40, 90], 25, 100) == range(11, 40)
    assert span_between([25], 25, 100) == range(100)


def test_stretches():
    assert stretches([7, 1, 2, 3, 9, 8, 20]) == [range(1, 4), range(7, 10), range(20, 21)]
    assert stretches([]) == []


def test_frames_before_the_first_keyframe_are_reached_backwards_from_it():
    assert passes(range(100), [30, 60]) == [range(30, 100), range(30, -1, -1)]
    assert passes(range(11, 40), [10, 25, 40]) == [range(10, 41)]


@given(st.integers(0, 999), st.integers(0, 999), st.sets(st.integers(0, 999), max_size=6))
def test_passes_cover_the_span_and_stay_in_the_video(first, last, keyframes):
    step = 1 if last >= first else -1
    span = range(first, last + step, step)
    visited = {index for run in passes(span, keyframes) for index in run}
    assert set(span) <= visited <= set(range(1000))
    assert len(visited) <= len(span) + 122
