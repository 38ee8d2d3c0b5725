"""A network's reconstruction as its wavelets are added, one by one."""

from __future__ import annotations

import numpy as np

from aamcore import wavelets
from annotator import theme
from annotator.qt import Qt, QtWidgets
from annotator.theme.chart import Chart
from annotator.viewers.parts.cards import Card
from annotator.viewers.parts.figure import Figure, FigureView
from annotator.viewers.parts.playback import Playback
from annotator.viewers.parts.saving import offer_figure

_WAVELETS_A_SECOND = 8


class GrowthCard(Card):
    def __init__(self) -> None:
        save = theme.icon_button("tray-arrow-down", "Save as PNG or SVG", lambda: offer_figure(self, "wavelets"))
        self.template, self.reconstruction, self.newest = FigureView(), FigureView(), FigureView()
        self.caption, self.playback = theme.ElidedLabel(role="muted"), Playback(_WAVELETS_A_SECOND)
        self.chart = Chart("wavelets", "variance explained (%)", whole_x=True)
        self.chart.setSizePolicy(QtWidgets.QSizePolicy.Policy.Expanding, QtWidgets.QSizePolicy.Policy.Ignored)
        pictures = QtWidgets.QGridLayout()
        views = {
            "The region": self.template,
            "Its reconstruction": self.reconstruction,
            "The newest wavelet": self.newest,
        }
        for place, (title, view) in enumerate(views.items()):
            pictures.addWidget(theme.Label(title), 0, place, Qt.AlignmentFlag.AlignHCenter)
            pictures.addWidget(view, 1, place)
            pictures.setColumnStretch(place, 1)
        parts = theme.column(pictures, self.playback, self.caption, self.chart)
        parts.setStretch(0, 1)
        parts.setStretch(3, 1)
        super().__init__("Reconstruction", parts, controls=[save])
        self._gallery: wavelets.NetworkPictures | None = None
        self._explained = np.empty(0)
        self.playback.slider.setAccessibleName("Wavelets in the reconstruction")
        self.playback.moved.connect(self._show_step)

    def show_network(self, gallery: wavelets.NetworkPictures, count: int) -> None:
        """Starting with that many of its wavelets."""
        self._gallery, self._explained = gallery, 100 * gallery.network.explained()
        self.template.show_figure(Figure(gallery.template()))
        self.chart.clear()
        self.chart.line(np.arange(len(gallery.network)) + 1, self._explained)
        self.chart.set_range(y=(0, 100))
        self.playback.set_steps(len(gallery.network))
        self.playback.slider.setValue(count - 1)
        self._show_step(count - 1)

    def _show_step(self, step: int) -> None:
        assert self._gallery
        count = step + 1
        self.reconstruction.show_figure(Figure(self._gallery.reconstruction(count)))
        self.newest.show_figure(Figure(self._gallery.newest(count)))
        self.caption.setText(f"N = {count} explains {self._explained[step]:.1f}% of the variance, shading aside.")
        self.chart.set_cursor(count)
