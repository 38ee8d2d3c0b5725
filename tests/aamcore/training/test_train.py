import tracemalloc
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
import pytest

import aamcore
import sample_sets
from aamcore import Example, LandmarkPath, Origin, PointState, Scheme, Shape
from aamcore.backbone import CACHE
from aamcore.support.errors import Cancelled, ModelError, ShapeError
from aamcore.training import suggest_mirror_pairs
from tests.aamcore.portraits import error, faces, fitted, mean_error, model, unseen

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
train_patches = partial(aamcore.train, finder=False)  # for tests that fit only from a start


def relabelled(example, **changes):
    return replace(example, shape=replace(example.shape, **changes))


def unread(example):
    return replace(example, image=lambda: pytest.fail(f"{example.name} was read again"))


def test_retraining_reads_only_what_changed_and_gives_what_training_afresh_does():
    changed = relabelled(faces()[3], points=faces()[3].shape.points + 1.5)
    kept = [*faces()[:3], *faces()[5:10]]
    again = aamcore.train([*map(unread, kept), changed, faces()[10]], reuse=model())
    afresh = aamcore.train([*kept, changed, faces()[10]])
    assert np.abs(fitted(again) - fitted(afresh)).mean() < 0.05


def test_a_new_label_is_tried_on_the_previous_model_before_it_is_learnt():
    grown = aamcore.train(faces()[:11], reuse=model())
    assert grown.calibration.trials[:-1] == model().calibration.trials
    assert model().held_out.mean() == pytest.approx(mean_error(model()), rel=0.6)
    assert model(1).held_out is None


def test_a_base_is_extended_and_a_corrected_label_replaces_its_own_earlier_self():
    corrected = relabelled(faces()[0], points=faces()[0].shape.points + 4)
    namesake = replace(faces()[11], name=faces()[1].name)
    extended = aamcore.train([corrected, namesake], base=model())
    assert [e.name for e in extended.exemplars if e.inherited] == [e.name for e in faces()[1:10]]
    assert len(extended.exemplars) == 11


@pytest.mark.parametrize("state", [PointState.OCCLUDED, PointState.ESTIMATED])
def test_where_an_unplaced_point_lies_changes_nothing(state):
    def trained(place):
        points = faces()[0].shape.points.copy()
        points[7] = place
        return train_patches(
            [replace(faces()[0], shape=faces()[0].shape.with_points(points).with_state([7], state)), *faces()[1:4]]
        )

    assert np.array_equal(fitted(trained((5000, -4000))), fitted(trained((np.nan, np.nan))))


def test_labels_that_each_lack_some_points_teach_them_all():
    partial = [
        replace(e, shape=e.shape.with_state(range(k % 3, 65, 3), PointState.MISSING)) for k, e in enumerate(faces()[:9])
    ]
    assert mean_error(aamcore.train(partial)) < 1.2


def test_a_point_that_no_label_places_stays_among_its_neighbours():
    trained = aamcore.train([replace(e, shape=e.shape.with_state([5], PointState.MISSING)) for e in faces()[:4]])
    assert np.linalg.norm(fitted(trained)[0, 5] - unseen()[0].shape.points[5]) < 8


@pytest.mark.parametrize("origin", [Origin.BULK, Origin.PROPOSAL, Origin.LOST])
def test_only_labels_teach(origin):
    wild = relabelled(faces()[11], points=faces()[11].shape.points[::-1], origin=origin)
    assert np.array_equal(fitted(train_patches([*faces()[:10], wild])), fitted(model()))
    with pytest.raises(ModelError, match="do not train"):
        train_patches([wild])


def test_near_duplicates_do_not_swamp_the_model():
    random, first = np.random.default_rng(0), faces()[0]
    copies = [
        Example(
            first.image + random.normal(0, 2, first.image.shape),
            first.shape.with_points(first.shape.points + random.normal(0, 0.3, (65, 2))),
        )
        for _ in range(40)
    ]
    swamped = train_patches([*faces()[:10], *copies])
    assert len(swamped.exemplars) == 50 and len(swamped.training_exemplars) <= 11
    assert mean_error(swamped) < 1.1 * mean_error(model())


def test_mirror_pairs_are_found_and_mirrored_examples_help():
    unpaired = [relabelled(e, scheme=replace(e.shape.scheme, mirror_pairs=())) for e in faces()[:3]]
    found = train_patches(unpaired)
    assert set(suggest_mirror_pairs(found)) == {
        tuple(sorted(pair)) for pair in sample_sets.scheme("faces").mirror_pairs
    }
    assert mean_error(found) < mean_error(train_patches(unpaired, settings=aamcore.Settings(mirror=False)))


