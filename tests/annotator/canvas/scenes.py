"""Small sets to edit: a bright disc over a bar, a little further right on each image."""

import numpy as np

import aamcore
from aamcore.geometry import as_points
from aamcore.media import write_image
from aamcore.shapes import LandmarkPath, Scheme, Shape
from annotator.qt import QtGui, QtWidgets
from tests.annotator import events
from tests.annotator.workbench import wait_until

SIZE = 240, 180
RADIUS = 40
SCHEME = Scheme((LandmarkPath(6, closed=True), LandmarkPath(3)))
RING, BAR = range(6), range(6, 9)


def centre(frame):
    return np.array([110.0 + 4 * frame, 70.0])


def truth(frame):
    ring = as_points(RADIUS * np.exp(1j * np.pi * np.arange(6) / 3))
    return centre(frame) + np.concatenate([ring, [[-60, 70], [0, 70], [60, 70]]])


def picture(frame):
    y, x = np.mgrid[: SIZE[1], : SIZE[0]] - centre(frame)[::-1, None, None]
    lit = np.clip(RADIUS + 0.5 - np.hypot(x, y), 0, 1) + ((abs(x) < 60) & (y > 70) & (y < 85))
    return (40 + 160 * lit).astype(np.uint8)


def make_set(folder, labelled, frames=3):
    folder.mkdir()
    for frame in range(frames):
        write_image(folder / f"{frame}.png", picture(frame))
    for frame in labelled:
        aamcore.write_shape(folder / f"{frame}.asf", Shape(truth(frame), SCHEME), f"{frame}.png", SIZE, durable=False)
    return folder


def on_disk(person, frame):
    wait_until(lambda: not person.label_set.store.unwritten)
    return aamcore.read_shape(person.labels.snapshot.label_path(frame))


def paths(shape):
    return [(path.size, path.closed) for path in shape.scheme.paths]


def run(person, command):
    """Choose a menu item."""
    action = person.window.keymap[command]
    assert action.isEnabled(), command
    action.trigger()
    return person.look()


def drag(person, start, end, **options):
    events.drag(person.window.canvas, person.on_canvas(start), person.on_canvas(end), **options)
    return person.look()


def select(person, *indices):
    person.press("Esc") if person.document.selection else None
    for index in indices:
        events.click(person.window.canvas, person.on_canvas(person.points[index]), modifiers=events.SHIFT)
    assert person.document.selection == indices
    return person


def answer(person, text):
    """Click the button of the open dialog whose text starts so. Returns the question, if it was one."""
    dialog = person.dialog()
    question = dialog.text() if isinstance(dialog, QtWidgets.QMessageBox) else ""
    [button] = [b for b in dialog.findChildren(QtWidgets.QPushButton) if b.text().replace("&", "").startswith(text)]
    events.click(button)
    if not any(each.isVisible() for each in person.window.findChildren(QtWidgets.QDialog)):
        person.come_back()
    person.wait()
    return question


def screen(widget):
    """(h, w, 3) RGB, in the pixels of the device."""
    image = widget.grab().toImage().convertToFormat(QtGui.QImage.Format_RGBX8888)
    pixels = np.frombuffer(image.constBits().asstring(image.sizeInBytes()), np.uint8)
    return pixels.reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def shade(person, point):
    """The grey level on the screen at a point of the image."""
    x, y = person.on_canvas(point).astype(int)
    return screen(person.window.canvas)[y, x].mean()
