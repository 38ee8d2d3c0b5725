import numpy as np
import pytest

from aamcore.geometry import as_points
from aamcore.imaging import snap_to_edges

CENTRE, RADIUS = np.array([60.3, 55.7]), 35.4
AROUND = np.exp(1j * np.linspace(0, 6, 14))


def disc(dtype, bright):
    y, x = np.mgrid[:120, :130]
    cover = np.clip(RADIUS + 0.5 - np.hypot(x - CENTRE[0], y - CENTRE[1]), 0, 1)
    return (bright * (0.2 + 0.6 * cover + np.random.default_rng(0).normal(0, 0.02, cover.shape))).astype(dtype)


@pytest.mark.parametrize(("dtype", "bright"), [(np.uint8, 255), (np.uint16, 4095), (np.float32, 1e-3)])
@pytest.mark.parametrize("on_a_path", [True, False])
def test_points_land_on_the_edge_to_a_fraction_of_a_pixel(dtype, bright, on_a_path):
    points = CENTRE + as_points(AROUND * (RADIUS + np.linspace(-5, 5, len(AROUND))))
    snapped = snap_to_edges(disc(dtype, bright), points, as_points(1j * AROUND * on_a_path), reach=8)
    assert np.abs(np.linalg.norm(snapped - CENTRE, axis=1) - RADIUS).max() < 0.25
    assert np.linalg.norm(snapped - CENTRE - as_points(AROUND * RADIUS), axis=1).max() < (0.25 if on_a_path else 2)


def test_points_stay_where_the_image_is_flat_or_ends():
    points = np.array([[10.0, 10.0], [0, 0], [-50, -50]])
    snapped = snap_to_edges(np.full((30, 30, 3), 90, np.uint8), points, np.zeros((3, 2)), reach=8)
    np.testing.assert_array_equal(snapped, points)
