"""Puts a set of colours on the application, following the system unless the user has chosen."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import darkdetect

from annotator.desktop import RESOURCES
from annotator.qt import QtGui, QtWidgets, pg
from annotator.settings import Setting
from annotator.theme.palette import DARK, LIGHT, Colours, in_use

APPEARANCE = Setting("appearance", "system")
"""One of "system", "light" and "dark"."""


def apply(appearance: str | None = None) -> None:
    """Dress the application in this appearance, or in the one that the user chose."""
    in_use.appearance = appearance = appearance or APPEARANCE.get()
    desktop_is_dark = _desktop_palette_is_dark()
    dark = appearance == "dark" or (appearance != "light" and (desktop_is_dark or darkdetect.isDark()))
    wanted = DARK if dark else LIGHT
    app = QtWidgets.QApplication.instance()
    assert isinstance(app, QtWidgets.QApplication)
    if wanted is in_use.colours and app.styleSheet():
        return
    if not app.styleSheet():
        app.setStyle("Fusion")
        if app.platformName() == "offscreen":  # With no desktop to ask, Qt picks a size that no desktop uses.
            app.setFont(QtGui.QFont(app.font().family(), 9))
    in_use.colours = wanted
    pg.setConfigOptions(background=wanted.surface, foreground=wanted.muted)
    app.setPalette(_palette(wanted))
    app.setStyleSheet(_style_sheet(wanted))
    in_use.changed.emit()


def choose(appearance: str) -> None:
    APPEARANCE.set(appearance)
    apply()


def chosen() -> str:
    return in_use.appearance


def on_change(restyle: Callable[[], None]) -> None:
    """Call `restyle` now and whenever the colours change. Pass a widget's own method, so that it ends with it."""
    in_use.changed.connect(restyle)
    restyle()


@cache
def _desktop_palette_is_dark() -> bool:
    """KDE says so only through the palette that Qt starts with, so this is asked before ours replaces it."""
    return QtWidgets.QApplication.palette().window().color().lightness() < 128


def _palette(c: Colours) -> QtGui.QPalette:
    role = QtGui.QPalette.ColorRole
    palette = QtGui.QPalette(QtGui.QColor(c.window), QtGui.QColor(c.window))
    texts = role.WindowText, role.Text, role.ButtonText, role.ToolTipText
    for colour, roles in (
        (c.text, texts),
        (c.surface, (role.Base, role.ToolTipBase)),
        (c.window, (role.AlternateBase,)),
        (c.accent, (role.Highlight, role.Link)),
        (c.on_accent, (role.HighlightedText,)),
        (c.muted, (role.PlaceholderText,)),
        (c.border, (role.Mid,)),
    ):
        for each in roles:
            palette.setColor(each, QtGui.QColor(colour))
    for each in texts:
        palette.setColor(QtGui.QPalette.ColorGroup.Disabled, each, QtGui.QColor(c.faint))
    return palette


