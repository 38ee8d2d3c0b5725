"""Sliding semilandmarks by least bending energy (Bookstein 1997; Gunz, Mitteroecker and Bookstein 2005)."""

from __future__ import annotations

import numpy as np

from aamcore.geometry import bending_energy_matrix, nearest_on, procrustes, trace
from aamcore.shapes import Scheme
from aamcore.support.arrays import Floats, Indices, Points
from aamcore.support.progress import Progress

_ROUNDS = 3
"""More rounds lower the energy little, and let the points drift along their curves together."""


def slide(shapes: Floats, scheme: Scheme, progress: Progress | None = None) -> Floats:
    """(m, n, 2) shapes with the scheme's semilandmarks slid towards the mean, and put back on their own curves."""
    slid, sliders = np.array(shapes, np.float64), scheme.sliders
    if not len(sliders):
        return slid
    for _ in range(_ROUNDS):
        energy = bending_energy_matrix(procrustes(slid, tangent=False)[1])
        for points, original in (progress or Progress()).over(zip(slid, shapes, strict=True), "Sliding", len(slid)):
            points[:] = slide_on_tangents(points, energy, sliders)
            for number in np.unique(scheme.path_of[sliders[:, 1]]).tolist():
                path, moved = scheme.paths[number], sliders[scheme.path_of[sliders[:, 1]] == number, 1]
                curve = trace(original[scheme.spans[number]], closed=path.closed, smooth=path.smooth)
                points[moved] = nearest_on(curve, points[moved]).foot
    return slid


def slide_on_tangents(points: Points, energy: Floats, sliders: Indices) -> Points:
    """The points of least bending energy, where each of the (k, 3) sliders moves parallel to its neighbours' chord."""
    before, sliding, after = sliders.T
    tangents = points[after] - points[before]
    tangents /= np.maximum(np.linalg.norm(tangents, axis=1, keepdims=True), 1e-300)
    stiffness = energy[np.ix_(sliding, sliding)] * (tangents @ tangents.T)
    forces = (tangents * (energy[sliding] @ points)).sum(axis=1)
    # The ridge holds still what nothing else does, such as a whole ring that could turn.
    stiffness[np.diag_indices_from(stiffness)] += 1e-10 * np.abs(stiffness).max() + 1e-300
    slid = points.copy()
    slid[sliding] -= tangents * np.linalg.solve(stiffness, forces)[:, None]
    return slid
