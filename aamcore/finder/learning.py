"""The finder of one set, and how labels are added to it and taken out."""

from __future__ import annotations

import zlib
from collections.abc import Hashable, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from uuid import uuid4

import numpy as np

from aamcore.backbone import BACKBONES, BUILT_IN, describe
from aamcore.finder.framing import Framing, Window
from aamcore.finder.heatmaps import HeatmapFilters, Heatmaps, HeatmapSums, sampled
from aamcore.finder.layout import Layout
from aamcore.finder.search_image import SearchImage
from aamcore.finder.settings import METHOD
from aamcore.geometry import Similarity
from aamcore.support.arrays import Array, Indices, Mask
from aamcore.support.parallel import all_in_parallel
from aamcore.support.progress import Progress

OVERVIEW, CROP = 0, 1
"""The two stages."""
_GOLDEN_ANGLE = 2.39996


@dataclass(frozen=True, eq=False)
class TrainingImage:
    """One label as the finder learns it. Shapes are complex, of the framing's points, in the image's pixels."""

    image: SearchImage
    shape: Array
    placed: Mask
    others: Array
    """The points of the image's other labelled instances."""
    views: int
    """How many pictures of it each stage learns."""


@dataclass(frozen=True, eq=False)
class FinderSums:
    """What some labels teach both stages, and all that is needed to teach more in the same way."""

    backbone: str
    framing: Framing
    mirror: Indices | None
    """Each point's counterpart, where mirrored pictures are learnt too."""
    stages: tuple[HeatmapSums, HeatmapSums]
    taught: Mapping[Hashable, TrainingImage | None] = field(default_factory=dict)
    """The labels in the sums, by their keys. One whose image is no longer kept cannot be taken out."""

    @classmethod
    def empty(cls, backbone: str, framing: Framing, mirror: Indices | None) -> FinderSums:
        zeros = HeatmapSums.zeros(len(framing.points), BACKBONES[backbone])
        return cls(backbone, framing, mirror, (zeros, zeros))

    def of(self, labels: Mapping[Hashable, TrainingImage], progress: Progress) -> FinderSums:
        """The sums of these labels alone, made in the same way as these sums."""
        jobs = [(label, stage) for label in labels.values() for stage in (OVERVIEW, CROP)]
        totals = list(self.empty(self.backbone, self.framing, self.mirror).stages)
        with closing(all_in_parallel(lambda job: self._stage_sums(*job), jobs)) as results:
            for _, stage in progress.over(jobs, "Learning to find the object"):
                totals[stage] += next(results)
        return replace(self, stages=(totals[0], totals[1]), taught=dict(labels))

    def __add__(self, other: FinderSums) -> FinderSums:
        stages = self.stages[0] + other.stages[0], self.stages[1] + other.stages[1]
        return replace(self, stages=stages, taught={**self.taught, **other.taught})

    def __sub__(self, other: FinderSums) -> FinderSums:
        stages = self.stages[0] - other.stages[0], self.stages[1] - other.stages[1]
        return replace(self, stages=stages, taught={k: v for k, v in self.taught.items() if k not in other.taught})

    def _stage_sums(self, label: TrainingImage, stage: int) -> HeatmapSums:
        """The same every time, so that it can be subtracted again."""
        random = np.random.default_rng([stage, zlib.crc32(label.shape[label.placed].tobytes())])
        start, last_column, pictures = random.uniform(0, 2 * np.pi), label.image.extent[0] - 1, []
        # The built-in features are cheap, and change more with the angle.
        views = label.views * (3 if stage == OVERVIEW and self.backbone == BUILT_IN and self.framing.turns else 1)
        for view in range(views):
            shape, placed, others = label.shape, label.placed, label.others
            if mirrored := self.mirror is not None and view % 2 == 1:
                shape, others = last_column - shape.conj()[self.mirror], last_column - others.conj()
                placed = placed[self.mirror]
            if stage == CROP:
                window = self._jittered_crop(shape, label.image, random)
            elif view:
                # Few labels, which get more views, do not prove that the object never turns.
                turns = self.framing.turns or (self.framing.has_angle and view > 1)
                angle = start + view * _GOLDEN_ANGLE if turns else random.normal(0, 0.15)
                window = self._varied_overview(shape, label.image, angle, random)
            else:
                window = self.framing.overview(label.image.extent)
            if mirrored:
                turn, shift = window.into.turn.conjugate(), window.into.shift.conjugate()
                unmirrored = Similarity(turn, window.size[0] - 1 - shift - turn * last_column)
                picture = label.image.picture(unmirrored, window.size)[:, ::-1]
            else:
                picture = label.image.picture(window.into, window.size)
            pictures.append(sampled(describe(self.backbone, picture), window, shape, placed, others, random))
        return HeatmapSums.of(pictures, 2 / views)

    def _jittered_crop(self, shape: Array, image: SearchImage, random: np.random.Generator) -> Window:
        pose = self.framing.pose_of(shape, image.size)
        turn, shift = METHOD.jitter * random.normal(size=(2, 2)) @ [1, 1j]
        return self.framing.crop(shape + shift / 2 * pose.scale, Similarity(pose.turn * np.exp(turn)))

    def _varied_overview(self, shape: Array, image: SearchImage, angle: float, random: np.random.Generator) -> Window:
        """The object as another overview might show it: at another size, and at this angle."""
        turn = self.framing.overview(image.extent).into.turn * np.exp(complex(random.uniform(-0.4, 0.3), angle))
        return Window.round(shape, turn, 50, METHOD.overview_areas[0])


@dataclass(frozen=True, eq=False)
class Finder:
    """The heatmap filters of both stages and the shape prior, ready to search."""

    sums: FinderSums
    layout: Layout
    filters: tuple[HeatmapFilters, ...]
    token: str = field(default_factory=lambda: uuid4().hex)
    """Stands for this finder in the cache."""

    @classmethod
    def solved(cls, sums: FinderSums, layout: Layout) -> Finder:
        return cls(sums, layout, tuple(all_in_parallel(HeatmapFilters.solved, sums.stages)))

    @property
    def framing(self) -> Framing:
        return self.sums.framing

    @property
    def turning(self) -> Finder:
        """The same finder, for an object at an angle that no label has."""
        return replace(self, sums=replace(self.sums, framing=replace(self.framing, turns=True)))

    @property
    def learnt(self) -> Mask:
        """(n,): the points that some label shows."""
        return self.filters[CROP].learnt

    def heatmaps(self, stage: int, image: SearchImage, window: Window) -> Heatmaps:
        maps = describe(self.sums.backbone, image.picture(window.into, window.size))
        return self.filters[stage].heatmaps(maps, window)
