"""The model: exemplars, and the parts that are learnt from them."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import InitVar, dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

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
from aamcore.support.arrays import Floats, Indices, Mask, Points
from aamcore.support.errors import ModelError
from aamcore.support.once import KeyLocks
from aamcore.support.progress import Progress

if TYPE_CHECKING:
    from aamcore.finder import Finder, Reliability
    from aamcore.model.appearance import AppearanceModel
    from aamcore.model.calibration import Calibration

Part = TypeVar("Part")

MOST_MODEL_POINTS = 1_000
SIZES = (35, 74, 155)
"""The shape's diagonal in pixels at each level of the search."""
FINEST_SIZE = 256
"""One more level, for labels that are precise enough to gain from it."""


class TrainedFinder(NamedTuple):
    finder: Finder
    reliability: Reliability


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A trained landmark model: a frozen value, which threads share. Each part is built once, when first needed.

    `like` is a model of mostly the same exemplars, whose work is reused. `parts` are those that are known already.
    """

    scheme: Scheme
    exemplars: Sequence[Exemplar]
    settings: Settings
    like: InitVar[Model | None] = None
    parts: InitVar[Mapping[Hashable, Any] | None] = None

    training_exemplars: list[Exemplar] = field(init=False)
    """The exemplars that the default search learns from: all but near-duplicates."""
    _parts: dict[Hashable, Any] = field(init=False, default_factory=dict)
    _reusable: dict[Hashable, Any] = field(init=False, default_factory=dict)
    _locks: KeyLocks = field(init=False, default_factory=KeyLocks)

    def __post_init__(self, like: Model | None, parts: Mapping[Hashable, Any] | None) -> None:
        check_size(self.scheme)
        aligned, mean = procrustes(np.array([exemplar.points for exemplar in self.exemplars]))
        distinct = without_near_duplicates(self.exemplars, aligned / diagonal(mean))
        object.__setattr__(self, "exemplars", tuple(self.exemplars))
        object.__setattr__(self, "training_exemplars", distinct)
        self._parts.update(parts or {})
        if like and like.scheme.size == self.scheme.size and like.shares_saved_models_with(self.exemplars):
            self._take_over(like)

    def _take_over(self, like: Model) -> None:
        built, pending = like._parts.copy(), like._reusable.copy()
        if finder := like.latest_finder:
            self._reusable["finder"] = finder
        # The sums of a saved model cannot be made again in another frame.
        if any(e.synthetic for e in self.exemplars) or like.reference_shape.is_valid_for(self.mean, self.scheme):
            self._parts["reference shape"] = like.reference_shape
            for key in ("moments", SIZES), ("moments", (FINEST_SIZE,)):
                if earlier := (like.training_exemplars, built[key]) if key in built else pending.get(key):
                    self._reusable[key] = earlier

    def shares_saved_models_with(self, exemplars: Sequence[Exemplar]) -> bool:
        """Whether these have the same synthetic exemplars, whose sums can be neither added to a model nor taken out."""
        own, other = ({e.fingerprint for e in each if e.synthetic} for each in (self.exemplars, exemplars))
        return own == other

    def part(self, key: Hashable, build: Callable[[], Part]) -> Part:
        """What `build()` gave when this key was first asked for. Other threads that ask meanwhile wait for it."""
        if key not in self._parts:
            with self._locks.held(key):
                if key not in self._parts:
                    self._parts[key] = build()
                    self._reusable.pop(key, None)
        return cast(Part, self._parts[key])

    def known(self, key: Hashable) -> Any:
        """The part, or None if it has not been built."""
        return self._parts.get(key)

    def reusable(self, key: Hashable) -> Any:
        """While a part is being built: what the model that this one is like had for it, or None."""
        return self._reusable.get(key)

    def retrained(self, exemplars: Sequence[Exemplar]) -> Model:
        """A model of some of these exemplars, for cross-validation. It shares this one's settings and calibration."""
        parts: dict[Hashable, Any] = {"calibration": self.calibration} if self.calibration else {}
        return Model(self.scheme, exemplars, self.settings, self, parts)

    @property
    def mean(self) -> Points:
        """(n, 2): centred, with unit diagonal."""

        def aligned_mean() -> Points:
            mean = procrustes(np.array([exemplar.points for exemplar in self.training_exemplars]))[1]
            return mean / diagonal(mean)

        return self.part("mean", aligned_mean)

    @property
    def latest_finder(self) -> TrainedFinder | None:
        """Its own finder, or else the one that its own will be made from: that of its file, or of the model before."""
        return cast(
            "TrainedFinder | None", self.known("finder") or self.known("saved finder") or self.reusable("finder")
        )

    @property
    def reference_shape(self) -> ReferenceShape:
        return self.part("reference shape", lambda: ReferenceShape.of(self.mean, self.scheme))

    @property
    def calibration(self) -> Calibration | None:
        """Of the patch search, once `fitting.calibrated` has made it."""
        return cast("Calibration | None", self.known("calibration"))

    @property
    def held_out(self) -> Floats | None:
        """(n,): each point's mean error on labels that were held out, in percent of the diagonal.

        It is that of unaided searches. Until the finder has been trained, it is that from rough starts.
        """
        finder = self.latest_finder
        if finder and finder.reliability.held_out is not None:
            return finder.reliability.held_out
        return self.calibration.held_out if self.calibration else None

    @property
    def label_count(self) -> int:
        """How many labels taught the model, those of a saved model that it extends included."""
        return self.part("count", lambda: round(sum(exemplar.stands_for for exemplar in self.exemplars)))

    @property
    def taught_points(self) -> Mask:
        """(n,): the points that some label places."""
        return self.part("taught", lambda: np.asarray(np.any([e.shape.placed for e in self.exemplars], axis=0)))

    @property
    def token(self) -> str:
        """Equal for models of the same labels and settings, even in another run, and otherwise not."""

        def digest() -> str:
            labels = sorted(hashlib.sha256(repr(exemplar.fingerprint).encode()).digest() for exemplar in self.exemplars)
            return hashlib.sha256(b"".join(labels) + repr(self.settings).encode()).hexdigest()[:16]

        return self.part("token", digest)

    @property
    def appearance(self) -> AppearanceModel:
        """The classic shape, texture and combined models."""
        from aamcore.model.appearance import AppearanceModel

        return self.part(
            "appearance", lambda: AppearanceModel.build(self.exemplars, self.scheme, self.settings.appearance)
        )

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
        def updated() -> list[Moments]:
            earlier, before = self.reusable(("moments", sizes)) or ([], None)
            had, has = {e.fingerprint: e for e in earlier}, {e.fingerprint: e for e in self.training_exemplars}
            added, removed = [has[k] for k in has if k not in had], [had[k] for k in had if k not in has]
            if len(added) + len(removed) >= len(has) and not any(exemplar.synthetic for exemplar in earlier):
                added, removed, before = self.training_exemplars, [], None
            return update_moments(self.reference_shape, sizes, added, removed, before, progress)

        return self.part(("moments", sizes), updated)


def check_size(scheme: Scheme) -> None:
    if scheme.size > MOST_MODEL_POINTS:
        raise ModelError(f"A model can have {MOST_MODEL_POINTS:,} points, and these labels have {scheme.size:,}.")
