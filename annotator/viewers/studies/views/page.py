"""View-based models: the labels' angles, tracking through a turn, and new views of a person."""

from __future__ import annotations

import numpy as np

from aamcore import views
from annotator import theme
from annotator.qt import QtWidgets
from annotator.theme.files import ask_to_open, ask_to_save
from annotator.viewers.parts.cards import Choice
from annotator.viewers.parts.pages import Page
from annotator.viewers.studies.page import StudyPage
from annotator.viewers.studies.views.labels import LabelsPane
from annotator.viewers.studies.views.predicting import PredictPane
from annotator.viewers.studies.views.tracking import TrackPane
from annotator.workflows import Workflows

_PANES = {
    "labels": "Give each label a person and an angle, and build the models",
    "track": "Follow a turn, changing models on the way",
    "predict": "See the person in one picture from another angle",
}


class ViewsPage(StudyPage):
    def __init__(self, workflows: Workflows) -> None:
        super().__init__(workflows, "rotate-3d-variant")
        self._study = study = workflows.views
        self.choice = Choice(_PANES, "predict")
        self.labels = LabelsPane(workflows)
        self.track, self.predict = TrackPane(workflows, *self._remedies()), PredictPane(workflows, *self._remedies())
        self._panes: dict[str, Page] = {"labels": self.labels, "track": self.track, "predict": self.predict}
        self._shown = QtWidgets.QStackedLayout(self.content)
        for pane in self._panes.values():
            self._shown.addWidget(pane)
            pane.open_requested.connect(self.open_requested)
        self._summary = theme.ElidedLabel(role="muted")
        self.menu = QtWidgets.QMenu(self)
        self.menu.addAction("Build from this set's labels", study.build)
        self.menu.addAction("Build from the sample heads", study.build_sample)
        self.menu.addSeparator()
        self.menu.addAction("Load…", self._load)
        self._saving = QtWidgets.QAction("Save…", self.menu)
        self._saving.triggered.connect(self._save)
        self.menu.addAction(self._saving)
        models = theme.button(
            "Models", lambda: self.menu.popup(models.mapToGlobal(models.rect().bottomLeft())), "rotate-3d-variant"
        )
        self.controls.setLayout(theme.row(None, self._summary, self.choice, models, gap=2 * theme.GAP))
        self.choice.changed.connect(self.invalidate)
        study.changed.connect(self.invalidate)
        study.angles_changed.connect(self._show_curve)

    def refresh(self) -> None:
        models = self._study.models
        self._summary.setText(f"{len(models)} views, from {self._study.origin}" if models else "")
        self._saving.setEnabled(models is not None)
        self._shown.setCurrentWidget(self._panes[self.choice.value])
        self.show_content()

    def toggle_playing(self) -> None:
        self._panes[self.choice.value].toggle_playing()

    def _remedies(self) -> list[QtWidgets.QWidget]:
        return [
            theme.button("Try the sample heads", self._study.build_sample, primary=True),
            theme.button("Use this set", self.choice.buttons["labels"].click),
            theme.button("Load…", self._load),
        ]

    def _load(self) -> None:
        ask_to_open(self, "Load view-based models", "Views", [views.VIEWS_SUFFIX], self._study.load)

    def _save(self) -> None:
        ask_to_save(self, "Save the view-based models", "models", {views.VIEWS_SUFFIX: "Views"}, self._study.save)

    def _show_curve(self) -> None:
        angles = self._study.angles
        self.curve_changed.emit("Angle (degrees)", angles.copy() if np.isfinite(angles).any() else None)
