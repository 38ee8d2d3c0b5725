"""View-based models: building, finding the angle, tracking and predicting."""

import subprocess
import sys
from itertools import cycle

import cv2

import aamcore
import sample_sets
from aamcore import views
from aamcore.backbone import CACHE
from tests.benchmarks.timing import Timing, seconds
from tests.benchmarks.view_figures import real_labels, sample_labels

HEADS, TURN = sample_sets.folder("heads"), sample_sets.folder("turn") / "turn.mp4"
FACE = HEADS / "person17-02.jpg"


def measure(scratch, real_data):
    yield from _api(real_data)
    yield from _console(scratch)
    yield from _window(scratch)


def _api(real_data):
    sets = {"172 heads": sample_labels(), **({"200 real faces": real_labels(real_data)} if real_data else {})}
    for name, labels in sets.items():
        took = seconds(lambda labels=labels: views.locate(views.build_views(labels), labels[0].example.pixels()))
        yield Timing("build views, and find a first angle", "API", name, took, 5)
    models, small = views.build_views(sets["172 heads"]), aamcore.read_image(FACE)
    predictor = views.Predictor(models, views.locate(models, small))
    for size in 288, 2304:
        image = cv2.resize(small, (size, size))
        took = seconds(lambda image=image: (CACHE.clear(), views.locate(models, image)), repeats=3)
        yield Timing("find the angle unaided", "API", f"{size}x{size}", took, 0.5)
    with aamcore.open_frames(TURN) as frames:
        turn = list(frames)
    for size in 288, 1152:
        images = [cv2.resize(image, (size, size)) for image in turn]
        start = next(views.track_views(models, images))
        took = seconds(lambda images=images, start=start: list(views.track_views(models, images, start)), repeats=2)
        note = f"{len(images) / took:.0f} frames/s"
        yield Timing("track a turn", "API", f"91 frames of {size}x{size}", took, len(images) / 250, note)
    angles = cycle(range(-90, 91, 9))
    took = seconds(lambda: predictor.at(next(angles)).render((512, 512)), repeats=42)
    yield Timing("predict a view", "API", "512x512", took, 0.016)


def _console(scratch):
    file = scratch / "heads.views"
    for words, size, budget in (
        (["build", HEADS / "angles.csv", file], "172 heads", 5),
        (["angle", file, FACE], "1 image", 3),
        (["angle", file, *sorted(HEADS.glob("*.jpg"))[:30]], "30 images", 10),
        (["track", file, TURN, "--out", scratch / "turn"], "91 frames", 4),
        (["predict", file, FACE, "--out", scratch / "views.png"], "7 views", 4),
    ):
        command = [sys.executable, "-m", "aamc", "views", *words]
        took = seconds(lambda command=command: subprocess.run(command, check=True, capture_output=True))
        yield Timing(f"views {words[0]}", "aamc", size, took, budget)


def _window(scratch):
    from annotator.qt import QtWidgets
    from annotator.shell.command import Tab
    from tests.annotator.workbench import Person, wait_until

    application = QtWidgets.QApplication.instance() or QtWidgets.QApplication([])
    person = Person().open(sample_sets.copy("heads", scratch / "views-heads")).press("Alt+5").wait()
    page, study = person.window.current_set.viewers[Tab.STUDIES].pages["Views"], person.window.workflows.views
    took = seconds(lambda: (study.build_sample(), wait_until(lambda: page.predict.predictor)))
    yield Timing("from the click to a predicted view", "window", "172 heads", took, 5)
    person.wait()
    steps, slider = cycle(range(0, 181, 7)), page.predict.turning.slider
    took = seconds(lambda: (slider.setValue(next(steps)), application.processEvents()), repeats=52, percentile=95)
    yield Timing("move the angle slider", "window", "two views of 360x440", took, 0.016)
    page.choice.buttons["labels"].click()
    person.wait()
    table, angles = page.labels.table, cycle("12")
    cell = table.currentIndex()
    took = seconds(lambda: (table.rows.setData(cell, next(angles)), application.processEvents()), repeats=9)
    yield Timing("give a label its angle", "window", "172 labels", took, 0.05)
    person.leave()
