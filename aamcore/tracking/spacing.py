"""Keep the points of a contour spaced as they are in the keyframes.

A smooth contour looks the same along its length, so flow cannot tell how far a point has slid on it. Nor can a person,
who therefore spaces such points alike in every frame.
"""

from __future__ import annotations

import numpy as np

from aamcore.geometry import as_complex, as_points
from aamcore.shapes import Scheme
from aamcore.support.arrays import Array, Floats
from aamcore.tracking.roi import extent

_STRAIGHT = 0.8
"""The cosine of half the turn at a point, under which it is a corner."""
_LOOSENESS = 0.005
"""Of the diagonal: the σ of a point about its usual place between its neighbours. Surer flow stands."""


def respaced(track: Floats, errors: Floats, keyframes: Floats, scheme: Scheme) -> Floats:
    """The (frames, n, 2) track with its points slid along their paths, as far as their (frames, n) `errors` allow.

    It is a least-squares compromise with the spacing of the (k, n, 2) `keyframes`, which counts for less where they
    differ. Corners and the ends of paths stay where they are.
    """
    before, after, tangents = _legs(keyframes, scheme)
    shares, lengths = before / (before + after), (before + after).mean(axis=0)
    sliding = np.flatnonzero(np.abs(tangents).min(axis=0) > _STRAIGHT)
    if not len(sliding):
        return track
    usual, (previous, following) = shares.mean(axis=0), scheme.neighbours.T
    own = np.eye(scheme.size)
    effects = (own - (1 - usual[:, None]) * own[previous] - usual[:, None] * own[following])[np.ix_(sliding, sliding)]
    noise = np.diag((shares.var(axis=0) * lengths**2 + (_LOOSENESS * extent(keyframes[0])) ** 2)[sliding])
    spread = effects * np.median(errors, axis=0)[sliding] ** 2
    gain = np.linalg.solve(spread @ effects.T + noise, spread)

    before, after, tangents = (each[:, sliding] for each in _legs(track, scheme))
    moved = track.copy()
    moved[:, sliding] += as_points(((usual[sliding] * (before + after) - before) @ gain) * tangents)
    return moved


def _legs(shapes: Floats, scheme: Scheme) -> tuple[Floats, Floats, Array]:
    """Each point's distances from its two neighbours, and its complex tangent: short at a corner or an end."""
    places = as_complex(shapes)
    legs = np.array([places - places[:, scheme.neighbours[:, 0]], places[:, scheme.neighbours[:, 1]] - places])
    lengths = np.abs(legs) + 1e-9
    return lengths[0], lengths[1], (legs / lengths).mean(axis=0)
