"""What the pages of the Studies view have in common."""

from __future__ import annotations

from annotator.qt import Signal
from annotator.viewers.parts.pages import Page


class StudyPage(Page):
    """A study works on the open set, or on a sample set, which it reads where it is installed."""

    curve_changed = Signal(str, object)
    """A name, and a value for each frame of the open set (NaN where there is none), or None to take it away."""
