"""The sample faces, split into those to learn from and those to fit."""

from dataclasses import replace
from functools import cache

import numpy as np

import aamcore
import sample_sets
from aamcore.geometry import Similarity, diagonal


@cache
def faces():
    with aamcore.LabelSet.open(sample_sets.folder("faces"), read_only=True) as labels:
        return tuple(replace(example, image=example.pixels()) for example in labels.examples())


def unseen():
    return faces()[-6:]


@cache
def model(labels=10):
    return aamcore.train(faces()[:labels])


def rough(model, example, scale=1.06, angle=0.1, shift=0.04):
    truth = example.shape.points
    on_face = Similarity.between(model.mean, truth)(model.mean)
    return Similarity.about(truth.mean(axis=0), scale, angle)(on_face) + shift * diagonal(truth)


def error(points, truth):
    """In percent of the diagonal."""
    return 100 * np.linalg.norm(points - truth, axis=1).mean() / diagonal(truth)


def fitted(model):
    return np.array([aamcore.fit(model, e.image, rough(model, e)).points for e in unseen()])


def mean_error(model):
    return np.mean([error(points, e.shape.points) for points, e in zip(fitted(model), unseen(), strict=True)])
