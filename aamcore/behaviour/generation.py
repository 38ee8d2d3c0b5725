"""New motion: groups drawn from the tree, a sub-trajectory drawn from each, and all joined up."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aamcore.behaviour.learnt import Behaviour
from aamcore.behaviour.subtrajectories import between
from aamcore.support.arrays import Floats, Indices
from aamcore.support.errors import ModelError
from aamcore.support.progress import Progress

_TRIES = 8
_MOST_SLOWING = 4


class Motion(NamedTuple):
    rows: Floats
    """(frames, width), as in `Trajectory.rows`."""
    symbols: Indices
    """(frames,): the group that each was drawn from."""
    joins: Indices
    """The frames at which one sub-trajectory hands over to the next."""


def generate(behaviour: Behaviour, frames: int, seed: int = 0, *, progress: Progress | None = None) -> Motion:
    """A longer motion from the same seed begins with the shorter one."""
    drawn = (progress or Progress()).over(movements(behaviour, frames, seed), "Generating")
    symbols, pieces = zip(*drawn, strict=True)
    places, lengths = np.concatenate(pieces), [len(piece) for piece in pieces]
    joins = np.cumsum(lengths[:-1], dtype=np.intp) - 1
    return Motion(behaviour.trajectory.rows_at(places), np.repeat(symbols, lengths), joins)


def movements(behaviour: Behaviour, frames: int, seed: int) -> Iterator[tuple[int, Floats]]:
    """Each sub-trajectory's group and places, until there are `frames` in all."""
    if frames < 1 or seed < 0:
        raise ModelError("The number of frames must be 1 or more, and the seed 0 or more.")
    random = np.random.default_rng(seed)
    first = int(random.integers(len(behaviour.spans)))
    node = behaviour.spans[first, 1]
    latest = behaviour.trajectory.places[node - 1 : node + 1]
    for symbol in behaviour.tree.continuation(behaviour.symbols[: first + 1].tolist(), random):
        places = _movement(behaviour, symbol, latest, random)
        yield symbol, places[2 : frames + 2]
        frames, latest = frames - len(places[2:]), places[-2:]
        if frames <= 0:
            return


def _movement(behaviour: Behaviour, symbol: int, latest: Floats, random: np.random.Generator) -> Floats:
    """The two latest places, and then a draw from the group that is in bounds, or else the least far out."""
    tried = []
    for _ in range(_TRIES):
        places = behaviour.joins.continued(latest, behaviour.groups[symbol].draw(latest, random).played())
        far, fast = behaviour.bounds.excess(places[1:])
        if max(far, fast) <= 1:
            return places
        tried.append((max(far, fast), fast, places))
    _, fast, places = min(tried, key=lambda trial: trial[0])
    return np.vstack([places[0], _slowed(places[1:], min(fast, _MOST_SLOWING))]) if fast > 1 else places


def _slowed(places: Floats, factor: float) -> Floats:
    steps = len(places) - 1
    return between(places, np.linspace(0, steps, math.ceil(factor * steps) + 1))
