"""Teach a model's finder its labels, and try it on each before it has learnt that one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial, reduce
from operator import add

import numpy as np

from aamcore.backbone import available_backbone
from aamcore.finder import (
    METHOD,
    Finder,
    FinderSums,
    Framing,
    Layout,
    Reliability,
    TrainingImage,
    UnaidedTrial,
    spread_points,
)
from aamcore.fitting.held_out import calibrated, held_out_folds
from aamcore.fitting.proposer import Proposer
from aamcore.geometry import as_complex
from aamcore.model import Exemplar, Model, TrainedFinder
from aamcore.support.arrays import Array, Indices
from aamcore.support.parallel import all_in_parallel, serial_blas
from aamcore.support.progress import Progress

_MOST_NEW = 2
"""Up to this many new labels are tried by the model before them, which saves solving for each fold."""


def trained_finder(model: Model, earlier: Model | None = None, progress: Progress | None = None) -> TrainedFinder:
    """The model's finder, which is made on the first call. `earlier` is the model of the labels before the latest."""
    calibrated(model)
    return model.part("finder", lambda: _trained(model, earlier, progress or Progress()))


@serial_blas
def _trained(model: Model, earlier: Model | None, progress: Progress) -> TrainedFinder:
    backbone = available_backbone(model.settings.features, progress)
    before = model.latest_finder
    before = before if before and before.finder.sums.backbone == backbone else None
    if before and before is model.known("saved finder"):
        return before
    start = _starting_sums(model, backbone, before.finder.sums if before else None)
    exemplars = {exemplar.fingerprint: exemplar for exemplar in model.training_exemplars}
    images = _training_images(model, start)
    gone = {key: image for key, image in start.taught.items() if image and (key not in exemplars or key in images)}
    if len(gone) > len(start.taught) / 2 and all(start.taught.values()):
        start, gone = FinderSums.empty(backbone, start.framing, start.mirror), {}
        images = _training_images(model, start)
    start = start - start.of(gone, progress) if gone else start
    trials = [
        trial for trial in (before.reliability.trials if before else ()) if trial.key is None or trial.key in exemplars
    ]
    tried = {trial.key for trial in trials}
    new = [exemplars[key] for key in images if key not in tried and not exemplars[key].synthetic]

    if earlier and before and before is earlier.known("finder") and len(new) <= _MOST_NEW:
        seen = {exemplar.source for exemplar in earlier.exemplars} - {""}
        known = [
            exemplar.placement.inverse(exemplar.points)
            for exemplar in earlier.exemplars
            if exemplar.name and any(exemplar.name == e.name for e in new)
        ]
        unseen = [
            e for e in new if e.source not in seen and not known and e.fingerprint not in before.finder.sums.taught
        ]
        trials += map(partial(_trial, earlier, before.finder, before.reliability), unseen)
        sums = start + start.of(images, progress)
    else:
        sums, fresh = _cross_validated(
            model, start, images, new if len(trials) < METHOD.trials or earlier else [], progress
        )
        trials += fresh
    kept = {
        key: image if key in exemplars and exemplars[key].search_image else None for key, image in sums.taught.items()
    }
    finder = Finder.solved(replace(sums, taught=kept), _layout(model, sums))
    return TrainedFinder(finder, _reliability(model, sums, trials[-2 * METHOD.trials :]))


def _cross_validated(
    model: Model,
    start: FinderSums,
    images: Mapping[Hashable, TrainingImage],
    new: Sequence[Exemplar],
    progress: Progress,
) -> tuple[FinderSums, list[UnaidedTrial]]:
    """The sums with these images added, and trials of the `new` ones. Each image is learnt once, in its fold."""
    folds = held_out_folds(new, METHOD.trials, others=bool(start.taught))
    parts = [start.of({e.fingerprint: images[e.fingerprint] for e in new if e in out}, progress) for _, out in folds]
    rest = {key: image for key, image in images.items() if not any(key in part.taught for part in parts)}
    sums, trials = reduce(add, parts, start + start.of(rest, progress)), list[UnaidedTrial]()
    for (tried, left_out), part in zip(progress.over(folds, "Searching held-out images"), parts, strict=True):
        others = model.retrained([exemplar for exemplar in model.training_exemplars if exemplar not in left_out])
        finder = Finder.solved(sums - part, _layout(others, sums))
        with closing(
            all_in_parallel(partial(_trial, others, finder, _reliability(others, sums, ())), tried)
        ) as results:
            for trial in results:
                progress.check()
                trials.append(trial)
    return sums, trials


