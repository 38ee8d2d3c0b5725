import json
from pathlib import Path

import numpy as np
import pytest

from aamcore import morphometry
from aamcore.geometry import Similarity, bending_energy_matrix, nearest_on
from aamcore.labelset import Edit, LabelSet, set_scale
from aamcore.morphometry.sliding import slide_on_tangents
from aamcore.shapes import PointState, Shape
from tests.aamcore.labelset.sets import files_in
from tests.aamcore.morphometry.specimens import SCHEME, shapes

REFERENCE = {
    name: np.array(value) for name, value in json.loads(Path(__file__).with_name("reference.json").read_text()).items()
}


def test_sizes_coordinates_and_variances_are_those_of_r():
    analysis, theirs = morphometry.analyse_shapes(shapes(), SCHEME), REFERENCE["coordinates"]
    turn = Similarity.between(analysis.mean, theirs.mean(axis=0))
    assert morphometry.centroid_size(shapes()) == pytest.approx(REFERENCE["sizes"], rel=1e-8)
    assert np.array([turn(each) for each in analysis.coordinates]) == pytest.approx(theirs, abs=1e-5)
    assert analysis.pca.variances[:5] == pytest.approx(REFERENCE["variances"][:5], rel=1e-3)


def test_a_step_of_sliding_is_that_of_r():
    energy = bending_energy_matrix(shapes()[0])
    slid = [slide_on_tangents(points, energy, SCHEME.sliders) for points in shapes()[1:4]]
    assert np.array(slid) == pytest.approx(REFERENCE["slid"], abs=1e-5)


def test_sliding_keeps_points_on_their_curve_and_moves_no_label(labels):
    slid, before = morphometry.slide(shapes(), SCHEME), files_in(labels.path, "*.asf")
    assert np.array_equal(slid[:, [0, 1, 2, 3, 7]], shapes()[:, [0, 1, 2, 3, 7]])
    assert max(nearest_on(old[3:], new[4:7])[0].max() for old, new in zip(shapes(), slid, strict=True)) < 1e-9
    plain, sliding = (morphometry.analyse(labels, sliding=each).pca.variances.sum() for each in (False, True))
    assert sliding < plain and files_in(labels.path, "*.asf") == before


def test_groups_and_regression_find_the_difference_that_was_put_in(labels):
    labels.apply(morphometry.attributes_from_names(labels, "species", 2).edit)
    labels.apply(morphometry.attributes_from_names(labels, "number", 1).edit)
    labels.apply(Edit(labels={7: labels.label(7).with_state([0], PointState.MISSING)}))
    analysis = morphometry.analyse(labels)
    assert analysis.remarks == ["1 label left out: a point is missing or only estimated."]
    slim, wide = (analysis.group_mean("species", name) for name in ("slim", "wide"))
    depths = [np.linalg.norm(mean[2] - mean[5]) / np.linalg.norm(mean[0] - mean[1]) for mean in (slim, wide)]
    assert depths == pytest.approx([0.5, 0.65], abs=0.04)
    line = analysis.regression("number")
    slope = np.polyfit(range(7), analysis.coordinates.reshape(7, -1), 1)[0]
    assert (line(1) - line(0)).ravel() == pytest.approx(slope)
    plot = morphometry.scatter_plot(analysis.scores[:, :2], "", "", analysis.variable("species"))
    assert [series.name or series.style for series in plot.series] == ["hull", "slim (4)", "hull", "wide (3)"]


def test_the_mean_image_is_as_sharp_as_its_images_and_its_edge_can_fade(labels):
    mean = morphometry.mean_image(labels.examples())
    whole, cut = mean.picture(), mean.picture(transparent=True)
    assert morphometry.centroid_size(mean.points) == pytest.approx(np.median(morphometry.centroid_size(shapes())))
    assert np.unravel_index(whole[..., 0].argmax(), whole.shape[:2])[::-1] == pytest.approx(mean.points[0], abs=1)
    x, y = np.rint(mean.points[0]).astype(int)
    assert whole[y, x, 0] > 225 and (whole[y, x - 8, 3], cut[y, x - 8, 3], cut[y, x, 3]) == (255, 0, 255)


def test_a_blind_repeat_gives_the_error_that_was_put_in_and_leaves_the_first_labels(labels):
    labels.apply(set_scale(labels, range(8), 0.1))
    before, folder = files_in(labels.path, "*.asf"), morphometry.start_repeat(labels, 5, seed=1)
    with LabelSet.open(folder) as second:
        assert (second.snapshot.label_count, len(second), second.scheme) == (0, 8, SCHEME)
        slip = np.zeros((8, 2))
        slip[1] = 3, 4
        second.apply(Edit(labels={at: Shape(shapes()[at] + slip, SCHEME) for at in range(5)}))
        found = morphometry.compare_labels(labels, second)
    assert found.unit == "mm" and found.error == pytest.approx([0, 0.5 / np.sqrt(2), 0, 0, 0, 0, 0, 0], abs=1e-5)
    assert 0.5 < found.shape < 0.99 and morphometry.compare_labels(labels, labels).shape == 1
    with LabelSet.open(labels.path, read_only=True) as again:
        assert (len(again), again.snapshot.label_count, again.snapshot.strays) == (8, 8, {})
    assert before.items() <= files_in(labels.path, "*.asf").items()
