import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aamcore import LandmarkPath, Scheme
from aamcore.geometry import Mesh, Similarity, as_points
from aamcore.model import mesh_of

SQUARE = np.array([[0.0, 0], [10, 0], [10, 10], [0, 10]])
NOTCHED = np.array([[0.0, 0], [10, 0], [10, 10], [5, 2], [0, 10]])
RING = Scheme((LandmarkPath(4, closed=True), LandmarkPath(4, closed=True, inside=True, hole=True)))


def shoelace(points):
    x, y = points.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


@given(st.integers(0, 10**6), st.integers(8, 40), st.booleans())
def test_any_simple_polygon_is_covered_exactly(seed, count, backwards):
    random = np.random.default_rng(seed)
    angles = (np.arange(count) + random.uniform(0, 0.95, count)) * 2 * np.pi / count
    points = random.uniform(0.05, 1, (count, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    mesh = mesh_of(points[::-1] if backwards else points, Scheme((LandmarkPath(count, closed=True),)))
    assert mesh.area == pytest.approx(shoelace(points))
    assert len(mesh.triangles) == count - 2


def test_a_hole_is_left_out_unless_the_hull_is_asked_for():
    points = np.vstack([SQUARE, 0.4 * SQUARE + 3])
    assert mesh_of(points, RING).area == pytest.approx(84)
    assert mesh_of(points, RING, hull=True).area == pytest.approx(100)


@pytest.mark.parametrize(
    ("scheme", "area"),
    [(Scheme((LandmarkPath(5, closed=True),)), 60), (Scheme((LandmarkPath(5),)), 100), (Scheme.isolated(5), 100)],
)
def test_only_a_closed_outline_has_concavities(scheme, area):
    assert mesh_of(NOTCHED, scheme).area == pytest.approx(area)


def test_closed_features_within_an_open_outline_do_not_shrink_the_region_to_themselves():
    scheme = Scheme((LandmarkPath(4), LandmarkPath(4, closed=True)))
    assert mesh_of(np.vstack([SQUARE, 0.2 * SQUARE + 4]), scheme).area == pytest.approx(100)


def test_a_margin_can_reach_into_a_hole_without_filling_it():
    circle = as_points(np.exp(2j * np.pi * np.arange(24) / 24))
    points = np.vstack([10 * circle, 6 * circle])
    scheme = Scheme((LandmarkPath(24, closed=True), LandmarkPath(24, closed=True, hole=True)))
    outer, both = (mesh_of(points, scheme, margin=1, into_holes=wanted).area for wanted in (False, True))
    assert both - outer == pytest.approx(np.pi * (6**2 - 5**2), rel=0.15)


def test_a_margin_lies_outside_and_moves_with_the_shape():
    points = np.vstack([SQUARE, 0.4 * SQUARE + 3])
    mesh = mesh_of(points, RING, margin=1)
    assert 84 + 25 < mesh.area <= 84 + 44
    move = Similarity(2j, 7)
    assert mesh.carried(move(points)) == pytest.approx(move(mesh.vertices))


@pytest.mark.parametrize("points", [[[0, 0]], [[0, 0], [4, 0]], [[0, 0], [2, 2], [4, 4]], [[1, 1]] * 3])
def test_points_with_no_area_get_one_from_a_margin(points):
    points = np.array(points, float)
    assert Mesh.over(points).area == 0
    assert Mesh.over(points, margin=1).area > 2


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=3, max_size=14))
def test_a_path_that_crosses_and_repeats_itself_still_gives_triangles_that_do_not_overlap(corners):
    points = np.array(corners, float)
    tangled = mesh_of(points, Scheme((LandmarkPath(len(points)),)))
    assert tangled.area == pytest.approx(Mesh.over(points).area)
