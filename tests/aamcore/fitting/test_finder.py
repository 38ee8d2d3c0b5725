"""Proposals with no start, and what they say of themselves."""

import dataclasses
import pickle
from functools import cache

import cv2
import numpy as np
import pytest

import aamcore
import sample_sets
from aamcore import Example
from aamcore.finder.inference import posterior
from aamcore.fitting import fit_near, most_informative
from aamcore.fitting.finding import Finding
from aamcore.geometry import Similarity, diagonal
from aamcore.support.errors import ShapeError
from sample_sets.render import heart_slice
from tests.aamcore import portraits
from tests.aamcore.portraits import faces, unseen

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
TONGUE = 5


@cache
def lizards():
    with aamcore.open_frames(sample_sets.folder("lizards")) as frames:
        return [Example(frames[index], shape) for index, shape in sample_sets.truth("lizards").items()]


@cache
def lizard_model(features):
    return aamcore.train(lizards()[:10], settings=aamcore.Settings(features=features))


@pytest.fixture
def model(pretrained):
    return lizard_model("full")


@pytest.fixture(params=["full", "built-in"])
def any_model(request):
    if request.param == "full":
        request.getfixturevalue("pretrained")
    return lizard_model(request.param)


def errors(fit, truth):
    """In percent of the diagonal."""
    return 100 * np.linalg.norm(fit.points - truth, axis=1) / diagonal(truth)


def test_an_animal_is_found_at_any_heading_and_its_tongue_only_when_it_is_out(model):
    fits = [(aamcore.fit(model, each.image), each.shape) for each in lizards()[12:]]
    assert np.median([np.nanmean(errors(fit, shape.points)) for fit, shape in fits]) < 2
    assert sum(fit.lost for fit, _ in fits) <= 1
    assert sum(not np.array_equal(fit.visible, shape.present) for fit, shape in fits) <= 1
    hidden = next(fit for fit, _ in fits if not fit.visible[TONGUE])
    assert np.isfinite(hidden.points).all() and not hidden.as_shape(model.scheme).present[TONGUE]


def test_scores_are_chances_and_uncertainty_ranks_the_errors(model):
    fits = [(aamcore.fit(model, each.image), each.shape) for each in lizards()[12:]]
    found = np.concatenate([errors(fit, shape.points)[shape.present] for fit, shape in fits])
    scores = np.concatenate([fit.scores[shape.present] for fit, shape in fits])
    good = found < 100 * model.settings.tolerance_given(model.latest_finder.reliability.median_error)
    assert scores.mean() == pytest.approx(good.mean(), abs=0.12)
    assert good[scores > np.median(scores)].mean() > good[scores < np.quantile(scores, 0.15)].mean() + 0.25


def test_wrong_answers_and_pictures_without_the_object_are_lost(any_model):
    for image in faces()[0].image, heart_slice(1).image, np.full((200, 300), 90, np.uint8):
        fit = aamcore.fit(any_model, image)
        assert fit.lost and fit.scores.mean() < 0.3 and aamcore.detect(any_model, image) == []
    fits = [(aamcore.fit(any_model, each.image), each.shape.points) for each in lizards()[12:18]]
    assert all(fit.lost for fit, truth in fits if np.nanmean(errors(fit, truth)) > 12)
    assert not all(fit.lost for fit, _ in fits)


def test_one_label_already_declines_another_kind_of_picture():
    hearts = aamcore.train([Example(heart_slice(1).image, heart_slice(1).shape)])
    assert aamcore.fit(hearts, lizards()[0].image).lost and aamcore.fit(portraits.model(1), heart_slice(1).image).lost
    assert not aamcore.fit(portraits.model(1), unseen()[0].image).lost


def test_sixteen_bits_give_what_eight_do(model):
    example = lizards()[12]
    deep = aamcore.fit(model, example.image.astype(np.uint16) * 9 + 3000)
    assert np.nanmean(errors(deep, aamcore.fit(model, example.image).points)[example.shape.present]) < 0.5


@pytest.mark.parametrize("spoil", [lambda image: image * 1e300, lambda image: np.where(image == 77, -3e38, image)])
def test_huge_values_in_a_float_image_do_no_harm(spoil):
    trained = aamcore.train([Example(spoil(faces()[0].image[..., 1].astype(float)), faces()[0].shape)])
    found = aamcore.fit(trained, spoil(unseen()[0].image[..., 1].astype(float)))
    assert errors(found, unseen()[0].shape.points).mean() < 4


def test_every_instance_is_detected_and_instances_on_one_image_all_teach():
    def pair(first, second, name):
        image, width = np.hstack([first.image, second.image]), first.image.shape[1]
        moved = second.shape.with_points(second.shape.points + np.array([width, 0]))
        return [Example(image, shape, source=name) for shape in (first.shape, moved)]

    trained = aamcore.train([*pair(*faces()[:2], "a"), *pair(*faces()[2:4], "b"), pair(*faces()[4:6], "c")[0]])
    truths = pair(*unseen()[:2], "new")
    fits = aamcore.detect(trained, truths[0].image)
    assert len(fits) == 2 and fits[0].confidence >= fits[1].confidence
    assert all(min(errors(fit, each.shape.points).mean() for fit in fits) < 2 for each in truths)


def test_a_small_object_is_found_on_a_large_film():
    def film(number):
        random, picture = np.random.default_rng(number), heart_slice(number)
        image = cv2.resize(random.uniform(300, 1800, (20, 36)), (1800, 1000), interpolation=cv2.INTER_CUBIC).clip(0)
        left, top = random.integers((900, 500), (1050, 620))
        image[top : top + 160, left : left + 160] = picture.image
        return Example(image.astype(np.uint16), picture.shape.with_points(picture.shape.points + np.array([left, top])))

    trained, new = aamcore.train(map(film, range(1, 5))), film(9)
    assert errors(aamcore.fit(trained, new.image), new.shape.points).mean() < 8


