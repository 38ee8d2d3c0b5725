import re
from collections import Counter
from pathlib import Path

from annotator.qt import Qt, QtCore, QtGui, QtWidgets
from annotator.shell import hints
from annotator.shell.actions import MENUS
from annotator.shell.keymap import spell
from annotator.shell.keys_dialog import KeysDialog
from tests.annotator import events
from tests.annotator.workbench import Person

COMMANDS = [command for menu in MENUS for command in menu.commands()]


def repeated(values):
    return [value for value, count in Counter(values).items() if count > 1]


def test_no_two_commands_share_a_name_or_a_key():
    keys = [QtGui.QKeySequence(keys).toString() for command in COMMANDS for keys in command.keys]
    assert all(keys)
    assert repeated(keys + [f"Alt+{menu.title.partition('&')[2][0].upper()}" for menu in MENUS]) == []
    assert repeated(command.id for command in COMMANDS) == []


def test_every_icon_exists(person):
    assert not any(person.window.keymap[c.id].icon().pixmap(16).isNull() for c in COMMANDS if c.icon)


def test_the_hints_name_only_commands_that_have_keys():
    named = set(re.findall(r"\{([a-z_]+)\}", Path(hints.__file__).read_text(encoding="utf-8")))
    assert named - {"key"} <= {command.id for command in COMMANDS if command.keys}


def test_the_manual_lists_every_key():
    manual = (Path(__file__).parents[3] / "docs" / "keys.md").read_text(encoding="utf-8")
    assert [keys for command in COMMANDS for keys in command.keys if f"`{spell(keys)}`" not in manual] == []


def test_the_keys_that_move(person, blank_set):
    person.open(blank_set)
    keys = "Right", "D", "Ctrl+Right", "A", "Left", "End", "Right", "Ctrl+Left", "Home"
    assert [person.press(each).document.index for each in keys] == [1, 2, 12, 11, 10, 29, 29, 19, 0]


def test_the_overlay_is_hidden_only_while_h_is_held(person, blank_set):
    display = person.open(blank_set).window.canvas.display
    events.key_down(person.window, "H")
    assert display.overlay_hidden
    events.key_up(person.window, "H")
    assert not display.overlay_hidden


def test_no_bare_letter_destroys_a_label(person, blank_set):
    person.open(blank_set).press("P").draw([(10, 10), (50, 10), (30, 40)]).press("Return", "Home").wait()
    drawn = person.labels.label(0).points
    for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ":
        person.press("Esc", "Esc", "Home", letter).wait()
    assert (person.labels.label(0).points == drawn).all()


def test_a_key_is_rebound_from_the_list_taken_from_its_owner_and_remembered(person, blank_set):
    person.open(blank_set).press("?")
    dialog = person.dialog(KeysDialog)
    events.type_text(dialog, "draw paths")
    events.click(dialog.tree, dialog.tree.visualItemRect(dialog.items["tool_draw"]).center())
    dialog.editor.setFocus()
    events.key(dialog, "D")
    assert "Next frame" in dialog.note.text()
    dialog.accept()
    person.come_back()
    assert person.hint.startswith("Press D to draw")
    person.window.close_set()

    later = Person().open(blank_set).press("D")
    assert later.window.keymap["tool_draw"].isChecked()
    assert later.press("Right").document.index == 1
    later.window.keymap.restore_defaults()
    assert later.press("D").document.index == 2
    later.leave()


def test_a_bracket_that_is_typed_with_altgr_runs_its_command_once(person, blank_set, monkeypatch):
    runs = []
    person.open(blank_set).press("P").draw([(10, 10), (50, 10), (30, 40)]).press("Return").wait()
    for name in "forwards", "backwards":
        monkeypatch.setattr(person.window.workflows.propagation, name, lambda name=name: runs.append(name))
    for text, repeated_by_holding in ("]", False), ("]", True), ("[", False):
        event = QtGui.QKeyEvent(QtCore.QEvent.KeyPress, ord(text), Qt.GroupSwitchModifier, text, repeated_by_holding)
        QtWidgets.QApplication.sendEvent(person.window.canvas, event)
    assert runs == ["forwards", "backwards"]
