import cv2
import numpy as np
import pytest

import aamcore
from aamcore.fitting import assess, refine, search_steps
from aamcore.geometry import Similarity, diagonal
from aamcore.support.errors import ModelError, ShapeError
from tests.aamcore.portraits import error, faces, mean_error, model, rough, unseen

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def moved(example, by, size=(420, 380)):
    image = cv2.warpAffine(example.image, by.matrix, size, borderMode=cv2.BORDER_REPLICATE)
    return image, by(example.shape.points)


def test_unseen_people_are_fitted_and_more_labels_help():
    assert mean_error(model(1)) < 2
    assert mean_error(model(10)) < 0.8 * mean_error(model(1))


@pytest.mark.parametrize("scale", [0.5, 1, 3])
def test_a_known_picture_is_fitted_without_bias_at_any_size(scale):
    example = faces()[0]
    image, truth = moved(example, Similarity(scale, 3.3 + 1.7j), (int(300 * scale),) * 2)
    found = aamcore.fit(aamcore.train([example]), image, truth + 3 * scale).points
    assert np.abs((found - truth).mean(axis=0)).max() < 0.15 * scale


@pytest.mark.parametrize(("scale", "degrees"), [(1, 0), (0.6, 40), (1.3, -100), (0.8, 180)])
def test_the_object_is_found_unaided(scale, degrees):
    example = unseen()[0]
    turn = Similarity.about(example.shape.points.mean(axis=0), scale, np.radians(degrees))
    image, truth = moved(example, Similarity(1, 70 + 40j) @ turn)
    found = aamcore.fit(model(), image)
    assert error(found.points, truth) < 1.5
    assert not found.lost


def test_a_start_that_is_far_off_in_angle_is_recovered():
    example = unseen()[1]
    found = aamcore.fit(model(), example.image, rough(model(), example, angle=0.7))
    assert error(found.points, example.shape.points) < 1.5


