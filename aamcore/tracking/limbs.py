"""The long, free ends of a skeleton, such as wings, legs and tails, which swing to where no keyframe shows them."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from aamcore.geometry import Similarity, as_complex, diagonal
from aamcore.support.arrays import Array, Floats, Indices, Mask, Points


@dataclass(frozen=True)
class LimbSettings:
    """Lengths are in the pixels of an upright crop, and angles in radians."""

    shortest: float = 0.25
    """Of the diagonal. A shorter end of the skeleton, such as an eye, cannot swing far enough to matter."""
    swinging: float = 0.9
    """The share of a tip's prior that is spread round its joint. The rest stays near its places in the keyframes."""
    swing: float = 1.2
    stretch: tuple[float, float] = (3, 0.12)
    """The σ of a limb's angle, and of its length: this, and that share of it. Joints bend, but bones keep a length."""
    midline: float = 4
    """How far over the body's midline the tip of a paired limb may go."""

    pose_weight: float = 0.3
    """What a tip counts for in the object's pose, beside a point of the body."""

    copies: int = 2
    """The limbs that are swung in one training crop. More would hide the body."""
    widest_swing: float = 1.5
    half_width: float = 20
    feather: float = 8
    part: tuple[float, float] = (0.55, 0.95)
    """What is copied: this much of the way from the joint to the tip, and the picture on both sides of it."""


LIMBS = LimbSettings()


class Limbs:
    """Those of an (n, 2) usual shape with (m, 2) `lines`. `mirror` has each point's counterpart, if there is one."""

    def __init__(self, mean: Points, lines: Indices, mirror: Indices | None) -> None:
        self._mean, self._mirror = as_complex(mean), mirror
        self._joints = np.arange(len(mean))
        for tip, joint in (*lines, *lines[:, ::-1]):
            if (lines == tip).sum() == 1 < (lines == joint).sum():
                self._joints[tip] = joint
        self.tips: Mask = np.abs(self._mean - self._mean[self._joints]) > LIMBS.shortest * diagonal(mean)
        """(n,): the points that end a limb."""
        if mirror is not None:  # what lies on the midline is the body's axis, by which it is set upright
            self.tips &= mirror != np.arange(len(mean))

    def prior(self, layouts: Array, places: Array) -> Floats:
        """(layouts, n, k): each tip's density at (n, k) complex places, if it swings from its place in each layout."""
        joints = self._mean[self._joints, None]
        limbs = layouts[..., None] - joints + 1e-6
        change, length = (places - joints) / limbs, np.abs(limbs)
        slack = LIMBS.stretch[0] + LIMBS.stretch[1] * length
        along = (1 + ((np.abs(change) - 1) * length / slack) ** 2 / 5) ** -3
        around = np.exp(-0.5 * (np.angle(change) / LIMBS.swing) ** 2)
        own_side = expit(self._outwards(self._mean, places) / LIMBS.midline)
        return np.asarray(along * around * own_side / (2 * np.pi * slack * length * LIMBS.swing))

    def swung(self, picture: Array, at: Array, placed: Mask, random: np.random.Generator) -> tuple[Array, Array]:
        """A square uint8 crop with copies of some limbs at other angles, and its complex points with their new tips.

        The originals stay, since nothing shows what is behind them.
        """
        steps = np.arange(len(picture), dtype=np.float32)
        pixels, swung, moved = steps + 1j * steps[:, None], picture.astype(np.float32), at.copy()
        for tip in random.permutation(np.flatnonzero(self.tips & placed))[: LIMBS.copies]:
            joint = at[self._joints[tip]]
            angle = random.uniform(-LIMBS.widest_swing, LIMBS.widest_swing)
            turn = np.exp(complex(random.normal(0, LIMBS.stretch[1]), angle))
            if self._outwards(at, joint + turn * (at[:, None] - joint))[tip, 0] < 0:
                turn = turn.conjugate()
            limb, others = turn * (at[tip] - joint), moved[placed & (np.arange(len(at)) != tip)]
            if np.abs(others - joint - limb).min(initial=np.inf) < 1.5 * LIMBS.feather or not limb:
                continue
            along = (pixels - joint) / limb
            inside = LIMBS.half_width - np.abs(along - along.real.clip(*LIMBS.part)) * abs(limb)
            clear = np.abs(pixels - others[:, None, None]).min(axis=0, initial=np.inf) - LIMBS.feather
            share = (np.minimum(inside, clear) / LIMBS.feather + 0.5).clip(0, 1)
            matrix = Similarity(turn, joint - turn * joint).matrix
            copy = cv2.warpAffine(picture, matrix, picture.shape[:2], borderMode=cv2.BORDER_REPLICATE)
            swung += share[..., None] * (copy - swung)
            moved[tip] = joint + limb
        return swung.astype(np.uint8), moved

    def _outwards(self, layout: Array, places: Array) -> Floats:
        """(n, k): how far the places are from the midline, on each point's own side. Infinite for an unpaired one."""
        if self._mirror is None:
            return np.full((len(layout), 1), np.inf)
        spans = layout - layout[self._mirror]
        across = np.exp(0.5j * np.angle((spans**2).sum()))
        side = np.sign((spans / across).real)[:, None]
        return np.where(side, side * ((places - layout[self._joints].mean()) / across).real, np.inf)
