"""The page of shape analysis: a scatter by group, and a change of shape as a grid, vectors or an image."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from aamcore import evaluation, media, morphometry
from aamcore.evaluation import Plot
from aamcore.morphometry import MeanImage, ShapeAnalysis, Variable
from aamcore.support.arrays import Image, Points
from aamcore.support.progress import Progress
from annotator import theme
from annotator.qt import Qt, QtWidgets
from annotator.theme.chart import Chart
from annotator.theme.files import ask_to_save
from annotator.viewers.modes.changes import Change, changes_of
from annotator.viewers.parts.cards import Card, Choice, draw_plot, export_button
from annotator.viewers.parts.choosers import chooser, refill
from annotator.viewers.parts.figure import Figure, FigureView
from annotator.viewers.parts.pages import Page
from annotator.workflows import Workflows

_STYLES = {
    "grid": "A thin-plate-spline grid",
    "vectors": "An arrow for each point",
    "image": "The mean image, bent to this shape",
}
_STEPS = 60
_PREVIEW_SIDE = 560
"""The mean image is this small on the page, so that it follows the slider. It is saved at full size."""
_FIGURES, _TABLES = {".svg": "SVG drawing", ".png": "PNG image"}, {".csv": "CSV table"}


class GroupsPage(Page):
    """It reads the labels, and needs no model."""

    def __init__(self, workflows: Workflows) -> None:
        super().__init__(workflows, "grid")
        self.analysis: ShapeAnalysis | None = None
        self._snapshot = self.document.snapshot
        self._changes: dict[str, Callable[[], Change]] = {}
        self._change: Change | None = None
        self._means: dict[bytes, MeanImage] = {}
        self._is_behind = False
        self._averaging: object = None
        self.scatter, self.grid, self.picture = Chart(), Chart(), FigureView()
        self.across, self.up, self.by = chooser("Mode across"), chooser("Mode up"), chooser("Colour by")
        self.shown, self.style_choice = chooser("Change to show"), Choice(_STYLES, "grid")
        self.slider, self._value = QtWidgets.QSlider(Qt.Orientation.Horizontal), theme.Label()
        self.slider.setRange(0, _STEPS)
        self.slider.setAccessibleName("How far")
        self._value.setMinimumWidth(70)
        self.sliding = QtWidgets.QCheckBox("Slide semilandmarks")
        self.sliding.setToolTip("By least bending energy, for this analysis only. No label moves.")
        self.remarks = theme.Label(role="muted", wrap=True)
        self.export = export_button(
            {
                "Scatter as SVG or PNG…": lambda: self._save_plot("scatter", self._scatter_plot()),
                "Grid or vectors as SVG or PNG…": lambda: self._save_plot("change", self._change_plot()),
                "Image, with its surroundings…": partial(self._save_image, transparent=False),
                "Image, with a transparent edge…": partial(self._save_image, transparent=True),
                "Scores as CSV…": lambda: self._save_table("scores", self._analysis.write_scores),
                "Procrustes coordinates as CSV…": lambda: self._save_table(
                    "procrustes", self._analysis.write_coordinates
                ),
            },
            self,
        )
        self.controls.setLayout(theme.row(None, self.sliding, self.export, gap=2 * theme.GAP))
        self._stage = QtWidgets.QStackedWidget()
        self._stage.addWidget(self.grid)
        self._stage.addWidget(self.picture)
        for each in self.scatter, self._stage:
            each.setSizePolicy(QtWidgets.QSizePolicy.Policy.Ignored, QtWidgets.QSizePolicy.Policy.Expanding)
        axes = theme.row(self.across, self.up, theme.Label("Colour by"), self.by, None)
        change = theme.row(self.shown, None, self.style_choice), self._stage, theme.row(self.slider, self._value)
        layout = theme.row(Card("Specimens", axes, self.scatter, self.remarks), Card("Change of shape", *change))
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.content.setLayout(layout)

        self.document.examples_changed.connect(self.invalidate)
        self.sliding.toggled.connect(self.invalidate)
        self.across.activated.connect(self._draw_scatter)
        self.up.activated.connect(self._draw_scatter)
        self.by.activated.connect(self._regroup)
        self.shown.activated.connect(self._choose_change)
        self.style_choice.changed.connect(self._draw_change)
        self.slider.valueChanged.connect(self._draw_change)
        self.scatter.picked.connect(lambda row: self.open_image(self._analysis.names[row]))

    def refresh(self) -> None:
        snapshot, sliding = self.document.snapshot, self.sliding.isChecked()
        self.sliding.setVisible(bool(snapshot.scheme and len(snapshot.scheme.sliders)))

        def receive(analysis: ShapeAnalysis) -> None:
            self.analysis, self._snapshot, self._means = analysis, snapshot, {}
            if not len(analysis.pca):
                self.say("No modes yet", "The labels all have the same shape.")
                return
            titles = [analysis.mode_title(mode) for mode in range(len(analysis.pca))]
            refill(self.across, titles)
            refill(self.up, titles, usual=1)
            refill(self.by, ["Nothing", *analysis.variables], usual=int(bool(snapshot.attribute_names)))
            counts = f"{len(analysis.keys):,} specimens. Click a dot to open its image."
            self.remarks.setText(" ".join([counts, *analysis.remarks]))
            self.show_content()
            self._regroup()

        self.compute(
            "Aligning the labels", lambda p: morphometry.analyse(snapshot, sliding=sliding, progress=p), receive
        )

    @property
    def _analysis(self) -> ShapeAnalysis:
        assert self.analysis is not None
        return self.analysis

    @property
    def _variable(self) -> Variable | None:
        return self._analysis.variable(self.by.currentText()) if self.by.currentIndex() else None

    def _regroup(self) -> None:
        self._changes = changes_of(self._analysis, self._variable)
        refill(self.shown, list(self._changes))
        self._draw_scatter()
        self._choose_change()

    def _scatter_plot(self) -> Plot:
        scores = self._analysis.scores[:, [self.across.currentIndex(), self.up.currentIndex()]]
        return morphometry.scatter_plot(scores, self.across.currentText(), self.up.currentText(), self._variable)

    def _draw_scatter(self) -> None:
        draw_plot(self.scatter, self._scatter_plot())
        scores = self._analysis.scores
        self.scatter.aim(scores[:, self.across.currentIndex()], scores[:, self.up.currentIndex()], self._analysis.names)

    def _choose_change(self) -> None:
        self._change = change = self._changes[self.shown.currentText()]()
        self.slider.setValue(round(float(np.interp(change.usual, change.limits, (0, _STEPS)))))
        self._draw_change()

    def _state(self) -> tuple[Change, str, Points]:
        """The change, the slider's value in words, and the shape there."""
        assert self._change is not None
        value = float(np.interp(self.slider.value(), (0, _STEPS), self._change.limits))
        return self._change, self._change.wording.format(value), self._change.shape_at(value)

    def _change_plot(self) -> Plot:
        (change, value, shape), as_vectors = self._state(), self.style_choice.value == "vectors"
        title, scheme = f"{self.shown.currentText()}, {value}", self._analysis.scheme
        return morphometry.deformation_plot(title, change.start, shape, scheme, grid=not as_vectors, vectors=as_vectors)

    def _draw_change(self) -> None:
        change, value, shape = self._state()
        self._value.setText(value)
        self._stage.setCurrentWidget(self.picture if self.style_choice.value == "image" else self.grid)
        members = b"" if change.members is None else change.members.tobytes()
        if self.style_choice.value != "image":
            draw_plot(self.grid, self._change_plot())
            ends = np.vstack([change.start, *map(change.shape_at, change.limits)]) * [1, -1]
            (left, bottom), (right, top) = ends.min(axis=0), ends.max(axis=0)
            room = 0.15 * max(right - left, top - bottom)  # the view stays still while the slider moves
            self.grid.set_range((left - room, right + room), (bottom - room, top + room))
        elif mean := self._means.get(members):
            self._bend(mean, shape)
        elif self._averaging != (self.analysis, members) or not self.workflows.job("mean"):
            self._averaging = self.analysis, members
            means, work = self._means, partial(self._averager(change), longest_side=_PREVIEW_SIDE)
            self.picture.show_figure(None)
            self.workflows.run("mean", "Averaging", work, partial(self._take_mean, means, members))

    def _bend(self, mean: MeanImage, shape: Points) -> None:
        """One picture at a time is made in the background, and then the one for where the slider has got to."""

        def show(picture: Image) -> None:
            self.picture.show_figure(Figure(picture))
            if self._is_behind:
                self._draw_change()

        self._is_behind = self.workflows.job("bend") is not None
        if not self._is_behind:
            self.workflows.run("bend", "Bending the mean", lambda _: mean.picture(shape), show, quiet=True)

    def _take_mean(self, means: dict[bytes, MeanImage], members: bytes, mean: MeanImage) -> None:
        means[members] = mean
        self._draw_change()

    def _averager(self, change: Change) -> Callable[..., MeanImage]:
        analysis, snapshot = self._analysis, self._snapshot

        def average(progress: Progress, **options: int) -> MeanImage:
            return morphometry.mean_image(analysis.examples(snapshot, change.members), progress, **options)

        return average

    def _save_plot(self, name: str, plot: Plot) -> None:
        self._offer(name, _FIGURES, lambda path, _: evaluation.write_plots(path, [plot]))

    def _save_table(self, name: str, write: Callable[[Path], None]) -> None:
        self._offer(name, _TABLES, lambda path, _: write(path))

    def _save_image(self, *, transparent: bool) -> None:
        change, _, shape = self._state()
        average = self._averager(change)

        def write(path: Path, progress: Progress) -> None:
            media.write_image(path, average(progress).picture(shape, transparent=transparent))

        self._offer("mean", {".png": "PNG image"}, write)

    def _offer(self, name: str, kinds: dict[str, str], write: Callable[[Path, Progress], None]) -> None:
        ask_to_save(self, f"Save the {name}", name, kinds, lambda path: self.save(name, path, partial(write, path)))
