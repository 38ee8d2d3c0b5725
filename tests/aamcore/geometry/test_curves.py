import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aamcore.geometry import CURVE_STEPS, Similarity, arc_lengths, nearest_on, resample, trace

coordinates = st.integers(-400, 400).map(lambda quarter: quarter / 4)
paths = st.lists(st.tuples(coordinates, coordinates), min_size=1, max_size=9).map(np.array)


def ring(angles, radius=100):
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


@given(paths, st.booleans())
def test_a_smooth_curve_passes_through_its_points_even_where_they_coincide(points, closed):
    curve = trace(points, closed=closed, smooth=True)
    assert np.isfinite(curve).all()
    np.testing.assert_allclose(curve[::CURVE_STEPS][: len(points)], points, atol=1e-9)
    np.testing.assert_allclose(curve[-1], points[0 if closed else -1], atol=1e-9)


@given(paths)
def test_a_smooth_curve_depends_on_neither_direction_nor_pose(points):
    curve, pose = trace(points, smooth=True), Similarity(2 - 3j, 7 + 1j)
    np.testing.assert_allclose(trace(points[::-1], smooth=True)[::-1], curve, atol=1e-6)
    np.testing.assert_allclose(trace(pose(points), smooth=True), pose(curve), atol=1e-3)


@pytest.mark.parametrize("closed", [True, False])
def test_five_uneven_points_give_their_circle(closed):
    curve = trace(ring(np.radians([0, 30, 130, 190, 270])), closed=closed, smooth=True)
    assert np.abs(np.hypot(*curve.T) - 100).max() < 0.1


def test_resampling_a_circle_gives_even_angles_and_wraps_past_the_first_point():
    angles = np.radians([0, 15, 50, 70, 90, 120, 140, 175, 200, 235, 270, 300, 335])
    first, second = resample(ring(angles), [4, 10], [2, 5], closed=True, smooth=True)
    np.testing.assert_allclose(first, ring(np.radians([150, 210])), atol=0.05)
    np.testing.assert_allclose(second, ring(np.radians([300, 330, 0, 30, 60])), atol=0.05)


def test_resampling_a_straight_path_goes_round_its_corner():
    (gap,) = resample(np.array([[0, 0], [1, 0], [4, 0], [4, 4]]), [0, 3], [3])
    np.testing.assert_allclose(gap, [[2, 0], [4, 0], [4, 2]])


@given(paths, st.booleans(), st.booleans(), st.integers(1, 6))
def test_resampled_points_lie_on_the_curve_and_no_further_apart_than_their_share(points, closed, smooth, count):
    line = trace(points, closed=closed, smooth=smooth)
    (gap,) = resample(points, [0] if closed else [0, len(points) - 1], [count], closed=closed, smooth=smooth)
    assert nearest_on(line, gap).distance.max() < 1e-6
    steps = np.diff(arc_lengths(np.concatenate([line[:1], gap, line[-1:]])))
    assert steps.max() <= arc_lengths(line)[-1] / (count + 1) + 1e-6


@given(paths, paths)
def test_the_nearest_place_agrees_with_a_dense_search(line, points):
    shares = np.linspace(0, 1, 1001)[:, None, None]
    dense = np.concatenate([line, (line[:-1] + shares * np.diff(line, axis=0)).reshape(-1, 2)])
    nearest = nearest_on(line, points)
    np.testing.assert_allclose(nearest.distance, np.linalg.norm(points[:, None] - dense, axis=2).min(axis=1), atol=0.15)
    np.testing.assert_allclose(np.linalg.norm(nearest.foot - points, axis=1), nearest.distance, atol=1e-9)


def test_a_missing_vertex_is_a_gap_in_the_line():
    line = np.array([[0, 0], [1, 0], [np.nan, np.nan], [9, 0], [10, 0]])
    distance, foot, segment = nearest_on(line, np.array([[6.0, 4.0]]))
    assert (distance[0], *foot[0], segment[0]) == (5, 9, 0, 3)
