"""The audit, the Modes view and the Review view."""

import shutil
import subprocess
import sys

import aamcore
import sample_sets
from aamcore.evaluation import looks_reversed
from annotator import theme
from annotator.qt import QtWidgets
from tests.annotator import events
from tests.annotator.viewers.looking import visit
from tests.annotator.workbench import Person
from tests.benchmarks.planted_faults import load
from tests.benchmarks.timing import Timing, seconds

FRAME = 1 / 60


def painted(action):
    def act():
        action()
        QtWidgets.QApplication.processEvents()

    return act


def in_the_window(folder, name):
    person = Person((1920, 1080)).open(folder)
    yield Timing("Open the Modes view", "window", name, seconds(lambda: visit(person, "Modes")), 3)
    page = visit(person, "Modes")
    steps = page.playback.slider
    for kind in "combined", "shape":
        events.click(page.kinds.buttons[kind])
        person.wait()
        lap = seconds(painted(lambda: steps.setValue((steps.value() + 1) % steps.maximum())), 120, 95)
        yield Timing(f"A frame of a {kind} sweep", "window", name, lap, FRAME, "1080p, 95th percentile")
    lap = seconds(painted(lambda: events.wheel(page.strips.parentWidget(), None, -0.25)), 30, 95)
    yield Timing("Scroll the mode strips", "window", name, lap, FRAME, "1080p, 95th percentile")
    for tab in "Scatter", "Synthesis", "Search":
        yield Timing(f"Open the {tab} page", "window", name, seconds(lambda tab=tab: visit(person, "Modes", tab)), 1)
    yield Timing("Audit", "window", name, seconds(lambda: visit(person, "Review")), 20)
    yield Timing("Next suspect", "window", name, seconds(lambda: person.press("Down").wait(), 10, 95), 0.1)
    patches = visit(person, "Review", "Patches")
    lap = seconds(lambda: (patches.points.setCurrentRow(patches.point + 1), person.wait()), 5)
    yield Timing("Patch grid for another point", "window", name, lap, 0.5)
    person.leave()


def measure(scratch, real_data):
    app = QtWidgets.QApplication.instance() or QtWidgets.QApplication([])
    theme.apply("light")
    folders = [sample_sets.copy("faces", scratch / "sample")]
    if real_data:
        folders.append(shutil.copytree(real_data / "stills/faces", scratch / "faces", copy_function=shutil.copyfile))
        folders[-1].chmod(0o755)
    for folder in folders:
        examples = load(folder)
        name, shapes = f"{len(examples)} faces", [example.shape for example in examples]
        yield Timing("Audit", "API", name, seconds(lambda examples=examples: aamcore.audit(examples)), 20)
        command = [sys.executable, "-m", "aamc", "audit", folder, "--json"]
        lap = seconds(lambda command=command: subprocess.run(command, check=True, capture_output=True))
        yield Timing("Audit", "aamc", name, lap, 20)
        lap = seconds(lambda shapes=shapes: looks_reversed(shapes[1:], shapes[0]), 20, 95)
        yield Timing("Check for a reversed path", "API", name, lap, FRAME)
        yield from in_the_window(folder, name)
    app.processEvents()
