"""Build a model from examples, then calibrate it on held-out labels."""

from aamcore.training.build import train
from aamcore.training.symmetry import suggest_mirror_pairs

__all__ = ["suggest_mirror_pairs", "train"]
