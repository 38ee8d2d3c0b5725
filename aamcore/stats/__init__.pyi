from .gaussian import conditional_shift as conditional_shift
from .gaussian import coordinates_of as coordinates_of
from .gaussian import solve_positive as solve_positive
from .pca import Pca as Pca
from .regression import ridge as ridge