@pytest.mark.parametrize("pinned", [[30], [0, 40], [0, 12, 50]])
@pytest.mark.parametrize("side", [0, 1])
def test_pins_choose_between_two_objects(pinned, side):
    image = np.hstack([example.image for example in unseen()[:2]])
    truth = unseen()[side].shape.points + np.array([side * image.shape[1] // 2, 0])
    found = aamcore.fit(model(), image, pins={index: truth[index] for index in pinned})
    assert error(found.points, truth) < 1.5


def test_pins_bring_a_lost_shape_home():
    image, truth = moved(unseen()[0], Similarity(1, 300 + 10j), (640, 300))
    astray = Similarity.about(truth.mean(axis=0), 0.6, 2)(truth) - [330, 0]
    found = aamcore.fit(model(), image, astray, {0: truth[0], 40: truth[40]})
    assert error(found.points, truth) < 1.5


def test_a_pin_is_obeyed_exactly_where_the_model_disagrees_and_the_rest_stays_on_the_object():
    example = unseen()[2]
    free = aamcore.fit(model(), example.image, rough(model(), example))
    place = tuple(free.points[6] + [3.25, 17.5])
    found = aamcore.fit(model(), example.image, free.points, {6: place})
    moves = np.linalg.norm(found.points - free.points, axis=1)
    assert tuple(found.points[6]) == place
    assert moves[5] > 2 and np.median(moves) < 1.5
    assert found.uncertainty[6] == 0 < found.uncertainty[5]


def test_following_moves_neighbours_most_and_a_long_drag_takes_the_whole_shape():
    points = unseen()[0].shape.points
    near = aamcore.follow(model(), points, {6: points[6] + [0, 6], 0: points[0]}) - points
    assert near[5, 1] > 2 > np.abs(near[20:]).max() and not near[0].any()
    far = aamcore.follow(model(), points, {30: points[30] + [200, 0]}) - points
    assert far[:, 0].min() > 100


def test_confidence_and_uncertainty_tell_a_good_fit_from_a_bad_one():
    example = unseen()[3]
    good = aamcore.fit(model(), example.image, rough(model(), example))
    noise = np.random.default_rng(0).integers(256, size=example.image.shape, dtype=np.uint8)
    for image in noise, np.zeros_like(noise):
        bad = aamcore.fit(model(), image, good.points)
        assert bad.lost and bad.confidence < 0.2 < 0.9 < good.confidence
        assert bad.uncertainty.mean() > 1.5 * good.uncertainty.mean()
    misses = np.linalg.norm(good.points - example.shape.points, axis=1)
    assert 0.4 < good.uncertainty.mean() / misses.mean() < 2.5


def test_covered_points_are_less_certain():
    example = unseen()[4]
    truth, image = example.shape.points, example.image.copy()
    line = int(truth[:, 1].mean()) + 5
    image[line:] = 90
    ratio = assess(model(), image, truth).uncertainty / assess(model(), example.image, truth).uncertainty
    assert ratio[truth[:, 1] > line + 15].min() > ratio[truth[:, 1] < line - 15].max()


def test_an_object_that_is_partly_off_the_image_is_fitted():
    example = unseen()[5]
    truth = example.shape.points
    image = example.image[: int(truth[:, 1].max()) - 22]
    assert error(aamcore.fit(model(), image, rough(model(), example, shift=0.01)).points, truth) < 2


@pytest.mark.parametrize(
    "convert",
    [
        lambda image: image[..., 1],
        lambda image: image.astype(np.uint16) * 16,
        lambda image: (image[..., 1].astype(np.int16) * 8 - 1000).astype(">i2"),
        lambda image: np.where(np.arange(288)[:, None] == 3, np.nan, image[..., 1] / 255e3),
        lambda image: np.dstack([image, image[..., 0] * 0 + 255]),
    ],
)
def test_any_kind_of_pixel_gives_much_the_same_fit(convert):
    example = unseen()[0]
    found = aamcore.fit(model(), convert(example.image), rough(model(), example))
    assert error(found.points, example.shape.points) < 1.2


def test_the_steps_end_at_the_fit_and_refining_stays_there():
    example = unseen()[1]
    start = rough(model(), example)
    steps = list(search_steps(model(), example.image, start))
    found = aamcore.fit(model(), example.image, start).points
    assert np.array_equal(steps[0], start) and np.array_equal(steps[-1], found)
    assert error(refine(model(), example.image, found + 2).points, found) < 0.3


@pytest.mark.parametrize("spoil", [lambda p: p * 0 + 140, lambda p: p + 1e5, lambda p: p * 1e3, lambda p: p[::-1]])
def test_a_senseless_start_still_gives_points(spoil):
    example = unseen()[0]
    found = aamcore.fit(model(), example.image, spoil(example.shape.points))
    assert np.isfinite([*found.points.ravel(), *found.uncertainty]).all() and diagonal(found.points) > 0
    assert found.lost or error(found.points, example.shape.points) < 8


def test_missing_points_in_the_start_are_estimated():
    example = unseen()[0]
    start = rough(model(), example)
    start[::3] = np.nan
    assert error(aamcore.fit(model(), example.image, start).points, example.shape.points) < 1.2


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (9, 9, 3)])
def test_a_tiny_image_is_a_lost_fit(shape):
    assert aamcore.fit(model(), np.zeros(shape, np.uint8)).lost


def test_bad_arguments_are_named():
    image = unseen()[0].image
    with pytest.raises(ShapeError, match="needs a"):
        aamcore.fit(model(), image, np.zeros((3, 2)))
    with pytest.raises(ShapeError, match="no point 99"):
        aamcore.fit(model(), image, pins={99: (1, 2)})
    with pytest.raises(ShapeError, match="an x and a y"):
        aamcore.fit(model(), image, pins={1: (np.nan, 2)})
    with pytest.raises(ModelError, match="An image is"):
        aamcore.fit(model(), "face.png")
