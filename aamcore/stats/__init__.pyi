from .pca import Pca as Pca
from .regression import ridge as ridge
