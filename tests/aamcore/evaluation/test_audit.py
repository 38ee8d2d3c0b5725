from dataclasses import replace

import numpy as np
import pytest

import aamcore
from aamcore import Example, LandmarkPath, PointState, Progress, Scheme, Shape
from aamcore.evaluation import Fault, looks_reversed
from aamcore.geometry import as_points
from aamcore.support.errors import Cancelled, MediaError, ModelError
from tests.benchmarks.planted_faults import KINDS, load_sample, spoil


@pytest.fixture(scope="module")
def faces():
    return load_sample("faces")[:16]


def changed(examples, index, points):
    return [
        *examples[:index],
        replace(examples[index], shape=examples[index].shape.with_points(points)),
        *examples[index + 1 :],
    ]


def backwards(shape, path):
    points, span = shape.points.copy(), shape.scheme.spans[path]
    points[span] = points[span][::-1]
    return shape.with_points(points)


@pytest.fixture(scope="module")
def one_of_each(faces):
    """The finding on each kind of fault, by the label that it was planted in, and all the findings."""
    random, spoilt = np.random.default_rng(1), list(faces)
    for place, kind in enumerate(KINDS):
        shape = faces[place].shape
        spoilt[place] = replace(
            faces[place], shape=spoil(kind, shape, faces[-1].shape, shape.scheme.mirror_pairs, random)
        )
    return aamcore.audit(spoilt)


def test_planted_faults_come_first_and_are_named(one_of_each, faces):
    assert len(one_of_each) == len(faces)
    assert [f.score for f in one_of_each] == sorted((f.score for f in one_of_each), reverse=True)
    found = {finding.index: finding.fault for finding in one_of_each[: len(KINDS) + 1]}
    assert [found.get(place) for place in range(len(KINDS))] == list(KINDS)


def test_suggestions_bring_back_the_true_labels(one_of_each, faces):
    for finding in (finding for finding in one_of_each if finding.index < len(KINDS)):
        error = np.linalg.norm(finding.suggestion.points - faces[finding.index].shape.points, axis=1).mean()
        renumbered = finding.fault in (Fault.SWAPPED, Fault.MIRRORED, Fault.REVERSED)
        assert error == 0 if renumbered else error < 3, finding.reason


def test_a_copied_label_names_its_owner_and_leaves_it_in_peace(one_of_each, faces):
    by_index = {finding.index: finding for finding in one_of_each}
    assert faces[-1].name in by_index[KINDS.index(Fault.OTHER_IMAGE)].reason
    assert not by_index[len(faces) - 1].suspect


def test_an_occluded_point_far_away_is_no_fault(faces):
    points = faces[2].shape.points.copy()
    points[20] = 5000, -4000
    wild = changed(faces[:5], 2, points)
    worst = aamcore.audit(wild)[0]
    assert (worst.index, worst.fault, worst.points) == (2, Fault.STRAY, (20,))

    def scores(examples):
        hidden = replace(examples[2], shape=examples[2].shape.with_state([20], PointState.OCCLUDED))
        return {f.index: f.score for f in aamcore.audit([*examples[:2], hidden, *examples[3:]])}

    assert scores(wild) == pytest.approx(scores(faces[:5]), abs=1e-6)


def test_a_renumbering_carries_the_states_along(faces):
    shape = backwards(faces[1].shape, 0).with_state([1], PointState.MISSING)
    worst = aamcore.audit([faces[0], replace(faces[1], shape=shape), *faces[2:6]])[0]
    assert (worst.index, worst.fault) == (1, Fault.REVERSED)
    assert np.flatnonzero(~worst.suggestion.present).tolist() == [shape.scheme.spans[0][-2]]


