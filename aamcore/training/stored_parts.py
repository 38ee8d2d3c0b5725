"""What a model has learnt, as a file holds it: sums and statistics over all the labels, and nothing of any one."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from aamcore.backbone import BACKBONES
from aamcore.finder import Cues, Finder, FinderSums, Framing, HeatmapSums, Layout, Reliability, UnaidedTrial
from aamcore.geometry import Mesh
from aamcore.imaging import Warp
from aamcore.model.appearance import AppearanceModel
from aamcore.model.exemplar import Exemplar
from aamcore.model.feature_pyramid import EDGE_VALUES, PATCH_VALUES
from aamcore.model.model import FINEST_SIZE, SIZES, Model, TrainedFinder
from aamcore.model.moments import Moments, point_runs
from aamcore.model.patch_experts import PatchExperts
from aamcore.model.prior import ShapePrior
from aamcore.model.reference_shape import ReferenceShape
from aamcore.model.shape_model import ShapeModel
from aamcore.model.synthetic import Blends
from aamcore.model.texture_model import TextureModel
from aamcore.stats import Pca
from aamcore.support.archive import require
from aamcore.support.arrays import Array, Floats

KINDS = (
    Blends,
    Cues,
    Framing,
    HeatmapSums,
    Layout,
    Mesh,
    Moments,
    PatchExperts,
    Pca,
    ReferenceShape,
    Reliability,
    ShapeModel,
    ShapePrior,
    TextureModel,
    UnaidedTrial,
)
"""The records that a file may hold."""
_MOST_MESH_PIXELS = 1 << 24


def prior_parts(stored: tuple[Any, ...], count: int) -> dict[Hashable, Any]:
    reference, prior = stored
    _require_shapes((reference.reference, (count, 2)), (prior.mean, (count, 2)))
    require(prior.modes.shape[0] == 2 * count and np.isfinite(prior.modes).all() and prior.sizes.min() > 0, "bad prior")
    require(_is_mirror(reference.mirror, count) and prior.angle_variance > 0, "bad prior")
    return {"reference shape": reference, "prior": prior}


def stored_moments(model: Model) -> tuple[Any, ...]:
    return model.moments(SIZES), model.moments((FINEST_SIZE,)) if _uses_finest(model) else []


def moment_parts(stored: tuple[Any, ...], count: int) -> dict[Hashable, Any]:
    moments, finest = stored
    require(len(moments) == len(SIZES), "bad patches")
    for each in (*moments, *finest):
        _require_shapes(
            (each.counts, (count,)),
            (each.sums, (count, 3, PATCH_VALUES)),
            (each.products, (len(point_runs(count)), PATCH_VALUES, PATCH_VALUES)),
        )
    parts: dict[Hashable, Any] = {("moments", SIZES): list(moments)}
    return parts | ({("moments", (FINEST_SIZE,)): list(finest)} if finest else {})


def stored_filters(model: Model) -> tuple[Any, ...]:
    """What the patch search needs of the moments, in a twentieth of their size. No label can be added to it."""
    sizes = (*SIZES, FINEST_SIZE) if _uses_finest(model) else SIZES
    levels = [(size, colour, model.patches(size, colour)) for size in sizes for colour in sorted({False, model.colour})]
    return model.colour, model.mirror is not None, levels


def filter_parts(stored: tuple[Any, ...], count: int) -> dict[Hashable, Any]:
    in_colour, symmetric, levels = stored
    parts: dict[Hashable, Any] = {"colour": in_colour is True, "symmetric": symmetric is True}
    for size, colour, experts in levels:
        values = PATCH_VALUES if colour else EDGE_VALUES
        _require_shapes(
            (experts.mean, (count, values)),
            (experts.filters, (count, 2, values)),
            (experts.information, (count, 2, 2)),
            (experts.pattern, (count, EDGE_VALUES)),
            (experts.learnt, (count,)),
        )
        parts["patches", size, colour] = experts
    return parts


def _uses_finest(model: Model) -> bool:
    return bool(model.calibration and model.calibration.finest)


def stored_finder(trained: TrainedFinder) -> tuple[Any, ...]:
    sums, reliability = trained.finder.sums, trained.reliability
    unnamed = replace(reliability, trials=tuple(replace(trial, key=None) for trial in reliability.trials))
    return sums.backbone, sums.framing, sums.mirror, sums.stages, trained.finder.layout, unnamed


def finder_from(stored: tuple[Any, ...], exemplars: Sequence[Exemplar]) -> TrainedFinder:
    backbone, framing, mirror, stages, layout, reliability = stored
    count, rows, width = len(exemplars[0].points), len(framing.points), BACKBONES[backbone] + 1
    require(len(np.arange(count)[framing.points]) > 1 and _is_mirror(mirror, rows) and len(stages) == 2, "bad finder")
    require(
        1e3 < framing.overview_area < 1e6
        and 0 <= framing.fixed_size < 1e3
        and min(framing.spread, layout.diagonal, reliability.labels) > 0,
        "bad finder",
    )
    for stage in stages:
        _require_shapes(
            (stage.products, (width, width)), (stage.targets, (rows, width)), (stage.at_points, (rows, width))
        )
    _require_shapes(*((each, (rows,)) for each in (framing.reference, layout.mean, layout.deviations, layout.presence)))
    require(np.shape(layout.on_contour) in ((), (rows,)), "its parts do not match")
    _require_shapes(
        (layout.covariance, (2 * rows,) * 2),
        (layout.pose_mean, (4,)),
        (layout.pose_variance, (4,)),
    )
    cues = [getattr(trial.cues, each.name) for trial in reliability.trials for each in fields(Cues)]
    _require_shapes(*((each, (count,)) for each in (reliability.weights, reliability.presence, *cues)))
    require(all(trial.misses.shape == trial.absent.shape == (count,) for trial in reliability.trials), "bad trials")
    sums = FinderSums(backbone, framing, mirror, stages, dict.fromkeys(exemplar.fingerprint for exemplar in exemplars))
    return TrainedFinder(Finder.solved(sums, layout), reliability)


def stored_appearance(appearance: AppearanceModel, shares: Floats) -> tuple[Any, ...]:
    """The labels' own scores would rebuild their pictures, so the blends' take their place."""
    shape = replace(appearance.shape, scores=shares @ appearance.shape.scores)
    texture = replace(appearance.texture, scores=shares @ appearance.texture.scores)
    return (
        shape,
        appearance.mesh,
        appearance.warp.scale,
        texture,
        appearance.weight,
        appearance.combined,
        appearance.size,
    )


def appearance_from(stored: tuple[Any, ...], exemplars: Sequence[Exemplar]) -> AppearanceModel:
    shape, mesh, scale, texture, weight, combined, size = stored
    check_mesh(mesh, scale)
    appearance = AppearanceModel(("",) * len(exemplars), shape, Warp(mesh, scale), texture, weight, combined, size)
    _require_shapes(
        (shape.mean, exemplars[0].points.shape), (appearance.scores("combined"), (len(exemplars), len(combined)))
    )
    appearance.parameters(exemplars[0].image, exemplars[0].points)  # fails unless all the parts fit each other
    return appearance


def check_mesh(mesh: Mesh, scale: float) -> None:
    require(scale > 0 and (np.ptp(mesh.vertices, axis=0) * scale + 3).prod() < _MOST_MESH_PIXELS, "a mesh is too large")


def _require_shapes(*expected: tuple[Array, tuple[int, ...]]) -> None:
    require(
        all(array.shape == shape and np.isfinite(array).all() for array, shape in expected), "its parts do not match"
    )


def _is_mirror(order: Array | None, count: int) -> bool:
    return order is None or np.array_equal(order[order], np.arange(count))
