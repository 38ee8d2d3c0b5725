import numpy as np
import pytest

from aamcore.geometry import Similarity
from aamcore.imaging import Features, Pyramid, shrink
from aamcore.model.feature_pyramid import GRID, mirrored_values

SPOT = np.array([[151.3, 88.6]])


def spot():
    rows, columns = np.indices((201, 303))
    return np.exp(-((columns - SPOT[0, 0]) ** 2 + (rows - SPOT[0, 1]) ** 2) / 400).astype(np.float32)


def centre(image):
    return (np.indices(image.shape)[::-1] * image).sum(axis=(1, 2)) / image.sum()


@pytest.mark.parametrize("scale", [1, 0.9, 0.5, 0.3, 0.11])
def test_reducing_an_image_moves_nothing_by_half_a_pixel(scale):
    small, into = shrink(spot(), scale)
    assert np.allclose(centre(small), into(SPOT), atol=0.02)
    into = Similarity(1, 40 + 40j - complex(*SPOT[0])) @ Similarity.about(SPOT[0] + 2, scale / 2, 0.4)
    assert np.allclose(centre(Pyramid(spot()).view(into, (80, 80))), into(SPOT), atol=0.03)


def test_features_ignore_contrast_and_a_mirror_only_reorders_them():
    picture = np.random.default_rng(0).random((41, 41, 3), np.float32)
    middle = np.array([[20.0, 20.0]])
    plain = Features(picture, colour=True).sample(middle, GRID)
    assert np.allclose(Features(picture * 300 + 50, colour=True).sample(middle, GRID), plain, atol=1e-3)
    assert np.allclose(
        Features(picture[:, ::-1].copy(), colour=True).sample(middle, GRID), plain[:, mirrored_values()], atol=1e-3
    )
