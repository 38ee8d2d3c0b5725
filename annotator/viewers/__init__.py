"""The views that look at a model and its labels. They only draw: aamcore does the computing."""

from annotator.viewers.modes.view import ModesView
from annotator.viewers.parts.cards import Card, ChartCard, Choice
from annotator.viewers.parts.figure import Figure, FigureView
from annotator.viewers.parts.pages import Page, PagedView
from annotator.viewers.parts.playback import Playback
from annotator.viewers.review.view import ReviewView
from annotator.viewers.studies.view import StudiesView

__all__ = [
    "Card",
    "ChartCard",
    "Choice",
    "Figure",
    "FigureView",
    "ModesView",
    "Page",
    "PagedView",
    "Playback",
    "ReviewView",
    "StudiesView",
]
