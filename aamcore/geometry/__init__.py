"""Plane geometry on plain (n, 2) arrays."""

from aamcore.geometry.alignment import procrustes
from aamcore.geometry.curves import CURVE_STEPS, arc_lengths, nearest_on, resample, trace
from aamcore.geometry.mesh import Mesh, encloses
from aamcore.geometry.similarity import Similarity, as_complex, as_points, diagonal
from aamcore.geometry.symmetry import reflection_order
from aamcore.geometry.thin_plate import bending_energy_matrix, thin_plate_weights

__all__ = [
    "CURVE_STEPS",
    "Mesh",
    "Similarity",
    "arc_lengths",
    "as_complex",
    "as_points",
    "bending_energy_matrix",
    "diagonal",
    "encloses",
    "nearest_on",
    "procrustes",
    "reflection_order",
    "resample",
    "thin_plate_weights",
    "trace",
]
