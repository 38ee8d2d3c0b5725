import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aamcore.geometry import Similarity
from aamcore.shapes import Landmark, LandmarkPath, PointState, Scheme, SchemeChange, Shape, carry, editing
from aamcore.support.errors import ShapeError


def named_shape(*paths, seed=0):
    size = sum(path.size for path in paths)
    pairs = tuple((index, size - 1 - index) for index in range(size // 2))
    scheme = Scheme(paths, tuple(Landmark(f"p{index}") for index in range(size)), pairs)
    random = np.random.default_rng(seed)
    return Shape(random.uniform(0, 100, (size, 2)), scheme, user_columns=random.random((size, 3)))


def names(scheme):
    """Each path's points, with a closed one in brackets and a new point as a plus."""
    runs = [" ".join(scheme.landmarks[index].name[1:] or "+" for index in span) for span in scheme.spans]
    return [f"({run})" if path.closed else run for path, run in zip(scheme.paths, runs, strict=True)]


SHAPE = named_shape(LandmarkPath(3), LandmarkPath(4, closed=True), LandmarkPath(2), LandmarkPath(1), LandmarkPath(1))


@pytest.mark.parametrize(
    ("operation", "arguments", "expected"),
    [
        (editing.add_path, [[[1, 2], [3, 4]]], "0 1 2|(3 4 5 6)|7 8|9|10|+ +"),
        (editing.insert_points, [1, 4, [5, 5]], "0 1 2|(3 4 5 6 +)|7 8|9|10"),
        (editing.insert_points, [0, 0, [[5, 5], [6, 6]]], "+ + 0 1 2|(3 4 5 6)|7 8|9|10"),
        (editing.delete_points, [[1, 4, 5, 9]], "0 2|3 6|7 8|10"),
        (editing.close_path, [0], "(0 1 2)|(3 4 5 6)|7 8|9|10"),
        (editing.split_path, [0], "0|1 2|(3 4 5 6)|7 8|9|10"),
        (editing.split_path, [4], "0 1 2|5 6 3 4|7 8|9|10"),
        (editing.join_paths, [2, 7], "0 1 2 7 8|(3 4 5 6)|9|10"),
        (editing.join_paths, [2, 8], "0 1 2 8 7|(3 4 5 6)|9|10"),
        (editing.join_paths, [0, 7], "8 7 0 1 2|(3 4 5 6)|9|10"),
        (editing.join_paths, [0, 2], "(0 1 2)|(3 4 5 6)|7 8|9|10"),
        (editing.connect_points, [[10, 9]], "0 1 2|(3 4 5 6)|7 8|10 9"),
        (editing.reverse_path, [0], "2 1 0|(3 4 5 6)|7 8|9|10"),
        (editing.reverse_path, [1], "0 1 2|(3 6 5 4)|7 8|9|10"),
        (editing.start_path_at, [5], "0 1 2|(5 6 3 4)|7 8|9|10"),
        (editing.move_path, [2, 0], "7 8|0 1 2|(3 4 5 6)|9|10"),
        (editing.space_evenly, [1, [4, 6], [2, 1]], "0 1 2|(4 + + 6 +)|7 8|9|10"),
    ],
)
def test_each_operation_gives_the_expected_paths(operation, arguments, expected):
    assert "|".join(names(operation(SHAPE, *arguments).scheme)) == expected


@pytest.mark.parametrize(
    ("operation", "arguments", "cause"),
    [
        (editing.close_path, [2], "three points"),
        (editing.split_path, [2], "already ends"),
        (editing.join_paths, [1, 7], "ends of open paths"),
        (editing.join_paths, [2, 3], "ends of open paths"),
        (editing.connect_points, [[0, 9]], "not on a line"),
        (editing.start_path_at, [1], "closed path"),
        (editing.space_evenly, [0, [0, 1], [1]], "include its ends"),
        (editing.space_evenly, [1, [3], [1, 1]], "needs a number"),
        (editing.space_evenly, [1, [3], [20_000]], "10,000 points"),
        (editing.redescribe, [Scheme.isolated(2), ""], "has 2 points"),
    ],
)
def test_an_impossible_operation_says_why(operation, arguments, cause):
    with pytest.raises(ShapeError, match=cause):
        operation(SHAPE, *arguments)


def any_change(data, shape):
    scheme, draw = shape.scheme, data.draw
    point, path = st.integers(0, scheme.size - 1), st.integers(0, len(scheme.paths) - 1)
    place = st.tuples(st.floats(0, 100), st.floats(0, 100))
    number = draw(path)
    span, closed = scheme.spans[number], scheme.paths[number].closed
    anchors = {span[0], span[-1], draw(st.sampled_from(span))}
    options = [
        lambda: editing.add_path(shape, draw(st.lists(place, min_size=1, max_size=3))),
        lambda: editing.insert_points(shape, number, draw(st.integers(0, len(span))), draw(place)),
        lambda: editing.delete_points(shape, draw(st.sets(point, max_size=min(2, scheme.size - 1)))),
        lambda: editing.close_path(shape, number),
        lambda: editing.split_path(shape, draw(point)),
        lambda: editing.join_paths(shape, span[-1], draw(point)),
        lambda: editing.reverse_path(shape, number),
        lambda: editing.start_path_at(shape, draw(point)),
        lambda: editing.move_path(shape, number, draw(path)),
        lambda: editing.space_evenly(shape, number, anchors, [2] * (len(anchors) - (not closed))),
    ]
    try:
        return draw(st.sampled_from(options))()
    except ShapeError:
        return editing.reverse_path(shape, number)


def by_name(shape):
    return {
        each.name: (*shape.points[index], shape.states[index], *shape.user_columns[index])
        for index, each in enumerate(shape.scheme.landmarks)
        if each.name
    }


@given(st.data())
def test_through_any_changes_coordinates_states_and_partners_stay_with_their_names(data):
    original = named_shape(*SHAPE.scheme.paths, seed=1).with_state([4], PointState.OCCLUDED)
    here, other = SHAPE, original
    for _ in range(5):
        change = any_change(data, here)
        stored = SchemeChange.from_json(json.loads(json.dumps(change.to_json())))
        assert stored.apply(other) == change.apply(other)
        here, other = change.after, change.apply(other)
        assert here.placed.all()
        assert other.present.all()
    assert by_name(other).items() <= by_name(original).items()
    assert by_name(here).items() <= by_name(SHAPE).items()
    for pair in other.scheme.mirror_pairs:
        assert sum(int(other.scheme.landmarks[index].name[1:]) for index in pair) == SHAPE.scheme.size - 1


@given(st.data())
def test_a_change_commutes_with_a_change_of_pose(data):
    change, pose = any_change(data, SHAPE), Similarity(0.5 + 2j, 30 - 8j)
    moved = change.apply(SHAPE.with_points(pose(SHAPE.points)))
    np.testing.assert_allclose(moved.points, pose(change.after.points), atol=1e-6)


def test_an_inserted_point_is_an_estimate_that_follows_its_neighbours():
    shape = Shape([[0, 0], [10, 0], [200, 0], [200, 200]], Scheme((LandmarkPath(2), LandmarkPath(2))))
    change = editing.insert_points(shape, 0, 1, [5, 2])
    other = change.apply(shape.with_points([[0, 50], [0, 60], [200, 0], [200, 200]]))
    np.testing.assert_allclose(other.points[1], [-2, 55], atol=0.1)
    assert other.states.tolist() == [0, PointState.ESTIMATED, 0, 0, 0]
    assert change.renumber({0: "a", 1: "b"}) == {0: "a", 2: "b"}


def test_even_points_lie_on_each_labels_own_curve_and_are_only_as_sure_as_it_is():
    shape = Shape([[0, 0], [1, 0], [6, 0], [7, 0], [12, 0]], Scheme((LandmarkPath(5),)))
    change = editing.space_evenly(shape, 0, [0, 2, 4], [2, 1])
    other = change.apply(shape.with_points([[0, 0], [0, 3], [6, 3], [np.nan, np.nan], [6, 9]]))
    np.testing.assert_allclose(other.points, [[0, 0], [0, 3], [3, 3], [6, 3], [6, 6], [6, 9]])
    assert other.states.tolist() == [0, 0, 0, 0, PointState.ESTIMATED, 0]
    assert editing.anchors_of(change.scheme, 0) == [0, 3, 5]


def test_evening_out_slides_only_the_spaced_points_also_round_the_start_of_a_ring():
    marks = tuple(Landmark(spaced=index not in (1, 3)) for index in range(6))
    points = [[1, 0], [4, 0], [4, 4], [2, 4], [0, 4], [0, 0]]
    shape = Shape(points, Scheme((LandmarkPath(6, closed=True),), marks))
    expected = [[1.5, 0], [4, 0], [4, 3], [2, 4], [0, 3.5], [0, 1]]
    np.testing.assert_allclose(editing.evened_out(shape, [0]), expected)


def test_only_a_description_keeps_the_layout():
    assert editing.describe_points(SHAPE, [1], "Name", name="tip").keeps_layout
    assert not editing.reverse_path(SHAPE, 0).keeps_layout
    assert not editing.close_path(SHAPE, 0).keeps_layout


def test_one_landmark_shifts_two_turn_and_three_are_each_met():
    points, targets = SHAPE.points, np.full_like(SHAPE.points, np.nan)
    targets[0] = points[0] + [5, 7]
    np.testing.assert_allclose(carry(points, points, targets), points + np.array([5, 7]))
    pose = Similarity(1 + 1j, 3)
    targets[:2] = pose(points[:2])
    np.testing.assert_allclose(carry(points, points, targets), pose(points), atol=1e-3)
    targets[2] = 0, 0
    np.testing.assert_allclose(carry(points, points, targets)[:3], targets[:3], atol=1e-3)
