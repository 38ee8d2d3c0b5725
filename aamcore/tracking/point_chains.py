"""The likeliest way of each point through its candidates on successive frames (Viterbi, in both directions)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aamcore.support.arrays import Array, Floats


@dataclass(frozen=True, eq=False)
class ChainLink:
    """One frame of n chains, each with k candidates. All values are log probabilities, up to a constant."""

    own: Floats
    """(n, k): going by this frame alone."""
    steps: Floats | None
    """(n, k, k): from each candidate of the frame before to each of these. None where the chains start."""
    forward: Floats
    """(n, k): of the best way here."""

    @classmethod
    def after(cls, before: ChainLink | None, own: Floats, steps: Floats | None) -> ChainLink:
        if before is None or steps is None:
            return cls(own, None, own - own.max(axis=1, keepdims=True))
        forward = own + (before.forward[..., None] + steps).max(axis=1)
        return cls(own, steps, forward - forward.max(axis=1, keepdims=True))


def max_marginals(links: Sequence[ChainLink]) -> list[Array]:
    """For each frame, (n, k): the probability of the best way through each candidate, where the best of all has 1."""
    found, backward = [], np.zeros(1)
    for link in reversed(links):
        through = link.forward + backward
        found.append(np.exp(through - through.max(axis=1, keepdims=True)))
        backward = np.zeros(1) if link.steps is None else (link.steps + (link.own + backward)[:, None]).max(axis=2)
    return found[::-1]
