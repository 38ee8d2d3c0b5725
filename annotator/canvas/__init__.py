"""The image with its shape on top, and the mouse's way to the tools."""

from annotator.canvas.display import GAMMA_RANGE, LEVEL_RANGE, WINDOW_RANGE, Display, Layer
from annotator.canvas.marks import Mark, mark_icon, marks_of, path_colour, point_colour
from annotator.canvas.overlay import paint_ghost, paint_shape, paint_texts, stroke
from annotator.canvas.picture import Picture, Tone
from annotator.canvas.viewport import framing
from annotator.canvas.widget import Canvas

__all__ = [
    "GAMMA_RANGE",
    "LEVEL_RANGE",
    "WINDOW_RANGE",
    "Canvas",
    "Display",
    "Layer",
    "Mark",
    "Picture",
    "Tone",
    "framing",
    "mark_icon",
    "marks_of",
    "paint_ghost",
    "paint_shape",
    "paint_texts",
    "path_colour",
    "point_colour",
    "stroke",
]
