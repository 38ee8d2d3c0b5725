"""Training, retraining and the default search, through the API."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np

import aamcore
import sample_sets
from aamcore.backbone import CACHE
from aamcore.fitting import refine
from tests.benchmarks.timing import Timing, seconds


def loaded(folder):
    with aamcore.LabelSet.open(folder, read_only=True) as labels:
        return [replace(example, image=example.pixels()) for example in labels.examples()]


def varied(examples, count):
    """That many different labels, made by stretching and shearing the pictures as they are asked for."""
    random = np.random.default_rng(0)
    for number in range(count):
        example = examples[number % len(examples)]
        matrix = np.eye(2, 3) + random.normal(0, 0.04, (2, 3))
        image = partial(cv2.warpAffine, example.image, matrix, example.image.shape[1::-1])
        shape = example.shape.with_points(example.shape.points @ matrix[:, :2].T + matrix[:, 2])
        yield aamcore.Example(image, shape, str(number), stamp="1")


def training(examples, about, budget):
    """Each once, from a cold cache, since a second time would find its features there."""
    models = []

    def train(count):
        CACHE.clear()
        return seconds(lambda: models.append(aamcore.train(examples[:count], reuse=models[-1] if models else None)))

    first, *laps = map(train, range(len(examples) - 3, len(examples) + 1))
    yield Timing("Train", "API", about, first, budget)
    yield Timing("Learn one more label", "API", about, np.median(laps), 0.5, f"the slowest of 3 took {max(laps):.2f} s")
    return models[0]


def cold_fit(model, image):
    CACHE.clear()
    aamcore.fit(model, image)


def fitting(model, image, truth, about, slack=1, loose=False):
    start = truth + 0.04 * np.ptp(truth, axis=0)
    points = aamcore.fit(model, image, start).points
    pins = {0: truth[0], 7: truth[7] + 5}
    actions = {
        "Fit from a start": (partial(aamcore.fit, model, image, start), 0.4 if loose else 0.012),
        "Fit from a close start": (partial(refine, model, image, points), 0.004),
        "Fit after a drag": (partial(aamcore.fit, model, image, points, pins), 0.03),
        "Follow a drag": (partial(aamcore.follow, model, points, pins), 0.004 / slack),
        "Fit unaided": (partial(cold_fit, model, image), 0.4),
        "Fit unaided, worked ahead": (partial(aamcore.fit, model, image), 0.05 / slack),
    }
    for feature, (action, budget) in actions.items():
        yield Timing(feature, "API", about, seconds(action, 7), budget * slack)


def measure(scratch, real_data):
    faces = loaded(sample_sets.folder("faces"))
    aamcore.train(faces[:2])
    model = yield from training(faces[:13], "10 sample faces", 5)
    image, truth = faces[-1].image, faces[-1].shape.points
    yield from fitting(model, huge(image), truth * 13 + 6, "24 megapixels", 5)
    yield from training(list(varied(faces, 1003)), "1,000 stretched sample faces", 30)
    lizards = loaded(sample_sets.folder("lizards"))
    model = yield from training(lizards[:12], "9 sample lizards", 5)
    yield from fitting(model, lizards[0].image, lizards[0].shape.points, "a sample lizard", loose=True)
    if real_data:
        real = loaded(real_data / "stills/faces")
        model = yield from training(real[:203], "200 real faces", 25)
        yield from fitting(model, real[-1].image, real[-1].shape.points, "a real face, 640×480")
        yield Timing(
            "Save a model", "API", "200 real faces", seconds(partial(aamcore.save_model, model, scratch / "m")), 1
        )
        ready = seconds(lambda: aamcore.fit(aamcore.load_model(scratch / "m"), real[-1].image))
        yield Timing("Load a model and fit", "API", "200 real faces", ready, 1.5)


def huge(image):
    return cv2.copyMakeBorder(cv2.resize(image, None, fx=13, fy=13), 0, 256, 0, 2256, cv2.BORDER_REPLICATE)
