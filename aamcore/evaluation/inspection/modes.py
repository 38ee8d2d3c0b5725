"""The modes of one kind, as a person explores them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aamcore.formats import write_table
from aamcore.media import draw_shape
from aamcore.model import AppearanceInstance, AppearanceModel, Model
from aamcore.shapes import Shape
from aamcore.support.arrays import Floats, Image, Indices

MOST_SIGMAS = 3.0

_NEAR_TIE = 0.8  # two modes whose variances are closer than this ratio keep the order that they had
_FEWEST_TO_BLAME = 8  # among fewer labels, every mode is the work of one or two
_BACKGROUND = 24


@dataclass(frozen=True, eq=False)
class Modes:
    """Modes are counted from 0, and positions along them are in σ."""

    model: Model
    kind: str
    appearance: AppearanceModel
    order: Indices
    """Each mode's place in `appearance.pca(kind)`."""

    @classmethod
    def of(cls, model: Model, kind: str, previous: Modes | None = None) -> Modes:
        """`kind` is "shape", "texture" or "combined". With the `previous` ones, signs and order stay steady."""
        appearance = model.appearance.oriented_like(previous.appearance) if previous else model.appearance
        variances = appearance.pca(kind).variances
        order = np.arange(len(variances))
        if previous:
            _, mine, theirs = np.intersect1d(appearance.names, previous.appearance.names, return_indices=True)
            similarity = np.abs(appearance.scores(kind)[mine].T @ previous.scores[theirs])
            for mode in range(min(similarity.shape) - 1):
                pair = order[mode : mode + 2]
                block = similarity[pair, mode : mode + 2]
                if variances[pair[1]] > _NEAR_TIE * variances[pair[0]] and block[::-1].trace() > block.trace():
                    order[mode : mode + 2] = pair[::-1].copy()
        return cls(model, kind, appearance, order)

    def __len__(self) -> int:
        return len(self.order)

    @cached_property
    def percent(self) -> Floats:
        """(modes,): each one's share of all the variance of this kind."""
        return self.appearance.pca(self.kind).percent[self.order]

    @cached_property
    def scores(self) -> Floats:
        """(exemplars, modes): where each of `model.exemplars` lies."""
        return self.appearance.scores(self.kind)[:, self.order]

    def instance(self, sigmas: Floats) -> AppearanceInstance:
        """`sigmas` has a value for every mode."""
        return self.appearance.instance(self.kind, sigmas[np.argsort(self.order)])

    def along(self, mode: int, sigma: float, others: Floats | None = None) -> Floats:
        """The position with one mode at `sigma`, and the rest as in `others` or at the mean."""
        sigmas = np.zeros(len(self)) if others is None else others.copy()
        sigmas[mode] = sigma
        return sigmas

    def sample(self, random: np.random.Generator) -> Floats:
        """A position drawn from the model's own distribution."""
        return random.standard_normal(len(self)).clip(-MOST_SIGMAS, MOST_SIGMAS)

    def extremes(self, mode: int, count: int) -> tuple[list[int], list[int]]:
        """The exemplars that lie lowest and highest, both in rising order. None is in both."""
        rising = np.argsort(self.scores[:, mode]).tolist()
        count = min(count, len(rising) // 2)
        return rising[:count], rising[len(rising) - count :]

    @cached_property
    def makers(self) -> dict[int, tuple[int, float]]:
        """For each mode that one exemplar makes: that exemplar, and its share of the mode's variance."""
        count = len(self.scores)
        if count < _FEWEST_TO_BLAME:
            return {}
        shares = self.scores**2 / (self.scores**2).sum(axis=0)
        # By chance the farthest of n lies at about sqrt(2 ln n) σ, which is a share of 2 ln n / n.
        least = float(np.clip(5 * np.log(count) / count, 0.25, 0.7))
        tops = enumerate(zip(shares.argmax(axis=0).tolist(), shares.max(axis=0).tolist(), strict=True))
        return {mode: (exemplar, share) for mode, (exemplar, share) in tops if share > least}

    def sweep(self, mode: int, size: tuple[int, int], frames: int, others: Floats | None = None) -> Iterator[Image]:
        """RGB pictures of (width, height) that loop from the mean to +3σ, -3σ and back."""
        for phase in np.arange(frames) / frames:
            instance = self.instance(self.along(mode, sweep_sigma(phase), others))
            picture = instance.render(size)
            flat = np.where(picture[..., 3:] > 0, picture[..., :3], np.uint8(_BACKGROUND))
            outline = Shape(self.appearance.framing(size)(instance.points), self.model.scheme)
            yield draw_shape(flat, outline if self.kind == "shape" else None)

    def write_scores(self, path: str | os.PathLike[str]) -> None:
        """CSV with a row for each exemplar, in standard deviations."""
        header = ["image", *(f"{self.kind}_{mode + 1}" for mode in range(len(self)))]
        rows = zip(self.appearance.names, self.scores.round(4).tolist(), strict=True)
        write_table(path, [header, *([name, *scores] for name, scores in rows)])


def sweep_sigma(phase: float) -> float:
    """Where a sweep is, at that share of one loop."""
    return MOST_SIGMAS * float(np.sin(2 * np.pi * phase))
