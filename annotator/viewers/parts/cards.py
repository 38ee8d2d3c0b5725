"""Titled boxes, and a choice among a few words."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from aamcore.evaluation import Plot
from annotator import theme
from annotator.qt import Qt, QtWidgets, Signal
from annotator.theme.chart import Chart
from annotator.viewers.parts.pages import Page
from annotator.viewers.parts.saving import offer_figure


class Card(QtWidgets.QFrame):
    """Widgets and layouts in a column, under a heading that has `controls` at its right."""

    def __init__(
        self, title: str, *parts: QtWidgets.QWidget | QtWidgets.QLayout, controls: Sequence[QtWidgets.QWidget] = ()
    ) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.header = theme.SectionHeader(title, *controls)
        self.header.setMinimumHeight(26)
        layout = theme.column(self.header, *parts)
        layout.setContentsMargins(theme.MARGIN, theme.GAP, theme.MARGIN, theme.MARGIN)
        self.setLayout(layout)

    def set_title(self, title: str) -> None:
        self.header.label.setText(title)


class ChartCard(Card):
    """Draws one of aamcore's plots."""

    def __init__(self, plot: Plot, tips: Sequence[str] = ()) -> None:
        """`tips` name its dots or bars."""
        chart = Chart(plot.x_label, plot.y_label, whole_x=all(series.x.dtype.kind in "iu" for series in plot.series))
        chart.setMinimumHeight(190)
        save = theme.icon_button("tray-arrow-down", "Save as PNG or SVG", lambda: offer_figure(chart, plot.title))
        super().__init__(plot.title, chart, controls=[save])
        self.chart = chart
        draw_plot(chart, plot, tips)


def draw_plot(chart: Chart, plot: Plot, tips: Sequence[str] = ()) -> None:
    """In place of what the chart showed."""
    chart.clear()
    chart.set_labels(plot.x_label, plot.y_label)
    chart.set_equal_axes(plot.equal_axes)
    for number, series in enumerate(plot.series):
        name, x, y = series.name if len(plot.series) > 1 else "", series.x, series.y
        colour = series.colour if series.colour is not None else "muted" if series.style == "guide" else number
        if series.spread is not None:
            chart.band(x, y - series.spread, y + series.spread, colour)
        if series.style == "hull":
            chart.polygon(x, y, colour)
        elif series.style in ("bars", "points"):
            draw = chart.bars if series.style == "bars" else chart.dots
            values = [] if plot.equal_axes else [f"{across:g}: {up:.3g}" for across, up in np.c_[x, y]]
            draw(x, y, colour, name, tips or values)
        else:
            chart.line(x, y, colour, name, dashed=series.style == "guide", thin=series.style == "grid")


class Choice(QtWidgets.QWidget):
    """A row of buttons, of which one is down."""

    changed = Signal(str)

    def __init__(self, tips: dict[str, str], chosen: str) -> None:
        """`tips` has what each value means. A button shows its value, capitalised."""
        super().__init__()
        self.value = chosen
        self.buttons = {value: QtWidgets.QToolButton() for value in tips}
        for value, button in self.buttons.items():
            button.setText(value.capitalize())
            button.setToolTip(theme.tooltip(tips[value]))
            button.setCheckable(True)
            button.setAutoExclusive(True)
            button.setChecked(value == chosen)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(lambda _, value=value: self._choose(value))
        self.setLayout(theme.row(*self.buttons.values(), gap=2))

    def _choose(self, value: str) -> None:
        self.value = value
        self.changed.emit(value)


def scrolling(widget: QtWidgets.QWidget) -> QtWidgets.QScrollArea:
    """The widget, scrolling up and down on whatever is behind it."""
    area = QtWidgets.QScrollArea()
    area.setWidget(widget)
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    for each in widget, area.viewport():
        assert each
        each.setAutoFillBackground(False)
    return area


def export_button(choices: dict[str, Callable[[], object]], page: Page) -> QtWidgets.QPushButton:
    """A menu of what can be saved, which is offered only while the page has content."""
    button = theme.button(
        "Export", lambda: menu.popup(button.mapToGlobal(button.rect().bottomLeft())), "tray-arrow-down"
    )
    menu = QtWidgets.QMenu(button)
    for text, export in choices.items():
        menu.addAction(text, export)
    button.setEnabled(False)
    page.content_shown.connect(button.setEnabled)
    return button
