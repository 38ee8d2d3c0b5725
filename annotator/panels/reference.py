"""The inset that shows where the selected point lies on a labelled image."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from aamcore.geometry import Similarity, diagonal
from aamcore.shapes import Shape
from annotator import theme
from annotator.canvas import ScreenImage, Tone, framing, paint_shape
from annotator.qt import Qt, QtCore, QtGui, QtWidgets
from annotator.workflows import Workflows

if TYPE_CHECKING:
    from aamcore.model import Exemplar

_HEIGHT = 132
_CLOSE_UP = 0.3
"""The share of the shape's diagonal that the close-up spans."""


class ReferenceInset(QtWidgets.QWidget):
    """It shows the model's own crops, so it reads no file, and works with a model that was made on another set."""

    def __init__(self, workflows: Workflows) -> None:
        super().__init__()
        self._document = workflows.document
        self._wanted: Hashable = None
        """The picture of the label that the user stepped to. Those of a loaded model have no names."""
        self.exemplar: Exemplar | None = None
        self._view = _LabelPreview()
        self._caption = theme.ElidedLabel(role="muted", cut=Qt.TextElideMode.ElideMiddle)
        self._buttons = [
            theme.icon_button("chevron-left", "Show the previous label", lambda: self._step(-1)),
            theme.icon_button("chevron-right", "Show the next label", lambda: self._step(1)),
        ]
        self.setLayout(theme.column(theme.SectionHeader("Reference", *self._buttons), self._view, self._caption, gap=4))
        self.setSizePolicy(QtWidgets.QSizePolicy.Policy.Preferred, QtWidgets.QSizePolicy.Policy.Fixed)
        for signal in self._document.selection_changed, self._document.model_changed, self._document.frame_changed:
            signal.connect(self._refresh)

    def showEvent(self, event: QtGui.QShowEvent | None) -> None:
        self._refresh()

    def _candidates(self) -> list[Exemplar]:
        """The labels on which the selected points are placed, other than this frame's own where there are any."""
        document, model = self._document, self._document.model
        if model is None or model.scheme.size != (document.scheme or model.scheme).size:  # as while a change is undone
            return []
        selection, here = (
            [i for i in document.selection if i < model.scheme.size],
            document.snapshot.name_of(document.key),
        )
        usable = [each for each in model.exemplars if len(selection) != 1 or each.shape.placed[selection[0]]]
        elsewhere = [each for each in usable if each.inherited or each.name != here]
        return sorted(elsewhere or usable, key=lambda each: each.synthetic)  # a real picture is sharper than a blend

    def _step(self, step: int) -> None:
        candidates = self._candidates()
        if self.exemplar in candidates:
            self._wanted = candidates[(candidates.index(self.exemplar) + step) % len(candidates)].image_key
            self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        candidates, selection, model = self._candidates(), self._document.selection, self._document.model
        exemplar = next((each for each in candidates if each.image_key == self._wanted), next(iter(candidates), None))
        for button in self._buttons:
            button.setEnabled(len(candidates) > 1)
        self.exemplar = exemplar
        if exemplar is None or model is None:
            self._view.show_label(None, None, ())
            self._caption.setText("")
            return
        scheme = self._document.scheme or model.scheme
        selection = tuple(index for index in selection if index < scheme.size)
        picture = self._view.picture
        picture = picture if picture and picture.image is exemplar.image else ScreenImage(exemplar.image)
        self._view.show_label(picture, replace(exemplar.shape, points=exemplar.points, scheme=scheme), selection)
        name = (
            (scheme.landmarks[selection[0]].name or f"Point {scheme.number(selection[0])}")
            if len(selection) == 1
            else ""
        )
        source = "a blend from the loaded model" if exemplar.synthetic else exemplar.name
        self._caption.setText(f"{name} on {source}" if name else source)


class _LabelPreview(QtWidgets.QWidget):
    """The whole label, and beside it a close-up of a single selected point."""

    def __init__(self) -> None:
        super().__init__()
        self.picture: ScreenImage | None = None
        self._shape: Shape | None = None
        self._selection: tuple[int, ...] = ()
        self.setFixedHeight(_HEIGHT)

    def show_label(self, picture: ScreenImage | None, shape: Shape | None, selection: tuple[int, ...]) -> None:
        if (picture, shape, selection) != (self.picture, self._shape, self._selection):
            self.picture, self._shape, self._selection = picture, shape, selection
            self.update()

    def paintEvent(self, event: QtGui.QPaintEvent | None) -> None:
        picture, shape, selection, area = self.picture, self._shape, self._selection, QtCore.QRectF(self.rect())
        with QtGui.QPainter(self) as painter:
            if picture is None or shape is None:
                painter.fillRect(area, QtGui.QColor(theme.colours().hover))
                painter.setPen(QtGui.QColor(theme.colours().muted))
                advice = "Once a label is learnt, this shows where the selected point lies on it."
                flags = int(Qt.AlignmentFlag.AlignCenter) | int(Qt.TextFlag.TextWordWrap)
                painter.drawText(area.adjusted(theme.MARGIN, 0, -theme.MARGIN, 0), flags, advice)
                return
            panes = [(area, shape.points)]
            if len(selection) == 1:
                half = (self.width() - 4) // 2
                around = shape.points[selection[0]] + diagonal(shape.points) * _CLOSE_UP * np.array([[-0.5], [0.5]])
                left = QtCore.QRectF(0, 0, half, _HEIGHT)
                panes = [(left, shape.points), (left.translated(self.width() - half, 0), around)]
            for pane, points in panes:
                view = Similarity(1, pane.left()) @ framing(points, np.array([pane.width(), pane.height()]), 0.86)
                painter.setClipRect(pane)
                painter.fillRect(pane, QtGui.QColor(theme.colours().stage))
                picture.paint(painter, view, pane, Tone())
                paint_shape(painter, shape, view, selection=selection)
