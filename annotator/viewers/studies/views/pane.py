"""What the panes that apply the models to some footage have in common."""

from __future__ import annotations

from aamcore import views
from aamcore.support.arrays import Image
from annotator.jobs import FrameLoader
from annotator.qt import QtWidgets
from annotator.viewers.parts.cards import Choice
from annotator.viewers.parts.pages import Page
from annotator.workflows import Workflows

OWN, SAMPLE = "this set", "sample turn"


class VideoPane(Page):
    """It starts afresh when the models change, and at each click on a choice of footage."""

    def __init__(self, workflows: Workflows, *remedies: QtWidgets.QWidget) -> None:
        super().__init__(workflows, "rotate-3d-variant", *remedies)
        self.study = workflows.views
        self.source = Choice({OWN: "The frames of the open set", SAMPLE: "A person whom the sample heads lack"}, OWN)
        self._begun: tuple[views.Views, FrameLoader] | None = None
        self.source.changed.connect(self._begin)
        self.study.changed.connect(self.invalidate)

    def begin(self, models: views.Views, footage: FrameLoader) -> None:
        raise NotImplementedError

    def show_frame(self, index: int, image: Image) -> None:
        """The footage has the frame that was requested."""
        raise NotImplementedError

    def prefers_sample(self) -> bool:
        return self.study.of_sample

    @property
    def footage(self) -> FrameLoader:
        return self.study.footage(sample=self.source.value == SAMPLE)

    def refresh(self) -> None:
        models = self.study.models
        if models is None and self.study.busy:
            self.say("Building the models…", "Esc stops it.")
        elif models is None:
            self.say(
                "View-based models",
                "Three models, two of them also mirrored, follow a head from profile to profile. They tell its angle, "
                "and show it from another. They learn from labels that each have a person and an angle.",
            )
        elif self._begun is None or self._begun[0] is not models:
            self._begin(SAMPLE if self.prefers_sample() else OWN)
        else:
            self.show_content()

    def _begin(self, source: str) -> None:
        models = self.study.models
        assert models
        if self._begun:
            self._begun[1].loaded.disconnect(self._loaded)
            self._begun[1].failed.disconnect(self._failed)
        self.source.value = source
        self.source.buttons[source].setChecked(True)
        self._begun = models, self.footage
        self.footage.loaded.connect(self._loaded)
        self.footage.failed.connect(self._failed)
        self.show_content()
        self.begin(*self._begun)

    def _loaded(self, index: int, image: Image) -> None:
        if self.isVisible():
            self.show_frame(index, image)

    def _failed(self, _index: int, why: str) -> None:
        if self.isVisible():
            self.document.say(why)