def test_a_tracker_gets_points_and_presence_from_one_crop(model):
    example = lizards()[12]
    truth = example.shape.points
    predicted = Similarity.about(np.nanmean(truth, axis=0), 1.05, 0.1)(truth) + 6
    found = fit_near(model, example.image, predicted)
    assert np.nanmean(errors(found, truth)) < 2.5 and not found.lost
    assert fit_near(model, cv2.blur(example.image, (91, 91)), predicted).lost


def test_a_long_drag_of_one_limb_leaves_the_others_where_they_were(model):
    example = lizards()[12]
    free = aamcore.fit(model, example.image)
    pins = {7: free.points[7] + [14, -12]}
    for points in aamcore.fit(model, example.image, free.points, pins).points, aamcore.follow(model, free.points, pins):
        assert np.array_equal(points[7], pins[7])
        assert np.delete(np.linalg.norm(points - free.points, axis=1), [TONGUE, 6, 7]).max() < 1.5


def test_only_the_chosen_points_move():
    example, chosen = unseen()[0], [4, 5, 6, 7]
    start = example.shape.points + np.random.default_rng(0).normal(0, 0.5, (65, 2))
    start[chosen] += 6
    start[30] = np.nan
    found = aamcore.fit(portraits.model(), example.image, start, only=chosen)
    assert np.array_equal(np.delete(found.points, chosen, 0), np.delete(start, chosen, 0), equal_nan=True)
    assert errors(found, example.shape.points)[chosen].mean() < 1.5 and not found.visible[30]
    with pytest.raises(ShapeError, match="need a start"):
        aamcore.fit(portraits.model(), example.image, only=chosen)


def test_a_remembered_proposal_is_the_callers_own_and_follows_the_pixels():
    image = unseen()[0].image.copy()
    first = aamcore.fit(portraits.model(), image)
    expected, first.points[:] = first.points.copy(), 0
    assert np.array_equal(aamcore.fit(portraits.model(), image).points, expected)
    image[:] = np.roll(image, 20, axis=1)
    assert (aamcore.fit(portraits.model(), image).points - expected)[:, 0].mean() == pytest.approx(20, abs=1)


def test_the_image_in_most_doubt_is_the_one_to_label():
    covered = unseen()[1].image.copy()
    covered[170:] = 90
    images = {"plain": unseen()[0].image, "covered": covered, "empty": np.zeros_like(covered)}
    fits = {name: aamcore.fit(portraits.model(), image) for name, image in images.items()}
    assert most_informative(portraits.model(), fits) == "covered"


def test_a_finder_that_gains_and_loses_labels_is_the_one_that_learns_them_afresh():
    again, afresh = aamcore.train(faces()[1:11], reuse=portraits.model()), aamcore.train(faces()[1:11])
    found = [aamcore.fit(each, unseen()[0].image) for each in (again, afresh)]
    assert errors(found[0], found[1].points).mean() < 0.1
    assert again.token == afresh.token != portraits.model().token


def test_a_finder_that_may_learn_more_labels_than_the_last_does_so():
    examples = [dataclasses.replace(each, name=str(row), stamp="1") for row, each in enumerate(faces()[:3])]
    few = aamcore.train(examples, settings=aamcore.Settings(finder_labels=1))
    taught = [len(each.known("finder").finder.sums.taught) for each in (few, aamcore.train(examples, reuse=few))]
    assert taught == [1, 3]


def test_a_far_peak_that_draws_a_loose_point_does_not_tie_a_contour_in_a_knot():
    seen = Finding(portraits.model(), unseen()[0].image).anywhere().candidate
    across, evidence = np.abs(seen.maps.places - seen.shape[10]).argmin(), seen.evidence.copy()
    evidence[2, across] = evidence[2].max() + 18
    loose = dataclasses.replace(seen.finder.layout, on_contour=np.zeros(len(evidence), bool))
    moves = [
        abs(posterior(layout, seen.pose, seen.maps, evidence, np.empty(0, int), np.empty(0)).shape[2] - seen.shape[2])
        for layout in (seen.finder.layout, loose)
    ]
    assert moves[0] < 3 < 30 < moves[1]


def test_a_pin_on_an_animal_in_doubt_does_not_send_the_rest_to_the_one_beside_it():
    labelled, other = (sample_sets.truth("beetles", track)[40] for track in ("", "second"))
    with aamcore.open_frames(sample_sets.folder("beetles") / "beetles.mp4") as frames:
        image = frames[40]
    found = aamcore.fit(aamcore.train([Example(image, labelled)]), image, other.points, {2: other.points[2]})
    assert np.median(np.linalg.norm(found.points - other.points, axis=1)) < 10


def test_a_model_is_frozen_and_can_go_to_another_process():
    with pytest.raises(dataclasses.FrozenInstanceError):
        portraits.model(1).calibration = None
    copy, image = pickle.loads(pickle.dumps(portraits.model(1))), unseen()[0].image
    assert np.array_equal(aamcore.fit(copy, image).points, aamcore.fit(portraits.model(1), image).points)


def test_more_points_than_have_heatmaps_or_covariances_of_their_own():
    def dense(number):
        picture = heart_slice(number)
        points = [np.interp(np.arange(240) / 15, range(16), axis, period=16) for axis in picture.shape.points[:16].T]
        return Example(
            picture.image,
            aamcore.Shape(np.transpose(points), aamcore.Scheme((aamcore.LandmarkPath(240, closed=True),))),
        )

    trained, new = aamcore.train(map(dense, range(1, 5))), dense(9)
    assert errors(aamcore.fit(trained, new.image), new.shape.points).mean() < 5
