"""The model: exemplars, and the parts that are learnt from them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from aamcore.arrays import Floats
from aamcore.geometry import diagonal, procrustes
from aamcore.model.exemplar import Exemplar
from aamcore.model.patches import SIZES, PatchLevel
from aamcore.model.settings import Settings
from aamcore.shapes import Scheme

if TYPE_CHECKING:
    from aamcore.model.appearance import AppearanceModel

Part = TypeVar("Part")


class Model:
    """Never changes once trained, so threads share it. Parts are built when they are first needed."""

    def __init__(self, scheme: Scheme, exemplars: Sequence[Exemplar], settings: Settings) -> None:
        self.scheme, self.exemplars, self.settings = scheme, tuple(exemplars), settings
        aligned, mean = procrustes(np.array([exemplar.points for exemplar in exemplars]))
        self.mean = mean / diagonal(mean)
        self.held_out: Floats | None = None
        rest = (aligned - mean).reshape(len(aligned), -1) / diagonal(mean)
        gaps = np.linalg.norm(self.mean[:, None] - self.mean, axis=2)
        kernel = 0.02**2 * np.exp(-((gaps / 0.25) ** 2)) + 0.004**2 * np.eye(len(mean))
        pose = np.array([self.mean.ravel(), (self.mean[:, ::-1] * [-1, 1]).ravel()])
        self.covariance = rest.T @ rest / len(rest) + np.kron(kernel + 0.01, np.eye(2)) + 0.02 * pose.T @ pose
        self._parts: dict[Hashable, Any] = {}

    def part(self, key: Hashable, build: Callable[[], Part]) -> Part:
        """What `build()` gave when this key was first asked for."""
        if key not in self._parts:
            self._parts[key] = build()
        return cast(Part, self._parts[key])

    @property
    def patches(self) -> list[PatchLevel]:
        return self.part("patches", lambda: [PatchLevel.build(self.exemplars, self.mean, size) for size in SIZES])

    @property
    def appearance(self) -> AppearanceModel:
        """The classic shape, texture and combined models."""
        from aamcore.model.appearance import AppearanceModel

        return self.part(
            "appearance", lambda: AppearanceModel.build(self.exemplars, self.scheme, self.settings.appearance)
        )

    def retrained(self, exemplars: Sequence[Exemplar]) -> Model:
        """A model with the same settings, of some of these exemplars."""
        return Model(self.scheme, exemplars, self.settings)
