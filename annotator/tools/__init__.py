"""Turns pointer events and commands into edits of the document. Nothing here paints."""

from annotator.tools.editor import Editor, ToolMode
from annotator.tools.handles import Handle, SelectionBox
from annotator.tools.pointer import POINT_REACH, Drag, Pointer, path_line, point_at

__all__ = ["POINT_REACH", "Drag", "Editor", "Handle", "Pointer", "SelectionBox", "ToolMode", "path_line", "point_at"]
