"""The page that shows one landmark's patch from every label."""

from __future__ import annotations

from typing import Any

from aamcore.evaluation import LandmarkPatch, landmark_patches
from aamcore.shapes import Shape
from annotator import theme
from annotator.qt import Qt, QtCore, QtGui, QtWidgets
from annotator.viewers.parts.cards import Card, Choice, export_button
from annotator.viewers.parts.figure import Figure, FigureView
from annotator.viewers.parts.pages import Page
from annotator.viewers.parts.saving import offer_figure
from annotator.workflows import Workflows

_TILE, _GAP = 94, 5
_WIDTHS = {"near": 0.1, "medium": 0.2, "wide": 0.4}
_ORDERS = {"oddest first": "The patches that are least like the others come first", "in order": "As in the set"}


class _Patches(QtCore.QAbstractListModel):
    def __init__(self, parent: QtCore.QObject) -> None:
        super().__init__(parent)
        self.patches: list[LandmarkPatch] = []

    def show(self, patches: list[LandmarkPatch]) -> None:
        self.beginResetModel()
        self.patches = patches
        self.endResetModel()

    def rowCount(self, parent: QtCore.QModelIndex | None = None) -> int:
        return len(self.patches)

    def data(self, index: QtCore.QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        name = self.patches[index.row()].name
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return name
        return theme.tooltip(f"Open {name}") if role == Qt.ItemDataRole.ToolTipRole else None


class _Tile(QtWidgets.QStyledItemDelegate):
    def sizeHint(self, option: QtWidgets.QStyleOptionViewItem, index: QtCore.QModelIndex) -> QtCore.QSize:
        return QtCore.QSize(_TILE + _GAP, _TILE + _GAP + option.fontMetrics.lineSpacing())

    def paint(
        self, painter: QtGui.QPainter | None, option: QtWidgets.QStyleOptionViewItem, index: QtCore.QModelIndex
    ) -> None:
        model = index.model()
        assert painter and isinstance(model, _Patches)
        patch = model.patches[index.row()]
        area = QtCore.QRectF(option.rect.x(), option.rect.y(), _TILE, _TILE)
        Figure(patch.image).paint(painter, area)
        painter.save()
        painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
        for colour, width in (theme.tint("#000000", 0.5), 3), (QtGui.QColor(theme.PATH_COLOURS[0]), 1):
            painter.setPen(QtGui.QPen(colour, width))
            for way in QtCore.QPointF(1, 0), QtCore.QPointF(0, 1), QtCore.QPointF(-1, 0), QtCore.QPointF(0, -1):
                painter.drawLine(area.center() + way * 3, area.center() + way * 9)
        painter.setFont(theme.scaled_font(option.font, 0.85))
        painter.setPen(QtGui.QColor(theme.colours().muted))
        name = painter.fontMetrics().elidedText(patch.name, Qt.TextElideMode.ElideLeft, _TILE)
        painter.drawText(area.translated(0, _TILE + 1), Qt.AlignmentFlag.AlignHCenter, name)
        painter.restore()


class PatchesPage(Page):
    def __init__(self, workflows: Workflows) -> None:
        super().__init__(workflows, "view-grid-outline")
        self.point = 0
        self.points, self.locator = QtWidgets.QListWidget(), FigureView()
        self.points.setAccessibleName("Point")
        self.points.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.locator.setFixedHeight(176)
        self.model, self.grid = _Patches(self), QtWidgets.QListView()
        self.grid.setModel(self.model)
        self.grid.setItemDelegate(_Tile(self.grid))
        self.grid.setWrapping(True)
        self.grid.setFlow(QtWidgets.QListView.Flow.LeftToRight)
        self.grid.setResizeMode(QtWidgets.QListView.ResizeMode.Adjust)
        self.grid.setUniformItemSizes(True)
        self.grid.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.grid.setFrameShape(QtWidgets.QFrame.Shape.NoFrame)
        self.grid.setCursor(Qt.CursorShape.PointingHandCursor)
        tips = {name: f"Each patch is {share:.0%} of the shape's diagonal across" for name, share in _WIDTHS.items()}
        self.reach, self.order = Choice(tips, "medium"), Choice(_ORDERS, "oddest first")
        self.export = export_button(
            {"Patches in view as PNG or SVG…": lambda: offer_figure(self.grid, "patches")}, self
        )
        self.controls.setLayout(theme.row(None, self.reach, self.order, self.export, gap=3 * theme.GAP))
        chooser = Card("Point", self.locator, self.points)
        chooser.setFixedWidth(200)
        self._card = Card("", self.grid, controls=[theme.Label("Click a patch to edit that point.", "muted")])
        self.content.setLayout(theme.row(chooser, self._card))
        self.points.currentRowChanged.connect(self._choose)
        self.grid.clicked.connect(lambda index: self.open_image(self.model.patches[index.row()].name, (self.point,)))
        for signal in (
            self.document.model_changed,
            self.document.project_changed,
            self.reach.changed,
            self.order.changed,
        ):
            signal.connect(self.invalidate)

    def refresh(self) -> None:
        model = self.document.model
        if model is None:
            self.say_no_model()
            return
        scheme = self.document.scheme or model.scheme
        self.point = point = min(self.point, scheme.size - 1)
        names = [
            f"{scheme.number(index)}: {landmark.name}" if landmark.name else f"Point {scheme.number(index)}"
            for index, landmark in enumerate(scheme.landmarks)
        ]
        with QtCore.QSignalBlocker(self.points):
            if names != [item.text() for item in self.points.findItems("", Qt.MatchFlag.MatchContains)]:
                self.points.clear()
                self.points.addItems(names)
            self.points.setCurrentRow(point)
        guide = model.exemplars[0]
        self.locator.show_figure(Figure(guide.image, Shape(guide.points, scheme), marked=(point,), focus=guide.points))
        width = _WIDTHS[self.reach.value]
        self.compute(
            "Cutting patches",
            lambda progress: landmark_patches(model, point, width=width, size=_TILE, progress=progress),
            lambda patches: self._receive(patches, names[point]),
        )

    def _choose(self, point: int) -> None:
        self.point = point
        self.invalidate()

    def _receive(self, patches: list[LandmarkPatch], name: str) -> None:
        self.model.show(
            patches if self.order.value == "in order" else sorted(patches, key=lambda patch: -patch.outlier_score)
        )
        self._card.set_title(f"{name}, in {len(patches):,} labels" if patches else f"{name}: no label here places it")
        self.show_content()
