import numpy as np
import pytest

from aamcore.geometry import Mesh
from aamcore.imaging import Warp, crop_scaled

CORNERS = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1], [0.5, 0.5]])
BENT = np.array([[20.3, 10], [70, 18.6], [80, 75], [12, 60], [55, 35]])
RAMPS = np.dstack([*np.meshgrid(np.arange(100), np.arange(90)), np.zeros((90, 100))]).astype(np.float32)


@pytest.mark.parametrize("scale", [20, 250])  # the larger has more pixels than one row of OpenCV's remap can
def test_each_vertex_samples_the_image_at_its_landmark(scale):
    warp = Warp(Mesh.over(CORNERS), scale)
    picture = warp.picture(warp.sample(RAMPS, BENT))
    x, y = warp.vertices.round().astype(int).T
    assert picture[y, x, :2] == pytest.approx(BENT, abs=0.04)


def test_painting_undoes_sampling():
    warp = Warp(Mesh.over(CORNERS), 100)
    painted, inside = warp.paint(warp.sample(RAMPS, BENT), BENT, (100, 90))
    assert inside.sum() == pytest.approx(Mesh.over(BENT).area, rel=0.06)
    assert np.median(np.abs(painted - RAMPS)[inside][:, :2]) < 0.03
    assert np.abs(painted - RAMPS)[inside].max() < 1.5


def test_an_excerpt_keeps_positions_and_drops_nan():
    image = RAMPS.astype(np.float64)
    image[50, 50, 2] = np.nan
    part, into = crop_scaled(image, np.array([11, 21]), np.array([90, 80]), 0.25)
    assert part[4, 7, :2] == pytest.approx(into.inverse(np.array([7.0, 4])))
    assert np.isfinite(part).all()
