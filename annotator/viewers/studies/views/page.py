"""View-based models: the labels' angles, tracking through a turn, and new views of a person."""

from __future__ import annotations

from annotator.viewers.studies.page import StudyPage
from annotator.workflows import Workflows


class ViewsPage(StudyPage):
    def __init__(self, workflows: Workflows) -> None:
        super().__init__(workflows, "rotate-3d-variant")

    def refresh(self) -> None:
        self.say("No view-based models yet", "They are built from labels that each have a person and an angle.")
