"""Which search fits the model to an image."""

from __future__ import annotations

import aamcore.fitting
from annotator import theme
from annotator.qt import Qt, QtWidgets
from annotator.theme.wheel import pass_wheel
from annotator.workflows import Workflows


class SearchChoice(QtWidgets.QWidget):
    def __init__(self, workflows: Workflows) -> None:
        super().__init__()
        self._proposals = workflows.proposals
        self.method, self.measure, self.tuning = (QtWidgets.QComboBox() for _ in range(3))
        self.method.addItems(["Feature patches (default)", "Classic AAM search"])
        self.method.setAccessibleName("Search")
        self.method.setToolTip("Makes the proposals. The classic search is slower, and needs more labels.")
        self._options = QtWidgets.QWidget()
        form = QtWidgets.QFormLayout(self._options)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Measure", self.measure)
        form.addRow("Fine tuning", self.tuning)
        self._options.hide()
        for box in self.method, self.measure, self.tuning:
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            pass_wheel(box)
            box.activated.connect(self._choose)
        self.setLayout(theme.column(theme.SectionHeader("Search"), self.method, self._options, gap=theme.GAP // 2))

    def _choose(self) -> None:
        classic = self.method.currentIndex() == 1
        self._options.setVisible(classic)
        if not self.measure.count():  # Start-up does not wait for the classic search to be imported.
            for box, names in (
                (self.measure, aamcore.fitting.SIMILARITY_MEASURES),
                (self.tuning, aamcore.fitting.TUNINGS),
            ):
                box.addItems(name.replace("-", " ").capitalize().replace("Bfgs", "BFGS") for name in names)
        measure = aamcore.fitting.SIMILARITY_MEASURES[self.measure.currentIndex()]
        self._proposals.set_search(
            aamcore.fitting.ClassicSearch(measure=measure, tuning=self.tuning.currentIndex()) if classic else None
        )
