"""What speaks against the propagated frames of a set, in the one form that N, the timeline and the ranges all use."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from aamcore.labelset import Flag, Snapshot, Status, TrackLabels
from aamcore.support.arrays import Mask

if TYPE_CHECKING:
    from aamcore.tracking import Doubts


def doubts_of(labels: TrackLabels) -> Doubts:
    from aamcore.tracking import Doubts

    tracked = labels.has_kept_proposal(range(len(labels))) & (labels.flags & Flag.EXCLUDED == 0)
    return Doubts(
        np.where(tracked, labels.confidence, np.nan),
        np.where(tracked, labels.lowest_score, np.nan),
        tracked & (labels.status == Status.LOST),
        tracked & (labels.flags & Flag.IDENTITY_IN_DOUBT != 0),
    )


def doubtful(snapshot: Snapshot) -> dict[str, Mask]:
    """By track: the proposals that are lost, stale, perhaps another's, or have a point that is likely wrong."""
    tracks = (TrackLabels(snapshot, track) for track in snapshot.track_summaries)
    return {
        labels.track.key: doubts_of(labels).doubtful | (labels.flags & Flag.STALE != 0)
        if (labels.status == Status.PROPOSED).any() or (labels.status == Status.LOST).any()
        else np.zeros(len(labels), bool)
        for labels in tracks
    }


def is_tracked(labels: TrackLabels, index: int) -> bool:
    """Whether propagation has been through this frame of a video, and not just a fit."""
    around = range(max(index - 1, 0), min(index + 2, len(labels)))
    kept = labels.has_kept_proposal(around) | (labels.status[around.start : around.stop] == Status.ACCEPTED)
    return labels.frames.frame_number(index) is not None and bool(kept[index - around.start] and kept.sum() > 1)
