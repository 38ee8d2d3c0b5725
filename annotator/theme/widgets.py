"""The small parts that every view is made of. None of them reads its text as markup."""

from __future__ import annotations

import html
from collections.abc import Callable
from typing import Literal, TypeVar

from annotator.qt import Qt, QtCore, QtGui, QtWidgets
from annotator.theme.icons import icon

GAP = 8
"""Between neighbouring widgets."""
MARGIN = 12
"""Round the contents of a panel."""

Role = Literal["", "muted", "section", "title", "warning", "error"]
Part = QtWidgets.QWidget | QtWidgets.QLayout | None
Box = TypeVar("Box", bound=QtWidgets.QBoxLayout)

_FONT_SCALES = {"section": 0.85, "title": 1.3}


def tooltip(text: str) -> str:
    """Text for `setToolTip`, which would otherwise read a file's name or a note as HTML."""
    wrapping = "pre-wrap" if any(len(line) > 60 for line in text.splitlines()) else "pre"
    return f"<p style='white-space:{wrapping}'>{html.escape(text)}</p>" if text else ""


def menu_text(text: str) -> str:
    """Text for a menu, tab or button, which would otherwise take & for a mnemonic."""
    return text.replace("&", "&&")


def scaled_font(font: QtGui.QFont, scale: float, *, bold: bool = False) -> QtGui.QFont:
    scaled = QtGui.QFont(font)
    scaled.setPointSizeF(QtGui.QFontInfo(font).pointSizeF() * scale)
    scaled.setBold(bold)
    return scaled


class Label(QtWidgets.QLabel):
    def __init__(self, text: str = "", role: Role = "", *, wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(wrap)
        self.setProperty("role", role)
        if role in _FONT_SCALES:
            self.setFont(scaled_font(self.font(), _FONT_SCALES[role], bold=True))


class ElidedLabel(Label):
    """One line that gives up its end, or its middle, rather than widen the window."""

    def __init__(self, text: str = "", role: Role = "", cut: Qt.TextElideMode = Qt.TextElideMode.ElideRight) -> None:
        super().__init__(text, role)
        self._cut = cut

    def minimumSizeHint(self) -> QtCore.QSize:
        return QtCore.QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QtGui.QPaintEvent | None) -> None:
        shown = self.fontMetrics().elidedText(self.text(), self._cut, self.contentsRect().width())
        self.setToolTip(tooltip(self.text()) if shown != self.text() else "")
        with QtGui.QPainter(self) as painter:
            painter.drawText(self.contentsRect(), int(self.alignment()), shown)


class SectionHeader(QtWidgets.QWidget):
    """A small heading, with any buttons at its right."""

    def __init__(self, title: str, *buttons: QtWidgets.QWidget) -> None:
        super().__init__()
        self.label = Label(title, "section")
        font = self.label.font()
        font.setCapitalization(QtGui.QFont.Capitalization.AllUppercase)
        font.setLetterSpacing(QtGui.QFont.SpacingType.PercentageSpacing, 104)
        self.label.setFont(font)
        self.setLayout(row(self.label, None, *buttons, gap=0))
        self.setSizePolicy(QtWidgets.QSizePolicy.Policy.Preferred, QtWidgets.QSizePolicy.Policy.Fixed)


class EmptyState(QtWidgets.QWidget):
    """Stands where there is nothing to show yet, and says what to do next."""

    def __init__(self, icon_name: str, title: str, advice: str, *buttons: QtWidgets.QWidget) -> None:
        super().__init__()
        self._title, self._advice = Label(title, "title", wrap=True), Label(advice, "muted", wrap=True)
        for label in self._title, self._advice:
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        picture = row(None, IconLabel(icon_name, 40, "faint"), None)
        middle = QtWidgets.QWidget()
        middle.setMaximumWidth(440)
        middle.setLayout(column(None, picture, self._title, self._advice, row(None, *buttons, None), None))
        layout = row(None, middle, None, gap=0, margin=MARGIN)
        layout.setStretchFactor(middle, 100)
        self.setLayout(layout)

    def say(self, title: str, advice: str) -> None:
        self._title.setText(title)
        self._advice.setText(advice)


class IconLabel(QtWidgets.QWidget):
    def __init__(self, name: str, size: int = 16, colour: str = "muted") -> None:
        super().__init__()
        self._icon = icon(name, colour)
        self.setFixedSize(size, size)

    def paintEvent(self, event: QtGui.QPaintEvent | None) -> None:
        with QtGui.QPainter(self) as painter:
            self._icon.paint(painter, self.rect())


def button(
    text: str, on_click: Callable[[], object], icon_name: str = "", *, primary: bool = False, tip: str = ""
) -> QtWidgets.QPushButton:
    """A click leaves the keyboard where it was, so that Space and Enter keep their meaning."""
    made = QtWidgets.QPushButton(menu_text(text))
    made.setProperty("role", "primary" if primary else "")
    made.setAutoDefault(False)
    if icon_name:
        made.setIcon(icon(icon_name, "on_accent" if primary else "text"))
    _wire(made, on_click, tip)
    return made


def icon_button(icon_name: str, tip: str, on_click: Callable[[], object]) -> QtWidgets.QToolButton:
    made = QtWidgets.QToolButton()
    made.setIcon(icon(icon_name))
    made.setIconSize(QtCore.QSize(18, 18))
    made.setAccessibleName(tip)
    _wire(made, on_click, tip)
    return made


def slot(action: Callable[[], object]) -> Callable[[], None]:
    """Calls `action` without the signal's arguments, and drops its result."""

    def call() -> None:
        action()

    return call


def _wire(made: QtWidgets.QAbstractButton, on_click: Callable[[], object], tip: str) -> None:
    made.setToolTip(tooltip(tip))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(slot(on_click))


def rule() -> QtWidgets.QFrame:
    """A thin line across a column."""
    line = QtWidgets.QFrame()
    line.setProperty("role", "rule")
    line.setFixedHeight(1)
    return line


def row(*parts: Part, gap: int = GAP, margin: int = 0) -> QtWidgets.QHBoxLayout:
    """Widgets and layouts side by side. None is a stretch."""
    return _fill(QtWidgets.QHBoxLayout(), parts, gap, margin)


def column(*parts: Part, gap: int = GAP, margin: int = 0) -> QtWidgets.QVBoxLayout:
    """Widgets and layouts from top to bottom. None is a stretch."""
    return _fill(QtWidgets.QVBoxLayout(), parts, gap, margin)


def _fill(box: Box, parts: tuple[Part, ...], gap: int, margin: int) -> Box:
    box.setSpacing(gap)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QtWidgets.QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box


def message_box(parent: QtWidgets.QWidget | None, title: str, text: str) -> QtWidgets.QMessageBox:
    """A box that deletes itself once closed. Add buttons, then `open()` it: `exec()` would nest the event loop."""
    box = QtWidgets.QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setWindowTitle(title)
    box.setText(text)
    return box


def confirm(parent: QtWidgets.QWidget | None, title: str, text: str, verb: str, then: Callable[[], object]) -> None:
    """Ask before doing something. `verb` is the text of the button that goes ahead."""
    box = message_box(parent, title, text)
    go_ahead = box.addButton(menu_text(verb), QtWidgets.QMessageBox.ButtonRole.AcceptRole)
    box.addButton(QtWidgets.QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(go_ahead)
    box.finished.connect(slot(lambda: box.clickedButton() is go_ahead and then()))
    box.open()
