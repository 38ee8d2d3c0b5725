"""Turns the table of actions into Qt's, with the keys that the user has chosen."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any

from annotator import theme
from annotator.qt import Qt, QtCore, QtGui, QtWidgets, Signal
from annotator.settings import Setting
from annotator.shell.command import Command, Menu, Needs

REBOUND: Setting[dict[str, list[str]]] = Setting("keys", {})
_KEY_NAMES = {"Return": "Enter", "Del": "Delete"}


def spell(keys: str) -> str:
    """As it is written on this system's keyboard."""
    native = QtGui.QKeySequence(keys).toString(QtGui.QKeySequence.SequenceFormat.NativeText)
    modifiers, plus, key = native.rpartition("+")
    return modifiers + plus + _KEY_NAMES.get(key, key)


class Keymap(QtCore.QObject):
    rebound = Signal()
    ran = Signal()
    """A command has ended, and the state of the others is due to be refreshed."""

    def __init__(
        self, window: QtWidgets.QWidget, menus: Sequence[Menu[Any]], needs_met: Callable[[], Mapping[Needs, bool]]
    ) -> None:
        super().__init__(window)
        self._window, self._needs_met = window, needs_met
        self.menus = menus
        self.running = False
        self.commands = {command.id: command for menu in menus for command in menu.commands()}
        self._actions = {command.id: self._make_action(command) for command in self.commands.values()}
        self._chosen = REBOUND.get()
        self._held: list[Command[Any]] = []
        window.addActions(self._actions.values())  # Their keys then work wherever their menus are.
        self._bind()

    def __getitem__(self, command_id: str) -> QtWidgets.QAction:
        return self._actions[command_id]

    def keys(self, command_id: str) -> list[str]:
        return list(self._chosen.get(command_id, self.commands[command_id].keys))

    def owner(self, keys: str) -> Command[Any] | None:
        wanted = QtGui.QKeySequence(keys)
        return next((c for c in self.commands.values() if wanted in map(QtGui.QKeySequence, self.keys(c.id))), None)

    def rebind(self, command_id: str, keys: Sequence[str]) -> None:
        """Any command that had one of these keys loses it, since Qt answers a shared key with neither."""
        for taken in keys:
            if owner := self.owner(taken):
                same = QtGui.QKeySequence(taken)
                self._chosen[owner.id] = [kept for kept in self.keys(owner.id) if QtGui.QKeySequence(kept) != same]
        self._chosen[command_id] = list(keys)
        REBOUND.set(self._chosen)
        self._bind()

    def restore_defaults(self) -> None:
        self._chosen = {}
        REBOUND.set(self._chosen)
        self._bind()

    def menu_bar(self) -> QtWidgets.QMenuBar:
        bar = QtWidgets.QMenuBar()
        for menu in self.menus:
            made = QtWidgets.QMenu(menu.title, bar)
            bar.addMenu(made)
            self.fill(made, menu.entries)
        return bar

    def fill(self, target: QtWidgets.QMenu, entries: Iterable[Command[Any] | Menu[Any] | None]) -> None:
        for entry in entries:
            if entry is None:
                target.addSeparator()
            elif isinstance(entry, Menu):
                submenu = QtWidgets.QMenu(entry.title, target)
                target.addMenu(submenu)
                self.fill(submenu, entry.entries)
            elif not entry.release:  # A menu item cannot be held.
                target.addAction(self._actions[entry.id])
        target.aboutToShow.connect(self.refresh)

    def button(self, command_id: str) -> QtWidgets.QToolButton:
        made = QtWidgets.QToolButton()
        made.setDefaultAction(self._actions[command_id])
        made.setIconSize(QtCore.QSize(18, 18))
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return made

    def refresh(self) -> None:
        """Enable and tick the actions to suit the window's state."""
        met, holds = self._needs_met(), cache(self._holds)  # many commands share a condition
        for command, action in zip(self.commands.values(), self._actions.values(), strict=True):
            possible = met[command.needs]
            action.setEnabled(possible and holds(command.enabled))
            if command.checked:
                action.setChecked(possible and holds(command.checked))

    def specify(self, command_id: str, what: str) -> None:
        """Say in the menu what the command would act on: "Undo: Accept"."""
        text = self.commands[command_id].text
        self._actions[command_id].setText(f"{text}: {theme.menu_text(what)}" if what else text)

    def run_typed_with_altgr(self, event: QtGui.QKeyEvent) -> None:
        """For a key that nothing took. Qt can miss a shortcut such as `]` where the keyboard types it with AltGr."""
        altgr, modifiers = int(Qt.KeyboardModifier.GroupSwitchModifier), int(event.modifiers())
        command = modifiers & altgr and self.owner(QtGui.QKeySequence(event.key() | modifiers & ~altgr).toString())
        if command and (command.repeats or not event.isAutoRepeat()):
            self._actions[command.id].trigger()

    def release_held(self) -> None:
        while self._held:
            command = self._held.pop()
            if command.release and self._needs_met()[Needs.SET]:
                self._call(command.release)

    def _holds(self, condition: Callable[[Any], object] | None) -> bool:
        return condition is None or bool(condition(self._window))

    def _make_action(self, command: Command[Any]) -> QtWidgets.QAction:
        action = QtWidgets.QAction(command.text, self)
        if command.icon:
            action.setIcon(theme.icon(command.icon, checked=command.checked_icon))
        action.setIconVisibleInMenu(command.checked is None)  # An icon would hide the tick.
        action.setIconText(command.short or command.name)
        action.setCheckable(command.checked is not None)
        action.setAutoRepeat(command.repeats)
        action.triggered.connect(partial(self._run, command))
        return action

    def _run(self, command: Command[Any]) -> None:
        if not (self._needs_met()[command.needs] and self._holds(command.enabled)):
            self.refresh()  # Qt 5 lets a panel's button trigger a disabled action.
            return
        if command.release:
            self._held.append(command)
        self._call(command.run)

    def _call(self, act: Callable[[Any], object]) -> None:
        """The window is refreshed once when it ends, however many signals it sets off."""
        self.running = True
        try:
            act(self._window)
        finally:
            self.running = False
            self.ran.emit()

    def _bind(self) -> None:
        for command in self.commands.values():
            keys = self.keys(command.id)
            on_keypad = [each.replace("Return", "Enter") for each in keys if each.endswith("Return")]
            action = self._actions[command.id]
            action.setShortcuts([QtGui.QKeySequence(each) for each in keys + on_keypad])
            action.setToolTip(theme.tooltip(f"{command.name} ({spell(keys[0])})" if keys else command.name))
        self.rebound.emit()


class TypingGuard(QtCore.QObject):
    """Leaves Enter, Esc and Tab to a text field with the focus, so that finishing a note does not accept a frame."""

    finished = Signal()
    """The field is done with the keyboard."""

    def __init__(self, window: QtWidgets.QWidget) -> None:
        super().__init__(window)
        QtWidgets.qApp.focusChanged.connect(self._watch)

    def _watch(self, old: QtWidgets.QWidget | None, new: QtWidgets.QWidget | None) -> None:
        if isinstance(new, QtWidgets.QLineEdit | QtWidgets.QAbstractSpinBox) and new.window() is self.parent():
            new.installEventFilter(self)

    def eventFilter(self, field: QtCore.QObject | None, event: QtCore.QEvent | None) -> bool:
        endings = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape
        if isinstance(event, QtGui.QKeyEvent) and event.key() in (*endings, Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            if event.type() == QtCore.QEvent.Type.ShortcutOverride:
                event.accept()
                return True
            if event.type() == QtCore.QEvent.Type.KeyPress and event.key() in endings:
                QtCore.QTimer.singleShot(0, self.finished)
        return False
