"""The timeline under the canvas, its player, and the glyphs that show a frame's status."""

from annotator.timeline.bar import Timeline
from annotator.timeline.frame_axis import frames_between
from annotator.timeline.glyphs import (
    OFFERED,
    STATUS_GLYPHS,
    Glyph,
    GlyphLabel,
    describe_frame,
    flag_glyphs,
    status_text,
)
from annotator.timeline.lanes import Curve
from annotator.timeline.player import SPEEDS

__all__ = [
    "OFFERED",
    "SPEEDS",
    "STATUS_GLYPHS",
    "Curve",
    "Glyph",
    "GlyphLabel",
    "Timeline",
    "describe_frame",
    "flag_glyphs",
    "frames_between",
    "status_text",
]
