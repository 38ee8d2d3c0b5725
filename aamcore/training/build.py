"""From examples to a model that is ready to fit."""

from __future__ import annotations

import heapq
import zlib
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from aamcore.fitting import calibrated, trained_finder
from aamcore.model import SIZES, Exemplar, Model, Settings, check_size, completed, is_trainable
from aamcore.shapes import Example, Scheme
from aamcore.support.errors import ModelError, ShapeError
from aamcore.support.parallel import serial_blas
from aamcore.support.progress import Progress

_MOST_WHOLE_IMAGES = 150
"""That a model keeps, each in about 1 MB. The finder does not forget earlier labels, but can no longer unlearn them."""


@serial_blas
def train(
    examples: Iterable[Example],
    *,
    base: Model | None = None,
    settings: Settings | None = None,
    reuse: Model | None = None,
    progress: Progress | None = None,
    finder: bool = True,
) -> Model:
    """A model of the examples. One is enough. Only labels teach it, and only their placed points.

    `base` is a model made on other images, which the examples extend. `reuse` is the previous model of the same
    examples, more or less: it saves work on those whose name, stamp and points have not changed.

    The first call downloads the finder's weights. Without `finder`, that and its training wait for the first search
    that needs them, which fits from a start often do not.
    """
    progress = progress or Progress()
    settings = settings or (base.settings if base else Settings())
    cut_alike = reuse and all(getattr(reuse.settings, n) == getattr(settings, n) for n in ("detail", "finder_labels"))
    earlier = reuse.exemplars if reuse and cut_alike else ()
    known = {(exemplar.name, exemplar.stamp): exemplar for exemplar in earlier if exemplar.name and exemplar.stamp}
    scheme, sample = base.scheme if base else None, _FinderSample(settings.finder_labels)
    for example in progress.over(examples, "Reading labels"):
        scheme = _joined(scheme, example)
        if is_trainable(example.shape):
            sample.add(example, known.get((example.name, example.stamp)), settings.detail)
    own = sample.exemplars()
    exemplars = _inherited(base, own) + own
    if scheme is None or not exemplars:
        raise ModelError(
            "A model needs a label with two or more placed points, apart from each other. "
            "Proposals, and frames accepted as a range, do not train a model."
        )
    points = completed([exemplar.shape for exemplar in exemplars], scheme)
    like = reuse if reuse and reuse.shares_saved_models_with(exemplars) else base
    model = Model(scheme, [e.with_points(p) for e, p in zip(exemplars, points, strict=True)], settings, like)
    model.moments(SIZES, progress)
    calibrated(model, like, progress)
    for size in SIZES:
        model.patches(size, model.colour)
    if finder:
        trained_finder(model, like, progress)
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


class _FinderSample:
    """Exemplars as they are read. An even sample of the new ones keep their whole images, for the finder to learn."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._all: list[Exemplar] = []
        self._sampled: list[tuple[int, int]] = []

    def add(self, example: Example, earlier: Exemplar | None, detail: int) -> None:
        shape = example.shape
        if (
            earlier
            and np.array_equal(earlier.shape.states, shape.states)
            and earlier.shape.points.tobytes() == shape.points.tobytes()
        ):
            self._all.append(replace(earlier, shape=shape, group=example.group, source=example.source, inherited=False))
            return
        entry = zlib.crc32(shape.points[shape.placed].tobytes()), len(self._all)
        heapq.heappush(self._sampled, entry)
        dropped = heapq.heappop(self._sampled)[1] if len(self._sampled) > self._most else None
        self._all.append(Exemplar.cut_from(example, detail, for_finder=dropped != len(self._all)))
        if dropped is not None:
            self._all[dropped] = replace(self._all[dropped], search_image=None)

    def exemplars(self) -> list[Exemplar]:
        new = {row for _, row in self._sampled}
        older = [row for row, exemplar in enumerate(self._all) if exemplar.search_image and row not in new]
        dropped = set(older[: max(len(older) + len(new) - _MOST_WHOLE_IMAGES, 0)])
        return [replace(e, search_image=None) if row in dropped else e for row, e in enumerate(self._all)]


def _inherited(base: Model | None, own: list[Exemplar]) -> list[Exemplar]:
    """The base's exemplars, but for those of an image that the set labels itself: there the set's label wins."""
    named = {exemplar.name: exemplar for exemplar in own if exemplar.name}
    return [
        replace(exemplar, inherited=True)
        for exemplar in (base.exemplars if base else ())
        if is_trainable(exemplar.shape) and not (exemplar.name in named and exemplar.same_picture(named[exemplar.name]))
    ]
