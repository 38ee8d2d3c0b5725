"""New views of the person in one frame, under an angle slider."""

from __future__ import annotations

import math
from pathlib import Path

from aamcore import views
from aamcore.support.arrays import Image
from annotator import theme
from annotator.jobs import FrameLoader
from annotator.qt import Qt, QtWidgets
from annotator.theme.files import ask_to_save
from annotator.viewers.parts.cards import Card
from annotator.viewers.parts.figure import Figure, FigureView
from annotator.viewers.parts.playback import Playback
from annotator.viewers.studies.views.pane import OWN, VideoPane
from annotator.workflows import Workflows

_DEGREES_A_SECOND = 45
_SIZE = 360, 440


class PredictPane(VideoPane):
    def __init__(self, workflows: Workflows, *remedies: QtWidgets.QWidget) -> None:
        super().__init__(workflows, *remedies)
        self.predictor: views.Predictor | None = None
        self._least = 0
        self.given, self.predicted, self.mean = FigureView(zoomable=True), FigureView(), FigureView()
        self.frame = QtWidgets.QSlider(Qt.Orientation.Horizontal)
        self.frame.setAccessibleName("Frame")
        self.frame.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.turning = Playback(_DEGREES_A_SECOND)
        self.turning.slider.setAccessibleName("Angle")
        self.turning.readout.setFixedWidth(self.fontMetrics().horizontalAdvance("−120° "))
        self.turning.readout.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.note, self._name = theme.ElidedLabel(role="muted"), theme.ElidedLabel(role="muted")
        self._saving = theme.icon_button("tray-arrow-down", "Save the turn as a movie or a picture", self._save)
        given = Card("Picture", self.given, self.frame, self._name, controls=[self.source])
        pair = theme.row(self.predicted, self.mean)
        titles = theme.row(theme.Label("This person"), theme.Label("The mean person"))
        layout = theme.row(given, Card("New view", titles, pair, self.turning, self.note, controls=[self._saving]))
        layout.setStretch(0, 1)
        layout.setStretch(1, 2)
        self.content.setLayout(layout)
        self.frame.valueChanged.connect(lambda index: self.footage.request(index))
        self.turning.moved.connect(self._show_angle)

    @property
    def angle(self) -> int:
        return self._least + self.turning.step

    def begin(self, models: views.Views, footage: FrameLoader) -> None:
        self._forget("Looking for the object…")
        low, high = models.span
        self._least = math.floor(low)
        self.turning.set_steps(math.ceil(high) - self._least + 1)
        self.turning.slider.setValue(round(0.75 * self.turning.slider.maximum()))
        self.frame.setRange(0, len(footage.frames) - 1)
        self.frame.setValue(self.document.index if self.source.value == OWN else len(footage.frames) // 2)
        footage.request(self.frame.value())

    def show_frame(self, index: int, image: Image) -> None:
        models = self.study.models
        assert models
        label = self.document.labels.label(index) if self.source.value == OWN else None

        def work(_: object) -> views.Predictor:
            known = label is not None and models.knows(label.scheme) and not math.isnan(models.angle_of(label))
            found = views.ViewFit.of_label(models, image, label) if label and known else views.locate(models, image)
            predictor = views.Predictor(models, found)
            for view in models:  # builds what the slider will need
                predictor.at(sum(view.span) / 2).render(_SIZE)
            return predictor

        def show(predictor: views.Predictor) -> None:
            found = predictor.view_fit
            if found.fit.lost:
                self._forget("None of the views finds the object in this picture. Choose another.")
                return
            self.predictor = predictor
            self._saving.setEnabled(True)
            self.given.show_figure(Figure(image, found.shape))
            self._name.setText(f"{name} is at {round(found.angle)}°")
            self._show_angle()

        name = self.footage.frames.name(index)
        self._name.setText(name)
        self.given.show_figure(Figure(image))
        self.compute("Finding the view", work, show)

    def toggle_playing(self) -> None:
        if self.predictor:
            self.turning.toggle()

    def _forget(self, why: str) -> None:
        self.predictor = None
        self.turning.pause()
        self._saving.setEnabled(False)
        self.predicted.show_figure(None)
        self.mean.show_figure(None)
        self.note.setText(why)

    def _show_angle(self) -> None:
        self.turning.readout.setText(f"{self.angle}°")
        if predictor := self.predictor:
            new, old = predictor.at(self.angle), predictor.view_fit.view
            self.predicted.show_figure(Figure(new.render(_SIZE)))
            self.mean.show_figure(Figure(views.mean_view(predictor.views, self.angle).render(_SIZE)))
            if new.view.source is old.source:
                self.note.setText(f"Within the {old.source.name} model.")
            else:
                self.note.setText(f"Across models: from the {old.source.name} to the {new.view.source.name}.")

    def _save(self) -> None:
        predictor = self.predictor
        assert predictor

        def save(path: Path) -> None:
            self.save("the new views", path, lambda progress: views.write_new_views(path, predictor, None, progress))

        kinds = {".mp4": "MP4 movie", ".gif": "GIF animation", ".png": "PNG image, side by side"}
        ask_to_save(self, "Save the new views", "new-views", kinds, save)
