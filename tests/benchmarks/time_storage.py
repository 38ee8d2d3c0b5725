"""Opening large sets, and what an edit costs in them."""

import itertools
import os
from dataclasses import replace

from aamcore.formats import format_asf
from aamcore.labelset import Edit, LabelSet, Proposal, accept, accept_range, change_scheme
from aamcore.media import write_image, write_video
from aamcore.shapes import Origin, editing, face_58
from annotator.document import Document, edits
from annotator.qt import QtWidgets
from tests.aamcore.labelset.sets import SIZE, picture
from tests.benchmarks.timing import Timing, seconds

FACE = face_58()
GESTURE = 0.016


def make_set(folder, images, labels):
    folder.mkdir()
    write_image(folder / "0.png", picture(0))
    for index in range(1, images):
        if index % 1000:
            os.link(folder / f"{index - index % 1000}.png", folder / f"{index}.png")
        else:  # a file can have only so many links
            write_image(folder / f"{index}.png", picture(0))
    for index in range(labels):
        (folder / f"{index}.asf").write_bytes(format_asf(FACE, SIZE, f"{index}.png"))
    return folder


def opening(path, what):
    LabelSet.open(path).close()
    yield Timing("Open a set", "API", what, seconds(lambda: LabelSet.open(path).close(), 3), 1.0)


def editing_among(proposals, path):
    what = f"{proposals:,} proposals"
    with LabelSet.open(path) as labels:
        proposal = Proposal(replace(FACE, origin=Origin.PROPOSAL, confidence=0.9))
        labels.apply(Edit(proposals=dict.fromkeys(range(proposals), proposal)))
    yield from opening(path, f"{proposals:,} images with proposals")
    document = Document.open(path)
    places, frames = itertools.count(), itertools.count(10)

    def drag():
        edits.move_points(document, {0: (next(places), 0)})

    def enter():
        document.go_to(next(frames))
        document.apply(accept(document.snapshot, document.index, document.shown.shape), "Accept")

    def reverse():
        edits.change_scheme(document, editing.reverse_path(document.shown.shape, 0))

    yield Timing("Move a label's point, saved", "window", what, seconds(drag, 60, 95), GESTURE, "95th percentile")
    document.go_to(9)
    yield Timing("Pin a proposal's point, saved", "window", what, seconds(drag, 60, 95), GESTURE, "95th percentile")
    yield Timing("Change the scheme of 5 labels", "window", what, seconds(reverse, 5), 0.1)
    yield Timing("Accept, saved", "window", what, seconds(enter, 60, 95), GESTURE, "95th percentile")
    yield Timing("Undo, saved", "window", what, seconds(document.undo, 60, 95), GESTURE, "95th percentile")
    document.close()


def editing_many(path, count):
    what = f"{count:,} labels of 58 points"
    with LabelSet.open(path) as labels:
        yield Timing("Read every label", "API", what, seconds(labels.examples), 2.0, "in the background")
        change = editing.insert_points(labels.label(0), 0, 1, [FACE.points[0] + 1])

        def insert():
            labels.stage(change_scheme(labels, change))
            labels.commit()

        yield Timing("Insert a point everywhere", "API", what, seconds(insert), 2.0, "until it is durable")
        yield Timing("Write the ASF files of that", "API", what, seconds(labels.write_files), 5.0, "in the background")


def accepting_a_range(folder, count):
    folder.mkdir()
    write_video(folder / "clip.mp4", itertools.repeat(picture(0)[:32, :32], count), 25)
    with LabelSet.open(folder) as labels:
        labels.apply(Edit(proposals=dict.fromkeys(range(count), Proposal(FACE))))
        waited = seconds(lambda: labels.apply(accept_range(labels, range(count))))
        yield Timing("Accept a range, written", "API", f"{count:,} frames", waited, 10.0, "in the background")
    yield from opening(folder, f"video with {count:,} accepted frames")


def measure(scratch, real_data):
    application = QtWidgets.QApplication([])
    yield from opening(make_set(scratch / "usual", 200, 200), "200 labelled images")
    yield from opening(make_set(scratch / "labelled", 2000, 2000), "2,000 labelled images")
    yield from opening(make_set(scratch / "many", 10_000, 5), "10,000 images")
    yield from editing_many(scratch / "usual", 200)
    yield from editing_many(scratch / "labelled", 2000)
    yield from accepting_a_range(scratch / "video", 5000)
    for count in 100, 100_000:
        yield from editing_among(count, make_set(scratch / f"proposed {count}", count, 5))
    application.quit()
