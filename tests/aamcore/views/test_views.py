from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aamcore
import sample_sets
from aamcore import views
from aamcore.shapes import PointState, Scheme, Shape
from aamcore.support.errors import ModelError
from aamcore.views.angle_model import AngleModel
from tests.aamcore.views import heads
from tests.benchmarks.view_figures import FAR_OFF, differences, point_error, real_labels


def reshaped(label, shape):
    return replace(label, example=replace(label.example, shape=shape))


@given(st.floats(-40, 40), st.integers(0, 99))
def test_the_relation_recovers_a_known_angle(angle, seed):
    random = np.random.default_rng(seed)
    truth, angles = random.normal(size=(3, 12)), np.linspace(-45, 45, 30)

    def at(degrees):
        return truth[0] + truth[1] * np.cos(np.radians(degrees)) + truth[2] * np.sin(np.radians(degrees))

    angle_model = AngleModel.fit(np.array([at(each) for each in angles]), angles)
    assert angle_model.angle_of(at(angle)) == pytest.approx(angle, abs=0.5)
    assert angle_model.at(angle) == pytest.approx(at(angle), abs=0.05)


def test_variation_between_people_is_not_taken_for_a_turn():
    random = np.random.default_rng(0)
    angles, broad = random.uniform(-30, 30, 200), np.array([1.0, 1.0, 0, 0, 0, 0])
    parameters = np.outer(np.sin(np.radians(angles)), np.eye(6)[0]) + np.outer(random.normal(0, 0.3, 200), broad)
    assert abs(AngleModel.fit(parameters, angles).angle_of(0.3 * broad)) < 4  # the plain inverse says 17


def test_three_models_make_five_views_that_show_different_points():
    models = heads.models()
    assert len(models.models) == 3
    assert [view.span for view in models] == [(-90, -65), (-65, -30), (-30, 30), (30, 65), (65, 90)]
    left, _, front, _, right = (set(view.shown) for view in models)
    assert len(left) == len(right) < len(front) == 65
    for shown, angle in (left, -85), (right, 85):
        assert len(shown ^ set(np.flatnonzero(heads.stranger(angle).shape.placed))) < 8
    assert views.caveats(models, heads.labels()) == []


def test_the_angle_of_an_unseen_head_is_found_unaided():
    pictures = [heads.stranger(angle) for angle in (-85, -50, 10, 45, 85)]
    sightings = [views.locate(heads.models(), picture.image) for picture in pictures]
    assert [found.view for found in sightings] == list(heads.models())
    assert np.mean([abs(f.angle - p.angle) for f, p in zip(sightings, pictures, strict=True)]) < 4
    for found, picture in zip(sightings, pictures, strict=True):
        assert point_error(found.shape.points, picture.shape) < 3
        assert np.linalg.norm(found.shape.points - picture.shape.points, axis=1).max() < 15  # hidden points too
        assert found.shape.origin.is_machine_output


def test_a_shape_gives_its_angle_wherever_it_lies():
    shape = heads.stranger(-50).shape
    moved = shape.with_points(aamcore.geometry.Similarity(3j + 9, 500)(shape.points))
    assert heads.models().angle_of(moved) == pytest.approx(-50, abs=3)
    assert heads.models().angle_of(shape.with_state([40, 41], PointState.MISSING)) == pytest.approx(-50, abs=4)
    assert np.isnan(heads.models().angle_of(shape.with_state(range(60), PointState.MISSING)))


def test_a_full_turn_passes_through_each_view_once():
    images, shapes, angles = heads.turn()
    sightings = list(views.track_views(heads.models(), images))
    assert [view for view, _ in groupby(found.view for found in sightings)] == list(heads.models())
    assert not any(found.fit.lost for found in sightings)
    assert max(point_error(f.shape.points, shape) for f, shape in zip(sightings, shapes, strict=True)) < FAR_OFF
    assert np.abs([found.angle for found in sightings] - angles).mean() < 4


def test_the_head_is_found_again_after_a_cut():
    images, _, angles = heads.turn()
    noise = np.random.default_rng(0).integers(0, 255, images[0].shape, np.uint8)
    start = views.ViewFit.of_label(heads.models(), images[0], heads.turn()[1][0])
    blank, *after = views.track_views(heads.models(), [noise, *images[-12:]], start)
    assert blank.fit.lost
    assert not after[-1].fit.lost
    assert after[-1].angle == pytest.approx(angles[-1], abs=8)


def test_no_angle_is_made_up_while_a_hand_covers_the_face():
    with aamcore.open_frames(sample_sets.folder("talking")) as frames:
        sightings = list(views.track_views(heads.models(), (image for _, image in frames.stream(range(152, 170)))))
    errors = [abs(f.angle - a) for f, a in zip(sightings, sample_sets.angles("talking")[152:], strict=False)]
    assert not sightings[0].fit.lost
    assert all(found.fit.lost or error < 15 for found, error in zip(sightings, errors, strict=True))


def test_propagation_tracks_both_ways_from_one_keyframe():
    images, shapes, _ = heads.turn()
    fits = dict(aamcore.propagate(images, {22: shapes[22]}, tracker=views.ViewTracker(heads.models())))
    assert sorted(fits) == list(range(len(images)))
    assert max(point_error(fits[index].points, shape) for index, shape in enumerate(shapes)) < FAR_OFF


def test_propagation_refuses_labels_of_other_points():
    images, shapes, _ = heads.turn()
    other = Shape(shapes[0].points[:9], Scheme.isolated(9))
    with pytest.raises(ModelError, match="other points"):
        list(aamcore.propagate(images[:3], {0: other}, tracker=views.ViewTracker(heads.models())))


