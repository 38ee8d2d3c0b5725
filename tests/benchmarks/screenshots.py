"""Makes the manual's pictures of the window, from the sample sets: `python -m tests.benchmarks.screenshots [SCENE]`."""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

import aamcore
import sample_sets
from aamcore.labelset import set_attributes
from annotator import app, theme
from annotator.qt import QtGui, pg
from tests.annotator import events
from tests.annotator.viewers.looking import visit
from tests.annotator.workbench import Person, wait_until

IMAGES = Path(__file__).parents[2] / "docs" / "images"
SIZE, FILM_SIZE = (1280, 720), (1060, 620)
UNSEEN_CHANGE = 14
"""A pixel of the animation that changes by less than this is left as it was, which is what keeps the file small."""


def pixels(person):
    picture = person.look().window.grab().toImage().convertToFormat(QtGui.QImage.Format_RGB32)
    return pg.functions.ndarray_from_qimage(picture)[..., 2::-1].copy()


def rest(person, seconds=0.3):
    """Long enough for the thumbnails and the timeline to catch up."""
    until = time.monotonic() + seconds
    wait_until(lambda: time.monotonic() > until)
    return person.wait()


def save(person, name):
    picture = Image.fromarray(pixels(rest(rest(person))))
    picture.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=3).save(IMAGES / f"{name}.png", optimize=True)


def images(person, scratch):
    folder = sample_sets.copy("heart", scratch / "heart")
    for label in folder.glob("*.asf"):
        if label.name != "patient01.asf":
            label.unlink()
    truth = sample_sets.truth("heart")
    person.open(folder).press("Right").wait()
    for frame in range(1, 7):
        person.correct(truth[frame].points, drags=32, within=2).press("Return").wait()
    person.press("Ctrl+Shift+X", "Right").wait().press("Ctrl+B", "Right").wait()
    person.correct(truth[9].points, 1).window.label.panels.setCurrentWidget(person.window.label.model_panel)
    save(person.press("Z"), "label-images")


def editing(person, scratch):
    folder = sample_sets.copy("faces", scratch / "editing")
    for label in sorted(folder.glob("*.asf"))[4:]:
        label.unlink()
    wanted, canvas = sample_sets.truth("faces")[6].points, person.open(folder).window.canvas
    worst = np.argmax(np.linalg.norm(person.go_to(6).press("Z").correct(wanted, 2).points - wanted, axis=1))
    events.press(canvas, person.on_canvas(person.points[worst]))
    events.move(canvas, person.on_canvas(wanted[worst]), events.LEFT)
    save(person, "editing")


def video(person, scratch):
    person.open(sample_sets.copy("talking", scratch / "talking")).press("]").wait()
    person.select_frames(1, 95).press("Shift+Return")
    if person.window.workflows.ranges.count_doubtful():
        person.answer("")
    person.wait().press("Esc").go_to(112)
    save(person, "workbench")
    save(person.press("N").select_frames(140, 190), "label-video")


def animals(person, scratch):
    person.open(sample_sets.copy("beetles", scratch / "beetles")).press("Ctrl+P").wait().go_to(30)
    save(person, "label-animals")


def groups(person, scratch):
    document = person.open(sample_sets.copy("heart", scratch / "groups")).document
    for site, frames in ("north", range(0, 20, 2)), ("south", range(1, 20, 2)):
        document.apply(set_attributes(document.snapshot, frames, {"site": site}), "Set attributes")
    page = visit(person.wait(), "Modes", "Groups")
    page.shown.setCurrentText("From north to south")
    page.shown.activated.emit(0)
    page.slider.setValue(page.slider.maximum())
    save(person, "groups")


def audit(person, scratch):
    folder = sample_sets.copy("faces", scratch / "faces")
    shape = aamcore.read_shape(folder / "face09.asf")
    points = shape.points.copy()
    points[[45, 51]] = points[[51, 45]]
    size = aamcore.read_image(folder / "face09.jpg").shape[1::-1]
    aamcore.write_shape(folder / "face09.asf", shape.with_points(points), "face09.jpg", size)
    person.open(folder).press("Alt+3")
    save(person, "audit-modes")
    save(person.press("Alt+4"), "audit-review")
    visit(person, "Review", "Patches").points.setCurrentRow(45)
    save(person, "patches")


