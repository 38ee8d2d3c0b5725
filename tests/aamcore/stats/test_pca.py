import numpy as np
import pytest

from aamcore.stats import Pca, ridge


def rows_with(deviations, count, width, seed=0):
    """Rows whose sample deviations along some orthogonal axes are exactly these."""
    random = np.random.default_rng(seed)
    axes = np.linalg.qr(random.standard_normal((width, len(deviations))))[0].T
    scores = random.standard_normal((count, len(deviations)))
    scores = np.linalg.qr(scores - scores.mean(axis=0))[0] * (count - 1) ** 0.5
    return 5 + scores * deviations @ axes, axes


@pytest.mark.parametrize(("count", "width"), [(40, 6), (6, 40)])
def test_it_finds_known_axes_and_variances(count, width):
    rows, axes = rows_with([3, 2, 1], count, width)
    pca = Pca.fit(rows)
    assert pca.variances == pytest.approx([9, 4, 1])
    assert np.abs(pca.components @ axes.T) == pytest.approx(np.eye(3), abs=1e-9)
    assert pca.reconstruct(pca.project(rows)) == pytest.approx(rows)


@pytest.mark.parametrize(("percent", "modes"), [(50, 1), (65, 2), (92, 2), (93, 3), (100, 3)])
def test_truncation_keeps_the_fewest_modes_and_still_reports_all(percent, modes):
    pca = Pca.fit(rows_with([3, 2, 1], 20, 8)[0], percent)
    assert len(pca) == modes
    assert pca.percent == pytest.approx(np.array([9, 4, 1]) / 0.14)


def test_parallel_analysis_tells_signal_from_noise():
    rows = rows_with([9, 6], 60, 40)[0] + np.random.default_rng(1).standard_normal((60, 40))
    assert len(Pca.fit(rows, -1)) == 2


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("copies", [1, 7])
def test_identical_rows_have_no_modes(copies, dtype):
    row = np.random.default_rng(0).uniform(1, 2, 500).astype(dtype)
    pca = Pca.fit(np.tile(row, (copies, 1)), 95)
    assert len(pca) == len(pca.percent) == 0
    assert pca.reconstruct(pca.project(row)) == pytest.approx(row, rel=1e-6)


def test_signs_do_not_depend_on_the_order_of_the_rows():
    rows = rows_with([3, 2, 1], 6, 40)[0]
    assert Pca.fit(rows[::-1]).components == pytest.approx(Pca.fit(rows).components)


@pytest.mark.parametrize(("count", "width"), [(50, 8), (8, 50)])
def test_ridge_solves_its_normal_equations(count, width):
    random = np.random.default_rng(0)
    inputs, outputs = random.standard_normal((count, width)), random.standard_normal((count, 2))
    matrix = ridge(inputs, outputs, 0.5)
    assert inputs.T @ (outputs - inputs @ matrix) == pytest.approx(0.5 * (inputs**2).sum() / width * matrix)
