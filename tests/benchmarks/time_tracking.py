"""Propagation: its frame rate, how soon results start, and how time and memory grow with a video's length."""

import resource
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import aamcore
import sample_sets
from aamcore.tracking import span_between, varied_frames
from tests.benchmarks.timing import Timing, seconds


def talking_face(real_data, count=10):
    """The talking-face video, and keyframes for it that are labelled by a model of the still faces.

    They are on the most varied frames, less any that the model fails on.
    """
    with aamcore.LabelSet.open(real_data / "stills" / "faces", read_only=True) as faces:
        model = aamcore.train(faces.examples())
    frames = aamcore.open_frames(real_data / "talking-face" / "franck.mp4")
    fits = {index: aamcore.fit(model, frames[index]) for index in sorted(varied_frames(frames, count))}
    return frames, {index: aamcore.Shape(fit.points, model.scheme) for index, fit in fits.items() if not fit.lost}


def run(video, keyframes, span=None):
    """Frames, and seconds: in all, to the first result that is not a keyframe, and until every frame has one."""
    began, first, every, done = time.perf_counter(), None, None, set()
    for index, _ in aamcore.propagate(aamcore.open_frames(video), keyframes, span=span):
        if index not in done:
            done.add(index)
            every = time.perf_counter() - began
        if first is None and index not in keyframes:
            first = every
    return len(done), time.perf_counter() - began, first, every


def run_and_weigh(video, keyframes, span):
    return *run(video, keyframes, span), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def run_alone(video, keyframes, span=None):
    """As `run`, in a new process, with its peak memory in MB."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(run_and_weigh, video, keyframes, span).result()


def labels_of(video):
    with aamcore.LabelSet.open(video, read_only=True) as labels:
        return labels.keyframes()


def measure(scratch, real_data):
    video = sample_sets.copy("talking", scratch / "talking")
    keyframes, about = labels_of(video), "the sample clip, 250 frames of 480x360"
    count, took, first, _, _ = run_alone(video, keyframes)
    yield Timing("Propagate", "API", about, took, count / 50, f"{count / took:.0f} frames/s, with imports")
    yield Timing("First result of propagation", "API", about, first, 1)
    span = span_between(keyframes, sorted(keyframes)[1], count)
    run(video, keyframes, span)
    yield Timing("Redo the span of a correction", "API", f"{len(span)} frames", run(video, keyframes, span)[1], 1)
    command = [sys.executable, "-m", "aamc", "propagate", str(video), "--out", str(scratch / "out")]
    yield Timing(
        "Propagate", "aamc", about, seconds(lambda: subprocess.run(command, check=True, capture_output=True)), 4
    )
    if not real_data:
        return

    clips = sorted((real_data / "clips" / "lips").glob("*/*.avi"))[::3]
    runs = [run(clip, dict(list(labels_of(clip).items())[::2])) for clip in clips]
    count, took, every = (sum(each[column] for each in runs) for column in (0, 1, 3))
    about = f"{len(clips)} lips clips, {count:,} frames"
    yield Timing("Propagate: first pass", "API", about, every, count / 235, f"{count / every:.0f} frames/s")
    yield Timing("Propagate", "API", about, took, count / 100, f"{count / took:.0f} frames/s")

    frames, keyframes = talking_face(real_data)
    about = "talking-face, 4,800 frames"
    yield Timing("The ten most varied frames", "API", about, seconds(lambda: varied_frames(frames, 10)), 3)
    _, short, _, _, short_memory = run_alone(frames.path, keyframes, range(480))
    count, took, first, every, memory = run_alone(frames.path, keyframes)
    note = (
        f"{count / took:.0f} frames/s in {memory:.0f} MB; {took / short:.1f} times as long as a tenth of it, "
        f"which takes {short_memory:.0f} MB"
    )
    yield Timing("Propagate", "API", f"{about}, {len(keyframes)} model-labelled", took, count / 100, note)
    yield Timing("Propagate: first pass", "API", about, every, count / 215, f"{count / every:.0f} frames/s")
    yield Timing("First result of propagation", "API", about, first, 1)
