import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from aamcore.geometry import Similarity, as_complex, procrustes, reflection_order

seeds = st.integers(0, 2**16)
similarities = st.builds(
    Similarity, st.complex_numbers(min_magnitude=0.05, max_magnitude=20), st.complex_numbers(max_magnitude=1e3)
)


def cloud(seed, *shape):
    return np.random.default_rng(seed).normal(size=(*shape, 2))


@given(seeds, similarities, similarities)
def test_a_similarity_is_recovered_inverted_and_composed(seed, one, other):
    points = cloud(seed, 6)
    assert np.allclose(Similarity.between(points, one(points)).matrix, one.matrix)
    assert np.allclose(one.inverse(one(points)), points)
    assert np.allclose((other @ one)(points), other(one(points)))
    assert np.allclose(points @ one.matrix[:, :2].T + one.matrix[:, 2], one(points))


def test_points_without_weight_are_ignored():
    points, move = cloud(0, 4), Similarity(2j, 5)
    target = np.vstack([move(points[:3]), [np.nan, np.nan]])
    assert np.allclose(Similarity.between(points, target, np.array([1, 1, 1, 0])).matrix, move.matrix)


@given(seeds, st.lists(similarities, min_size=5, max_size=5))
def test_alignment_removes_pose_and_ends_in_the_tangent_plane(seed, poses):
    shapes = cloud(seed, 8) + 0.1 * cloud(seed + 1, 5, 8)
    aligned, mean = procrustes(shapes)
    posed, posed_mean = procrustes(np.array([pose(shape) for pose, shape in zip(poses, shapes, strict=True)]))
    assert np.allclose(Similarity.between(posed_mean, mean)(posed), aligned)
    assert np.allclose(as_complex(aligned) @ as_complex(mean).conj(), 1)


@given(st.floats(-np.pi, np.pi))
def test_mirror_pairs_are_found_about_any_axis(angle):
    jaw, eye = [(-5, 0), (-3, 6), (0, 8), (3, 6), (5, 0)], np.array([(1, -2), (2, -3), (3, -2)])
    points = Similarity.about(np.zeros(2), 1, angle)(np.vstack([jaw, eye, eye * [-1, 1]]))
    order = reflection_order(points, [(range(5), False), (range(5, 8), True), (range(8, 11), True)])
    assert order.tolist() == [4, 3, 2, 1, 0, 8, 9, 10, 5, 6, 7]


def test_a_lopsided_shape_has_no_mirror_pairs():
    spiral = np.array([(t * np.cos(t), t * np.sin(t)) for t in np.linspace(1, 10, 12)])
    assert reflection_order(spiral, [(range(12), False)]) is None
