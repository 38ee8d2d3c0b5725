"""Measuring a long study: the table, the console, and the plot under the timeline."""

import subprocess
import sys

import av
import numpy as np

from aamcore import morphometry
from aamcore.labelset import Edit, LabelSet, Proposal
from aamcore.morphometry import Measure, Measurement
from aamcore.shapes import Origin, Shape
from annotator import app
from tests.aamcore.morphometry.specimens import KITE, SCHEME
from tests.annotator import events
from tests.annotator.workbench import Person
from tests.benchmarks.timing import Timing, seconds

FRAMES = 100_000
FRAME = 1 / 60


def long_video(folder):
    path, picture = folder / "long.avi", av.VideoFrame.from_ndarray(np.zeros((64, 96, 3), np.uint8), format="rgb24")
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mjpeg", 60, width=96, height=64, pix_fmt="yuvj420p")
        [packet] = [*stream.encode(picture), *stream.encode()]
        for number in range(FRAMES):
            copy = av.Packet(bytes(packet))
            copy.stream, copy.pts, copy.dts, copy.time_base, copy.is_keyframe = (
                stream,
                number,
                number,
                packet.time_base,
                True,
            )
            container.mux(copy)
    with LabelSet.open(path) as labels:
        shapes = (KITE * [1, 1 + 0.3 * np.sin(frame / 40)] + [48, 32] for frame in range(FRAMES))
        proposals = {at: Proposal(Shape(each, SCHEME, origin=Origin.PROPOSAL)) for at, each in enumerate(shapes)}
        labels.apply(Edit(proposals=proposals, scheme=SCHEME))
        depth = Measurement.of(labels.snapshot.project, "depth", Measure.DISTANCE, [2, 5])
        labels.apply(morphometry.save_measurements([depth]))
    return path


def measure(scratch, real_data):
    path, what = long_video(scratch), f"{FRAMES:,} frames"
    with LabelSet.open(path, read_only=True) as labels:
        yield Timing("Measure", "API", what, seconds(lambda: morphometry.measure(labels, proposals=True)), 10)
    command = [sys.executable, "-m", "aamc", "measure", path, "--proposals"]
    yield Timing("Measure", "aamc", what, seconds(lambda: subprocess.run(command, check=True, capture_output=True)), 15)
    application, person = app.create_application(), Person((1920, 1080))
    yield Timing("Open, until all is plotted", "window", what, seconds(lambda: person.open(path)), 15)
    label, places = person.window.label, iter(np.random.default_rng(0).uniform(20, 1500, 200))
    label.panels.setCurrentWidget(label.measurements)

    def click():
        events.click(label.measurement_plot, (next(places), 40))
        application.processEvents()

    def zoom():
        events.wheel(label.measurement_plot, (700, 40), np.sign(next(places) - 700))
        application.processEvents()

    yield Timing("Click the plot", "window", what, seconds(click, 60, 95), FRAME, "95th percentile")
    yield Timing("Zoom the plot", "window", what, seconds(zoom, 60, 95), FRAME, "95th percentile")
    person.leave()
