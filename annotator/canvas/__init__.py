"""The image with its shape on top, and the mouse's way to the tools."""

from annotator.canvas.display import GAMMA_RANGE, LEVEL_RANGE, WINDOW_RANGE, DisplayOptions, Layer
from annotator.canvas.markers import Marker, marker_icon, markers_of, path_colour, point_colour
from annotator.canvas.overlay import paint_ghost, paint_shape, stroke
from annotator.canvas.screen_image import ScreenImage, Tone
from annotator.canvas.texts import paint_texts
from annotator.canvas.viewport import framing
from annotator.canvas.widget import Canvas

__all__ = [
    "GAMMA_RANGE",
    "LEVEL_RANGE",
    "WINDOW_RANGE",
    "Canvas",
    "DisplayOptions",
    "Layer",
    "Marker",
    "ScreenImage",
    "Tone",
    "framing",
    "marker_icon",
    "markers_of",
    "paint_ghost",
    "paint_shape",
    "paint_texts",
    "path_colour",
    "point_colour",
    "stroke",
]
