from .alignment import procrustes as procrustes
from .similarity import Similarity as Similarity
from .similarity import as_complex as as_complex
from .similarity import as_points as as_points
from .similarity import diagonal as diagonal
