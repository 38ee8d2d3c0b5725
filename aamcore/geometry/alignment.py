"""Generalised Procrustes alignment (Cootes, Edwards and Taylor 1998; Stegmann 2000)."""

from __future__ import annotations

import numpy as np

from aamcore.geometry.similarity import as_complex, as_points
from aamcore.support.arrays import Floats, Points

_MOST_ROUNDS = 100


def procrustes(shapes: Floats, *, tangent: bool = True) -> tuple[Floats, Points]:
    """Align (k, n, 2) shapes. Returns them and their mean, which is centred and has unit norm.

    The mean takes the shapes' average orientation. With `tangent`, each shape is scaled into the plane
    that touches the unit sphere at the mean, where linear statistics hold.
    """
    unit = as_complex(shapes)
    unit = unit - unit.mean(axis=1, keepdims=True)
    unit /= np.maximum(np.linalg.norm(unit, axis=1, keepdims=True), 1e-300)
    mean = unit[0]
    for _ in range(_MOST_ROUNDS):
        turns = np.exp(1j * np.angle(unit.conj() @ mean))
        previous, mean = mean, turns @ unit
        mean /= max(float(np.linalg.norm(mean)), 1e-300)
        if np.linalg.norm(mean - previous) < 1e-10:
            break
    upright = np.exp(-1j * np.angle(turns.sum()))
    aligned, mean = unit * (turns * upright)[:, None], mean * upright
    if tangent:
        aligned /= np.maximum((aligned @ mean.conj()).real, 1e-3)[:, None]
    return as_points(aligned), as_points(mean)
