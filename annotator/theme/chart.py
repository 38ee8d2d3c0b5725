"""A chart in the theme's colours, to read rather than to operate: it has no menu and does not pan."""

from __future__ import annotations

import html
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from annotator.qt import Qt, QtCore, QtGui, QtWidgets, Signal, pg
from annotator.theme.palette import colours, tint
from annotator.theme.style import on_change
from annotator.theme.wheel import pass_wheel
from annotator.theme.widgets import scaled_font, tooltip

Colour = int | str
"""A place in `Colours.series`, or the name of another field, such as "muted"."""

_SMALL, _SWATCH = 0.88, 12
_REACH = 14  # how near, in pixels, the pointer must be to a dot


def _resolve(colour: Colour) -> str:
    series = colours().series
    return series[colour % len(series)] if isinstance(colour, int) else str(getattr(colours(), colour))


class Chart(QtWidgets.QWidget):
    """Add lines, bars and dots. Those given `tips` answer the pointer, by their place in the series."""

    hovered = Signal(int)
    picked = Signal(int)

    def __init__(self, x_label: str = "", y_label: str = "", *, whole_x: bool = False) -> None:
        super().__init__()
        self.view = pg.PlotWidget(enableMenu=False, axisItems={"bottom": _WholeAxis("bottom")} if whole_x else None)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setFrameShape(QtWidgets.QFrame.Shape.NoFrame)
        self.view.setAntialiasing(True)
        self.view.viewport().installEventFilter(self)
        pass_wheel(self.view.viewport())
        self._item = self.view.getPlotItem()
        self._item.setMouseEnabled(False, False)
        self._item.hideButtons()
        for side in "bottom", "left":
            self._item.getAxis(side).enableAutoSIPrefix(False)  # with data on show, this call would rescale the ticks
        self._item.layout.setContentsMargins(2, 8, 10, 2)
        self._legend: dict[str, Colour] = {}
        self._labels = x_label, y_label
        self._marks: list[Callable[[], Any]] = []
        self._targets, self._tips, self._by_column = np.empty((0, 2)), list[str](), False
        self._cursor = pg.InfiniteLine(angle=90)
        layout = QtWidgets.QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.view)
        on_change(self._restyle)

    def sizeHint(self) -> QtCore.QSize:
        return QtCore.QSize(240, 140)

    def clear(self) -> None:
        self._marks, self._targets, self._tips = [], np.empty((0, 2)), []
        self._legend = {}
        self.setContentsMargins(0, 0, 0, 0)
        self._item.clear()
        self._item.enableAutoRange()

    def set_labels(self, x_label: str, y_label: str) -> None:
        self._labels = x_label, y_label
        for side, text in zip(("bottom", "left"), self._labels, strict=True):
            self._item.setLabel(side, html.escape(text), color=colours().muted)
            self._item.showLabel(side, bool(text))

    def set_equal_axes(self, equal: bool) -> None:
        """A unit is then as long across as up. Without labels, such a chart is a drawing, and has no axes."""
        self._item.setAspectLocked(equal)
        for side in "bottom", "left":
            self._item.showAxis(side, any(self._labels) or not equal)

    def set_range(self, x: tuple[float, float] | None = None, y: tuple[float, float] | None = None) -> None:
        self._item.setRange(xRange=x, yRange=y, padding=0.01)

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: Colour = 0,
        name: str = "",
        *,
        dashed: bool = False,
        thin: bool = False,
    ) -> None:
        def make() -> Any:
            style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
            pen = pg.mkPen(_resolve(colour), width=(1 if dashed or thin else 2) * self.devicePixelRatioF(), style=style)
            return pg.PlotDataItem(_floats(x), _floats(y), pen=pen, antialias=True, connect="finite")

        self._add(make, colour, name)

    def polygon(self, x: ArrayLike, y: ArrayLike, colour: Colour = 0) -> None:
        def make() -> Any:
            item = QtWidgets.QGraphicsPolygonItem(QtGui.QPolygonF(map(QtCore.QPointF, _floats(x), _floats(y))))
            item.setPen(pg.mkPen(tint(_resolve(colour), 0.6), width=0))  # a width would count as data
            item.setBrush(tint(_resolve(colour), 0.12))
            return item

        self._add(make, colour)

    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: Colour = 0) -> None:
        def make() -> Any:
            edges = (pg.PlotCurveItem(_floats(x), _floats(y)) for y in (low, high))
            return pg.FillBetweenItem(*edges, brush=tint(_resolve(colour), 0.18))

        self._add(make, colour)

    def bars(self, x: ArrayLike, y: ArrayLike, colour: Colour = 0, name: str = "", tips: Sequence[str] = ()) -> None:
        heights, no_pen = np.nan_to_num(_floats(y)), pg.mkPen(None)

        def make() -> Any:
            return pg.BarGraphItem(x=_floats(x), height=heights, width=0.75, brush=_resolve(colour), pen=no_pen)

        self._add(make, colour, name)
        self.aim(x, heights, tips, by_column=True)

    def dots(
        self, x: ArrayLike, y: ArrayLike, colour: Colour = 0, name: str = "", tips: Sequence[str] = (), size: int = 7
    ) -> None:
        def make() -> Any:
            brush = pg.mkBrush(tint(_resolve(colour), 0.7))
            return pg.ScatterPlotItem(_floats(x), _floats(y), size=size, brush=brush, pen=None)

        self._add(make, colour, name)
        self.aim(x, y, tips)

    def set_cursor(self, x: float) -> None:
        """A vertical line, cheap to move."""
        if self._cursor.scene() is None:
            self._item.addItem(self._cursor, ignoreBounds=True)
        self._cursor.setPos(x)

    def place_of(self, x: float, y: float) -> QtCore.QPoint:
        """Where a value lies in `view.viewport()`."""
        place: QtCore.QPoint = self.view.mapFromScene(self._item.vb.mapViewToScene(QtCore.QPointF(x, y)))
        return place

    def eventFilter(self, watched: QtCore.QObject | None, event: QtCore.QEvent | None) -> bool:
        if not isinstance(event, QtGui.QMouseEvent):
            return False
        target = self._target_at(event.pos())
        self.view.viewport().setCursor(
            Qt.CursorShape.ArrowCursor if target is None else Qt.CursorShape.PointingHandCursor
        )
        self.view.viewport().setToolTip("" if target is None else tooltip(self._tips[target]))
        if target is not None:
            clicked = (
                event.type() == QtCore.QEvent.Type.MouseButtonRelease and event.button() == Qt.MouseButton.LeftButton
            )
            (self.picked if clicked else self.hovered).emit(target)
        return True

    def paintEvent(self, event: QtGui.QPaintEvent | None) -> None:
        """The legend lies above the plot, where it hides nothing."""
        with QtGui.QPainter(self) as painter:
            painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QtGui.QColor(colours().surface))
            painter.setFont(scaled_font(self.font(), _SMALL))
            for (name, colour), box in zip(self._legend.items(), self._legend_boxes(), strict=True):
                painter.setPen(QtGui.QColor(colours().muted))
                painter.drawText(box.adjusted(_SWATCH + 4, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, name)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QtGui.QColor(_resolve(colour)))
                painter.drawRoundedRect(QtCore.QRectF(box.left(), box.center().y() - 1, _SWATCH, 4), 2, 2)

    def resizeEvent(self, event: QtGui.QResizeEvent | None) -> None:
        self.setContentsMargins(0, max((box.bottom() + 1 for box in self._legend_boxes()), default=0), 0, 0)

    def _legend_boxes(self) -> list[QtCore.QRect]:
        """From the left, on as many lines as they need."""
        metrics, boxes, left, top = QtGui.QFontMetrics(scaled_font(self.font(), _SMALL)), [], 0, 0
        for name in self._legend:
            width, height = metrics.horizontalAdvance(name) + 2 * _SWATCH + 4, metrics.height() + 2
            if left and left + width > self.width():
                left, top = 0, top + height
            boxes.append(QtCore.QRect(left, top, width, height))
            left += width
        return boxes

    def _add(self, make: Callable[[], Any], colour: Colour, name: str = "") -> None:
        if name:
            self._legend[name] = colour
            self.resizeEvent(None)
            self.update()
        self._marks.append(make)
        self._item.addItem(make())

    def aim(self, x: ArrayLike, y: ArrayLike, tips: Sequence[str], *, by_column: bool = False) -> None:
        """These places answer the pointer, in place of any before."""
        if tips:
            self._targets, self._tips, self._by_column = (
                np.column_stack([_floats(x), _floats(y)]),
                list(tips),
                by_column,
            )

    def _target_at(self, place: QtCore.QPoint) -> int | None:
        if not self._tips:
            return None
        value = self._item.vb.mapSceneToView(self.view.mapToScene(place))
        gaps = (self._targets - [value.x(), value.y()]) / np.abs(self._item.vb.viewPixelSize())
        distances = np.abs(gaps[:, 0]) if self._by_column else np.hypot(*gaps.T)
        nearest = int(np.argmin(np.nan_to_num(distances, nan=np.inf)))
        return nearest if distances[nearest] <= _REACH else None

    def _restyle(self) -> None:
        self.view.setBackground(colours().surface)
        self._cursor.setPen(pg.mkPen(colours().text, width=1))
        for side in "bottom", "left":
            axis = self._item.getAxis(side)
            axis.setPen(colours().border)
            axis.setTextPen(colours().muted)
            axis.setStyle(tickFont=scaled_font(self.font(), _SMALL), tickLength=3, maxTickLevel=0, maxTextLevel=0)
            axis.setTickDensity(1.3)
        self.set_labels(*self._labels)
        self._item.clear()
        for make in self._marks:
            self._item.addItem(make())


class _WholeAxis(pg.AxisItem):  # type: ignore[misc]
    """Ticks at whole numbers only, for modes, points and steps."""

    def tickSpacing(self, minVal: float, maxVal: float, size: float) -> list[tuple[float, float]]:
        levels = super().tickSpacing(minVal, maxVal, size)
        return [(max(1, int(spacing)), offset) for spacing, offset in levels]


def _floats(values: ArrayLike) -> Any:
    return np.asarray(values, np.float64)
