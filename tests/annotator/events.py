"""Real mouse and key events. Positions are (x, y) in the widget's own pixels, and may be fractional."""

import numpy as np
from PyQt5.QtTest import QTest

from annotator.qt import Qt, QtCore, QtGui, QtWidgets

LEFT, RIGHT, MIDDLE = Qt.LeftButton, Qt.RightButton, Qt.MiddleButton
NONE, SHIFT, CTRL, ALT = Qt.NoModifier, Qt.ShiftModifier, Qt.ControlModifier, Qt.AltModifier


def _locate(widget, at):
    """The widget that takes the mouse, and the position in it and on the screen."""
    target = widget.viewport() if isinstance(widget, QtWidgets.QAbstractScrollArea) else widget
    at = target.rect().center() if at is None else at
    local = QtCore.QPointF(at) if isinstance(at, QtCore.QPoint | QtCore.QPointF) else QtCore.QPointF(*map(float, at))
    return target, local, local + QtCore.QPointF(target.mapToGlobal(QtCore.QPoint()))


def _mouse(kind, widget, at, button, held, modifiers):
    target, local, on_screen = _locate(widget, at)
    QtWidgets.QApplication.sendEvent(target, QtGui.QMouseEvent(kind, local, on_screen, button, held, modifiers))


def press(widget, at=None, button=LEFT, modifiers=NONE):
    _mouse(QtCore.QEvent.MouseButtonPress, widget, at, button, button, modifiers)


def move(widget, at, held=Qt.NoButton, modifiers=NONE):
    _mouse(QtCore.QEvent.MouseMove, widget, at, Qt.NoButton, held, modifiers)


def release(widget, at=None, button=LEFT, modifiers=NONE):
    _mouse(QtCore.QEvent.MouseButtonRelease, widget, at, button, Qt.NoButton, modifiers)


def click(widget, at=None, button=LEFT, modifiers=NONE):
    move(widget, at, modifiers=modifiers)
    press(widget, at, button, modifiers)
    release(widget, at, button, modifiers)


def double_click(widget, at=None):
    click(widget, at)
    _mouse(QtCore.QEvent.MouseButtonDblClick, widget, at, LEFT, LEFT, NONE)
    release(widget, at)


def drag(widget, start, end, button=LEFT, modifiers=NONE, steps=4):
    start, end = (_locate(widget, at)[1] for at in (start, end))
    move(widget, start, modifiers=modifiers)
    press(widget, start, button, modifiers)
    for share in np.linspace(0, 1, steps + 1)[1:]:
        move(widget, start + (end - start) * float(share), button, modifiers)
    release(widget, end, button, modifiers)


def wheel(widget, at, notches, modifiers=NONE):
    target, local, on_screen = _locate(widget, at)
    turn = QtCore.QPoint(0, round(120 * notches))
    event = QtGui.QWheelEvent(local, on_screen, QtCore.QPoint(), turn, Qt.NoButton, modifiers, Qt.NoScrollPhase, False)
    QtWidgets.QApplication.sendEvent(target, event)


def _key(action, widget, keys):
    code = QtGui.QKeySequence(keys)[0]
    modifiers = code & int(Qt.KeyboardModifierMask)
    QTest.keyEvent(action, widget.focusWidget() or widget, Qt.Key(code & ~modifiers), Qt.KeyboardModifiers(modifiers))


def key(widget, *presses):
    """Press and release keys, such as "Ctrl+Z" or "Return", where the focus is. Shortcuts fire as for a user."""
    for keys in presses:
        _key(QTest.Click, widget, keys)


def key_down(widget, keys):
    _key(QTest.Press, widget, keys)


def key_up(widget, keys):
    _key(QTest.Release, widget, keys)


def type_text(widget, text):
    QTest.keyClicks(widget.focusWidget() or widget, text)


def show(qtbot, widget, size=(1280, 720)):
    """Show a widget as the active window, and close it when the test ends."""
    qtbot.addWidget(widget)
    widget.resize(*size)
    with qtbot.waitActive(widget):
        widget.show()
        widget.activateWindow()
    return widget


def settle(qtbot, jobs, timeout=30_000):
    """Wait until no job is running, including any that the end of another starts."""

    def idle():
        QtWidgets.QApplication.processEvents()
        return not jobs.running

    qtbot.waitUntil(idle, timeout=timeout)
