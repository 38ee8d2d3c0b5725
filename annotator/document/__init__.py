"""The open set as the window sees it: its labels, its undo stack, and signals for every change."""

from annotator.document import edits
from annotator.document.document import Document
from annotator.document.gesture import Gesture
from annotator.document.long_edit import LongEdit
from annotator.document.steps import Step

__all__ = ["Document", "Gesture", "LongEdit", "Step", "edits"]
