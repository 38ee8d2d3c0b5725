"""Seeded random clicks and keys all over the Label view. An exception in any slot fails the test."""

import numpy as np
import pytest

from annotator.qt import QtWidgets
from annotator.shell.actions import DISPLAY, EDIT, GO, MODEL, SHAPE
from annotator.workflows.weights import Weights
from tests.aamcore.labelset.sets import make_folder
from tests.annotator import events

KEYS = [command.keys[0] for menu in (EDIT, SHAPE, GO, MODEL, DISPLAY) for command in menu.commands() if command.keys]
CLICKED = QtWidgets.QAbstractButton, QtWidgets.QAbstractItemView, QtWidgets.QTabBar


def act_at_random(person, random):
    window, roll, shown = person.window, random.random(), person.document.shown

    def within(widget):
        return random.random(2) * (widget.width(), widget.height())

    def on_shape():
        points = shown.shape.points[shown.shape.present] if shown else ()
        return person.on_canvas(random.choice(points)) if len(points) else within(window.canvas)

    if roll < 0.4:
        widgets = [each for each in window.label.findChildren(CLICKED) if each.isVisible()]
        events.click(widget := widgets[random.integers(len(widgets))], within(widget))
    elif roll < 0.55:
        events.drag(window.canvas, on_shape(), random.choice([on_shape(), within(window.canvas)]), steps=1)
    else:
        window.canvas.setFocus()
        events.key(window, random.choice(KEYS))
    while above := QtWidgets.QApplication.activePopupWidget() or QtWidgets.QApplication.activeModalWidget():
        if isinstance(above, QtWidgets.QMessageBox):
            events.click(above.buttons()[random.integers(len(above.buttons()))])
        else:
            above.close()
    if not window.isActiveWindow():
        person.come_back()
    person.look()


@pytest.mark.parametrize(("seed", "labelled"), [(0, []), (1, [0]), (2, [0, 2])])
def test_no_click_or_key_raises(person, tmp_path, monkeypatch, seed, labelled):
    monkeypatch.setattr(Weights, "download", lambda self: None)
    person.open(make_folder(tmp_path / "set", count=4, labelled=labelled))
    random = np.random.default_rng(seed)
    for step in range(150):
        act_at_random(person, random)
        if step % 25 == 0:  # the other steps race with the jobs
            person.wait()
    assert person.document.save()


def test_the_points_panels_buttons_do_nothing_on_a_frame_with_no_shape(person, tmp_path):
    person.open(make_folder(tmp_path / "set", count=4, labelled=[0])).window.workflows.proposals.set_enabled(False)
    panel = person.press(".", "End").window.label.points_panel
    assert (person.document.selection, person.document.shown) == ((0,), None)
    assert not any(button.isEnabled() for button in panel._path_buttons)
    for command in "path_earlier", "path_later", "colour", "space_evenly":
        panel.command_requested.emit(command)
    assert not person.document.undo_stack.count() and not QtWidgets.QApplication.activeModalWidget()
