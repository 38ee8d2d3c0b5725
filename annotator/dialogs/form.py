"""A dialog of a few fields, a line that says what is wrong or what will happen, and one button that does it."""

from __future__ import annotations

from collections.abc import Mapping

from annotator import theme
from annotator.qt import Qt, QtWidgets


class FormDialog(QtWidgets.QDialog):
    def __init__(
        self,
        parent: QtWidgets.QWidget,
        title: str,
        verb: str,
        fields: Mapping[str, QtWidgets.QWidget | QtWidgets.QLayout],
        *buttons: QtWidgets.QWidget,
    ) -> None:
        """The button calls `accept`. `buttons` stand at the left."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(440)
        self.form, self.note = QtWidgets.QFormLayout(), theme.Label(role="muted", wrap=True)
        for name, field in fields.items():
            self.form.addRow(name, field)
        self.go_ahead = theme.button(verb, self.accept, primary=True)
        self.go_ahead.setDefault(True)
        ending = theme.row(*buttons, None, theme.button("Cancel", self.reject), self.go_ahead)
        self.setLayout(theme.column(self.form, self.note, None, ending, margin=theme.MARGIN))

    def say(self, text: str, *, ready: bool) -> None:
        self.note.setText(text)
        self.go_ahead.setEnabled(ready)


def show_field(form: QtWidgets.QFormLayout, field: QtWidgets.QWidget, shown: bool) -> None:
    """With its label."""
    for part in field, form.labelForField(field):
        if part is not None:
            part.setVisible(shown)
