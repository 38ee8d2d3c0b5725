"""Random mouse gestures and commands, in any order, as a hurried person might make them."""

import numpy as np
import pytest

from annotator.qt import QtWidgets
from annotator.shell.shape_actions import DISPLAY, SHAPE
from tests.annotator import events
from tests.annotator.canvas.scenes import SIZE, make_set

COMMANDS = [
    *(command.id for menu in (SHAPE, DISPLAY) for command in menu.commands() if not command.release),
    *["accept", "stop", "undo", "redo", "next", "previous", "tool_draw", "tool_select"] * 3,
]


def act_at_random(person, random):
    canvas, shown = person.window.canvas, person.document.shown

    def somewhere():
        points = shown.shape.points[shown.shape.present] if shown else ()
        return person.on_canvas(
            random.choice(points) if len(points) and random.random() < 0.6 else random.random(2) * SIZE
        )

    roll, keys = random.random(), random.choice(np.array([events.NONE] * 4 + [events.SHIFT, events.CTRL], object))
    if roll < 0.25:
        events.click(canvas, somewhere(), modifiers=keys)
    elif roll < 0.3:
        events.double_click(canvas, somewhere())
    elif roll < 0.45:
        events.drag(canvas, somewhere(), somewhere(), modifiers=keys, steps=1)
    else:
        if roll < 0.5:  # a key in the middle of a drag
            events.press(canvas, somewhere())
            events.move(canvas, somewhere(), events.LEFT)
        random.choice([action for name in COMMANDS if (action := person.window.keymap[name]).isEnabled()]).trigger()
        events.release(canvas, somewhere())
    while dialogs := [each for each in person.window.findChildren(QtWidgets.QDialog) if each.isVisible()]:
        if isinstance(dialogs[0], QtWidgets.QMessageBox):
            dialogs[0].buttons()[random.integers(len(dialogs[0].buttons()))].click()
        else:
            dialogs[0].reject() if isinstance(dialogs[0], QtWidgets.QFileDialog) else dialogs[0].accept()
    person.wait()


@pytest.mark.parametrize(("seed", "labelled"), [(0, []), (2, [0, 1])])
def test_nothing_fails_and_undo_restores_every_file(person, tmp_path, seed, labelled):
    folder, random = make_set(tmp_path / "set", labelled), np.random.default_rng(seed)
    before = {path.name: path.read_bytes() for path in folder.glob("*.asf")}
    person.open(folder)
    for _ in range(100):
        act_at_random(person, random)
    document = person.wait().document
    assert document.undo_stack.count() > 3
    while document.undo_stack.canUndo():
        document.undo()
    assert document.save()
    assert {path.name: path.read_bytes() for path in folder.glob("*.asf")} == before
