"""The thin-plate spline: the map between two sets of landmarks that bends least (Bookstein 1989)."""

from __future__ import annotations

import numpy as np

from aamcore.support.arrays import Floats, Points

_AT_A_TIME = 4_000_000
"""Distances, so that a fine grid and many landmarks take little memory."""


def thin_plate_weights(source: Points, places: Points) -> Floats:
    """(m, n): the spline from (n, 2) `source` to any `target` takes (m, 2) `places` to `weights @ target`."""
    centre, size = source.mean(axis=0), float(source.std()) or 1.0
    source, places = (source - centre) / size, (places - centre) / size
    solved = _inverse_system(source)[:, : len(source)]
    parts = np.array_split(places, len(places) * len(source) // _AT_A_TIME + 1)
    return np.vstack([np.column_stack([_kernel(part, source), np.ones(len(part)), part]) @ solved for part in parts])


def bending_energy_matrix(source: Points) -> Floats:
    """(n, n): a spline from `source` to `target` has bending energy in proportion to `trace(target.T @ B @ target)`."""
    return _inverse_system(source)[: len(source), : len(source)]


def _inverse_system(source: Points) -> Floats:
    """The pseudo-inverse, since points may coincide or lie on one line."""
    affine = np.column_stack([np.ones(len(source)), source])
    system = np.block([[_kernel(source, source), affine], [affine.T, np.zeros((3, 3))]])
    return np.asarray(np.linalg.pinv(system, rcond=1e-13, hermitian=True))


def _kernel(places: Points, source: Points) -> Floats:
    squares = np.square(places[:, None] - source).sum(axis=2)
    return np.asarray(0.5 * squares * np.log(np.maximum(squares, 1e-300)))
