"""The model: exemplars, and the parts that are learnt from them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from aamcore.geometry import diagonal, procrustes
from aamcore.model.duplicates import without_near_duplicates
from aamcore.model.exemplar import Exemplar
from aamcore.model.feature_pyramid import EDGE_VALUES
from aamcore.model.moments import Moments, update_moments
from aamcore.model.patch_experts import PatchExperts, looks_symmetric
from aamcore.model.prior import ShapePrior
from aamcore.model.reference_shape import ReferenceShape
from aamcore.model.settings import Settings
from aamcore.shapes import Scheme
from aamcore.support.arrays import Array, Floats, Indices
from aamcore.support.errors import ModelError
from aamcore.support.progress import Progress

if TYPE_CHECKING:
    from aamcore.model.appearance import AppearanceModel
    from aamcore.model.calibration import Calibration

Part = TypeVar("Part")

MOST_MODEL_POINTS = 1_000
SIZES = (35, 74, 155)
"""The shape's diagonal in pixels at each level of the search."""
FINEST_SIZE = 256
"""One more level, for labels that are precise enough to gain from it."""


class Model:
    """A trained landmark model.

    Never changes once trained, so threads share it. Parts are built when they are first needed.

    `like` is a model of mostly the same exemplars, whose work is reused.
    """

    def __init__(
        self, scheme: Scheme, exemplars: Sequence[Exemplar], settings: Settings, like: Model | None = None
    ) -> None:
        check_size(scheme)
        self.scheme, self.exemplars, self.settings = scheme, tuple(exemplars), settings
        known = like._thumbnails if like else {}
        self._thumbnails: dict[int, Array] = {
            id(e.image): known[id(e.image)] if id(e.image) in known else e.thumbnail() for e in exemplars
        }
        aligned, mean = procrustes(np.array([exemplar.points for exemplar in exemplars]))
        thumbnails = np.array([self._thumbnails[id(exemplar.image)] for exemplar in exemplars])
        self.training_exemplars = without_near_duplicates(exemplars, aligned / diagonal(mean), thumbnails)
        """The exemplars that the default search learns from: all but near-duplicates."""
        mean = procrustes(np.array([exemplar.points for exemplar in self.training_exemplars]))[1]
        self.mean = mean / diagonal(mean)
        """(n, 2): centred, with unit diagonal."""
        alike = like if like and like.reference_shape.is_valid_for(self.mean, scheme) else None
        self.reference_shape: ReferenceShape = alike.reference_shape if alike else ReferenceShape.of(self.mean, scheme)
        self.calibration: Calibration | None = None
        """Set once, by `fitting.calibrated`."""
        self._parts: dict[Hashable, Any] = {}
        self._moments: dict[tuple[int, ...], list[Moments]] = {}
        self._reusable_moments: dict[tuple[int, ...], tuple[list[Exemplar], list[Moments]]] = (
            {sizes: (alike.training_exemplars, moments) for sizes, moments in alike._moments.copy().items()}
            if alike
            else {}
        )

    def part(self, key: Hashable, build: Callable[[], Part]) -> Part:
        """What `build()` gave when this key was first asked for."""
        if key not in self._parts:
            self._parts[key] = build()
        return cast(Part, self._parts[key])

    def retrained(self, exemplars: Sequence[Exemplar]) -> Model:
        """A model of some of these exemplars, for cross-validation. It shares this one's settings and calibration."""
        model = Model(self.scheme, exemplars, self.settings, like=self)
        model.calibration = self.calibration
        return model

    @property
    def held_out(self) -> Floats | None:
        """(n,): each point's mean error on labels that were held out, in percent of the diagonal."""
        return self.calibration.held_out if self.calibration else None

    @cached_property
    def appearance(self) -> AppearanceModel:
        """The classic shape, texture and combined models."""
        from aamcore.model.appearance import AppearanceModel

        return AppearanceModel.build(self.exemplars, self.scheme, self.settings.appearance)

    @property
    def mirror(self) -> Indices | None:
        """Each point's counterpart, where the model learns from mirrored examples too."""
        order = self.reference_shape.mirror if self.settings.mirror else None
        if order is None or self.scheme.mirror_pairs:
            return order
        return order if self.part("symmetric", lambda: looks_symmetric(self.moments(SIZES)[1], order)) else None

    @property
    def colour(self) -> bool:
        return self.part("colour", lambda: bool(np.abs(self.moments(SIZES)[0].sums[..., EDGE_VALUES:]).max() > 1e-3))

    @property
    def prior(self) -> ShapePrior:
        return self.part(
            "prior", lambda: ShapePrior.build(self.training_exemplars, self.scheme, self.reference_shape, self.mirror)
        )

    def patches(self, size: int, colour: bool) -> PatchExperts:
        """One level of the default search: `size` is one of `SIZES`, or `FINEST_SIZE`."""
        sizes = SIZES if size in SIZES else (size,)
        return self.part(
            ("patches", size, colour),
            lambda: PatchExperts.build(self.moments(sizes)[sizes.index(size)], self.mirror, colour),
        )

    def moments(self, sizes: tuple[int, ...], progress: Progress | None = None) -> list[Moments]:
        if sizes not in self._moments:
            earlier, before = self._reusable_moments.pop(sizes, ([], None))
            had, has = {e.fingerprint: e for e in earlier}, {e.fingerprint: e for e in self.training_exemplars}
            added, removed = [has[k] for k in has if k not in had], [had[k] for k in had if k not in has]
            if len(added) + len(removed) >= len(has):
                added, removed, before = self.training_exemplars, [], None
            self._moments[sizes] = update_moments(self.reference_shape, sizes, added, removed, before, progress)
        return self._moments[sizes]


def check_size(scheme: Scheme) -> None:
    if scheme.size > MOST_MODEL_POINTS:
        raise ModelError(f"A model can have {MOST_MODEL_POINTS:,} points, and these labels have {scheme.size:,}.")
