import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from sample_sets.render import FACE, Expression, Pose, Studio, heart_slice, portrait, talking_clip, turn_clip
from sample_sets.render.raster import FAR, rasterise

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

NAMES = [landmark.name for landmark in FACE.landmarks]
TINY = 64, 64


def point(picture, name):
    return picture.shape.points[NAMES.index(name)]


def values_at(image, points):
    return map_coordinates(image.astype(float), np.moveaxis(points, -1, 0)[::-1], order=1)


def sheet(corner, across, down, cells=6):
    rows, columns = np.indices((cells + 1, cells + 1))[..., None]
    return (np.array(corner) + columns * np.array(across) + rows * np.array(down)).astype(np.float32)


@given(st.floats(0, 6.28), st.floats(0.7, 6), st.floats(-1, 1))
def test_a_flat_sheet_is_drawn_exactly_and_without_cracks(turn, cell, slope):
    axes = cell * np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    corner = 15.3 - 3 * axes.sum(axis=0)
    fragments = rasterise(sheet([*corner, 0], [*axes[0], slope], [*axes[1], 0]), (30, 32), facing=1)
    depth, places = np.full((30, 32), FAR), np.zeros((30, 32, 2))
    depth[fragments.window], places[fragments.window] = fragments.depth, fragments.places
    expected = (np.dstack(np.indices((30, 32))[::-1]) - corner) @ np.linalg.inv(axes)
    from_middle = np.abs(expected - 3).max(axis=2)
    inside = from_middle < 2.999
    np.testing.assert_allclose(places[inside], expected[inside], atol=1e-3)
    np.testing.assert_allclose(depth[inside], slope * expected[inside][:, 0], atol=1e-3)
    assert (depth[from_middle > 3.001] == FAR).all()


def test_the_nearer_side_of_a_fold_wins():
    folded = sheet([0, 0, 0], [4, 0, 1], [0, 4, 0], cells=2)
    folded[:, 2, 0] = 0
    assert rasterise(folded, (8, 8)).places[2, 1, 0] == pytest.approx(1.75)
    assert rasterise(folded, (8, 8), facing=1).places[2, 1, 0] == pytest.approx(0.25)
    assert rasterise(folded + 50, (8, 8)) is None


def test_seeds_decide_the_picture():
    first, again = (portrait(100, 20, seed=3, size=64) for _ in range(2))
    np.testing.assert_array_equal(first.image, again.image)
    assert first.shape == again.shape
    assert first.shape != portrait(100, 20, seed=4, size=64).shape
    assert first.shape != portrait(101, 20, seed=3, size=64).shape


@pytest.mark.parametrize("angle", [0, 35, 90])
def test_opposite_turns_are_mirror_images_under_the_mirror_pairs(angle):
    studio = Studio(100, 0, TINY)
    one, other = (studio.shoot(Pose(side * angle, expression=Expression(0.5, 0.5))) for side in (1, -1))
    middle = point(studio.shoot(Pose()), "chin")[0]
    np.testing.assert_allclose(
        one.shape.points, other.shape.points[FACE.mirror_order] * (-1, 1) + (2 * middle, 0), atol=0.01
    )


def test_a_profile_hides_the_far_side_only():
    picture = portrait(100, 90)
    shown = dict(zip(NAMES, picture.shape.placed, strict=True))
    assert point(picture, "nose tip")[0] == picture.shape.points[:, 0].max()
    for name in "outer eye corner", "brow tail", "mouth corner", "outline 4":
        assert shown[f"right {name}"] and not shown[f"left {name}"]
    assert shown["nose tip"] and shown["chin"]
    assert portrait(100, 0).shape.placed.all()


@pytest.mark.parametrize(("angle", "pitch", "roll"), [(0, 0, 0), (25, 6, -8), (-50, -5, 5)])
def test_landmarks_lie_on_what_is_painted(angle, pitch, roll):
    picture = Studio(12, 0, (320, 320)).shoot(Pose(angle, pitch, roll, expression=Expression(smile=0.5, brows=0.7)))
    near = "right" if angle > 0 else "left"
    offsets = np.linspace(-3, 3, 61)
    for names in [f"{near} brow 2", f"{near} brow 3", f"{near} brow 4"], ["bottom of upper lip", "top of lower lip"]:
        across = np.array([point(picture, name) for name in names])[:, None] + offsets[:, None] * (0, 1)
        profile = values_at(picture.image[..., 0], across).mean(axis=0)
        dark = np.maximum((profile.min() + profile.max()) / 2 - profile, 0)
        assert abs(np.average(offsets, weights=dark)) < 0.5


def test_a_clip_talks_and_blinks_and_a_longer_one_starts_alike():
    pictures = list(talking_clip(100, 45, size=TINY))
    lips, lids = (
        np.array([np.linalg.norm(point(picture, one) - point(picture, other)) for picture in pictures])
        for one, other in (("bottom of upper lip", "top of lower lip"), ("left upper lid 1", "left lower lid 1"))
    )
    assert np.count_nonzero((lips[1:-1] > lips[:-2]) & (lips[1:-1] > lips[2:])) >= 3
    assert lids.min() < 0.3 * lids.max()
    longer = talking_clip(100, 5000, size=TINY)
    for picture, same in zip(pictures[:8], longer, strict=False):
        np.testing.assert_allclose(picture.shape.points, same.shape.points, atol=1e-4)


def test_a_hand_occludes_points_without_moving_them():
    free, hidden = (next(talking_clip(100, 1, size=(128, 128), hand_at=at)) for at in (None, 0))
    np.testing.assert_array_equal(free.shape.points, hidden.shape.points)
    assert hidden.covered and not free.covered
    assert not hidden.shape.placed[FACE.spans[-1]].any()


def test_a_turn_runs_from_profile_to_profile():
    assert [picture.angle for picture in turn_clip(100, 3, size=TINY)] == [-90, 0, 90]


def test_the_hearts_inner_points_lie_on_the_edge_of_the_blood():
    offsets, edges = np.linspace(-2.5, 2.5, 51), []
    for patient in range(100, 106):
        picture = heart_slice(patient)
        assert picture.image.dtype == np.uint16 and picture.image.max() > 1000
        outer, inner = picture.shape.points.reshape(2, -1, 2)[:, -5:]  # the septum, which has no trabeculae
        inwards = (inner - outer) / np.linalg.norm(inner - outer, axis=1, keepdims=True)
        profile = values_at(picture.image, inner[:, None] + offsets[:, None] * inwards[:, None]).mean(axis=0)
        assert profile[-1] > 2 * profile[0]
        edges.append(offsets[np.argmax(profile > (profile[0] + profile[-1]) / 2)])
    assert np.abs(edges).max() < 0.3
