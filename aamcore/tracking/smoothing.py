"""From the solved graph back to a steady track."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from aamcore.support.arrays import Floats, Mask, Points
from aamcore.tracking.links import Node
from aamcore.tracking.roi import extent

_NOISE = 0.1
"""Of flow, in the pixels of a coarse picture."""
_EASING = 6
"""Frames over which the track comes round to a label that it disagrees with."""
_JITTER = 2.5
"""A wobble counts as motion from this many times the median one."""
_MOST_JITTER = 0.003
"""Of the diagonal. A greater wobble is motion even if every frame has one, as with a shaking camera."""


@dataclass(eq=False)
class FlowStep:
    """How flow reached one frame from a node. Points are in frame pixels, as they were before the graph was solved."""

    index: int
    node: Node
    motion: Points
    """From the node's points to this frame's."""
    added_variance: Floats
    health: float
    onward: tuple[Node, Points] | None = None
    """The next node, and the motion to it that was measured in the same way."""
    familiarity: Floats | float = 1.0
    """(n,), up to 1: how much each point's surroundings look as they do in some keyframe."""
    visible: Mask | bool = True
    covered: Mask | bool = False
    in_doubt: bool = False
    """The object may be another track's."""

    @property
    def points(self) -> Points:
        """Where the graph now puts them.

        The error that it found between the two nodes is shared out as the shape changed, or else by time.
        """
        points = self.node.in_frame + self.motion
        if self.onward:
            following, motion = self.onward
            time = (self.index - self.node.index) / (following.index - self.node.index)
            part, whole = (each - each.mean(axis=0) for each in (self.motion, motion))
            noise = len(points) * (_NOISE / self.node.view.placement.scale) ** 2
            share = min(max((np.vdot(part, whole) + time * noise) / (np.vdot(whole, whole) + noise), 0), 1)
            points += share * (following.in_frame - self.node.in_frame - motion)
        return points

    @property
    def variance(self) -> Floats:
        """(n,), in frame pixels squared."""
        variance = self.node.variance + self.added_variance
        if self.onward:
            variance = np.minimum(variance, self.onward[0].variance + self.added_variance)
        return variance / self.node.view.placement.scale**2


def smoothed(track: Floats) -> Floats:
    """(frames, n, 2) with its jitter smoothed away.

    Only wobbles about as small as each point's usual one are removed, so a blink keeps its depth.
    """
    for _ in range(2 if len(track) > 4 else 0):
        wobble = np.zeros_like(track)
        wobble[1:-1] = (track[:-2] + track[2:] - 2 * track[1:-1]) / 4
        power = np.vecdot(wobble, wobble)
        noise = np.clip(_JITTER**2 * np.median(power[1:-1], axis=0), 1e-12, (_MOST_JITTER * extent(track[0])) ** 2)
        track = track + wobble / (1 + (power / noise) ** 2)[..., None]
    return track


def eased(track: Floats, targets: dict[int, Points]) -> Floats:
    """The track made to pass through the `targets`, by their place in it, with no jump beside them.

    A miss is given up no faster than the object moves, so it holds for as long as the picture stays the same.
    """
    if not targets:
        return track
    misses: dict[float, Floats] = {place: points - track[place] for place, points in targets.items()}
    travel = np.cumsum(np.median(np.linalg.norm(np.diff(track, axis=0, prepend=track[:1]), axis=2), axis=1))
    places, rests = sorted(targets), dict[float, Floats]()
    for before, place, after in zip([-np.inf, *places], places, [*places[1:], np.inf], strict=False):
        size = np.linalg.norm(misses[place], axis=1).max()
        first, last = np.searchsorted(travel, travel[place] + np.array([-size, size])).tolist()
        ends = min(first, place - _EASING), max(last, place + _EASING)
        rests |= {end: 0 * track[0] for end in ends if before + _EASING <= end <= after - _EASING}
    return track + interpolated(misses | rests, np.arange(len(track), dtype=float))


def interpolated(values: Mapping[float, Floats], places: Floats) -> Floats:
    """An array for each of the `places`, on straight lines between those given, and level beyond them."""
    knots = sorted(values)
    known = np.array([values[knot] for knot in knots])
    position = np.interp(places, knots, range(len(knots)))
    before, after = known[np.floor(position).astype(int)], known[np.ceil(position).astype(int)]
    return np.asarray(before + (after - before) * (position % 1).reshape(-1, *[1] * (known.ndim - 1)))
