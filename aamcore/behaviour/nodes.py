"""Where to cut a path: at the frames that come nearest to its points of high density."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from aamcore.support.arrays import Floats, Indices, Mask
from aamcore.tracking import stretches

SHORTEST = 5
LONGEST = 20
"""Bounds on a sub-trajectory, in steps from frame to frame."""

_AXES = 4
"""Density means little in more dimensions than this, with a few thousand points."""
_NEIGHBOURS = 1.5
"""Times the square root of the number of places."""
_MOST_SHIFTS = 20
_MOST_REFERENCES = 5000


def density_maxima(places: Floats) -> tuple[Floats, Floats]:
    """Where each of the (m, d) places settles, if it keeps moving to the mean of the places nearest to it.

    With that comes the radius of its neighbourhood there, which is small where the density is high.
    """
    from scipy.spatial import KDTree

    references = places[:: 1 + len(places) // _MOST_REFERENCES]
    tree, neighbours = KDTree(references), range(1, 1 + int(_NEIGHBOURS * len(references) ** 0.5))
    positions, owners, moving = places, np.arange(len(places)), np.ones(len(places), bool)
    for _ in range(_MOST_SHIFTS):
        shifted = positions.copy()
        shifted[moving] = references[np.sort(tree.query(positions[moving], neighbours)[1])].mean(axis=1)
        moving = (shifted != positions).any(axis=1)
        positions, kept, merged = np.unique(shifted, axis=0, return_index=True, return_inverse=True)
        owners, moving = merged[owners], moving[kept]
        if not moving.any():
            break
    return positions[owners], tree.query(positions, neighbours[-1:])[0][owners, 0]


def cut_at_nodes(places: Floats, known: Mask) -> Indices:
    """(sub-trajectories, 2): the first and last frame of each. Neighbours share a node, and none spans a gap.

    `places` has a row for each frame, strongest axis first.
    """
    from scipy.signal import find_peaks

    leading, distances = places[known, :_AXES], np.zeros(len(known))
    maxima, radii = density_maxima(leading)
    distances[known] = np.linalg.norm(leading - maxima, axis=1) + radii  # a weak maximum counts as farther
    spans: list[tuple[int, int]] = []
    for run in stretches(np.flatnonzero(known).tolist()):
        first, last = run[1:2], run[-1]  # the frame before a sub-trajectory tells how fast it was entered
        if first and last - first[0] >= SHORTEST:
            passes = first[0] + find_peaks(-distances[first[0] : last], distance=SHORTEST)[0]
            inner = passes[(passes >= first[0] + SHORTEST) & (passes <= last - SHORTEST)].tolist()
            for start, end in pairwise([first[0], *inner, last]):
                spans += _short_enough(start, end, distances)
    return np.array(spans, np.intp).reshape(-1, 2)


def _short_enough(start: int, end: int, distances: Floats) -> list[tuple[int, int]]:
    """A long way between maxima is cut where it comes nearest to one."""
    nodes = [start]
    while end - nodes[-1] > LONGEST:
        earliest, latest = nodes[-1] + LONGEST // 2, min(nodes[-1] + LONGEST, end - SHORTEST)
        nodes.append(earliest + int(distances[earliest : latest + 1].argmin()))
    return list(pairwise([*nodes, end]))
