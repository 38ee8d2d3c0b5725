"""The Modes view's pages."""

from __future__ import annotations

from annotator.qt import QtGui
from annotator.viewers.modes.explore import ExplorePage
from annotator.viewers.modes.frame_pages import SearchPage, SynthesisPage
from annotator.viewers.modes.groups import GroupsPage
from annotator.viewers.modes.scores import ScoresPage
from annotator.viewers.modes.source import ModeSource
from annotator.viewers.parts.pages import PagedView
from annotator.workflows import Workflows


class ModesView(PagedView):
    """Groups is left out until it is asked for, or the set has attributes or measurements."""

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
        self._workflows, self._groups_tab = workflows, list(self.pages).index("Groups")
        self.tabs.setTabVisible(self._groups_tab, False)

    def show_groups(self) -> None:
        self._offer_groups()
        self.tabs.setCurrentIndex(self._groups_tab)

    def showEvent(self, event: QtGui.QShowEvent | None) -> None:
        if self._workflows.document.snapshot.attribute_names or self._workflows.measuring.measurements:
            self._offer_groups()

    def _offer_groups(self) -> None:
        if not self.tabs.isTabVisible(self._groups_tab):
            self.tabs.setTabVisible(self._groups_tab, True)
            self.tabs.updateGeometry()  # Qt leaves the bar as narrow as it was