def views(person, scratch):
    person.open(sample_sets.copy("turn", scratch / "turn")).press("Alt+5").wait()
    page = person.window.current_set.viewers[person.window.view].pages["Views"]
    page.choice.buttons["track"].click()
    person.window.workflows.views.build_sample()
    wait_until(lambda: page.track.playback.playing)
    person.press("Space")
    page.track.playback.slider.setValue(69)
    save(person, "views")


def behaviour(person, scratch):
    person.open(sample_sets.copy("heart", scratch / "heart")).press("Alt+5").wait()
    view = person.window.current_set.viewers[person.window.view]
    view.tabs.setCurrentIndex(list(view.pages).index("Behaviour"))
    view.page.learn_sample()
    wait_until(lambda: view.page.motion)
    person.press("Space")
    view.page.members.playback.slider.setValue(8)
    view.page.generated.playback.slider.setValue(120)
    save(person, "behaviour")


def wavelets(person, scratch):
    person.open(sample_sets.copy("talking", scratch / "talking")).press("Alt+5").wait()
    view = person.window.current_set.viewers[person.window.view]
    view.tabs.setCurrentIndex(list(view.pages).index("Wavelets"))
    view.page.source.buttons["sample clip"].click()
    person.wait().press("Space")
    view.page.player.playback.slider.setValue(150)
    view.page.growth.playback.slider.setValue(31)
    save(person, "wavelets")


def film(person, scratch):
    """Propagate, play, correct a frame, and accept it. The pace is set here, and is no measure of speed."""
    shots = []

    def shoot(milliseconds):
        shots.append((pixels(person), milliseconds))

    truth = sample_sets.truth("talking")
    person.window.resize(*FILM_SIZE)
    rest(rest(person.open(sample_sets.copy("talking", scratch / "film" / "talking"))))
    shoot(1600)
    person.press("]")
    for done in range(20, len(truth), 20):
        wait_until(lambda done=done: np.count_nonzero(person.labels.status) >= done)
        shoot(160)
    rest(person)
    shoot(700)
    for frame in range(52, 112, 3):
        person.document.go_to(frame)
        rest(person, 0.15)
        shoot(120)
    visible = [frame for frame in range(112, 150) if person.labels.proposal(frame)]
    misses = [np.abs(person.labels.proposal(frame).shape.points - truth[frame].points).max() for frame in visible]
    rest(person.go_to(visible[np.argmax(misses)]))
    shoot(1000)
    canvas, wanted = person.window.canvas, truth[person.document.index].points
    worst = np.argmax(np.linalg.norm(person.points - wanted, axis=1))
    start, end = person.on_canvas(person.points[worst]), person.on_canvas(wanted[worst])
    events.press(canvas, start)
    events.move(canvas, start + 6, events.LEFT)
    for place in np.linspace(start + 6, end, 8)[1:]:
        events.move(canvas, place, events.LEFT)
        shoot(110)
    events.release(canvas, end)
    person.wait()
    shoot(900)
    rest(person.press("Return").wait())
    shoot(1600)
    write_gif(shots, IMAGES / "workbench.gif")


def write_gif(shots, path):
    stills = [still for still, _ in shots]
    palette = Image.fromarray(np.vstack(stills[:: len(stills) // 6])).quantize(
        255, Image.Quantize.MAXCOVERAGE, kmeans=2
    )
    shown, frames = stills[0], []
    for still in stills:
        changed = np.abs(still.astype(int) - shown).max(axis=2, keepdims=True) >= UNSEEN_CHANGE
        shown = np.where(changed, still, shown)
        frames.append(Image.fromarray(shown).quantize(palette=palette, dither=Image.Dither.NONE))
    durations = [milliseconds for _, milliseconds in shots]
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=durations, loop=0, optimize=True)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update({f"XDG_{kind}_HOME": f"{scratch}/.{kind}" for kind in ("DATA", "CONFIG", "CACHE")})
        os.environ.update(QT_QPA_PLATFORM="offscreen", QT_FONT_DPI="96")
        application = app.create_application()
        for scene in images, editing, video, animals, groups, audit, views, behaviour, wavelets, film:
            if sys.argv[1:] and scene.__name__ not in sys.argv:
                continue
            theme.choose("light" if scene in (video, groups, audit, behaviour, wavelets) else "dark")
            person = Person(SIZE)
            scene(person, Path(scratch))
            person.leave()
        del application


if __name__ == "__main__":
    main()
