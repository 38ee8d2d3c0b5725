"""Names a measurement of the selected points."""

from __future__ import annotations

import numpy as np

from aamcore import morphometry
from aamcore.morphometry import Measure, Measurement
from aamcore.support.errors import ShapeError
from annotator.dialogs.form import FormDialog
from annotator.qt import QtWidgets
from annotator.workflows import Workflows


class MeasurementDialog(FormDialog):
    """The points count in the order in which they were selected."""

    def __init__(self, parent: QtWidgets.QWidget, workflows: Workflows) -> None:
        self.name, self.kind = QtWidgets.QLineEdit(), QtWidgets.QComboBox()
        super().__init__(parent, "Measure the selected points", "Add", {"Name": self.name, "Measure": self.kind})
        self._document, self._measuring = workflows.document, workflows.measuring
        self._points = self._document.selection
        self._kinds = [kind for kind in Measure if kind.takes(len(self._points))]
        project = self._document.snapshot.project
        self._kinds.sort(key=lambda kind: not Measurement.of(project, "-", kind, self._points).follows_path)
        self.kind.addItems(kind.value.capitalize() for kind in self._kinds)
        self.name.textChanged.connect(self._preview)
        self.kind.currentIndexChanged.connect(self._preview)
        self.name.setFocus()
        self._preview()

    def accept(self) -> None:
        super().accept()
        self._measuring.add(self._measurement())

    def _measurement(self) -> Measurement:
        name = self.name.text().strip() or self.name.placeholderText()
        return Measurement.of(
            self._document.snapshot.project, name, self._kinds[self.kind.currentIndex()], self._points
        )

    def _preview(self) -> None:
        snapshot, shown = self._document.snapshot, self._document.shown
        assert shown and snapshot.scheme
        names = "-".join(map(snapshot.scheme.point_name, self._points[:4])) + "…" * (len(self._points) > 4)
        self.name.setPlaceholderText(f"{self._kinds[self.kind.currentIndex()].value} {names}")
        try:
            measurement = self._measurement()
        except ShapeError as error:
            self.say(str(error), ready=False)
            return
        points, in_mm = morphometry.scaled_points(snapshot, self._document.index, shown.shape)
        value, unit = measurement.values(points[None], snapshot.project)[0], "mm" if in_mm else "px"
        here = f"{value:.4g} {measurement.kind.unit(unit)}".strip() if np.isfinite(value) else "empty"
        is_taken = any(each.name == measurement.name for each in self._measuring.measurements)
        self.say(f"Of {names}. Here it is {here}." + " It replaces the one of that name." * is_taken, ready=True)
