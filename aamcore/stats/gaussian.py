"""Linear algebra on covariances."""

from __future__ import annotations

import cv2
import numpy as np

from aamcore.support.arrays import Array


def solve_positive(matrix: Array, right: Array) -> Array:
    """Solve for a positive definite matrix, in its own precision.

    OpenCV's Cholesky is twice as fast as NumPy's solver at these sizes, and starts no threads.
    """
    solved, answer = cv2.solve(matrix, right.reshape(len(matrix), -1), flags=cv2.DECOMP_CHOLESKY)
    return np.asarray(answer.reshape(right.shape) if solved else np.linalg.lstsq(matrix, right)[0])


def coordinates_of(points: Array) -> Array:
    """Where these points' x and y lie in a shape flattened to x0, y0, x1, y1, ..."""
    return np.asarray(2 * np.asarray(points, np.intp)[:, None] + [0, 1]).ravel()


def conditional_shift(covariance: Array, known: Array, values: Array) -> Array:
    """The mean of a zero-mean Gaussian, given the `values` of its `known` coordinates."""
    return np.asarray(covariance[:, known] @ solve_positive(covariance[np.ix_(known, known)], values))


def leading_modes(covariance: Array, count: int) -> tuple[Array, Array]:
    """The `count` largest eigenvalues in rising order, and their eigenvectors as columns.

    A large matrix is first projected by subspace iteration (Halko, Martinsson and Tropp, SIAM Review 2011).
    """
    if len(covariance) <= 2 * count:
        values, vectors = np.linalg.eigh(covariance)
        return values[-count:], vectors[:, -count:]
    basis = np.random.default_rng(0).standard_normal((len(covariance), count))
    for _ in range(2):
        basis = np.linalg.qr(covariance @ basis)[0]
    values, vectors = np.linalg.eigh(basis.T @ covariance @ basis)
    return values, basis @ vectors
