"""Works the whole window as a person does. The tests, the timings and the screenshots all use it."""

import time

import numpy as np
from PyQt5.QtTest import QTest

from annotator.qt import QtCore, QtWidgets
from annotator.shell.actions import main_window
from tests.annotator import events


def wait_until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while True:
        QtWidgets.QApplication.processEvents()
        QtWidgets.QApplication.sendPostedEvents(None, QtCore.QEvent.DeferredDelete)
        if condition():
            return
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.001)


class LiveLabels:
    """The selected track as it is whenever it is asked, so that a test can keep it in a variable."""

    def __init__(self, document):
        self._document = document

    def __getattr__(self, name):
        return getattr(self._document.labels, name)

    def __len__(self):
        return len(self._document.labels)


class Person:
    def __init__(self, size=(1280, 720)):
        self.window = main_window()
        self.window.resize(*size)
        self.window.show()
        self.come_back()

    @property
    def document(self):
        return self.window.document

    @property
    def labels(self):
        return LiveLabels(self.document)

    @property
    def label_set(self):
        return self.document.label_set

    @property
    def points(self):
        return self.document.shown.shape.points

    @property
    def hint(self):
        return self.window.label.frame_bar.hint.text()

    def come_back(self):
        """With no window manager, nothing makes the window active again after a dialog."""
        self.window.activateWindow()
        assert QTest.qWaitForWindowActive(self.window)

    def open(self, path):
        self.window.open(path)
        return self.wait()

    def look(self):
        """Wait until the frame is on the screen, and the labels are in their files."""
        wait_until(lambda: not self.window.current_set or not self.window.workflows.images.waiting)
        wait_until(
            lambda: not self.window.current_set or self.document.save_error or not self.label_set.store.unwritten
        )
        QtWidgets.QApplication.processEvents()
        return self

    def wait(self):
        """Wait until nothing is left to happen."""
        for _ in range(2):
            self.look()
            wait_until(lambda: not self.window.jobs.running)
        return self.look()

    def press(self, *keys):
        for each in keys:
            events.key(self.window, each)
            self.look()
        return self

    def go_to(self, frame):
        box = self.window.label.timeline.frame_box
        box.setFocus()
        box.selectAll()
        events.type_text(self.window, str(frame))
        return self.press("Return").wait()

    def on_canvas(self, point):
        return self.window.canvas.viewport.view(np.asarray(point, float))

    def click(self, *points):
        for point in points:
            events.click(self.window.canvas, self.on_canvas(point))
        return self.look()

    def draw(self, points, closed=False):
        self.click(*points)
        return self.click(points[0]) if closed else self.press("Return")

    def drag(self, index, to):
        events.drag(self.window.canvas, self.on_canvas(self.points[index]), self.on_canvas(to))
        return self.wait()

    def correct(self, truth, drags, within=0.0):
        """Drag the worst point to where it belongs, a few times over, or until all are within so many pixels."""
        for _ in range(drags):
            errors = np.linalg.norm(self.points - truth, axis=1)
            if errors.max() > within:
                self.drag(errors.argmax(), truth[errors.argmax()])
        return self

    def select_frames(self, first, last):
        track = self.window.label.timeline.scrubber
        events.drag(track, (track.x_of(first), 30), (track.x_of(last), 30), modifiers=events.SHIFT)
        return self.look()

    def dialog(self, kind=QtWidgets.QDialog):
        [shown] = [each for each in self.window.findChildren(kind) if each.isVisible()]
        return shown

    def answer(self, text):
        """Type into the dialog that has just opened, and press Enter."""
        dialog = self.dialog()
        dialog.activateWindow()
        assert QTest.qWaitForWindowActive(dialog)
        events.type_text(dialog, text)
        events.key(dialog, "Return")
        wait_until(lambda: QtWidgets.QApplication.activeWindow() is not dialog)
        self.come_back()
        return self.wait()

    def choose_file(self, path):
        dialog = self.dialog(QtWidgets.QFileDialog)
        dialog.findChild(QtWidgets.QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.come_back()
        return self.wait()

    def leave(self):
        assert self.window.close()
        self.window.deleteLater()
        wait_until(lambda: True)
