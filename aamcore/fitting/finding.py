"""Searches by the finder: of a whole image, for every instance, round a predicted place, and under pins."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from aamcore.backbone import CACHE, content_key
from aamcore.finder import METHOD, SearchImage
from aamcore.fitting.finder_training import trained_finder
from aamcore.fitting.multistart import scanned_start
from aamcore.fitting.pins import NO_PINS, CheckedPins
from aamcore.fitting.proposer import Proposal, Proposer
from aamcore.geometry import as_complex
from aamcore.model import Model
from aamcore.support.arrays import Image, Points

_SAME_OBJECT = 0.2
"""Shapes whose points are this near on average, as a share of the diagonal, are of one object."""
_MOST_REMEMBERED = 8
"""Of one image's objects, for refits under pins."""
_INSTANCE_ROUNDS = (6, 24, 96)
"""How many poses are tried: the next number, as long as the last pose still held an object."""


@dataclass(frozen=True, eq=False)
class Finding:
    """The searches of one image by one model's finder. What they compute is kept in the cache."""

    model: Model
    image: Image
    pins: CheckedPins = NO_PINS

    def anywhere(self) -> Proposal:
        """The likeliest object in the image."""
        if self.pins:
            return self._remembered(self._anywhere())
        return self._remembered(CACHE.computed((*self._key, "anywhere"), self._anywhere, _size))

    def everywhere(self) -> list[Proposal]:
        """Every object in the image, best first."""
        found = CACHE.computed((*self._key, "everywhere"), self._everywhere, lambda found: 100 + sum(map(_size, found)))
        return [self._remembered(proposal) for proposal in found]

    def near(self, points: Points) -> Proposal:
        """The object at about these points. Under pins, the heatmaps of its last search serve again."""
        proposer = self._proposer
        if self.pins:
            for its_pins, known in CACHE.get((*self._key, "recent")) or ():
                if not its_pins <= self._pinned:  # a point that is free again would stay at its old pin
                    continue
                holds = known.candidate.maps.window.holds(as_complex(self.pins.places), METHOD.crop_margin / 4).all()
                free = np.setdiff1d(np.flatnonzero(known.fit.visible), self.pins.indices)
                if holds and (not len(free) or np.median(_gaps(known, points)[free]) < _SAME_OBJECT):
                    return proposer.repinned(known)
        return self._remembered(proposer.proposal(proposer.candidate_near(points)))

    def in_one_crop(self, points: Points) -> Proposal:
        return self._proposer.proposal(self._proposer.candidate_near(points, one_crop=True))

    def _anywhere(self) -> Proposal:
        proposer = self._proposer
        best = proposer.proposal(proposer.best_candidate())
        if best.fit.confidence < METHOD.sure and proposer.finder.framing.has_angle:
            # The template scan knows less of the object, but tries every angle and size.
            start = scanned_start(self.model, self.image, self.pins)
            other = proposer.proposal(proposer.candidate_near(start))
            # It picks whatever suits the patches best, even in a picture of something else, so the heat must agree.
            least = max(METHOD.doubtful * proposer.reliability.usual_match[0], 1.15 * best.candidate.mean_heat)
            if other.fit.confidence > best.fit.confidence and other.candidate.mean_heat > least:
                return other
        return best

    def _everywhere(self) -> list[Proposal]:
        first, proposer = self.anywhere(), self._proposer
        if first.fit.lost:
            return []
        found, done = [first], 0
        search = proposer.search.turning() if proposer.finder.framing.has_angle else proposer.search
        for count in _INSTANCE_ROUNDS:
            poses, last_held = search.poses(count), False
            for score, pose in poses[done:]:
                if score < METHOD.faintest_instance * poses[0][0]:
                    return _best_first(found)
                if any(abs(pose.shift - known.candidate.pose.shift) < _SAME_OBJECT * known.diagonal for known in found):
                    continue
                other = proposer.proposal(search.settled(search.from_pose(pose), with_overview=True))
                rivals = [known for known in found if _share_points(known, other)]
                if not other.fit.lost and all(
                    other.candidate.mean_heat > known.candidate.mean_heat for known in rivals
                ):
                    found, last_held = [*(known for known in found if known not in rivals), other], not rivals
            if not last_held or len(found) < count / 3:
                break
            done = count
        return _best_first(found)

    def _remembered(self, proposal: Proposal) -> Proposal:
        """The proposal, with points of its own, since the caller may change those."""
        others = [each for each in CACHE.get((*self._key, "recent")) or () if each[1] is not proposal]
        recent = [(self._pinned, proposal), *others[: _MOST_REMEMBERED - 1]]
        CACHE.put((*self._key, "recent"), recent, sum(_size(each) for _, each in recent))
        return replace(proposal, fit=proposal.fit.copy())

    @property
    def _pinned(self) -> frozenset[tuple[int, complex]]:
        return frozenset(zip(self.pins.indices.tolist(), as_complex(self.pins.places).tolist(), strict=True))

    @cached_property
    def _proposer(self) -> Proposer:
        return Proposer(self.model, *trained_finder(self.model), SearchImage.of(self.image), self.image, pins=self.pins)

    @cached_property
    def _key(self) -> tuple[Hashable, ...]:
        return trained_finder(self.model).finder.token, self.model.settings, *content_key(self.image)


def _size(proposal: Proposal) -> int:
    return 3 * int(proposal.candidate.evidence.nbytes)


def _gaps(proposal: Proposal, points: Points) -> Points:
    return np.asarray(np.linalg.norm(proposal.fit.points - points, axis=1) / proposal.diagonal)


def _share_points(one: Proposal, other: Proposal) -> bool:
    """Whether both are on one object: near each other, or with a third of their points on the same places."""
    gaps = np.abs(as_complex(one.fit.points)[:, None] - as_complex(other.fit.points)) / one.diagonal
    centres = np.linalg.norm((one.fit.points - other.fit.points).mean(axis=0)) / one.diagonal
    return bool(centres < _SAME_OBJECT or np.mean(np.diag(gaps) < 0.06) > 1 / 3)


def _best_first(found: list[Proposal]) -> list[Proposal]:
    return sorted(found, key=lambda proposal: -proposal.fit.confidence)
