from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

import aamcore
from aamcore import Example, LandmarkPath, PointState, Scheme, Shape, evaluation
from aamcore.evaluation import Plot, Series, overlap, point_to_curve, point_to_point
from aamcore.fitting import ClassicSearch
from aamcore.model import AppearanceSettings
from aamcore.support.errors import Cancelled, MediaError, ModelError
from tests.aamcore import blobs

SQUARE = np.array([[0.0, 0], [10, 0], [10, 10], [0, 10]])
CLOSED = Shape(SQUARE, Scheme((LandmarkPath(4, closed=True),)))
SETTINGS = aamcore.Settings(appearance=AppearanceSettings(learning="jacobian", pixels=1500, combined_variance=99))


class Stay:
    """A search whose errors are known: it returns its start."""

    def steps(self, model, image, start, pins):
        yield start


@pytest.fixture(scope="module")
def model():
    return aamcore.train(blobs.examples(), settings=SETTINGS)


def test_point_to_point_is_the_mean_distance_of_the_placed_points():
    found = SQUARE + np.array([[3, 4], [0, 1], [0, 0], [50, 0]])
    assert point_to_point(found, CLOSED) == pytest.approx(14)
    for state in (PointState.OCCLUDED, PointState.MISSING):
        assert point_to_point(found, CLOSED.with_state([3], state)) == pytest.approx(2)


def test_point_to_curve_forgives_sliding_only_along_the_points_own_path():
    slid = SQUARE + np.array([[0, 4], [0, 0], [0, 0], [0, 0]])
    assert point_to_curve(slid, CLOSED) == 0
    assert point_to_curve(slid, replace(CLOSED, scheme=Scheme((LandmarkPath(4),)))) == pytest.approx(1)
    two_lines = Shape(SQUARE, Scheme((LandmarkPath(2), LandmarkPath(2))))
    assert point_to_curve(SQUARE[::-1], two_lines) == pytest.approx(10)


def test_overlap_of_regions_with_and_without_a_hole():
    assert overlap(SQUARE + np.array([5, 0]), CLOSED) == pytest.approx(1 / 3, abs=0.005)
    ring = Scheme((LandmarkPath(4, closed=True), LandmarkPath(4, closed=True, hole=True)))
    truth = Shape(np.vstack([SQUARE, 0.2 * SQUARE + 4]), ring)
    assert overlap(np.vstack([SQUARE, 0.6 * SQUARE + 2]), truth) == pytest.approx(64 / 96, abs=0.005)
    assert np.isnan(overlap(SQUARE[:2], Shape(SQUARE[:2], Scheme.isolated(2))))


def test_pseudo_starts_and_their_summary():
    example = Example(*blobs.blob())
    result = evaluation.evaluate(aamcore.train([example]), [example], starts="pseudo", search=Stay())
    shifts = np.array([(trial.points - example.shape.points).mean(axis=0) for trial in result.trials])
    assert shifts == pytest.approx(np.array([[-6, 0], [6, 0], [0, -6], [0, 6], *[[0, 0]] * 4]), abs=1e-6)
    errors, summary = result.values("point_to_point"), result.summary()["point_to_point"]
    assert summary["max"] == pytest.approx(6)
    assert summary["standard_error"] == pytest.approx(errors.std(ddof=1) / 8**0.5)
    assert result.cumulative()[1][[0, -1]].tolist() == [12.5, 100]
    assert result.bounds[0].point_to_point == pytest.approx(0, abs=1e-6)


def test_worker_processes_give_the_same_scores(model, monkeypatch):
    examples = [replace(example, image=example.pixels) for example in blobs.examples(3)]
    here = evaluation.evaluate(model, examples)
    monkeypatch.setattr("aamcore.support.workers.cores", lambda: 2)
    monkeypatch.setattr("aamcore.support.workers.SEARCHES_PER_WORKER", 1)
    away = evaluation.evaluate(model, examples)
    assert away.values("point_to_point") == pytest.approx(here.values("point_to_point"), abs=1e-6)
    assert [trial.example for trial in away.trials] == examples


def test_texture_error_is_lower_on_the_object_and_a_bad_image_is_passed_over(model):
    def unreadable():
        raise MediaError("bad.png", "is empty.")

    good = blobs.examples(2, seed=5)
    examples = [replace(good[0], image=unreadable), *good]
    found, off = (evaluation.evaluate(model, examples, starts="pseudo", search=s) for s in (ClassicSearch(), Stay()))
    assert (len(found.trials), [str(problem) for problem in found.problems]) == (16, ["bad.png: is empty."])
    assert found.values("texture_error").max() < off.values("texture_error").min()
    assert found.values("overlap").min() > 0.97


