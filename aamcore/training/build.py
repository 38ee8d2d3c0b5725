"""From examples to a model that is ready to fit."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from aamcore.fitting import calibrated
from aamcore.model import SIZES, Exemplar, Model, Settings, check_size, completed, is_trainable
from aamcore.shapes import Example, Scheme
from aamcore.support.errors import ModelError, ShapeError
from aamcore.support.parallel import serial_blas
from aamcore.support.progress import Progress


@serial_blas
def train(
    examples: Iterable[Example],
    *,
    base: Model | None = None,
    settings: Settings | None = None,
    reuse: Model | None = None,
    progress: Progress | None = None,
) -> Model:
    """A model of the examples. One is enough. Only labels teach it, and only their placed points.

    `base` is a model made on other images, which the examples extend. `reuse` is the previous model of the same
    examples, more or less: it saves work on those whose name, stamp and points have not changed.
    """
    progress = progress or Progress()
    settings = settings or (base.settings if base else Settings())
    earlier = reuse.exemplars if reuse and reuse.settings.detail == settings.detail else ()
    known = {(exemplar.name, exemplar.stamp): exemplar for exemplar in earlier if exemplar.name and exemplar.stamp}
    scheme, own = base.scheme if base else None, []
    for example in progress.over(examples, "Reading labels"):
        scheme = _joined(scheme, example)
        if is_trainable(example.shape):
            own.append(_exemplar(example, known.get((example.name, example.stamp)), settings.detail))
    exemplars = _inherited(base, own) + own
    if scheme is None or not exemplars:
        raise ModelError(
            "A model needs a label with two or more placed points, apart from each other. "
            "Proposals, and frames accepted as a range, do not train a model."
        )
    points = completed([exemplar.shape for exemplar in exemplars], scheme)
    model = Model(scheme, [e.with_points(p) for e, p in zip(exemplars, points, strict=True)], settings, reuse or base)
    model.moments(SIZES, progress)
    calibrated(model, reuse, progress)
    for size in SIZES:
        model.patches(size, model.colour)
    return model


def _joined(scheme: Scheme | None, example: Example) -> Scheme:
    """The example's scheme, which keeps the mirror pairs of the one so far if it has none."""
    own = example.shape.scheme
    check_size(own)
    if scheme and scheme.size != own.size:
        which = f"The label of {example.name}" if example.name else "A label"
        raise ShapeError(f"{which} has {own.size} points, but the model has {scheme.size}.")
    return (
        replace(own, mirror_pairs=scheme.mirror_pairs)
        if scheme and scheme.mirror_pairs and not own.mirror_pairs
        else own
    )


def _exemplar(example: Example, earlier: Exemplar | None, detail: int) -> Exemplar:
    shape = example.shape
    if (
        earlier
        and np.array_equal(earlier.shape.states, shape.states)
        and earlier.shape.points.tobytes() == shape.points.tobytes()
    ):
        return replace(earlier, shape=shape, group=example.group, source=example.source, inherited=False)
    return Exemplar.cut_from(example, detail)


def _inherited(base: Model | None, own: list[Exemplar]) -> list[Exemplar]:
    """The base's exemplars, but for those of an image that the set labels itself: there the set's label wins."""
    named = {exemplar.name: exemplar for exemplar in own if exemplar.name}
    return [
        replace(exemplar, inherited=True)
        for exemplar in (base.exemplars if base else ())
        if is_trainable(exemplar.shape) and not (exemplar.name in named and exemplar.same_picture(named[exemplar.name]))
    ]
