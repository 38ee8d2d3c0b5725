"""The Studies view's pages."""

from __future__ import annotations

from collections.abc import Callable

from annotator.qt import Signal
from annotator.viewers.parts.pages import PagedView
from annotator.viewers.studies.behaviour.page import BehaviourPage
from annotator.viewers.studies.page import StudyPage
from annotator.viewers.studies.views.page import ViewsPage
from annotator.viewers.studies.wavelets.page import WaveletsPage
from annotator.workflows import Workflows

STUDIES: dict[str, Callable[[Workflows], StudyPage]] = {
    "Views": ViewsPage,
    "Behaviour": BehaviourPage,
    "Wavelets": WaveletsPage,
}
"""Each tab's title, and its page."""


class StudiesView(PagedView):
    curve_changed = Signal(str, object)
    """A page's measure of each frame, for the timeline."""

    def __init__(self, workflows: Workflows) -> None:
        pages = {title: study(workflows) for title, study in STUDIES.items()}
        super().__init__({**pages})
        for page in pages.values():
            page.curve_changed.connect(self.curve_changed)
