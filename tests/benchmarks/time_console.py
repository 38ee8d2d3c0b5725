"""The thesis's modes, each as a new process, and the appearance model and classic search through the API."""

import shutil
import subprocess
import sys
from functools import partial

import numpy as np

import aamcore
import sample_sets
from aamcore.fitting import ClassicSearch
from aamcore.geometry import Similarity
from tests.benchmarks.timing import Timing, seconds


def aamc(folder, line):
    subprocess.run([sys.executable, "-m", "aamc", *line.split()], cwd=folder, check=True, capture_output=True)


def measure(scratch, real_data):
    yield Timing("Help", "aamc", "", seconds(partial(aamc, scratch, "--help"), 5), 0.15)
    sample_sets.copy("heart", scratch / "small")
    sample_sets.copy("talking", scratch / "talking")
    shutil.copytree(
        real_data / "stills" / "faces" if real_data else sample_sets.folder("heads"),
        scratch / "large",
        copy_function=shutil.copyfile,
    )
    for name, slack in (("small", 1), ("large", 4)):
        with aamcore.LabelSet.open(scratch / name, read_only=True) as labels:
            examples, first = labels.examples(), labels.frames.name(0)
            about = f"{len(examples)} labels of {'x'.join(map(str, labels.frames.size(0)))}"
            yield from through_the_api(examples, about, slack)
        for feature, line, budget in (
            ("Build a model", f"b {name} {name}", 1.5),
            ("Search one image", f"s {name}.amf {name}/{first} --out out", 1),
            ("Evaluate, unaided", f"e {name}.amf {name} --out out", 4),
            ("Movies of nine modes", f"m {name}.amf all --out out", 2),
        ):
            yield Timing(feature, "aamc", about, seconds(partial(aamc, scratch, line)), budget * slack)
    yield Timing(
        "Leave one out", "aamc", "15 labels of 160x160", seconds(partial(aamc, scratch, "loo small --out loo")), 5
    )
    aamc(scratch, "b talking talker")
    tracking = seconds(partial(aamc, scratch, "t talker.amf talking/talking.mp4"))
    yield Timing("Track, with its movie", "aamc", "250 frames of 480x360", tracking, 10)


def through_the_api(examples, about, slack):
    model, image = aamcore.train(examples[1:]), examples[0].pixels()
    yield Timing("Build the appearance model", "API", about, seconds(lambda: model.appearance), 0.5 * slack)
    sigmas = np.ones(len(model.appearance.combined))
    frame = seconds(lambda: model.appearance.instance("combined", sigmas).render((512, 512)), 30)
    yield Timing("Synthesise 512x512", "API", about, frame, 1 / 60)
    start = Similarity.between(model.mean, examples[0].shape.points)(model.mean) + 3
    search = partial(aamcore.fit, model, image, search=ClassicSearch())
    yield Timing("Learn the classic search", "API", about, seconds(partial(search, start)), 2)
    yield Timing("Classic search from a start", "API", about, seconds(partial(search, start), 20), 0.016)
    yield Timing("Classic search, unaided", "API", about, seconds(search, 3), 0.2)
