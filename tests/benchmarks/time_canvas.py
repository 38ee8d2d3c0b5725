"""Each gesture on the canvas, from the mouse event to the painted window, at 1920x1080."""

import cv2
import numpy as np
from PIL import Image as Pillow

import aamcore
from aamcore.geometry import as_points
from aamcore.shapes import LandmarkPath, Scheme, Shape, face_68, place_layout
from annotator import theme
from annotator.qt import QtWidgets
from tests.annotator import events
from tests.annotator.workbench import Person
from tests.benchmarks.timing import Timing, seconds

BUDGET = 0.016
STEPS = 40


def face(size):
    return Shape(place_layout(face_68(), size).points, face_68().scheme)


def contours(size):
    ring = np.exp(2j * np.pi * np.arange(60) / 60)
    points = as_points(np.outer(np.linspace(0.1, 0.4, 5) * size[1], ring).ravel()) + np.divide(size, 2)
    return Shape(points, Scheme((LandmarkPath(60, closed=True, smooth=True),) * 5))


INPUTS = [
    ("640x480 RGB, 68 points", (640, 480), np.uint8, face),
    ("6000x4000 RGB, 68 points", (6000, 4000), np.uint8, face),
    ("6000x4000 16-bit, 68 points", (6000, 4000), np.uint16, face),
    ("6000x4000 float, 68 points", (6000, 4000), np.float32, face),
    ("1920x1080 RGB, 300 points on curves", (1920, 1080), np.uint8, contours),
]


def make_set(folder, size, dtype, shape):
    """A label, and the same image again for a proposal."""
    folder.mkdir()
    noise = np.random.default_rng(0).random((90, 120, 3) if dtype == np.uint8 else (90, 120), np.float32)
    Pillow.fromarray(cv2.resize((noise * (255 if dtype == np.uint8 else 4095)).astype(dtype), size)).save(
        folder / "0.tif"
    )
    (folder / "1.tif").hardlink_to(folder / "0.tif")
    aamcore.write_shape(folder / "0.asf", shape, "0.tif", size)
    return folder


def painted(step):
    """The 95th percentile of `step(count)` with the painting that it causes."""
    counts = iter(range(1, STEPS + 1))
    return seconds(lambda: (step(next(counts)), QtWidgets.QApplication.processEvents()), STEPS, 95)


def dragged(person, start, button=events.LEFT):
    canvas = person.window.canvas
    events.press(canvas, start, button)
    lap = painted(lambda count: events.move(canvas, np.add(start, (6 + count, count / 2)), button))
    person.press("Esc")
    events.release(canvas, start, button)
    return lap


def gestures(person):
    canvas, middle = person.window.canvas, person.window.canvas.viewport.size / 2
    yield "Drag a label's point, with the loupe", dragged(person, person.on_canvas(person.points[8]))
    yield "Nudge with a held key", painted(lambda _: events.key_down(person.window, "Shift+Right"))
    events.key_up(person.window, "Shift+Right")
    person.wait()
    yield "Move the whole shape", dragged(person.press("Ctrl+A"), person.on_canvas(person.points[8]))
    yield "Window and level", dragged(person.press("Esc"), middle, events.RIGHT)
    yield "Zoom", painted(lambda count: events.wheel(canvas, middle, 1 if count <= STEPS // 2 else -1))
    yield "Pan", dragged(person.press("Z"), middle, events.MIDDLE)
    yield "Pan with numbers, mesh and ghosts", dragged(person.press("T", "M", "G"), middle, events.MIDDLE)
    person.press("T", "M", "G", "Ctrl+0", "End").wait()
    yield "Drag a proposal's point, the rest following", dragged(person, person.on_canvas(person.points[8]))


def measure(scratch, real_data):
    application = QtWidgets.QApplication.instance() or QtWidgets.QApplication([])
    theme.apply()
    person = Person((1920, 1080))
    for number, (name, size, dtype, layout) in enumerate(INPUTS):
        person.open(make_set(scratch / str(number), size, dtype, layout(size))).press("Home").wait()
        for feature, lap in gestures(person):
            yield Timing(feature, "window", name, lap, BUDGET, "95th percentile")
    person.leave()
    del application