def _trial(model: Model, finder: Finder, reliability: Reliability, exemplar: Exemplar) -> UnaidedTrial:
    proposer = Proposer(model, finder, reliability, exemplar.surroundings(), exemplar.image, exemplar.placement)
    proposal, shape = proposer.proposal(proposer.best_candidate(second_view=False)), exemplar.shape
    misses = np.where(
        shape.placed & model.taught_points, as_complex(proposal.found - shape.points) / proposal.diagonal, np.nan
    )
    return UnaidedTrial(exemplar.fingerprint, model.label_count, misses, ~shape.present, proposal.cues)


def _starting_sums(model: Model, backbone: str, before: FinderSums | None) -> FinderSums:
    """The earlier sums if they were made in the way that these labels call for, and otherwise empty ones."""
    if before and any(
        e.fingerprint in before.taught
        for e in model.exemplars
        if e.synthetic or (e.inherited and not before.taught.get(e.fingerprint))
    ):
        return before  # their pictures are gone, so they cannot be learnt in another way
    points = before.framing.points if before else spread_points(model.mean)
    shapes, placed, extents = _labels(model, points)
    framing = Framing.learnt(points, shapes, placed, np.sqrt(extents.prod(axis=1)), before.framing if before else None)
    mirror = _mirror(model, points, framing)
    if before and framing is before.framing and np.array_equal(mirror, before.mirror):  # type: ignore[arg-type]
        return before
    return FinderSums.empty(backbone, framing, mirror)


def _mirror(model: Model, points: Indices, framing: Framing) -> Indices | None:
    """Each heatmap's counterpart. An animal seen from either side has no symmetric mean, but its pairs still hold."""
    order = model.mirror
    if order is None and model.settings.mirror and not framing.has_angle:
        order = model.scheme.mirror_order
    return order if order is not None and len(points) == model.scheme.size else None


def _training_images(model: Model, sums: FinderSums) -> dict[Hashable, TrainingImage]:
    """The labels that the sums lack, and those whose image has gained or lost another instance."""
    points, instances = sums.framing.points, defaultdict(list)
    for exemplar in model.exemplars:
        instances[exemplar.source].append(exemplar)
    chosen = [exemplar for exemplar in model.training_exemplars if exemplar.search_image]
    # A model from a file has only crops. They are learnt unless its own sums could be used.
    cropped = [e for e in model.training_exemplars if not e.search_image and (e.inherited or not chosen)]
    if not any(exemplar.fingerprint in sums.taught for exemplar in cropped):
        chosen += cropped[-model.settings.finder_labels :]
    views, images = int(np.clip(round(METHOD.views / model.label_count), 2, 6)), {}
    for exemplar in chosen:
        beside = (
            [
                e.shape.points[e.shape.placed]
                for e in instances[exemplar.source]
                if exemplar.source and e is not exemplar
            ]
            if exemplar.source
            else []
        )
        others, known = as_complex(np.concatenate([np.empty((0, 2)), *beside])), sums.taught.get(exemplar.fingerprint)
        if exemplar.fingerprint not in sums.taught or (known and len(known.others) != len(others)):
            shape = as_complex(exemplar.placement.inverse(exemplar.points))[points]
            images[exemplar.fingerprint] = TrainingImage(
                exemplar.surroundings(), shape, exemplar.shape.placed[points], others, views
            )
    return images


def _labels(model: Model, points: Indices) -> tuple[Array, Array, Array]:
    """The (k, n) complex shapes in their images, which of their points are placed, and the (k, 2) images' extents."""
    exemplars = model.training_exemplars
    turns, shifts = np.array([(exemplar.placement.turn, exemplar.placement.shift) for exemplar in exemplars], complex).T
    shapes = (as_complex(np.array([exemplar.points for exemplar in exemplars])) - shifts[:, None]) / turns[:, None]
    placed = np.array([exemplar.shape.placed for exemplar in exemplars])
    return shapes[:, points], placed[:, points], np.array([exemplar.extent for exemplar in exemplars], float)


def _layout(model: Model, sums: FinderSums) -> Layout:
    points, scheme = sums.framing.points, model.scheme
    edges = [*scheme.edges, *map(tuple, scheme.segments)] if scheme.edges and len(points) == scheme.size else []
    contours = np.array([path.connected and path.size >= METHOD.contour_points for path in scheme.paths])
    return Layout.learnt(sums.framing, *_labels(model, points), edges, sums.mirror, contours[scheme.path_of][points])


def _reliability(model: Model, sums: FinderSums, trials: Sequence[UnaidedTrial]) -> Reliability:
    shapes = [exemplar.shape for exemplar in model.training_exemplars]
    placed, present = (
        np.mean([shape.placed for shape in shapes], axis=0),
        np.mean([shape.present for shape in shapes], axis=0),
    )
    return Reliability(tuple(trials), model.label_count, placed**2 + 1e-3, present, sums.backbone)
