"""How the whole window feels: from a key or mouse event to the paint, at 1920x1080, while a video is propagated."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np

import aamcore
import sample_sets
from aamcore.labelset import Edit, LabelSet, Proposal, Status
from aamcore.shapes import Origin
from annotator import app
from annotator.qt import QtWidgets
from annotator.shell.command import Tab
from tests.annotator import events
from tests.annotator.workbench import Person, wait_until
from tests.benchmarks.time_storage import FACE, make_set
from tests.benchmarks.timing import Timing, seconds

FRAME = 1 / 60
KEY_REPEAT = 1 / 30
REPEATS = 60
BUSY = "95th percentile, while propagating"

UNTIL_FIRST_IMAGE = """
import os, sys
from annotator import app

def watched(create=app.create_application):
    application = create()
    from annotator.document import Document
    Document.mark_seen = lambda document, _: document.image is not None and os._exit(0)
    return application

app.create_application = watched
app.main(sys.argv[1:])
"""


def first_image(path, what):
    command = [sys.executable, "-c", UNTIL_FIRST_IMAGE, path]
    lap = seconds(lambda: subprocess.run(command, check=True, timeout=60, capture_output=True), 3)
    return Timing("Start, until the first image is painted", "window", what, lap, 1.5, "a new process")


def enlarged_clip(folder):
    """The sample clip and its labels at three times the size in a 1920x1080 frame, with a key frame each second.

    That is how a phone records. A jump decodes from the key frame before it, and so takes longer where they are rarer.
    """
    folder.mkdir()
    with LabelSet.open(sample_sets.folder("talking"), read_only=True) as small:
        pad = (1920 - 3 * small.frames.size(0)[0]) // 2
        with av.open(str(folder / "clip.mp4"), "w") as container:
            stream = container.add_stream("libx264", 30, {"g": "30", "crf": "20", "preset": "superfast"})
            stream.width, stream.height = 1920, 1080
            for image in small.frames:
                large = cv2.copyMakeBorder(cv2.resize(image, None, fx=3, fy=3), 0, 0, pad, pad, cv2.BORDER_REFLECT)
                container.mux(stream.encode(av.VideoFrame.from_ndarray(large, format="rgb24")))
            container.mux(stream.encode())
        for frame, shape in small.keyframes().items():
            moved = shape.with_points(3 * shape.points + (pad + 1, 1))
            aamcore.write_shape(folder / f"clip.{frame:04}.asf", moved, "clip.mp4", (1920, 1080))
    return folder


def painted(person, action, pace, repeats=REPEATS):
    """The 95th percentile of the time until `action(count)` is on the screen, done once every `pace` seconds."""
    laps = []
    for count in range(repeats):
        began = time.perf_counter()
        action(count)
        while person.document.image is None:
            time.sleep(0.0005)
            QtWidgets.QApplication.processEvents()
        QtWidgets.QApplication.processEvents()
        laps.append(time.perf_counter() - began)
        wait_until(lambda began=began: time.perf_counter() >= began + pace)
    return float(np.percentile(laps, 95))


def dragged(person, start, button):
    canvas = person.window.canvas
    events.press(canvas, start, button)
    lap = painted(person, lambda count: events.move(canvas, np.add(start, (6 + count, count / 2)), button), FRAME)
    canvas.cancel()
    events.release(canvas, start, button)
    return lap


def while_propagating(person, path, what):
    """The job is the real one, with its results stored and the timeline filling, and starts again when it ends."""
    window = person.open(path).go_to(20).window
    propagation, track = window.workflows.propagation, window.label.timeline.scrubber

    def go_on():
        if not propagation.running:
            propagation.over()

    window.jobs.changed.connect(go_on)
    go_on()
    wait_until(lambda: person.labels.status[:100].all())
    yield Timing(
        "Drag a proposal's point, the rest following",
        "window",
        what,
        dragged(person, person.on_canvas(person.points[6]), events.LEFT),
        FRAME,
        BUSY,
    )
    yield Timing("Pan", "window", what, dragged(person.press("Z"), (300, 300), events.MIDDLE), FRAME, BUSY)
    person.press("Ctrl+0")
    for feature, key in ("Step to the next frame", "Right"), ("Step to the previous frame", "Left"):
        lap = painted(person, lambda _, key=key: events.key(window, key), KEY_REPEAT)
        yield Timing(feature, "window", what, lap, FRAME, BUSY)
    places = np.random.default_rng(0).integers(len(person.labels), size=20)
    lap = painted(person, lambda count: events.click(track, (track.x_of(int(places[count])), 30)), 0.15, len(places))
    yield Timing("Jump anywhere", "window", what, lap, 0.1, BUSY)

    sweep = person.press("Alt+3").window.open_set.viewers[Tab.MODES].explore
    wait_until(lambda: sweep.has_content and not sweep.computing)
    lap = painted(person, lambda count: sweep.playback.slider.setValue(count + 1), FRAME)
    yield Timing("One frame of a mode sweep", "window", what, lap, FRAME, BUSY)
    window.jobs.changed.disconnect(go_on)
    window.close_set()


def editing_among(person, count, folder):
    with LabelSet.open(make_set(folder, count, 1)) as labels:
        proposal = Proposal(replace(FACE, origin=Origin.PROPOSAL, confidence=0.9))
        labels.apply(Edit(proposals=dict.fromkeys(range(1, count), proposal)))
    person.open(folder).press(".")
    lap = painted(person, lambda _: events.key(person.window, "Shift+Right"), KEY_REPEAT)
    yield Timing("Nudge a point, saved and painted", "window", f"{count:,} proposals", lap, FRAME, "95th percentile")
    choice = person.window.label.thumbnails.filter
    lap = painted(person, lambda count: choice.setCurrentIndex(count % choice.count()), KEY_REPEAT, 20)
    yield Timing("Filter the thumbnails", "window", f"{count:,} proposals", lap, 0.1, "95th percentile")
    person.window.close_set()


def going_on(person, folder):
    """Someone accepts each proposal after a look of two seconds, while the model learns from the last."""
    person.open(folder).press("N").wait()
    laps = []
    while len(laps) < 12:
        if person.document.shown.status is not Status.PROPOSED:
            person.press("N").wait()
            continue
        began = time.perf_counter()
        events.key(person.window, "Return")
        wait_until(lambda: person.document.was_seen(person.document.shown))
        laps.append(time.perf_counter() - began)
        wait_until(lambda began=began: time.perf_counter() >= began + 2)
    return Timing("Enter, until the next proposal is painted", "window", "sample faces", max(laps), 0.05, "worst of 12")


def reopening(person, folder):
    """A set of real faces, all but the first few of them labelled."""
    for label in sorted(folder.glob("*.asf"))[:6]:
        label.unlink()
    began, what = time.perf_counter(), f"{len(list(folder.glob('*.asf')))} labelled faces"
    person.window.open(folder)
    wait_until(lambda: person.window.current_set and person.document.shown)
    yield Timing("Open a set, until the first proposal", "window", what, time.perf_counter() - began, 5)
    person.window.close_set()


def measure(scratch, real_data):
    small, large = sample_sets.copy("talking", scratch / "talking"), enlarged_clip(scratch / "1080p")
    faces = sample_sets.copy("faces", scratch / "faces")
    for number in range(10_000 - 40):
        os.link(faces / f"face{number % 40 + 1:02}.jpg", faces / f"more{number}.jpg")
    yield first_image(small, "sample clip")
    yield first_image(faces, "10,000 images")
    application = app.create_application()
    person = Person((1920, 1080))
    few = sample_sets.copy("faces", scratch / "few")
    for label in sorted(few.glob("*.asf"))[5:]:
        label.unlink()
    yield going_on(person, few)
    if real_data:
        person.window.close_set()
        yield from reopening(person, Path(shutil.copytree(real_data / "stills/faces", scratch / "real")))
    yield from while_propagating(person, small, "sample clip")
    yield from while_propagating(person, large, "1080p H.264")
    for count in 100, 100_000:
        yield from editing_among(person, count, scratch / str(count))
    person.leave()
    del application
