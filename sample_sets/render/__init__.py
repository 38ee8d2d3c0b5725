"""Renders synthetic heads, hearts and lizards with exact landmarks. The same numbers always give the same picture."""

from sample_sets.render.beetles import BEETLE, beetle_clip
from sample_sets.render.clips import FPS, talking_clip, turn_clip
from sample_sets.render.heart import HEART, heart_slice
from sample_sets.render.landmarks import FACE
from sample_sets.render.lizard import LIZARD, lizard
from sample_sets.render.person import Expression
from sample_sets.render.studio import Picture, Pose, Studio, portrait

__all__ = [
    "BEETLE",
    "FACE",
    "FPS",
    "HEART",
    "LIZARD",
    "Expression",
    "Picture",
    "Pose",
    "Studio",
    "beetle_clip",
    "heart_slice",
    "lizard",
    "portrait",
    "talking_clip",
    "turn_clip",
]
