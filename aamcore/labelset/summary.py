"""Each track's state on every frame, as arrays, for whatever has to look at all the frames at once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntFlag, auto
from typing import NamedTuple

import numpy as np

from aamcore.labelset.instance import Marks, Status
from aamcore.labelset.project import Generation
from aamcore.labelset.stored_proposals import NO_SUMMARY, SUMMARY
from aamcore.support.arrays import Array, Floats, Indices


class Flag(IntFlag):
    EXCLUDED = auto()
    HALF_DONE = auto()
    NOTE = auto()
    UNUSUAL = auto()
    PROBLEM = auto()
    ESTIMATED = auto()
    """The label has a point that nobody has confirmed."""
    PINNED = auto()
    STALE = auto()
    IDENTITY_IN_DOUBT = auto()
    NO_TRAINING = auto()
    HELD_BACK = EXCLUDED | HALF_DONE
    """As `Marks.held_back`."""


def flags_of(marks: Marks) -> int:
    switches = Flag.EXCLUDED * marks.excluded | Flag.HALF_DONE * marks.half_done | Flag.NO_TRAINING * marks.no_training
    return switches | Flag.NOTE * bool(marks.note)


class Held(NamedTuple):
    """What an instance holds besides a stored proposal."""

    in_file: Status
    confidence: float
    has_draft: bool
    flags: int


@dataclass(frozen=True, eq=False)
class Summary:
    """Read-only arrays with a row for each frame."""

    proposals: Array
    """Of `stored_proposals.SUMMARY`."""
    status: Array
    """The `Status` of what is shown."""
    label_status: Array
    """The `Status` of the label, which a draft may cover: empty, accepted or labelled."""
    flags: Array
    confidence: Floats
    """1 for a label, and NaN where nothing is known."""

    def __post_init__(self) -> None:
        for array in vars(self).values():
            array.flags.writeable = False

    @classmethod
    def empty(cls, count: int) -> Summary:
        status, proposals = np.zeros(count, np.uint8), np.full(count, np.array(NO_SUMMARY, SUMMARY))
        return cls(proposals, status, status, np.zeros(count, np.uint16), np.full(count, np.nan))

    def with_proposals(self, rows: Mapping[int, tuple[object, ...]]) -> Summary:
        """The other arrays are out of date on these frames until they are `refreshed`."""
        if not rows:
            return self
        proposals = self.proposals.view(np.uint8).copy().view(SUMMARY)  # NumPy would copy records field by field
        proposals[list(rows)] = list(rows.values())
        return replace(self, proposals=proposals)

    def refreshed(self, frames: Indices, held: Mapping[int, Held], generations: Sequence[Generation]) -> Summary:
        """With these frames worked out again. `held` has those among them that hold more than a stored proposal."""
        status, label_status, flags, confidence = (
            array.copy() for array in (self.status, self.label_status, self.flags, self.confidence)
        )
        rows, numbers = self.proposals.take(frames), [generation.number for generation in generations]
        alive = np.where(rows["provisional"], rows["generation"] == numbers[-1], np.isin(rows["generation"], numbers))
        status[frames] = np.where(rows["lost"], Status.LOST, Status.PROPOSED) * alive
        confidence[frames], label_status[frames] = np.where(alive, rows["confidence"], np.nan), Status.EMPTY
        flags[frames] = (
            rows["stale"] * Flag.STALE.value | rows["identity_in_doubt"] * Flag.IDENTITY_IN_DOUBT.value
        ) * alive
        for index, (in_file, stated, has_draft, own_flags) in held.items():
            gives_way = in_file and (not status[index] or self.proposals["provisional"][index])
            if in_file > Status.LOST or gives_way:
                status[index], confidence[index], flags[index] = in_file, stated, 0
                label_status[index] = in_file if in_file > Status.LOST else Status.EMPTY
            if has_draft:
                status[index] = max(status[index], Status.DRAFT)
            flags[index] |= int(own_flags)
        return Summary(self.proposals, status, label_status, flags, confidence)
