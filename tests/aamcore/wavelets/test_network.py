import numpy as np
import pytest

from aamcore import Progress, wavelets
from aamcore.support.errors import Cancelled, ModelError, ShapeError
from aamcore.wavelets.gabor import best_wavelet, gabor
from aamcore.wavelets.marquardt import minimise
from tests.aamcore.wavelets.clips import sample_face, warped

IMAGE, SHAPE = sample_face(0)


@pytest.fixture(scope="module")
def network():
    return wavelets.build_network(IMAGE, SHAPE.points, 32)


def test_marquardt_gets_round_rosenbrocks_valley():
    def linearise(at):
        return np.array([10 * (at[1] - at[0] ** 2), 1 - at[0]]), np.array([[-20 * at[0], -1], [10, 0]])

    found, _ = minimise(linearise, np.array([-1.2, 1]), np.add, tolerance=1e-9, most_cycles=200)
    assert found == pytest.approx([1, 1])


@pytest.mark.parametrize("planted", [(20.3, 25.6, 0.4, 2.0, 5.0), (28.0, 18.5, 2.0, 3.5, 2.5)])
def test_a_planted_wavelet_is_recovered(network, planted):
    region = network.region
    found = best_wavelet(region.unshaded(-3 * gabor(np.array(planted), region.places)), region)
    assert found == pytest.approx(planted, abs=0.02)


def test_duals_are_biorthogonal_and_recover_weights_in_any_light(network):
    assert np.allclose(network.region.inner(network.wavelets, network.duals), np.eye(32), atol=1e-5)
    weights, (x, y) = np.random.default_rng(0).normal(size=32), network.region.places
    assert np.allclose(network.project(network.reconstruct(weights) + 40 + x - 0.01 * x * y), weights, atol=1e-4)


def test_the_distance_of_weights_is_that_of_their_pictures(network):
    some, others = np.random.default_rng(0).normal(size=(2, 32))
    difference = network.reconstruct(some) - network.reconstruct(others)
    assert network.distance(some, others) == pytest.approx(
        np.average(difference**2, weights=network.region.window) ** 0.5
    )


def test_each_wavelet_adds_to_the_reconstruction(network):
    explained, fewer = network.explained(), wavelets.build_network(IMAGE, SHAPE.points, 8)
    assert (np.diff(explained) > 0).all()
    assert 0.85 < explained[-1] < 1
    assert np.allclose(network.growth()[7], fewer.reconstruct(fewer.weights), atol=1e-3)


def test_weights_are_the_same_after_affine_motion(network):
    motion = np.array([[1.1, 0.2, -40], [-0.1, 0.9, 25], [0, 0, 1]])
    weights = network.project(network.region.sample(warped(IMAGE, motion[:2]), motion))
    assert network.distance(weights, network.weights) < 0.05 * network.distance(0 * weights, network.weights)


@pytest.mark.parametrize(
    "points",
    [
        [(140, 150)],
        [(100, 100), (180, 190)],
        [(60, 150), (220, 150)],
        [(-40, 60), (150, 60), (150, 200), (np.nan,) * 2],
    ],
    ids=["a point", "a slanting line", "a level line", "partly outside, and a point missing"],
)
def test_any_label_makes_a_region(points):
    points = np.array(points, float)
    [match] = wavelets.track(wavelets.build_network(IMAGE, points), [np.roll(IMAGE, (1, 2), (0, 1))])
    assert not match.lost
    assert np.nanmean(np.abs(match.fit(points).points - points - (2, 1))) < 1


def test_more_wavelets_than_a_plain_picture_needs_do_no_harm():
    image = np.zeros((40, 40), np.uint8)
    image[18:22, 18:22] = 255
    network = wavelets.build_network(image, np.array([[20.0, 20.0]]), wavelets.MOST_WAVELETS)
    assert network.explained()[-1] == pytest.approx(1, abs=0.01)


def test_what_cannot_be_done_is_refused():
    with pytest.raises(ModelError, match="blank"):
        wavelets.build_network(np.full_like(IMAGE, 90), SHAPE.points)
    with pytest.raises(ModelError, match="from 1 to 256"):
        wavelets.build_network(IMAGE, SHAPE.points, 257)
    with pytest.raises(ShapeError, match="outside"):
        wavelets.build_network(IMAGE, SHAPE.points + 500)
    with pytest.raises(ShapeError, match="above 0"):
        wavelets.box(10, 10, 0, 10)
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        wavelets.build_network(IMAGE, SHAPE.points, progress=progress)
