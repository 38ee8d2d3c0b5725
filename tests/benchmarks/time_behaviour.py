"""Behaviour: learning from tracked frames, generating, rendering, and the page's gestures."""

import subprocess
import sys
from itertools import cycle

import sample_sets
from aamcore import behaviour
from tests.benchmarks.behaviour_figures import talking_face_take, tracked
from tests.benchmarks.timing import Timing, seconds


def measure(scratch, real_data):
    takes = {"the sample clip": (tracked(sample_sets.folder("talking")), 2)}
    if real_data:
        takes["talking-face"] = talking_face_take(real_data), 10
    for name, (take, budget) in takes.items():
        yield from _api(scratch, name, take, budget)
    yield from _console(scratch)
    yield from _window(scratch, list(takes))


def _api(scratch, name, take, budget):
    made = []
    took = seconds(lambda: made.append(behaviour.learn(take)))
    yield Timing("learn behaviour", "API", f"{name}, {len(take.points):,} tracked frames", took, budget)
    [learnt] = made
    behaviour.save_behaviour(learnt, scratch / f"{name}.behaviour")
    took = seconds(lambda: behaviour.generate(learnt, 10_000))
    yield Timing("generate motion", "API", f"{name}, 10,000 frames", took, 3)
    took = seconds(lambda: behaviour.write_movies(learnt, scratch / "generated.mp4", 500))
    about = "{}, 500 frames of {}x{}".format(name, *learnt.video_models[0].size)
    yield Timing("render generated motion to MP4", "API", about, took, 5, f"{500 / took:.0f} frames/s")


def _console(scratch):
    file = scratch / "console.behaviour"
    for words, size, budget in (
        (["learn", sample_sets.folder("talking"), file], "the sample clip, with its tracking", 6),
        (["generate", file, scratch / "new.mp4", "--frames", "500", "--out", scratch / "new"], "500 frames", 5),
    ):
        command = [sys.executable, "-m", "aamc", "behaviour", *words]
        took = seconds(lambda command=command: subprocess.run(command, check=True, capture_output=True))
        yield Timing(f"behaviour {words[0]}", "aamc", size, took, budget)


def _window(scratch, names):
    from annotator.qt import QtWidgets
    from annotator.shell.command import Tab
    from tests.annotator.workbench import Person, wait_until

    application = QtWidgets.QApplication.instance() or QtWidgets.QApplication([])
    person = Person().open(sample_sets.copy("heart", scratch / "behaviour-heart")).press("Alt+5").wait()
    view = person.window.current_set.viewers[Tab.STUDIES]
    view.tabs.setCurrentIndex(list(view.pages).index("Behaviour"))
    page = view.page
    took = seconds(lambda: (page.learn_sample(), wait_until(lambda: page.motion)))
    yield Timing("from the click to generated motion", "window", "the sample clip", took, 5)

    def gesture(control, values):
        steps = cycle(values)
        return seconds(lambda: (control.setValue(next(steps)), application.processEvents()), 30, percentile=90)

    for name in names:
        page.load(scratch / f"{name}.behaviour")
        person.wait()
        page.toggle_playing()
        yield Timing(
            "show a generated frame", "window", name, gesture(page.generated.playback.slider, range(99)), 0.016
        )
        yield Timing("choose a group", "window", name, gesture(page.group, (2, 3, 1)), 0.05)
    person.leave()
