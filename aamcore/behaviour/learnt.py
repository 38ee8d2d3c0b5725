"""The time-varying model (Bettinger and Cootes): a path, cut up and grouped, and the order in which groups come."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aamcore.behaviour.bounds import Bounds
from aamcore.behaviour.groups import Group, cluster
from aamcore.behaviour.joins import Joins
from aamcore.behaviour.markov import DEPTH, MarkovTree
from aamcore.behaviour.nodes import SHORTEST, cut_at_nodes
from aamcore.behaviour.subtrajectories import SubTrajectory
from aamcore.behaviour.takes import FEWEST_FRAMES, Take, check_video
from aamcore.behaviour.trajectory import Trajectory
from aamcore.behaviour.video_model import VideoModel, model_and_parameters
from aamcore.support.arrays import Floats, Indices
from aamcore.support.errors import ModelError
from aamcore.support.progress import Progress
from aamcore.support.wording import counted

MOST_GROUPS = 500
MOST_DEPTH = 20
_COMPARED_AXES = 12


@dataclass(frozen=True, eq=False)
class Behaviour:
    trajectory: Trajectory
    fps: float
    spans: Indices
    """(sub-trajectories, 2): the nodes, as frames, at which each begins and ends."""
    symbols: Indices
    """(sub-trajectories,): the group of each."""
    tree: MarkovTree

    @property
    def video_models(self) -> tuple[VideoModel, ...]:
        return self.trajectory.video_models

    @property
    def nodes(self) -> Indices:
        return np.unique(self.spans)

    @property
    def summary(self) -> str:
        pieces, groups = len(self.spans), int(self.symbols.max()) + 1
        return (
            f"{self.trajectory.known.sum():,} frames, {pieces:,} sub-trajector{'y' if pieces == 1 else 'ies'}, "
            f"{counted(groups, 'group')}, and a tree of depth {self.tree.depth}"
        )

    @property
    def groups(self) -> tuple[Group, ...]:
        """The largest first."""
        return self._gaussians[0]

    @property
    def joins(self) -> Joins:
        return self._gaussians[1]

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds(self.trajectory)

    @cached_property
    def _gaussians(self) -> tuple[tuple[Group, ...], Joins]:
        subtrajectories = _subtrajectories(self.trajectory.places, self.spans)
        members = (np.flatnonzero(self.symbols == symbol) for symbol in range(self.symbols.max() + 1))
        groups = tuple(Group.of(each, subtrajectories) for each in members)
        means = [group.mean for group in groups]
        offsets = [
            SubTrajectory(own.places - means[symbol].places, own.times, own.entry - means[symbol].entry).played()
            for own, symbol in zip(subtrajectories, self.symbols, strict=True)
        ]
        return groups, Joins.learn(offsets)


def learn(*takes: Take, groups: int | None = None, depth: int = DEPTH, progress: Progress | None = None) -> Behaviour:
    """From one take, or jointly from several of the same length.

    For n sub-trajectories, `groups` defaults to 4√n, and at most n/3. `depth` bounds the tree's contexts.
    """
    check_options(groups, depth)
    check_video(*(take.frames for take in takes))
    progress = progress or Progress()
    known = np.logical_and.reduce([take.known for take in takes])
    if known.sum() < FEWEST_FRAMES:
        raise ModelError(f"Behaviour needs {FEWEST_FRAMES} tracked frames, and there are {known.sum()}. Label more.")
    video_models, parts = zip(*(model_and_parameters(take, known, progress) for take in takes), strict=True)
    rows = np.full((len(known), sum(video_model.width for video_model in video_models)), np.nan)
    rows[known] = np.hstack(parts)
    progress.update(0, 0, "Grouping the movements")
    return regroup(Trajectory(video_models, rows), takes[0].frames.fps, groups, depth)


def regroup(trajectory: Trajectory, fps: float, groups: int | None = None, depth: int = DEPTH) -> Behaviour:
    """All of learning that follows the reading of the video."""
    check_options(groups, depth)
    if not trajectory.places.shape[1]:
        raise ModelError("Nothing moves in this video, so there is no behaviour to learn.")
    spans = cut_at_nodes(trajectory.places, trajectory.known)
    if not len(spans):
        raise ModelError(f"The object is never followed for {SHORTEST + 2} frames in a row. Label more frames.")
    count = groups or min(round(4 * len(spans) ** 0.5), max(len(spans) // 3, 1))
    symbols = cluster(_subtrajectories(trajectory.places[:, :_COMPARED_AXES], spans), count)
    return Behaviour(trajectory, fps, spans, symbols, MarkovTree.learn(symbols.tolist(), symbols.max() + 1, depth))


def check_options(groups: int | None, depth: int) -> None:
    if groups is not None and not 1 <= groups <= MOST_GROUPS:
        raise ModelError(f"The number of groups must be from 1 to {MOST_GROUPS}, not {groups}.")
    if not 1 <= depth <= MOST_DEPTH:
        raise ModelError(f"The tree's depth must be from 1 to {MOST_DEPTH}, not {depth}.")


def _subtrajectories(places: Floats, spans: Indices) -> Sequence[SubTrajectory]:
    return [SubTrajectory.through(places[first - 1 : last + 1]) for first, last in spans]