def test_a_habit_is_found_in_every_label_and_does_not_bury_another_fault(faces):
    spoilt = [replace(e, shape=backwards(e.shape, 0)) if i < 5 else e for i, e in enumerate(faces)]
    findings = aamcore.audit(changed(spoilt, 10, faces[10].shape.points + np.array([9, 0])))
    habit = [finding for finding in findings if finding.fault is Fault.REVERSED]
    assert sorted(finding.index for finding in habit) == list(range(5))
    assert all(finding.suspect and "4 other labels" in finding.reason for finding in habit)
    shifted = next(finding for finding in findings if finding.index == 10)
    assert shifted.score > habit[-1].score
    assert "too far right" in shifted.reason


def test_labels_that_cannot_be_judged_are_listed_and_the_rest_go_on(faces):
    def unreadable():
        raise MediaError("gone.png", "no such file")

    odd = Example(faces[0].image, Shape([[1, 2], [3, 4]], Scheme.isolated(2)))
    heap = replace(faces[6], shape=faces[6].shape.with_points(np.ones_like(faces[6].shape.points)))
    findings = aamcore.audit([odd, *faces[:4], replace(faces[5], image=unreadable), heap])
    reasons = {finding.index: finding.reason for finding in findings if finding.fault is Fault.UNUSABLE}
    assert len(findings) == 7
    assert sorted(reasons) == [0, 5, 6]
    assert "2 points" in reasons[0] and "no such file" in reasons[5] and "one place" in reasons[6]


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_few_isolated_points_can_be_audited(faces, count):
    kept = [6, 20, 33, 50][:count]
    examples = [replace(e, shape=Shape(e.shape.points[kept], Scheme.isolated(count))) for e in faces[:6]]
    scores = [finding.score for finding in aamcore.audit(examples)]
    assert len(scores) == 6 and np.isfinite(scores).all()


def test_identical_labels_are_all_sound(faces):
    assert not any(finding.suspect for finding in aamcore.audit([faces[0]] * 4))


def test_it_needs_three_labels_and_can_be_stopped(faces):
    with pytest.raises(ModelError, match="at least 3"):
        aamcore.audit(faces[:2])
    progress = Progress(lambda done, total, activity: progress.cancel() if "shapes" in activity else None)
    with pytest.raises(Cancelled):
        aamcore.audit(faces[:5], progress=progress)


def test_one_other_label_shows_which_path_runs_backwards(faces):
    for first, second in zip(faces[:8], faces[8:16], strict=True):
        assert looks_reversed([first.shape], second.shape) == ()
        assert looks_reversed([first.shape], backwards(second.shape, 0)) == (0,)
    assert looks_reversed([], faces[0].shape) == ()


def test_closed_lips_that_wind_the_other_way_are_not_reversed():
    ring, scheme = np.exp(2j * np.pi * np.arange(8) / 8), Scheme((LandmarkPath(8, closed=True),))

    def lips(opening):
        return Shape(as_points(50 * ring.real + 1j * opening * ring.imag) + 100, scheme)

    others = [lips(opening) for opening in (14, 20, 26)]
    assert looks_reversed(others, lips(-1)) == ()
    assert looks_reversed(others, lips(-22)) == (0,)


def test_a_ring_that_starts_at_the_wrong_point_is_rolled_back():
    hearts = load_sample("heart")[:8]
    points, ring = hearts[3].shape.points.copy(), hearts[3].shape.scheme.spans[1]
    points[ring] = np.roll(points[ring], 5, axis=0)
    worst = aamcore.audit(changed(hearts, 3, points))[0]
    assert (worst.index, worst.fault, worst.suggestion) == (3, Fault.WRONG_START, hearts[3].shape)


def test_no_fold_trains_a_finder(faces, monkeypatch):
    spoilt, model = changed(faces[:6], 0, faces[0].shape.points + 70), aamcore.train(faces[1:3])
    monkeypatch.setattr("aamcore.finder.Finder.solved", lambda *_: pytest.fail("a finder was trained"))
    worst = aamcore.audit(spoilt, model=model)[0]
    assert (worst.index, worst.fault) == (0, Fault.SHIFTED)
