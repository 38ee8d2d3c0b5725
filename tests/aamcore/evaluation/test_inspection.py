import csv
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import aamcore
from aamcore.evaluation import Modes, landmark_patches, replay_search, synthesise_image
from aamcore.geometry import as_points
from aamcore.model import KINDS
from tests.benchmarks.planted_faults import load_sample

train = partial(aamcore.train, finder=False)  # only the replay searches unaided, which then trains it


@pytest.fixture(scope="module")
def faces():
    return load_sample("faces")


@pytest.fixture(scope="module")
def model(faces):
    return train(faces[:16])


def moved(example, point, step):
    points = example.shape.points.copy()
    points[point] += step
    return replace(example, shape=example.shape.with_points(points))


def test_the_label_that_makes_a_mode_is_named_and_lies_at_its_end(faces, model):
    modes = Modes.of(train([*faces[:5], moved(faces[5], 30, [90, 0]), *faces[6:16]]), "shape")
    mode = next(iter(modes.makers))
    lowest, highest = modes.extremes(mode, 2)
    assert mode <= 1 and modes.makers[mode][0] == 5
    assert 5 in (lowest[0], highest[-1])
    assert not {0, 1} & set(Modes.of(model, "shape").makers)


@pytest.mark.parametrize("kind", KINDS)
def test_signs_stay_steady_after_another_label(faces, model, kind):
    before = Modes.of(model, kind)
    after = Modes.of(train(faces[:17], reuse=model), kind, before)
    assert all(np.corrcoef(before.scores[:, mode], after.scores[:16, mode])[0, 1] > 0.5 for mode in range(2))


def test_two_modes_that_nearly_tie_keep_their_order(faces):
    ring = np.exp(2j * np.pi * np.arange(12) / 12)

    def trained(first, second):
        outlines = [ring + a * first * ring**3 + b * second * ring**4 for a in (-1, 1) for b in (-1, 1)]
        shapes = [aamcore.Shape(as_points(40 * outline) + 100, aamcore.Scheme.isolated(12)) for outline in outlines]
        return train([replace(face, shape=shape) for face, shape in zip(faces, shapes, strict=False)])

    before = Modes.of(trained(0.051, 0.05), "shape")
    after = Modes.of(trained(0.05, 0.051), "shape", before)
    assert after.scores == pytest.approx(before.scores, abs=0.01)
    assert after.percent[0] < after.percent[1]
    swept = [modes.instance(modes.along(0, 3)).points for modes in (before, after)]
    assert swept[0] == pytest.approx(swept[1], abs=0.002)
    assert np.diff(Modes.of(trained(0.02, 0.05), "shape", before).percent) < 0


def test_scores_are_written_with_names_as_text(faces, tmp_path):
    modes = Modes.of(train([replace(faces[0], name="=1+1"), *faces[1:4]]), "shape")
    modes.write_scores(tmp_path / "scores.csv")
    header, *rows = csv.reader((tmp_path / "scores.csv").read_text("utf-8-sig").splitlines())
    assert header[:2] == ["image", "shape_1"] and rows[0][0] == "'=1+1"
    assert np.array([row[1:] for row in rows], float) == pytest.approx(modes.scores, abs=1e-4)


def test_a_sweep_passes_through_the_mean_twice(model):
    start, high, middle, low = Modes.of(model, "combined").sweep(0, (64, 80), 4)
    assert start.shape == (80, 64, 3)
    assert np.abs(start.astype(int) - middle).mean() < 0.1 < np.abs(high.astype(int) - low).mean()


def test_the_difference_shows_what_the_model_cannot_make(faces, model):
    image, shape = faces[0].image.copy(), faces[0].shape
    clean = synthesise_image(model, image, shape)
    x, y = shape.points.mean(axis=0).astype(int)
    image[y - 8 : y + 8, x - 8 : x + 8] = 0, 255, 0
    blotted = synthesise_image(model, image, shape)
    green = (blotted.image == (0, 255, 0)).all(axis=2)
    assert blotted.error > 1.5 * clean.error
    assert blotted.difference[green].mean() > 200 > 4 * clean.difference.mean()


def test_a_replay_runs_from_its_start_to_the_answer_of_fit(faces, model):
    image, shape = faces[20].image, faces[20].shape
    replay = replay_search(model, image, shape, displace=1)
    assert replay.distances[-1] < replay.distances[0] / 3
    assert replay.steps[-1] == pytest.approx(aamcore.fit(model, image, replay.steps[0]).points)
    assert replay_search(model, image).distances[-1] == 0


def test_a_misplaced_point_has_the_oddest_patch(faces):
    corner = next(i for i, landmark in enumerate(faces[0].shape.scheme.landmarks) if "mouth corner" in landmark.name)
    hidden = replace(faces[0], shape=faces[0].shape.with_state([corner], aamcore.PointState.OCCLUDED))
    patches = landmark_patches(train([hidden, moved(faces[1], corner, [0, -14]), *faces[2:16]]), corner)
    assert [patch.name for patch in patches] == [face.name for face in faces[1:16]]
    assert max(patches, key=lambda patch: patch.outlier_score).name == faces[1].name


def test_a_patch_is_centred_on_its_point(faces):
    points = faces[0].shape.points.round()
    image = np.zeros(faces[0].image.shape[:2], np.uint8)
    image[int(points[7, 1]), int(points[7, 0])] = 255
    [patch] = landmark_patches(train([aamcore.Example(image, faces[0].shape.with_points(points))]), 7, size=65)
    assert np.unravel_index(patch.image.argmax(), (65, 65)) == (32, 32)
