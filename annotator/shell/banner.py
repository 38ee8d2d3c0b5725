"""A strip under the toolbar for what the user must not miss. It never takes the keyboard or stops the work."""

from __future__ import annotations

from collections.abc import Callable

from annotator import theme
from annotator.qt import Qt, QtGui, QtWidgets

LONGEST_TEXT = 500


class Banner(QtWidgets.QWidget):
    """A strip with a message and perhaps a button. `colour` is a field of the theme's colours."""

    def __init__(self, icon: str, colour: str, *, closable: bool = True) -> None:
        super().__init__()
        self._colour = colour
        self._act: Callable[[], object] | None = None
        self.label = theme.Label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.label.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.button = theme.button("", lambda: self._act and self._act())
        layout = theme.row(theme.IconLabel(icon, 18, colour), self.label, self.button)
        if closable:
            layout.addWidget(theme.icon_button("close", "Dismiss (Esc)", self.hide))
        layout.setStretchFactor(self.label, 1)
        layout.setContentsMargins(theme.MARGIN, 5, theme.GAP, 5)
        self.setLayout(layout)
        self.hide()

    def say(self, text: str, verb: str = "", act: Callable[[], object] | None = None) -> None:
        """Show the text, with a button if there is something to do about it."""
        self.label.setText(text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "…")
        self._act = act
        self.button.setText(verb)
        self.button.setVisible(act is not None)
        self.show()

    def dismiss(self) -> bool:
        """False if it was not showing."""
        showing = not self.isHidden()
        self.hide()
        return showing

    def paintEvent(self, event: QtGui.QPaintEvent | None) -> None:
        colour = getattr(theme.colours(), self._colour)
        with QtGui.QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.tint(colour, 0.14))
            painter.fillRect(0, self.height() - 1, self.width(), 1, theme.tint(colour, 0.5))
