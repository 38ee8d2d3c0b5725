"""The Label view: lays out the frames, the canvas, the timeline and the panels."""

from __future__ import annotations

from functools import partial

from annotator import dialogs, theme
from annotator.canvas import Canvas
from annotator.panels import DisplayPanel, ModelPanel, PointsPanel, ReferenceInset, ThumbnailsPanel, TracksPanel
from annotator.panels.clips import ClipsPanel
from annotator.panels.measurements import MeasurementsPanel
from annotator.qt import Qt, QtCore, QtWidgets
from annotator.settings import Setting
from annotator.shell.frame_bar import FrameBar
from annotator.shell.hints import next_step
from annotator.shell.keymap import Keymap
from annotator.timeline import Timeline
from annotator.timeline.measurement_plot import MeasurementPlot
from annotator.workflows import Workflows

PANEL_WIDTHS = Setting("panel_widths", [204, 290])


class LabelView(QtWidgets.QWidget):
    def __init__(self, workflows: Workflows, keymap: Keymap) -> None:
        super().__init__()
        self._workflows = workflows
        self.canvas = Canvas(workflows)
        self.thumbnails = ThumbnailsPanel(workflows)
        self.timeline = Timeline(workflows, keymap.button)
        self.frame_bar = FrameBar(workflows.document, keymap)
        self.points_panel, self.model_panel = PointsPanel(workflows, self.canvas), ModelPanel(workflows)
        self.tracks_panel = TracksPanel(self.canvas, self)
        for panel in self.points_panel, self.tracks_panel:
            panel.command_requested.connect(lambda name: keymap[name].trigger())
        self.setFocusProxy(self.canvas)

        self.panels = QtWidgets.QTabWidget()
        self.panels.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.panels.addTab(_padded(self.tracks_panel, self.points_panel, ReferenceInset(workflows)), "Points")
        self.panels.addTab(self.model_panel, "Model")
        self.panels.addTab(_padded(DisplayPanel(self.canvas)), "Display")
        self.measurements = MeasurementsPanel(workflows)
        self.measurements.export_requested.connect(partial(dialogs.open_measurement_export, self, workflows))
        self.panels.addTab(self.measurements, "Measure")
        self.measurement_plot = MeasurementPlot(workflows, self.timeline.scrubber)
        workflows.measuring.redefined.connect(self._offer_measurements)
        self._offer_measurements()

        self.clips = ClipsPanel(workflows) if workflows.clips.several else None
        self._inner = _splitter(
            _stacked(self.clips, theme.rule(), self.thumbnails) if self.clips else self.thumbnails,
            _stacked(self.frame_bar, self.canvas),
            stretched=1,
        )
        work = _stacked(self._inner, theme.rule(), self.timeline, self.measurement_plot)
        self._outer = _splitter(work, self.panels, stretched=0)
        left, right = PANEL_WIDTHS.get()
        self._inner.setSizes([left, 1])
        self._outer.setSizes([1, right])
        for splitter in self._inner, self._outer:
            splitter.splitterMoved.connect(self._remember_widths)
        self.setLayout(theme.row(self._outer))

    def show_hint(self) -> None:
        self.frame_bar.hint.say(next_step(self._workflows, self.canvas.editor, self.timeline.player.playing))

    def _offer_measurements(self) -> None:
        self.panels.setTabVisible(self.panels.indexOf(self.measurements), bool(self._workflows.measuring.measurements))

    def _remember_widths(self) -> None:
        PANEL_WIDTHS.set([self.thumbnails.width(), self.panels.width()])

    def hideEvent(self, event: QtCore.QEvent | None) -> None:
        self.timeline.player.pause()


def _stacked(*parts: QtWidgets.QWidget) -> QtWidgets.QWidget:
    widget = QtWidgets.QWidget()
    widget.setLayout(theme.column(*parts, gap=0))
    return widget


def _padded(*parts: QtWidgets.QWidget) -> QtWidgets.QWidget:
    widget = QtWidgets.QWidget()
    widget.setLayout(theme.column(*parts, margin=theme.MARGIN))
    return widget


def _splitter(left: QtWidgets.QWidget, right: QtWidgets.QWidget, stretched: int) -> QtWidgets.QSplitter:
    splitter = QtWidgets.QSplitter()
    splitter.addWidget(left)
    splitter.addWidget(right)
    splitter.setStretchFactor(stretched, 1)
    splitter.setChildrenCollapsible(False)
    splitter.setHandleWidth(1)
    return splitter
