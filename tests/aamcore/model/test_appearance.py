from dataclasses import replace

import numpy as np
import pytest

import aamcore
from aamcore import Example, LandmarkPath, PointState, Scheme, Shape
from aamcore.model import KINDS, AppearanceSettings
from aamcore.support.errors import ModelError
from tests.aamcore import blobs
from tests.benchmarks import hand_variances


def appearance_of(examples, **settings):
    settings = aamcore.Settings(appearance=AppearanceSettings(**settings))
    return aamcore.train(examples, settings=settings, finder=False).appearance


@pytest.fixture(scope="module")
def model():
    return appearance_of(blobs.examples(12), combined_variance=99.9)


def test_one_cause_of_each_kind_gives_one_mode_of_each(model):
    assert [len(model.pca(kind)) for kind in KINDS] == [1, 1, 2]
    for kind in KINDS:
        assert model.scores(kind).std(axis=0, ddof=1) == pytest.approx(1, rel=1e-4)
    assert model.weight**2 * model.pca("shape").variances.sum() == pytest.approx(model.pca("texture").variances.sum())


def test_an_unseen_object_is_synthesised_from_its_parameters(model):
    image, shape = blobs.blob(0.1, 0.8)
    found = model.parameters(image, shape.points)
    instance = model.instance_at(found.c)
    assert found.pose(instance.points) == pytest.approx(shape.points, abs=0.1)
    picture = instance.render((blobs.SIZE, blobs.SIZE), found.pose)
    inside = picture[..., 3] > 0
    assert np.abs(picture[..., 0][inside] - image[inside].astype(float)).mean() < 6
    assert np.array_equal(model.synthesise(found.c, found.pose, (blobs.SIZE, blobs.SIZE)), picture[..., :3])


def test_reconstruction_paints_over_what_the_model_never_saw(model):
    clean, shape = blobs.blob(0.05, 0.5)
    marked = clean.copy()
    marked[66:70, 44:48] = 0
    mended = model.reconstruct(marked, shape.points)
    assert np.abs(mended[66:70, 44:48] - clean[66:70, 44:48].astype(float)).max() < 10
    assert np.array_equal(mended[:20], marked[:20])


def test_a_sweep_stays_within_the_picture(model):
    for sigma in (-3, 3):
        alpha = model.instance("shape", [sigma]).render((120, 80))[..., 3]
        assert alpha.any()
        assert not alpha[[0, -1]].any() and not alpha[:, [0, -1]].any()


@pytest.mark.parametrize(
    "deepen", [lambda i: i.astype(np.uint16) * 16 + 900, lambda i: i * 1e-5, lambda i: i.astype(np.int16) - 1000]
)
def test_bit_depth_gain_and_offset_change_nothing(model, deepen):
    deep = appearance_of([replace(e, image=deepen(e.image)) for e in blobs.examples(12)], combined_variance=99.9)
    assert deep.scores("combined") == pytest.approx(model.scores("combined"), abs=0.02)
    assert np.ptp(deep.instance("texture").render((60, 60))[20:40, 15:45, 0]) > 100


def test_grey_examples_among_colour_ones_do_not_make_a_mode():
    colour = blobs.examples(12, colour=True)
    greys = [replace(e, image=aamcore.imaging.to_grey(e.image).astype(np.uint8)) for e in colour[:3]]
    mixed, pure = appearance_of(greys + colour[3:]), appearance_of(colour)
    assert mixed.texture.colour
    assert abs(np.corrcoef(mixed.scores("texture")[:, 0], pure.scores("texture")[:, 0])[0, 1]) > 0.95
    assert mixed.reconstruct(greys[0].image, greys[0].shape.points).shape == greys[0].image.shape


def test_what_covers_an_occluded_point_is_not_learnt():
    examples = blobs.examples(8)
    covered = examples[0].image.copy()
    x, y = examples[0].shape.points[12].astype(int)
    covered[y - 4 : y + 5, x - 4 : x + 5] = 255
    plain = appearance_of([replace(examples[0], image=covered), *examples[1:]])
    marked = replace(examples[0], image=covered, shape=examples[0].shape.with_state([12], PointState.OCCLUDED))
    wary = appearance_of([marked, *examples[1:]])
    assert wary.texture.pixel_variances.max() < plain.texture.pixel_variances.max() / 3


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("indices", [[0, 6], [0, 1, 2], list(range(14))])
@pytest.mark.parametrize("flat", [False, True])
def test_the_least_of_sets_still_gives_a_picture(count, indices, flat):
    scheme = Scheme((LandmarkPath(len(indices)),))
    examples = [Example(e.image * (not flat), Shape(e.shape.points[indices], scheme)) for e in blobs.examples(count)]
    model = appearance_of(examples)
    assert all(len(model.pca(kind)) < count for kind in KINDS)
    assert model.instance("combined").render((40, 40))[..., 3].any()
    assert np.isfinite(model.parameters(examples[0].image, examples[0].shape.points).c).all()


def test_signs_hold_when_an_example_is_added(model):
    more = appearance_of(blobs.examples(13), combined_variance=99.9)
    for kind in ("shape", "texture"):
        assert more.scores(kind)[:12, 0] @ model.scores(kind)[:, 0] > 0


def test_a_model_can_take_the_signs_of_an_earlier_one(model):
    earlier = replace(model, combined=model.combined.flipped(np.array([-1, 1])))
    earlier = replace(
        earlier, shape=replace(model.shape, pca=model.shape.pca.flipped(-np.ones(1)), scores=-model.shape.scores)
    )
    turned = model.oriented_like(earlier)
    assert turned.scores("shape") == pytest.approx(earlier.scores("shape"))
    sign = np.sign(turned.scores("combined")[0, 0] * model.scores("combined")[0, 0])
    assert turned.instance("combined", [sign]).points == pytest.approx(model.instance("combined", [1]).points)


def test_reduction_extents_and_independent_parameters(model):
    examples = blobs.examples(12)
    assert appearance_of(examples, reduction=2).warp.pixels == pytest.approx(model.warp.pixels / 4, rel=0.05)
    assert appearance_of(examples, extents=6).warp.pixels == pytest.approx(model.warp.pixels * (36 / 30) ** 2, rel=0.06)
    assert np.count_nonzero(appearance_of(examples, combined_variance=-2).combined.components) == 2


@pytest.mark.parametrize("bad", [{"shape_variance": 0}, {"texture_variance": -2}, {"reduction": 0}, {"learning": "x"}])
def test_senseless_settings_are_refused(bad):
    with pytest.raises(ModelError):
        AppearanceSettings(**bad)


@pytest.mark.parametrize("tangent", [True, False])
def test_stegmanns_hand_variances(real_data, tangent):
    assert hand_variances.variances(real_data, tangent) == pytest.approx(hand_variances.PUBLISHED[tangent], abs=0.01)
