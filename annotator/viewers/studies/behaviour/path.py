"""The video's path along its first two principal axes, with its nodes and groups."""

from __future__ import annotations

import numpy as np

from aamcore.behaviour import Behaviour
from annotator import theme
from annotator.qt import QtWidgets, Signal
from annotator.theme.chart import Chart
from annotator.viewers.parts.cards import Card
from annotator.viewers.parts.saving import offer_figure

_MOST_DRAWN = 5000


class PathCard(Card):
    group_picked = Signal(int)

    def __init__(self) -> None:
        chart = Chart("first axis", "second axis")
        chart.setSizePolicy(QtWidgets.QSizePolicy.Policy.Expanding, QtWidgets.QSizePolicy.Policy.Expanding)
        note = "Dots are nodes, in the colour of the group that starts there. Click one to draw and play that group."
        save = theme.icon_button("tray-arrow-down", "Save as PNG or SVG", lambda: offer_figure(chart, "path"))
        super().__init__("Path through the parameters", chart, theme.Label(note, "muted", wrap=True), controls=[save])
        self.chart, self._symbols = chart, list[int]()
        chart.picked.connect(lambda place: self.group_picked.emit(self._symbols[place]))

    def draw(self, behaviour: Behaviour, group: int) -> None:
        places, self._symbols = behaviour.trajectory.places, behaviour.symbols.tolist()
        plane = np.column_stack([places[:, :2], np.zeros(len(places))])[:, :2]  # a motion may have only one axis
        nodes, shades = plane[behaviour.spans[:, 0]], len(theme.colours().series)
        tips = [
            f"Frames {first:,} to {last:,}: group {symbol + 1}"
            for (first, last), symbol in zip(behaviour.spans.tolist(), self._symbols, strict=True)
        ]
        size = 9 if len(nodes) < 100 else 6
        members = behaviour.spans[behaviour.symbols == group]
        lines = np.vstack([part for a, b in members for part in (plane[a : b + 1], [np.nan, np.nan])])
        whole = plane[:: 1 + len(plane) // _MOST_DRAWN]
        self.chart.clear()
        self.chart.line(whole[:, 0], whole[:, 1], "faint", "the video", dashed=True)
        self.chart.dots(nodes[:, 0], nodes[:, 1], "surface", tips=tips, size=size)
        for shade in range(shades):
            own = nodes[behaviour.symbols % shades == shade]
            self.chart.dots(own[:, 0], own[:, 1], shade, size=size)
        self.chart.line(lines[:, 0], lines[:, 1], group, f"group {group + 1}")
