"""The ways in which a person numbers the right places wrongly. Each is an order that would put a label right."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, islice

import numpy as np

from aamcore.evaluation.auditing.findings import Fault, name_path, name_points
from aamcore.shapes import Scheme
from aamcore.support.arrays import Array, Indices

_MOST_STARTS = 512
_SHORTLIST = 2
_MOST_EXCHANGES = 24


@dataclass(frozen=True, eq=False)
class Reordering:
    fault: Fault
    reason: str
    places: Indices
    """(c,): the points that it concerns."""
    sources: Indices
    """(m, c): the points that go there, in each variant, such as each place at which a closed path might start."""
    path: int | None = None

    def orders(self, centred: Array, mean: Array) -> Indices:
        """(k, n): the variants that are worth a full test, by how well each lays the complex shape on the mean."""
        sources = self.sources
        if len(sources) > 2 * _SHORTLIST:
            overlaps = centred @ mean.conj() + (centred[sources] - centred[self.places]) @ mean[self.places].conj()
            # A ring overlaps as well from any start if it may turn, so those that need no turn are kept too.
            best = [np.argsort(-measure)[:_SHORTLIST] for measure in (np.abs(overlaps), overlaps.real)]
            sources = sources[np.concatenate(best)]
        orders = np.tile(np.arange(len(mean)), (len(sources), 1))
        orders[:, self.places] = sources
        return orders


@lru_cache(maxsize=4)
def path_reorderings(scheme: Scheme) -> tuple[Reordering, ...]:
    return tuple(_path_reorderings(scheme))


def swap(scheme: Scheme, first: int, second: int) -> Reordering:
    reason = f"{name_points(scheme, (first, second))} seem to be swapped."
    return Reordering(Fault.SWAPPED, reason, np.array([first, second]), np.array([[second, first]]))


def _path_reorderings(scheme: Scheme) -> Iterator[Reordering]:
    if scheme.mirror_order is not None:
        reason = "Left and right seem to be exchanged."
        yield Reordering(Fault.MIRRORED, reason, np.arange(scheme.size), scheme.mirror_order[None])
    lines = [index for index, path in enumerate(scheme.paths) if path.connected and path.size > 2]
    for path in lines:
        forwards, backwards = _tracings(scheme, path)
        name = name_path(scheme, path)
        yield Reordering(Fault.REVERSED, f"The {name} seems to run backwards.", forwards[0], backwards, path)
        if scheme.paths[path].closed:
            reason = f"The {name} seems to start at the wrong point."
            yield Reordering(Fault.WRONG_START, reason, forwards[0], forwards[1:], path)
    alike = (pair for pair in combinations(lines, 2) if len(scheme.spans[pair[0]]) == len(scheme.spans[pair[1]]))
    for first, second in islice(alike, _MOST_EXCHANGES):
        ways = np.vstack(_tracings(scheme, second))
        sources = np.hstack([ways, np.argsort(ways, axis=1) + scheme.spans[first].start])
        reason = f"The {name_path(scheme, first)} and the {name_path(scheme, second)} seem to be exchanged."
        yield Reordering(Fault.SWAPPED, reason, np.array([*scheme.spans[first], *scheme.spans[second]]), sources)


def _tracings(scheme: Scheme, path: int) -> tuple[Indices, Indices]:
    """The path's points from each place where it could start, forwards and backwards."""
    span = scheme.spans[path]
    starts = np.arange(0, len(span), -(-len(span) // _MOST_STARTS)) if scheme.paths[path].closed else np.zeros(1, int)
    steps = np.arange(len(span))
    backwards = (starts[:, None] - steps - (not scheme.paths[path].closed)) % len(span)
    return span.start + (starts[:, None] + steps) % len(span), span.start + backwards
