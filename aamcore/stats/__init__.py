"""Principal components and regression."""

from aamcore.stats.folds import evenly_spread, group_numbers, grouped_folds
from aamcore.stats.gaussian import conditional_shift, coordinates_of, leading_modes, solve_positive
from aamcore.stats.pca import Pca
from aamcore.stats.regression import ridge

__all__ = [
    "Pca",
    "conditional_shift",
    "coordinates_of",
    "evenly_spread",
    "group_numbers",
    "grouped_folds",
    "leading_modes",
    "ridge",
    "solve_positive",
]
