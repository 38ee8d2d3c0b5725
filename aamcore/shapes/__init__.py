"""Schemes, shapes and examples: the frozen values that everything else passes around."""

from aamcore.shapes import editing
from aamcore.shapes.change import SchemeChange, carry, completed
from aamcore.shapes.example import Example
from aamcore.shapes.faces import face_58, face_68
from aamcore.shapes.layouts import LAYOUTS, load_layout, place_layout, save_layout
from aamcore.shapes.scheme import MOST_POINTS, Landmark, LandmarkPath, Scheme
from aamcore.shapes.shape import FARTHEST, Origin, PointState, Shape

__all__ = [
    "FARTHEST",
    "LAYOUTS",
    "MOST_POINTS",
    "Example",
    "Landmark",
    "LandmarkPath",
    "Origin",
    "PointState",
    "Scheme",
    "SchemeChange",
    "Shape",
    "carry",
    "completed",
    "editing",
    "face_58",
    "face_68",
    "load_layout",
    "place_layout",
    "save_layout",
]