@pytest.mark.parametrize("pairs", [((0, 12),), ((0, 30), (5, 50))], ids=["unfinished", "wrong"])
def test_unfinished_or_wrong_mirror_pairs_do_no_harm(pairs):
    examples = [relabelled(e, scheme=replace(e.shape.scheme, mirror_pairs=pairs)) for e in faces()[:10]]
    assert mean_error(train_patches(examples)) < 1.3 * mean_error(model())


def test_a_symmetric_shape_on_a_lopsided_picture_is_not_mirrored():
    image = cv2.GaussianBlur(np.random.default_rng(0).random((200, 200)), (0, 0), 3)
    square = Shape([(60, 60), (140, 60), (140, 140), (60, 140)], Scheme((LandmarkPath(4, closed=True),)))
    trained = train_patches([Example(image, square)])
    assert suggest_mirror_pairs(trained) and trained.mirror is None


@pytest.mark.parametrize("chosen", [[20, 50], [15, 25, 55], list(range(0, 65, 5))])
def test_a_few_isolated_points_are_enough(chosen):
    trained = aamcore.train(
        [Example(e.image, Shape(e.shape.points[chosen], Scheme.isolated(len(chosen)))) for e in faces()[:8]]
    )
    truth = unseen()[0].shape.points[chosen]
    assert error(aamcore.fit(trained, unseen()[0].image, truth + 3).points, truth) < 3


def test_memory_follows_the_model_and_not_the_images(monkeypatch):
    monkeypatch.setattr(CACHE, "limit", 0)

    def large(example):
        return Example(
            cv2.resize(example.image, None, fx=7, fy=7), example.shape.with_points(example.shape.points * 7 + 3)
        )

    tracemalloc.start()
    trained = aamcore.train(map(large, faces()[:18]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 18 * large(faces()[0]).image.nbytes * 0.75
    assert mean_error(trained) < 1


def test_what_cannot_train_is_refused_with_its_cause():
    image = faces()[0].image
    for examples in (
        [],
        [Example(image, Shape([(5, 5)], Scheme.isolated(1)))],
        [Example(image, Shape([(5, 5)] * 3, Scheme.isolated(3)))],
    ):
        with pytest.raises(ModelError, match="two or more placed points"):
            aamcore.train(examples)
    with pytest.raises(ShapeError, match=r"odd\.png has 2 points, but the model has 65"):
        aamcore.train([faces()[0], Example(image, Shape([(5, 5), (9, 9)], Scheme.isolated(2)), "odd.png")])
    with pytest.raises(ModelError, match="1,000 points"):
        aamcore.train([Example(image, Shape(np.zeros((1001, 2)), Scheme.isolated(1001)))])


def test_training_can_be_stopped():
    progress = aamcore.Progress(lambda done, total, activity: progress.cancel() if "held-out" in activity else None)
    with pytest.raises(Cancelled):
        aamcore.train(faces()[:4], progress=progress)


def test_the_folds_of_a_dense_shape_share_its_kernels_and_keep_its_prior(monkeypatch):
    random, turns = np.random.default_rng(0), np.linspace(0, 2 * np.pi, 240, endpoint=False)
    scheme, image = Scheme((LandmarkPath(len(turns), closed=True),)), faces()[0].pixels()
    radii = 70 + 12 * np.cos(3 * turns) + random.normal(0, 3, (5, 2)) @ [np.cos(2 * turns), np.sin(4 * turns)]
    rings = 140 + radii[..., None] * np.column_stack([np.cos(turns), np.sin(turns)])
    dense = aamcore.train([Example(image, Shape(ring, scheme)) for ring in rings], finder=False)
    with monkeypatch.context() as patch:
        patch.setattr("aamcore.model.prior.covariance", lambda *_: pytest.fail("the kernels were made again"))
        shared = dense.retrained(dense.exemplars[1:]).prior.modes
    monkeypatch.setattr("aamcore.model.prior._DENSE", len(turns))
    exact = dense.retrained(dense.exemplars[1:]).prior.modes
    assert np.allclose(np.linalg.norm(shared, axis=0)[-50:], np.linalg.norm(exact, axis=0)[-50:], rtol=0.05)
    assert np.allclose(shared @ shared.T, exact @ exact.T, atol=2e-5)
