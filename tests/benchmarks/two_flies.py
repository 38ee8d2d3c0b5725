"""Label both flies on five frames in the window, with real events, and take them through COCO and DeepLabCut's CSV.

    python -m tests.benchmarks.two_flies [--picture FILE]

The clicks go where the set's published poses are. AAM_REAL_DATA names the folder of real data.
"""

import argparse
import json
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np

import aamcore
from aamcore.shapes import PointState
from annotator import app
from annotator.document import edits
from tests.annotator import events
from tests.annotator.workbench import Person

FRAMES = 5


def zoom_to(person, points):
    person.window.canvas.viewport.frame(points)
    person.window.canvas.update()
    return person.look()


def draw_skeleton(person, points, task):
    zoom_to(person, points).press("Shift+P").click(*points).press("K")
    for start, end in task["edges"]:
        events.click(person.window.canvas, person.on_canvas(points[start]), modifiers=events.SHIFT)
        person.click(points[end])
    for point, name in enumerate(task["names"]):
        person.press("V").click(points[point])
        person.press("F2").answer(name)


def place(person, points):
    """Point by point, on an empty draft."""
    zoom_to(person, points).click(*points).press("V")


def label(person, task):
    poses = {
        int(i): {track: np.array(p) for track, p in each.items()}
        for i, each in task["points"].items()
        if all(map(all, each.values()))
    }
    frames = sorted(poses)[:: len(poses) // FRAMES][:FRAMES]
    draw_skeleton(person.go_to(frames[0]), poses[frames[0]]["female"], task)
    person.press("Shift+F2").answer("female")
    person.press("Return").go_to(frames[0]).press("Shift+O")
    place(person, poses[frames[0]]["male"])
    person.press("Shift+F2").answer("male")
    person.press("Return").wait()
    for index in frames[1:]:
        for track, name in ("", "female"), ("male", "male"):
            person.go_to(index).document.go_to(index, track)
            if person.wait().document.shown:
                edits.set_state(person.document, range(len(task["names"])), PointState.MISSING)
            place(person.press("L"), poses[index][name])
            person.wait().press("Return").wait()
    return {(index, name): points for index in frames for name, points in poses[index].items()}


def worst_miss(labels, truth):
    return max(np.abs(labels.label(key).points - points).max() for key, points in truth.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture", type=Path)
    options, source = parser.parse_args(), Path(os.environ["AAM_REAL_DATA"], "unaided", "flies")
    task = json.loads((source / "tracks.json").read_text())
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update({f"XDG_{kind}_HOME": scratch for kind in ("DATA", "CONFIG")})

        def copy(name):
            Path(scratch, name).mkdir()
            return Path(shutil.copyfile(source / task["video"], Path(scratch, name, task["video"])))

        video = copy("labelled")
        person = Person().open(video)
        truth = label(person, task)
        if options.picture:
            both = [points for (index, _), points in truth.items() if index == max(truth)[0]]
            zoom_to(person.go_to(max(truth)[0]).press("Shift+T"), np.vstack(both)).wait().window.grab().save(
                str(options.picture)
            )
        person.leave()
        with aamcore.LabelSet.open(video) as labels:
            print(f"window: within {worst_miss(labels, truth):.2f} px, {len(labels.scheme.edges)} edges")
            for name in "coco", "dlc":
                aamcore.export_labels(labels, Path(scratch, f"as {name}"), name)
                with aamcore.LabelSet.open(copy(name)) as back:
                    aamcore.import_labels(back, Path(scratch, f"as {name}"))
                    tracks, edges = [track.name for track in back.tracks], len(back.scheme.lines)
                    print(f"{name}: tracks {tracks} within {worst_miss(back, truth):.2f} px, {edges} edges")


if __name__ == "__main__":
    application = app.create_application()
    main()
