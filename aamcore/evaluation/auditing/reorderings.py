"""The ways in which a person numbers the right places wrongly. Each is an order that would put a label right."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, islice

import numpy as np

from aamcore.arrays import Indices
from aamcore.evaluation.auditing.findings import Fault, name_path, name_points
from aamcore.shapes import Scheme

_MOST_STARTS = 128
_MOST_EXCHANGES = 24


@dataclass(frozen=True, eq=False)
class Reordering:
    fault: Fault
    reason: str
    orders: Indices
    """(m, n): its variants, such as each point at which a closed path might start."""
    path: int | None = None


@lru_cache(maxsize=4)
def path_reorderings(scheme: Scheme) -> tuple[Reordering, ...]:
    return tuple(_path_reorderings(scheme))


def swap(scheme: Scheme, first: int, second: int) -> Reordering:
    order = np.arange(scheme.size)
    order[[first, second]] = second, first
    return Reordering(Fault.SWAPPED, f"{name_points(scheme, (first, second))} seem to be swapped.", order[None])


def _path_reorderings(scheme: Scheme) -> Iterator[Reordering]:
    if scheme.mirror_order is not None:
        yield Reordering(Fault.MIRRORED, "Left and right seem to be exchanged.", scheme.mirror_order[None])
    lines = [index for index, path in enumerate(scheme.paths) if path.connected and path.size > 2]
    for path in lines:
        forwards, backwards = _tracings(scheme, path)
        name, span = name_path(scheme, path), scheme.spans[path]
        yield Reordering(Fault.REVERSED, f"The {name} seems to run backwards.", _orders(scheme, span, backwards), path)
        if scheme.paths[path].closed:
            reason = f"The {name} seems to start at the wrong point."
            yield Reordering(Fault.WRONG_START, reason, _orders(scheme, span, forwards[1:]), path)
    alike = (pair for pair in combinations(lines, 2) if len(scheme.spans[pair[0]]) == len(scheme.spans[pair[1]]))
    for first, second in islice(alike, _MOST_EXCHANGES):
        ways = np.vstack(_tracings(scheme, second)) - scheme.spans[second].start
        orders = _orders(scheme, scheme.spans[first], ways + scheme.spans[second].start)
        orders[:, scheme.spans[second]] = np.argsort(ways, axis=1) + scheme.spans[first].start
        reason = f"The {name_path(scheme, first)} and the {name_path(scheme, second)} seem to be exchanged."
        yield Reordering(Fault.SWAPPED, reason, orders)


def _tracings(scheme: Scheme, path: int) -> tuple[Indices, Indices]:
    """The path's points from each place where it could start, forwards and backwards."""
    span = scheme.spans[path]
    starts = np.arange(0, len(span), -(-len(span) // _MOST_STARTS)) if scheme.paths[path].closed else np.zeros(1, int)
    steps = np.arange(len(span))
    backwards = (starts[:, None] - steps - (not scheme.paths[path].closed)) % len(span)
    return span.start + (starts[:, None] + steps) % len(span), span.start + backwards


def _orders(scheme: Scheme, span: range, sources: Indices) -> Indices:
    orders = np.tile(np.arange(scheme.size), (len(sources), 1))
    orders[:, span] = sources
    return orders
