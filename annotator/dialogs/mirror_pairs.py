"""Saying which points change places in a mirror."""

from __future__ import annotations

from collections.abc import Iterable

from aamcore.shapes import editing
from annotator import theme
from annotator.dialogs.shape_preview import ShapePreview
from annotator.qt import Qt, QtWidgets
from annotator.tools import Editor
from annotator.workflows import Workflows

_Buttons = QtWidgets.QDialogButtonBox


class MirrorPairsDialog(QtWidgets.QDialog):
    def __init__(self, parent: QtWidgets.QWidget, workflows: Workflows, editor: Editor) -> None:
        super().__init__(parent)
        self.setWindowTitle("Mirror pairs")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workflows, self._structure, self._shape = workflows, editor.scheme_commands, editor.scheme_commands.shape
        self.pairs = list(self._shape.scheme.mirror_pairs)
        self._first: int | None = None
        self.preview, self.summary = ShapePreview(), theme.Label(role="muted")
        self.preview.point_clicked.connect(self._pick)
        self.suggest_button = theme.button("Suggest", self._suggest, "auto-fix", tip="From the model's mean shape")
        self.suggest_button.setEnabled(workflows.document.model is not None)
        buttons = _Buttons(_Buttons.StandardButton.Cancel)
        buttons.addButton(_Buttons.StandardButton.Ok)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        advice = (
            "With mirror pairs, the model also learns from each label's mirror image. "
            "Click two points to pair them, or a paired point to free it."
        )
        footer = theme.row(self.suggest_button, theme.button("Clear", lambda: self._set([])), buttons)
        self.setLayout(
            theme.column(theme.Label(advice, wrap=True), self.preview, self.summary, footer, margin=theme.MARGIN)
        )
        self.resize(560, 600)
        self._set(self.pairs)

    def accept(self) -> None:
        super().accept()
        if tuple(self.pairs) != self._shape.scheme.mirror_pairs:
            self._structure.attempt(editing.pair_points, self.pairs)

    def done(self, result: int) -> None:
        self._workflows.jobs.cancel("mirror pairs")
        super().done(result)

    def _pick(self, point: int) -> None:
        first, others = self._first, [pair for pair in self.pairs if point not in pair]
        if first is None:
            self._set(others, point)
        else:
            self._set(others if first == point else [*others, (first, point)])

    def _suggest(self) -> None:
        from aamcore.training import suggest_mirror_pairs

        if model := self._workflows.document.model:
            self.summary.setText("Looking for symmetry…")
            jobs = self._workflows.jobs
            jobs.run("Finding mirror pairs", lambda _: suggest_mirror_pairs(model), self._take, key="mirror pairs")

    def _take(self, pairs: tuple[tuple[int, int], ...]) -> None:
        self._set(pairs or self.pairs)
        if not pairs:
            self.summary.setText("The model's shape is not symmetric enough to suggest pairs.")

    def _set(self, pairs: Iterable[tuple[int, int]], first: int | None = None) -> None:
        self.pairs, self._first, scheme = list(pairs), first, self._shape.scheme
        self.preview.show_shape(editing.pair_points(self._shape, self.pairs).after, () if first is None else (first,))
        if first is not None:
            self.summary.setText(f"Click the partner of point {scheme.point_name(first)}.")
        elif self.pairs:
            self.summary.setText(
                f"Pairs: {len(self.pairs)}. Points on the midline: {scheme.size - 2 * len(self.pairs)}."
            )
        else:
            self.summary.setText("There are no pairs.")