@pytest.mark.parametrize(("source", "target"), [(10, -20), (10, -50), (-85, 10)])
def test_a_predicted_view_is_closer_than_the_mean(source, target):
    models, predicted, mean = heads.models(), [], []
    for person in range(100, 105):
        given, wanted = heads.stranger(source, person), heads.stranger(target, person)
        predictor = views.Predictor(models, views.ViewFit.of_label(models, given.image, given.shape))
        predicted.append(differences(predictor.at(target), wanted))
        mean.append(differences(views.mean_view(models, target), wanted))
    assert (np.mean(predicted, axis=0) < np.mean(mean, axis=0))[1:].all()


def test_a_new_view_is_at_the_angle_that_was_asked_for():
    for angle in -80, -40, 0, 50:
        new = views.mean_view(heads.models(), angle)
        shape, picture = new.shape((200, 240)), new.render((200, 240))
        assert heads.models().angle_of(shape) == pytest.approx(angle, abs=3)
        columns = np.flatnonzero(picture[..., 3].any(axis=0))
        assert columns[[0, -1]] == pytest.approx(np.sort(shape.points[shape.placed, 0])[[0, -1]], abs=2)
    with pytest.raises(ModelError, match="cover -90° to 90°"):
        views.mean_view(heads.models(), 140)


def test_views_may_have_layouts_of_their_own():
    """Profiles have only the nearer side's points, in the same order whichever way the head looks."""
    full = heads.models().at(90)
    scheme, mirror = full.source.model.scheme, heads.models().at(-90)

    def own_layout(label):
        if abs(label.angle) <= 65:
            return label
        return reshaped(label, Shape(label.shape.points[(full if label.angle > 0 else mirror).shown], scheme))

    models = views.build_views(map(own_layout, heads.of_people(5)))
    assert [view.scheme.size for view in models] == [scheme.size, 65, 65, 65, scheme.size]
    images, shapes, angles = heads.turn()
    start = views.ViewFit.of_label(models, images[0], Shape(shapes[0].points[mirror.shown], scheme))
    sightings = list(views.track_views(models, images, start))
    assert [view for view, _ in groupby(found.view for found in sightings)] == list(models)
    assert np.abs([found.angle for found in sightings] - angles).mean() < 5


def test_points_that_a_view_lacks_may_be_missing():
    def without_hidden(label):
        return reshaped(label, label.shape.with_state(np.flatnonzero(~label.shape.placed), PointState.MISSING))

    models = views.build_views(map(without_hidden, heads.of_people(3)))
    images, shapes, _ = heads.turn()
    fits = dict(aamcore.propagate(images, {22: shapes[22]}, span=range(22, 46), tracker=views.ViewTracker(models)))
    assert len(models.models) == 3
    assert all(np.isfinite(fit.points).all() for fit in fits.values())
    assert point_error(fits[45].points, shapes[45]) < FAR_OFF


def test_labels_of_one_side_serve_for_both():
    models = views.build_views(label for label in heads.of_people(5) if -10 < label.angle < 60)
    picture = heads.stranger(-50)
    assert models.angle_of(picture.shape) == pytest.approx(-50, abs=4)


def test_an_object_with_no_symmetry_gets_a_model_for_each_view():
    some = [*range(18), *range(23, 29), *range(35, 42)]  # one brow and one eye
    lopsided = [reshaped(each, Shape(each.shape.points[some], Scheme.isolated(31))) for each in heads.of_people(2)]
    models = views.build_views(lopsided)
    assert len(models.models) == len(models) == 5


def test_nominal_angles_are_enough():
    nominal = [replace(label, angle=45.0 * round(label.angle / 45)) for label in heads.of_people(3)]
    models = views.build_views(nominal)
    for angle in -75, -50, 10:
        assert models.angle_of(heads.stranger(angle).shape) == pytest.approx(angle, abs=12)


def test_what_the_labels_could_not_give_is_said():
    labels = [replace(label, person="") for label in heads.of_people(2)]
    labels[0] = reshaped(labels[0], Shape(labels[0].shape.points[:9], Scheme.isolated(9)))
    odd, *unlinked = views.caveats(views.build_views(labels), labels)
    assert labels[0].example.name in odd
    assert len(unlinked) == 2
    assert "mean person" in unlinked[0]


def test_an_angle_with_the_wrong_sign_is_pointed_out():
    labels = heads.of_people(3)
    labels[4] = replace(labels[4], angle=-labels[4].angle)
    [odd] = views.caveats(views.build_views(labels), labels)
    assert f"signs: {labels[4].example.name} is given as {labels[4].angle:g}°" in odd


@pytest.mark.parametrize(("angles", "cause"), [([], "none"), ([0, 0.5, -0.5], "degrees"), ([0, np.nan], "number")])
def test_angles_that_show_no_turn_are_refused(angles, cause):
    with pytest.raises(ModelError, match=cause):
        views.build_views(replace(label, angle=angle) for label, angle in zip(heads.labels(), angles, strict=False))


def test_two_labels_are_enough_to_run():
    front, side = heads.labels()[0], heads.labels()[4]
    models = views.build_views([front, side])
    found = views.ViewFit.of_label(models, side.example.pixels(), side.shape)
    assert found.angle == pytest.approx(side.angle, abs=5)
    assert views.Predictor(models, found).at(0).render((64, 64)).any()


def test_real_faces_that_were_not_seen(real_data):
    labels = real_labels(real_data)
    models = views.build_views(labels[:40])
    errors = [abs(views.locate(models, label.example.pixels()).angle - label.angle) for label in labels[-5:]]
    assert np.mean(errors) < 8
