"""Choosing a path's anchors, and how many evenly spaced points lie between them."""

from __future__ import annotations

from aamcore.shapes import SchemeChange, Shape, editing
from aamcore.support.errors import ShapeError
from annotator import theme
from annotator.dialogs.shape_preview import ShapePreview
from annotator.qt import Qt, QtWidgets
from annotator.tools import Editor

_MOST_BETWEEN = 500
_Buttons = QtWidgets.QDialogButtonBox


class SpacingDialog(QtWidgets.QDialog):
    """For the path that the selection touches."""

    def __init__(self, parent: QtWidgets.QWidget, editor: Editor) -> None:
        super().__init__(parent)
        self.setWindowTitle("Space points evenly")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._structure = structure = editor.scheme_commands
        self._shape, self._path = structure.shape, structure.paths[0]
        scheme = self._shape.scheme
        self._span, self._closed = scheme.spans[self._path], scheme.paths[self._path].closed
        self._change: SchemeChange | None = None
        self.anchors: dict[int, QtWidgets.QCheckBox] = {}
        self.counts: dict[int, QtWidgets.QSpinBox] = {}
        self.every_gap = _counter("Points in every gap")
        self._preview, self.summary = ShapePreview(), theme.Label(role="muted")
        self._preview.setToolTip(theme.tooltip("The path as it will be. Large dots are anchors."))
        buttons = _Buttons(_Buttons.StandardButton.Cancel)
        self._ok = buttons.addButton(_Buttons.StandardButton.Ok)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        advice = "Anchors stay where they are. The other points only give the curve, and are replaced by even ones."
        table = self._make_table(_likely_anchors(self._shape, self._path, editor.document.selection))
        left = theme.column(theme.row(theme.Label("Points in every gap"), None, self.every_gap), table)
        self.setLayout(
            theme.column(
                theme.Label(advice, wrap=True),
                theme.row(left, self._preview, gap=theme.MARGIN),
                theme.row(self.summary, None, buttons),
                margin=theme.MARGIN,
            )
        )
        self.resize(700, 440)
        self.every_gap.valueChanged.connect(self._set_every_gap)
        self.every_gap.setFocus()
        self.every_gap.selectAll()
        self._refresh()

    def accept(self) -> None:
        super().accept()
        if self._change:
            self._structure.change(self._change)

    def _make_table(self, anchors: list[int]) -> QtWidgets.QScrollArea:
        scheme, span, grid = self._shape.scheme, self._span, QtWidgets.QGridLayout()
        grid.addWidget(theme.Label("Anchor", "muted"), 0, 0)
        grid.addWidget(theme.Label("Points after it", "muted"), 0, 1)
        gaps = {
            start: end - start - 1 for start, end in zip(anchors, [*anchors[1:], anchors[0] + len(span)], strict=True)
        }
        self.every_gap.setValue(gaps[anchors[0]])
        for row, index in enumerate(span, 1):
            name = scheme.landmarks[index].name
            text = self.fontMetrics().elidedText(f"{scheme.number(index)}  {name}", Qt.TextElideMode.ElideRight, 150)
            anchor = self.anchors[index] = QtWidgets.QCheckBox(theme.menu_text(text))
            anchor.setChecked(index in anchors)
            anchor.setEnabled(self._closed or index not in (span[0], span[-1]))
            count = self.counts[index] = _counter(f"Points after {scheme.point_name(index)}")
            count.setValue(gaps.get(index, self.every_gap.value()))
            anchor.toggled.connect(self._refresh)
            count.valueChanged.connect(self._refresh)
            grid.addWidget(anchor, row, 0)
            grid.addWidget(count, row, 1)
        grid.setColumnStretch(0, 1)
        grid.setRowStretch(len(span) + 1, 1)
        grid.setVerticalSpacing(2)
        rows, table = QtWidgets.QFrame(), QtWidgets.QScrollArea()
        rows.setProperty("role", "card")
        rows.setLayout(grid)
        table.setWidget(rows)
        table.setWidgetResizable(True)
        table.setMinimumWidth(300)
        return table

    def _set_every_gap(self, value: int) -> None:
        for count in self.counts.values():
            count.blockSignals(True)
            count.setValue(value)
            count.blockSignals(False)
        self._refresh()

    def _refresh(self) -> None:
        anchors = [index for index, box in self.anchors.items() if box.isChecked()]
        starts = anchors if self._closed else anchors[:-1]
        for index, count in self.counts.items():
            count.setVisible(index in starts)
        try:
            self._change = editing.space_evenly(
                self._shape, self._path, anchors, [self.counts[i].value() for i in starts]
            )
        except ShapeError as error:
            self._change = None
            self.summary.setText(str(error) if anchors else "Tick at least one anchor.")
        else:
            after, span = self._change.after, self._change.scheme.spans[self._path]
            self._preview.show_shape(editing.delete_points(after, set(range(after.scheme.size)) - set(span)).after)
            self.summary.setText(f"The path will have {len(span)} points. It has {len(self._span)} now.")
        if self._ok:
            self._ok.setEnabled(self._change is not None)


def _counter(name: str) -> QtWidgets.QSpinBox:
    counter = QtWidgets.QSpinBox()
    counter.setRange(0, _MOST_BETWEEN)
    counter.setAccessibleName(name)
    policy = counter.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    counter.setSizePolicy(policy)
    return counter


def _likely_anchors(shape: Shape, path: int, selection: tuple[int, ...]) -> list[int]:
    """Several selected points, or else the path's present anchors, or else its named points."""
    scheme, span = shape.scheme, shape.scheme.spans[path]
    if 1 < len(selection) < len(span):
        anchors = set(selection)
    elif any(scheme.landmarks[index].spaced for index in span):
        anchors = set(editing.anchors_of(scheme, path))
    else:
        anchors = {index for index in span if scheme.landmarks[index].name}
    ends = set() if scheme.paths[path].closed else {span[0], span[-1]}
    return sorted(anchors | ends) or [span[0]]
