"""The open set as the window sees it: its labels, its undo stack, and signals for every change."""

from annotator.document.document import Document
from annotator.document.gesture import Gesture
from annotator.document.shown import Kind, Shown
from annotator.document.steps import Step

__all__ = ["Document", "Gesture", "Kind", "Shown", "Step"]
