from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import aamcore
from aamcore import Example, Scheme, Shape
from aamcore.evaluation import point_to_point
from aamcore.fitting import SIMILARITY_MEASURES, TUNINGS, ClassicSearch, GridStart, trained_levels
from aamcore.fitting.classic.level import GAIN, OFFSET, X, level_images
from aamcore.fitting.classic.measures import dissimilarity
from aamcore.formats import Aof
from aamcore.geometry import Similarity
from aamcore.imaging import to_grey
from aamcore.model import AppearanceSettings
from aamcore.support.errors import ModelError
from aamcore.tracking import SearchTracker, StepwiseSearch
from tests.aamcore import blobs

NOISE = np.random.default_rng(0).integers(0, 255, (200, 200), np.uint8)
IMAGE, TRUTH = blobs.blob(0.1, -0.6)
START = Similarity(1.08 * np.exp(0.1j), 70 + 59j)(blobs.blob(pose=Similarity())[1].points)


def trained(examples=None, learning="jacobian"):
    settings = aamcore.Settings(appearance=AppearanceSettings(learning=learning, pixels=1500, combined_variance=99))
    return aamcore.train(examples or blobs.examples(), settings=settings, finder=False)


@pytest.fixture(scope="module", params=["regression", "jacobian"])
def either(request):
    return trained(learning=request.param)


@pytest.fixture(scope="module")
def model():
    return trained()


def answer(model, image=IMAGE, start=START, pins=None, **options):
    return aamcore.fit(model, image, start, pins, search=ClassicSearch(**options)).points


@pytest.mark.parametrize("measure", SIMILARITY_MEASURES)
def test_it_converges_on_an_unseen_object(either, measure):
    assert point_to_point(START, TRUTH) > 7
    assert point_to_point(answer(either, measure=measure), TRUTH) < 0.5


@pytest.mark.parametrize("part", [0, X, GAIN, OFFSET])
def test_the_matrix_predicts_a_displacement(either, part):
    stage = trained_levels(either, colour=False)[-1]
    level = stage.level
    (view,) = level_images([level], IMAGE, level.model.shape.pose(TRUTH.points))
    truth, step = level.start(view, TRUTH.points), np.zeros(level.size)
    step[part] = {0: 0.3, X: 0.01}.get(part, 0.1)
    change = level.residual(view, level.moved(truth, step)) - level.residual(view, truth)
    assert 0.25 < (stage.update @ change)[part] / step[part] < 1.3  # damping makes it fall short


def test_the_error_falls_at_every_step_within_a_level(model):
    levels = len(trained_levels(model, colour=False))
    errors = [match.error for match in ClassicSearch().matches(model, IMAGE, START)]
    assert levels > 1 and len(errors) > 2 * levels
    assert sum(later >= earlier for earlier, later in pairwise(errors)) < levels


def test_the_measures_are_stegmanns(model):
    appearance = model.appearance
    variances = appearance.texture.pixel_variances
    residual = 2 * np.sqrt(variances)
    assert dissimilarity(appearance, residual, "l2") == pytest.approx(4 * variances.sum(), rel=1e-4)
    assert dissimilarity(appearance, residual, "mahalanobis") == pytest.approx(4)
    assert dissimilarity(appearance, residual, "lorentzian") == pytest.approx(np.log(1 + residual).mean(), rel=1e-4)


@pytest.mark.parametrize("tuning", range(1, len(TUNINGS)))
def test_fine_tuning_lowers_the_error_further(model, tuning):
    image = IMAGE.copy()
    image[50:62, 70:90] //= 2  # so that the prediction is off, and leaves something to gain
    *_, found, tuned = ClassicSearch(tuning=tuning).matches(model, image, START)
    assert tuned.error < 0.999 * found.error


def test_it_finds_the_object_unaided_among_clutter(model):
    image, truth = blobs.blob(0.05, 0.3, Similarity(1.15, 250 + 70j), size=320)
    image[180:260, 40:120], image[30:50, 20:150] = 200, 150
    assert point_to_point(answer(model, image, None), truth) < 0.7


def test_a_grid_reaches_sizes_and_rotations_that_the_labels_never_had(model):
    image, truth = blobs.blob(0.05, 0.3, Similarity(1.8j, 100 + 110j), size=220)
    grid = Aof((1, 1.4, 1.8), (-np.pi / 2, 0, np.pi / 2), ((-1, 0, 1),))
    assert point_to_point(answer(model, image, None), truth) > 10
    assert point_to_point(answer(model, image, None, grid=grid), truth) < 1
    assert point_to_point(aamcore.fit(model, image, search=GridStart(grid)).points, truth) < 2


def test_pins_hold_exactly_and_bring_a_far_shape_home(model):
    pins = {0: TRUTH.points[0] + 1, 6: TRUTH.points[6]}
    found = answer(model, start=START + 300, pins=pins)
    assert np.array_equal(found[[0, 6]], list(pins.values()))
    assert point_to_point(found, TRUTH) < 1.5


def test_an_object_that_is_partly_outside_the_image(model):
    assert point_to_point(answer(model, IMAGE[:, :92]), TRUTH) < 2


def test_a_colour_model_searches_grey_and_deep_images():
    model = trained(blobs.examples(colour=True))
    image, truth = blobs.blob(0.1, -0.6, colour=True)
    for version in (image, to_grey(image) * 1e-4, to_grey(image).astype(np.uint16) * 200):
        assert point_to_point(answer(model, version), truth) < 0.5


@pytest.mark.parametrize("learning", ["regression", "jacobian"])
def test_one_example_is_enough_to_find_the_pose(learning):
    model = trained([Example(IMAGE, TRUTH)], learning)
    assert point_to_point(answer(model, start=1.05 * TRUTH.points + 1), TRUTH) < 0.4


@pytest.mark.parametrize("image", [np.zeros((128, 128), np.uint8), np.full((3, 2), np.nan), IMAGE[::-1]])
@pytest.mark.parametrize("start", [None, START, START + 5000, START * 1e-3])
def test_a_hopeless_search_ends_with_finite_points(model, image, start):
    *_, found = ClassicSearch().steps(model, image, start, {})
    assert np.isfinite(found).all()


def test_two_points():
    pairs = [replace(e, shape=Shape(e.shape.points[12:], Scheme.isolated(2))) for e in blobs.examples()]
    assert answer(trained(pairs), start=TRUTH.points[12:] + 1.5) == pytest.approx(TRUTH.points[12:], abs=0.7)


def test_tracking_picks_the_object_up_after_losing_it(model):
    shots = [blobs.blob(pose=Similarity(1, complex(x, 70)), size=200) for x in (45, 49, 53, 150, 147)]
    images = [image for image, _ in shots]
    for image in images[3:]:
        image[:, :100] = NOISE[:, :100]
    follow = StepwiseSearch(model, search=ClassicSearch())
    found = [follow(image).fit for image in [*images[:3], NOISE, *images[3:] * 4]]
    assert [fit.lost for fit in found[:4]] == [False, False, False, True]
    assert point_to_point(found[-1].points, shots[-1][1]) < 1
    carried = dict(aamcore.propagate(images[:3], {0: shots[0][1]}, model, tracker=SearchTracker(ClassicSearch())))
    assert point_to_point(carried[2].points, shots[2][1]) < 1


@pytest.mark.parametrize("options", [{"measure": "l1"}, {"tuning": 6}])
def test_unknown_options_are_refused(options):
    with pytest.raises(ModelError):
        ClassicSearch(**options)
