"""The pages about the current frame: the model's synthesis of it, and its search step by step."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from aamcore.evaluation import DIFFERENCE_GAIN, Replay, Synthesis, replay_search, synthesise_image
from aamcore.model import Model
from aamcore.shapes import Shape
from aamcore.support.arrays import Image
from annotator import theme
from annotator.qt import Qt, QtWidgets
from annotator.theme.chart import Chart
from annotator.viewers.parts.cards import Card, Choice, export_button
from annotator.viewers.parts.figure import Figure, FigureView
from annotator.viewers.parts.pages import Page
from annotator.viewers.parts.playback import Playback
from annotator.viewers.parts.saving import offer_figure
from annotator.workflows import Workflows

_STEPS_A_SECOND = 6
_STARTS = {
    "unaided": "Let the search find the object by itself",
    "displaced": "Start from the mean shape, a little off this frame's shape. Click again for another start.",
}


class _FramePage(Page):
    def __init__(self, workflows: Workflows, icon: str) -> None:
        super().__init__(workflows, icon)
        self._name = theme.ElidedLabel(cut=Qt.TextElideMode.ElideLeft)
        self._name.setMaximumWidth(260)
        self.earlier = theme.icon_button("chevron-left", "Previous frame", lambda: self.document.step(-1))
        self.later = theme.icon_button("chevron-right", "Next frame", lambda: self.document.step(1))
        self.stepper = theme.row(self.earlier, self._name, self.later, gap=2)
        for signal in self.document.model_changed, self.document.image_changed, self.document.shown_changed:
            signal.connect(self.invalidate)

    def present(self, model: Model, image: Image, shape: Shape | None) -> None:
        """`shape` is the frame's, if it has one that the model can read."""
        raise NotImplementedError

    def refresh(self) -> None:
        document = self.document
        self._name.setText(document.frames.name(document.index))
        if document.model is None:
            self.say_no_model()
        elif document.image is not None:
            shape = document.shown.shape if document.shown else None
            fits = shape and shape.scheme.layout == document.model.scheme.layout and shape.present.any()
            self.present(document.model, document.image, shape if fits else None)
        else:
            self.stop()
            if problem := document.labels.problem(document.index):
                self.say("This frame cannot be read", problem)

    def familiarity(self, model: Model) -> str:
        name = self.document.frames.name(self.document.index)
        if any(exemplar.name == name and not exemplar.inherited for exemplar in model.exemplars):
            return "The model was trained on this image, so it does better here than on a new one."
        return "The model has not seen this image."


class SynthesisPage(_FramePage):
    def __init__(self, workflows: Workflows) -> None:
        super().__init__(workflows, "compare")
        self.views = [FigureView() for _ in range(3)]
        self.note = theme.Label(role="muted", wrap=True)
        titles = "Image", "The model's synthesis", f"Difference × {DIFFERENCE_GAIN}"
        figure = QtWidgets.QWidget()
        figure.setLayout(theme.row(*(Card(title, view) for title, view in zip(titles, self.views, strict=True))))
        self.export = export_button({"The three as PNG or SVG…": lambda: offer_figure(figure, "synthesis")}, self)
        self.controls.setLayout(theme.row(None, self.stepper, self.export, gap=2 * theme.GAP))
        self.content.setLayout(theme.column(figure, self.note))

    def present(self, model: Model, image: Image, shape: Shape | None) -> None:
        if shape is None:
            self.stop()
            self.say("No shape on this frame", "Go to a frame that has a label or a proposal, or press F to fit one.")
            return
        note = self.familiarity(model)
        self.compute(
            "Synthesising", lambda _: synthesise_image(model, image, shape), lambda made: self._show(made, note)
        )

    def _show(self, made: Synthesis, note: str) -> None:
        for view, image in zip(self.views, (made.image, made.synthesis, made.difference), strict=True):
            view.show_figure(Figure(image))
        self.note.setText(f"Inside the shape they differ by {made.error:.1f} of 255 levels (RMS). {note}")
        self.show_content()


class SearchPage(_FramePage):
    def __init__(self, workflows: Workflows) -> None:
        super().__init__(workflows, "target")
        self.replay: Replay | None = None
        self._seed, self._scene = 0, Figure(np.zeros((1, 1), np.uint8))
        self.view, self.chart = FigureView(zoomable=True), Chart(whole_x=True)
        self.playback = Playback(_STEPS_A_SECOND, looping=False)
        self.start, self.note = Choice(_STARTS, "displaced"), theme.Label(role="muted", wrap=True)
        self.export = export_button({"This step as PNG or SVG…": lambda: offer_figure(self.view, "search step")}, self)
        self.controls.setLayout(theme.row(None, self.start, self.stepper, self.export, gap=2 * theme.GAP))
        self.chart.setSizePolicy(QtWidgets.QSizePolicy.Policy.Expanding, QtWidgets.QSizePolicy.Policy.Expanding)
        self._card = Card("", self.view, self.playback)
        layout = theme.row(self._card, Card("Convergence", self.chart, self.note))
        layout.setStretch(0, 2)
        layout.setStretch(1, 1)
        self.content.setLayout(layout)
        self.playback.moved.connect(self._show_step)
        self.chart.picked.connect(self.playback.slider.setValue)
        self.start.changed.connect(self._restart)
        workflows.proposals.search_changed.connect(self.invalidate)

    def present(self, model: Model, image: Image, shape: Shape | None) -> None:
        search, note = self.workflows.proposals.search, self.familiarity(model)
        seed = self._seed if self.start.value == "displaced" else None

        def show(replay: Replay) -> None:
            self.replay = replay
            reached = np.vstack([replay.steps[0], replay.steps[-1], *([shape.points] if shape else [])])
            self._scene = Figure(image, Shape(replay.steps[0], model.scheme), shape, focus=reached)
            self._card.set_title(f"The {'default' if search is None else 'classic'} search")
            ghost = "The search is blue, and this frame's shape pink. " if shape else ""
            self.note.setText(f"{ghost}{note} Choose the search in the Model panel.")
            self._chart(replay, "this frame's shape" if shape else "the answer")

        self.compute(
            "Searching",
            lambda job: replay_search(model, image, shape, displace=seed, search=search, progress=job),
            show,
        )

    def toggle_playing(self) -> None:
        if self.has_content:
            self.playback.toggle()

    def _restart(self) -> None:
        self._seed += 1
        self.invalidate()

    def _chart(self, replay: Replay, goal: str) -> None:
        steps = np.arange(len(replay.steps))
        self.chart.clear()
        self.chart.set_labels("step", f"mean distance to {goal} (px)")
        self.chart.line(steps, replay.distances)
        self.chart.dots(steps, replay.distances, tips=[f"{distance:.2f} px" for distance in replay.distances])
        self.chart.set_range(y=(0, 1.05 * float(replay.distances.max()) or 1))
        self.view.show_figure(self._scene)
        self.playback.set_steps(len(steps))
        self._show_step(0)
        self.show_content()
        if self.isVisible():
            self.playback.toggle()

    def _show_step(self, step: int) -> None:
        if self.replay and self._scene.shape:
            shape = self._scene.shape.with_points(self.replay.steps[step])
            self.view.show_figure(replace(self._scene, shape=shape), keep_zoom=True)
            self.chart.set_cursor(step)
            self.playback.readout.setText(f"Step {step} of {len(self.replay.steps) - 1}")