def _style_sheet(c: Colours) -> str:
    tick, up, down = (f'url("{RESOURCES.as_posix()}/{name}.svg")' for name in ("tick", "up", "down"))
    return f"""
    QToolTip {{ background: {c.surface}; color: {c.text}; border: 1px solid {c.border}; padding: 4px; }}
    QLabel[role="muted"], QLabel[role="section"] {{ color: {c.muted}; }}
    QLabel[role="warning"] {{ color: {c.proposed}; }}
    QLabel[role="error"] {{ color: {c.lost}; }}
    QFrame[role="rule"] {{ background: {c.border}; }}
    QFrame[role="drop"] {{ border: 2px dashed {c.border}; border-radius: 12px; }}
    QFrame[role="card"] {{ background: {c.surface}; border: 1px solid {c.border}; border-radius: 8px; }}

    QMenuBar {{ background: {c.window}; }}
    QMenuBar::item {{ padding: 4px 9px; background: transparent; border-radius: 4px; }}
    QMenuBar::item:selected {{ background: {c.hover}; }}
    QMenu {{ background: {c.surface}; border: 1px solid {c.border}; padding: 4px; }}
    QMenu::item {{ padding: 4px 18px 4px 8px; border-radius: 4px; }}
    QMenu::item:selected {{ background: {c.selection}; color: {c.text}; }}
    QMenu::item:disabled {{ color: {c.faint}; }}
    QMenu::separator {{ background: {c.border}; height: 1px; margin: 4px; }}
    QMenu::icon, QMenu::indicator {{ margin-left: 4px; }}
    QToolBar {{ background: {c.window}; border: 0; border-bottom: 1px solid {c.border}; padding: 3px 6px; }}
    QStatusBar {{ border-top: 1px solid {c.border}; }}
    QStatusBar::item {{ border: 0; }}
    QSplitter::handle {{ background: {c.border}; }}
    QScrollArea {{ border: 0; }}
    QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}

    QToolButton {{ background: transparent; border: 1px solid transparent; border-radius: 5px; padding: 3px; }}
    QToolButton::menu-indicator {{ image: none; }}
    QPushButton {{ background: {c.surface}; border: 1px solid {c.border}; border-radius: 5px; padding: 5px 12px; }}
    QToolButton:hover, QPushButton:hover {{ background: {c.hover}; }}
    QToolButton:focus, QPushButton:focus {{ border-color: {c.accent}; outline: 0; }}
    QToolButton:checked, QToolButton:pressed, QPushButton:checked, QPushButton:pressed {{ background: {c.selection}; }}
    QPushButton[role="primary"], QPushButton:default {{
        background: {c.accent}; border-color: {c.accent}; color: {c.on_accent};
    }}
    QPushButton[role="primary"]:hover, QPushButton:default:hover {{ border-color: {c.text}; }}
    QToolButton[role="primary"]:enabled {{ background: {c.accent}; color: {c.on_accent}; }}
    QToolButton[role="primary"]:hover {{ border-color: {c.text}; }}
    QToolButton[role="primary"] {{ border-color: {c.border}; padding: 3px 8px; }}
    QPushButton[role="tile"] {{ border-radius: 8px; }}
    QPushButton:disabled {{ background: {c.window}; border-color: {c.border}; color: {c.faint}; }}

    QLineEdit, QComboBox, QAbstractSpinBox {{
        background: {c.surface}; border: 1px solid {c.border}; border-radius: 4px; padding: 3px 4px;
    }}
    QLineEdit:focus, QComboBox:focus, QAbstractSpinBox:focus {{ border-color: {c.accent}; }}
    QLineEdit:disabled, QComboBox:disabled, QAbstractSpinBox:disabled {{ background: {c.window}; }}
    QAbstractItemView QLineEdit {{ padding: 0; border-radius: 0; }}
    QComboBox {{ combobox-popup: 0; }}
    QComboBox::drop-down {{ border: 0; width: 20px; }}
    QAbstractSpinBox::up-button, QAbstractSpinBox::down-button {{ border: 0; width: 16px; }}
    QComboBox::down-arrow, QAbstractSpinBox::down-arrow {{ image: {down}; }}
    QAbstractSpinBox::up-arrow {{ image: {up}; }}
    QCheckBox::indicator, QAbstractItemView::indicator, QMenu::indicator {{
        width: 12px; height: 12px; background: {c.surface}; border: 1px solid {c.faint}; border-radius: 3px;
    }}
    QCheckBox::indicator:checked, QAbstractItemView::indicator:checked, QMenu::indicator:checked {{
        background: {LIGHT.accent}; border-color: {LIGHT.accent}; image: {tick};
    }}
    QCheckBox::indicator:checked:disabled, QMenu::indicator:checked:disabled {{
        background: {c.faint}; border-color: {c.faint};
    }}

    QTabBar::tab {{ background: transparent; color: {c.muted}; padding: 6px 12px; border: 0;
        border-bottom: 2px solid transparent; }}
    QTabBar::tab:hover {{ color: {c.text}; }}
    QTabBar::tab:selected {{ color: {c.text}; border-bottom-color: {c.accent}; }}
    QTabBar::tab:disabled {{ color: {c.faint}; }}
    QTabWidget::pane {{ border: 0; border-top: 1px solid {c.border}; }}

    QListView, QTreeView, QTableView {{ background: {c.surface}; border: 1px solid {c.border}; outline: 0;
        selection-background-color: {c.selection}; selection-color: {c.text}; gridline-color: {c.border}; }}
    QHeaderView::section {{ background: {c.window}; color: {c.muted}; border: 0;
        border-bottom: 1px solid {c.border}; padding: 3px 6px; }}

    QProgressBar {{ background: {c.border}; border: 0; border-radius: 3px; max-height: 6px; }}
    QProgressBar::chunk {{ background: {c.accent}; border-radius: 3px; }}
    QSlider:horizontal {{ min-height: 16px; }}
    QSlider::groove:horizontal {{ background: {c.border}; height: 4px; border-radius: 2px; }}
    QSlider::handle:horizontal {{ background: {c.accent}; width: 12px; margin: -4px 0; border-radius: 6px; }}
    QSlider::handle:horizontal:disabled {{ background: {c.faint}; }}

    QScrollBar {{ background: transparent; }}
    QScrollBar:vertical {{ width: 10px; }}
    QScrollBar:horizontal {{ height: 10px; }}
    QScrollBar::handle {{ background: {c.border}; border-radius: 3px; margin: 2px; }}
    QScrollBar::handle:vertical {{ min-height: 28px; }}
    QScrollBar::handle:horizontal {{ min-width: 28px; }}
    QScrollBar::handle:hover {{ background: {c.faint}; }}
    QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
    QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
    """
