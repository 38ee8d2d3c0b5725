"""Wavelet subspace tracking: fitting a network, and following it."""

import subprocess
import sys
from itertools import cycle

import cv2

import aamcore
import sample_sets
from aamcore import wavelets
from tests.aamcore.wavelets.clips import affine_clip, sample_face
from tests.benchmarks.time_tracking import talking_face
from tests.benchmarks.timing import Timing, seconds

CLIP, ABOUT = sample_sets.folder("talking") / "talking.mp4", "the sample clip, 250 frames of 480x360"


def measure(scratch, real_data):
    yield from _in_memory()
    yield from _video(CLIP, 0, sample_sets.truth("talking")[0], ABOUT, scratch)
    if real_data:
        frames, keyframes = talking_face(real_data)
        first = min(keyframes)
        yield from _video(frames.path, first, keyframes[first], "talking-face, 4,800 frames", scratch)
    yield from _window(scratch)


def _in_memory():
    image, shape = sample_face(0)
    for count in 16, 256:
        took = seconds(lambda count=count: wavelets.build_network(image, shape.points, count), repeats=3)
        yield Timing("Fit a wavelet network", "API", f"{count} wavelets", took, 0.1 + count / 200)
    images = affine_clip(image, shape.points)[0]
    for zoom in 1, 8:
        large = [cv2.resize(each, None, fx=zoom, fy=zoom) for each in images]
        network = wavelets.build_network(large[0], zoom * shape.points)
        took = seconds(lambda network=network, large=large: list(wavelets.track(network, large)), repeats=3)
        about = f"{len(large)} frames of {len(large[0])}x{len(large[0])}, in memory"
        yield Timing("Track 16 wavelets", "API", about, took, len(large) / 500, f"{len(large) / took:.0f} frames/s")


def _video(video, index, shape, about, scratch):
    def propagate():
        with aamcore.open_frames(video) as frames:
            fits.update(aamcore.propagate(frames, {index: shape}, tracker=wavelets.WaveletTracker()))

    fits = {}
    took = seconds(propagate)
    note = f"{len(fits) / took:.0f} frames/s, with opening and decoding"
    yield Timing("Propagate by 16 wavelets", "API", about, took, len(fits) / 500, note)
    low, high = shape.points.min(axis=0), shape.points.max(axis=0)
    words = "wavelets", "track", video, "--frame", index, "--box", *low, *(high - low), "--out", scratch / video.stem
    command = [sys.executable, "-m", "aamc", *map(str, words)]
    took = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    yield Timing("wavelets track", "aamc", about, took, 1 + len(fits) / 500, "with an ASF file for each frame")


def _window(scratch):
    from annotator.qt import QtWidgets
    from tests.annotator.viewers.test_wavelets_study import open_page
    from tests.annotator.workbench import Person, wait_until

    application = QtWidgets.QApplication.instance() or QtWidgets.QApplication([])
    person = Person()
    page = open_page(person, sample_sets.copy("talking", scratch / "wavelets-talking"))
    took = seconds(lambda: (page.source.buttons["sample clip"].click(), wait_until(lambda: page.player.shapes)))
    yield Timing("From the click to wavelets tracking", "window", ABOUT, took, 1)
    person.wait().press("Space")
    steps, slider = cycle(range(0, 96, 7)), page.growth.playback.slider
    took = seconds(lambda: (slider.setValue(next(steps)), application.processEvents()), repeats=42, percentile=95)
    yield Timing("Move the reconstruction's slider", "window", "96 wavelets", took, 0.016)
    person.leave()
