from .build import train as train
from .symmetry import suggest_mirror_pairs as suggest_mirror_pairs
