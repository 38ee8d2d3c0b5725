"""The Review view's pages."""

from __future__ import annotations

from annotator.viewers.parts.pages import PagedView
from annotator.viewers.review.evaluation import EvaluationPage
from annotator.viewers.review.patches import PatchesPage
from annotator.viewers.review.suspects import SuspectsPage
from annotator.workflows import Workflows


class ReviewView(PagedView):
    def __init__(self, workflows: Workflows) -> None:
        suspects, patches, evaluation = SuspectsPage(workflows), PatchesPage(workflows), EvaluationPage(workflows)
        super().__init__({"Suspects": suspects, "Patches": patches, "Evaluation": evaluation})
        self.suspects, self.patches, self.evaluation = suspects, patches, evaluation
