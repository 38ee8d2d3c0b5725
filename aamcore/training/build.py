"""From examples to a model."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from aamcore.errors import ModelError
from aamcore.geometry import Similarity
from aamcore.model import Exemplar, Model, Settings
from aamcore.progress import Progress
from aamcore.shapes import Example


def train(
    examples: Iterable[Example],
    *,
    base: Model | None = None,
    settings: Settings | None = None,
    reuse: Model | None = None,
    progress: Progress | None = None,
) -> Model:
    settings = settings or (base.settings if base else Settings())
    exemplars = [replace(e, inherited=True) for e in base.exemplars] if base else []
    scheme = base.scheme if base else None
    for example in (progress or Progress()).over(examples, "Reading labels"):
        shape, points = example.shape, example.shape.points
        scheme = shape.scheme
        if not shape.present.all():
            guide = exemplars[0].points if exemplars else np.where(np.isnan(points), np.nanmean(points, 0), points)
            points = np.where(np.isnan(points), Similarity.between(guide, points, shape.present * 1.0)(guide), points)
        exemplars.append(Exemplar.cut_from(example, points, settings.detail))
    if scheme is None:
        raise ModelError("A model needs at least one label.")
    return Model(scheme, exemplars, settings)
