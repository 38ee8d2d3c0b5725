"""The Modes view's pages."""

from __future__ import annotations

from annotator.viewers.modes.explore import ExplorePage
from annotator.viewers.modes.frame_pages import SearchPage, SynthesisPage
from annotator.viewers.modes.groups import GroupsPage
from annotator.viewers.modes.scores import ScoresPage
from annotator.viewers.modes.source import ModeSource
from annotator.viewers.parts.pages import PagedView
from annotator.workflows import Workflows


class ModesView(PagedView):
    def __init__(self, workflows: Workflows) -> None:
        source = ModeSource()
        explore, spread = ExplorePage(workflows, source), ScoresPage(workflows, source)
        synthesis, search = SynthesisPage(workflows), SearchPage(workflows)
        groups = GroupsPage(workflows)
        super().__init__(
            {"Sweep": explore, "Scatter": spread, "Groups": groups, "Synthesis": synthesis, "Search": search}
        )
        self.groups = groups
        self.explore, self.spread, self.synthesis, self.search = explore, spread, synthesis, search
        explore.kinds.changed.connect(spread.follow_kind)
        spread.kinds.changed.connect(explore.follow_kind)
