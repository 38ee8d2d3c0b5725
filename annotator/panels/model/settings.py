"""The dialog for a model's settings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from aamcore.model import PARALLEL_ANALYSIS, Settings
from annotator import theme
from annotator.qt import Qt, QtWidgets


class _Field(NamedTuple):
    """Its type in the default settings chooses its editor."""

    name: str
    label: str
    tip: str
    limits: tuple[int, int] = (0, 0)
    unit: str = ""
    choices: tuple[str, ...] = ()


_KEPT = "Modes are kept until they explain this much. At the lowest setting, parallel analysis decides."
_GENERAL = (
    _Field("detail", "Detail", "The largest diagonal at which training images are kept", (32, 4096), " px"),
    _Field(
        "features",
        "Features",
        "What finds the object: two pretrained networks, the quicker one alone, or none",
        choices=("full", "light", "built-in"),
    ),
    _Field("mirror", "Learn from mirror images too", "Used where the scheme has mirror pairs"),
)
_APPEARANCE = (
    _Field("shape_variance", "Shape variance", _KEPT, (0, 100), "%"),
    _Field("texture_variance", "Texture variance", _KEPT, (0, 100), "%"),
    _Field("combined_variance", "Combined variance", _KEPT, (0, 100), "%"),
    _Field("pixels", "Texture size", "The most pixels that a texture has", (16, 1_000_000), " px"),
    _Field("extents", "Margin", "Also model this far outside the outline", (0, 1000), " px"),
    _Field(
        "learning", "Classic search learns by", "How its update matrix is found", choices=("regression", "jacobian")
    ),
    _Field("colour", "Model colour", "Otherwise textures are grey"),
    _Field("hull", "Fill the convex hull", "Model holes and concavities too"),
    _Field("tangent", "Project shapes into tangent space", "It makes the shape modes more nearly linear"),
)


class SettingsDialog(QtWidgets.QDialog):
    def __init__(self, settings: Settings, then: Callable[[Settings], None], parent: QtWidgets.QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Model settings")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._start, usual = settings, Settings()
        self.editors: dict[str, QtWidgets.QWidget] = {}
        form = QtWidgets.QFormLayout()
        for title, fields, owner in (
            ("Proposals and tracking", _GENERAL, usual),
            ("Modes, synthesis and the classic search", _APPEARANCE, usual.appearance),
        ):
            form.addRow(theme.SectionHeader(title))
            for field in fields:
                self.editors[field.name] = editor = _editor(field, getattr(owner, field.name))
                editor.setToolTip(theme.tooltip(field.tip))
                form.addRow("" if isinstance(editor, QtWidgets.QCheckBox) else field.label, editor)
        self.defaults = theme.button("Defaults", lambda: self._fill(usual))
        self.confirm = theme.button("Apply and retrain", self.accept, primary=True)
        self.confirm.setDefault(True)
        buttons = theme.row(self.defaults, None, theme.button("Cancel", self.reject), self.confirm)
        self.setLayout(theme.column(form, buttons, gap=theme.MARGIN, margin=theme.MARGIN))
        self._fill(settings)
        self.accepted.connect(lambda: then(self._chosen()))

    def _fill(self, settings: Settings) -> None:
        self._start = settings
        for fields, owner in (_GENERAL, settings), (_APPEARANCE, settings.appearance):
            for field in fields:
                editor = self.editors[field.name]
                editor.setProperty(_value_property(editor), getattr(owner, field.name))
        self._filled = self._values()

    def _values(self) -> dict[str, Any]:
        return {name: editor.property(_value_property(editor)) for name, editor in self.editors.items()}

    def _chosen(self) -> Settings:
        """Only what was edited changes, since a loaded model may have a setting that no editor can show."""
        edited = {name: value for name, value in self._values().items() if value != self._filled[name]}
        edited |= {name: PARALLEL_ANALYSIS for name, value in edited.items() if name.endswith("variance") and not value}
        general = {field.name: edited.pop(field.name) for field in _GENERAL if field.name in edited}
        return replace(self._start, appearance=replace(self._start.appearance, **edited), **general)


def _value_property(editor: QtWidgets.QWidget) -> str:
    described = editor.metaObject()
    assert described
    return str(described.userProperty().name())


def _editor(field: _Field, usual: object) -> QtWidgets.QWidget:
    if isinstance(usual, bool):
        return QtWidgets.QCheckBox(field.label)
    if field.choices:
        box = QtWidgets.QComboBox()
        box.addItems(field.choices)
        return box
    number = QtWidgets.QSpinBox() if isinstance(usual, int) else QtWidgets.QDoubleSpinBox()
    number.setRange(*field.limits)
    number.setSuffix(field.unit)
    if isinstance(number, QtWidgets.QDoubleSpinBox):
        number.setDecimals(1)
    if field.unit == "%":
        number.setSpecialValueText("By parallel analysis")
    return number