def test_labels_of_another_scheme_are_refused(model):
    with pytest.raises(ModelError, match="14 points"):
        evaluation.evaluate(model, [Example(np.zeros((9, 9)), CLOSED)])


@pytest.mark.parametrize(
    ("pattern", "folds", "sizes"), [(None, None, [1] * 6), (r"(\w)-", None, [2] * 3), (r"^.", 2, [4, 2])]
)
def test_no_fold_is_trained_on_what_it_scores(pattern, folds, sizes):
    examples = [replace(e, name=f"{'abc'[i // 2]}-{i}") for i, e in enumerate(blobs.examples(6))]
    examples = evaluation.grouped(examples, pattern) if pattern else examples
    parts = list(evaluation.each_fold(examples, folds=folds, settings=SETTINGS, search=Stay()))
    assert [len(fold.evaluation.bounds) for fold in parts] == sizes
    for fold in parts:
        scored = {trial.example.group or trial.name for trial in fold.evaluation.trials}
        assert not scored & {exemplar.group or exemplar.name for exemplar in fold.model.exemplars}


def test_a_base_model_does_not_hand_a_fold_its_own_label():
    examples = blobs.examples(4)
    for fold in evaluation.each_fold(examples[:2], base=aamcore.train(examples, settings=SETTINGS), search=Stay()):
        assert {exemplar.name for exemplar in fold.model.exemplars} == {e.name for e in examples} - {fold.name}


def test_cross_validation_pools_refuses_and_stops():
    examples = blobs.examples(3)
    assert len(evaluation.cross_validate(examples, settings=SETTINGS, search=Stay()).trials) == 24
    with pytest.raises(ModelError, match="two"):
        evaluation.cross_validate(examples[:1])
    with pytest.raises(ModelError, match="no group"):
        evaluation.grouped(examples, "^x")
    progress = aamcore.Progress(lambda done, total, activity: activity == "Cross-validating" and progress.cancel())
    with pytest.raises(Cancelled):
        evaluation.cross_validate(examples, progress=progress)


def test_quality_of_shapes_with_one_true_mode(model):
    quality = evaluation.model_quality(model)
    assert quality.compactness["shape"][0] > 99.9
    without, with_one = quality.generalisation[0, :2]
    assert without > 1 and with_one < 0.02
    assert quality.specificity[0, 1] < without


def test_predictions_follow_the_displacement(model):
    result = evaluation.prediction_test(model, blobs.examples(2, seed=5))
    for part, applied in result.applied.items():
        assert result.predicted[part].shape[1:] == (11, 2)
        less, none, more = result.predicted[part][-1, 4:7].mean(axis=1)
        assert none == pytest.approx(applied[5], abs=0.2 * (applied[6] - applied[5]))
        least = 0.03 if part == "theta" else 0.3  # a round object shows little of its turn, and the matrix is damped
        assert least < (more - less) / (applied[6] - applied[4]) < 1.2


def test_convergence_falls_with_displacement(model):
    example = Example(*blobs.blob())
    still = evaluation.convergence(aamcore.train([example]), [example], search=Stay())
    assert still.errors.mean(axis=1) == pytest.approx(still.displacements, abs=1e-6)
    assert evaluation.convergence(model, [example], search=ClassicSearch()).converged[3] == 100


def test_plots_are_sound_svg_and_text_stays_text(tmp_path):
    x = np.arange(3.0)
    series = [Series("<b>&", x, np.array([1, np.nan, 1]), style, x) for style in ("line", "points", "bars", "guide")]
    evaluation.write_plots(tmp_path / "a.svg", [Plot("<script>", "x", "y", tuple(series))])
    texts = [element.text for element in ElementTree.parse(tmp_path / "a.svg").iter()]
    assert {"<script>", "<b>&"} <= set(texts)
    assert "nan" not in (tmp_path / "a.svg").read_text()


def test_the_instances_of_one_image_are_held_out_together():
    examples = [replace(e, name=f"{i}", group="", source=f"image {i // 2}") for i, e in enumerate(blobs.examples(6))]
    folds = list(evaluation.each_fold(examples, starts="auto"))
    assert [[trial.example.name for trial in fold.evaluation.trials] for fold in folds] == [[*"01"], [*"23"], [*"45"]]
    assert [exemplar.source for exemplar in folds[0].model.exemplars] == ["image 1"] * 2 + ["image 2"] * 2
