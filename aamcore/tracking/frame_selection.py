"""Which frames a person should label."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from aamcore.support.arrays import Floats, Mask
from aamcore.support.progress import Progress
from aamcore.tracking.frame_source import FrameSource, global_descriptor, stream
from aamcore.tracking.result import TrackedFit
from aamcore.tracking.spans import stretches

DOUBTFUL_SCORE = 0.5
"""A point with a lower score more likely than not needs a correction."""
_WORST_POINT = 0.1
"""What the doubt of a frame's worst point counts for, beside that of the frame."""
_MOST_LOOKED_AT = 600
_NEGLIGIBLE = 0.005
"""A frame that is this near full confidence needs no attention."""
_STRETCH_ENDS_AT = 0.5
"""Of the doubt on its worst frame."""
_SHORTEST_RELIEF = 5
"""Bad frames with fewer good ones than this between them belong to one stretch."""


def varied_frames(frames: FrameSource, count: int, *, progress: Progress | None = None) -> list[int]:
    """`count` frames that between them resemble all the others best, the most useful first.

    Each is the one that most shortens the distance from every frame to its nearest choice. Unlike taking the
    farthest frame each time, that does not spend labels on oddities such as a flash or a hand before the lens.
    """
    sample = range(0, len(frames), max(1, len(frames) // max(_MOST_LOOKED_AT, count)))
    images = (progress or Progress()).over(stream(frames, sample, grey=True), "Comparing frames", len(sample))
    glances = {
        index: look for index, image in images if (look := global_descriptor(image)).any()
    }  # a blank frame has none
    if not glances:
        return []
    indices, looks = list(glances), np.array(list(glances.values()))
    distances = np.maximum(2 - 2 * looks @ looks.T, 0)
    chosen: list[int] = []
    nearest = np.full(len(looks), np.inf)
    for _ in range(min(count, len(looks))):
        left = np.minimum(distances, nearest).sum(axis=1)
        left[chosen] = np.inf
        chosen.append(int(left.argmin()))
        nearest = np.minimum(nearest, distances[chosen[-1]])
    return [indices[place] for place in chosen]


@dataclass(frozen=True, eq=False)
class Doubts:
    """What is known against one track's results, with a row for each frame. A label, or no result, has none."""

    confidence: Floats
    """NaN where there is no result."""
    lowest_score: Floats
    """Of the frame's points. NaN where they are not rated."""
    lost: Mask
    identity: Mask
    """In doubt."""

    @classmethod
    def none(cls, count: int) -> Doubts:
        return cls(np.full(count, np.nan), np.full(count, np.nan), np.zeros(count, bool), np.zeros(count, bool))

    def note(self, index: int, fit: TrackedFit) -> None:
        self.confidence[index], self.lost[index], self.identity[index] = fit.confidence, fit.lost, fit.identity_in_doubt
        self.lowest_score[index] = np.nan if fit.scores is None else fit.scores.min()

    @property
    def doubtful(self) -> Mask:
        """The frames that a person should look at before they accept them."""
        return np.asarray(self.lost | self.identity | (self.lowest_score < DOUBTFUL_SCORE))


def worst_first(tracks: Mapping[str, Doubts], clips: Sequence[range]) -> list[tuple[str, int]]:
    """(track, frame) for each bad stretch of each track and clip: crossings, losses, then dips in the scores."""
    found = [
        (rank, track, clip[at])
        for track, doubts in tracks.items()
        for clip in clips
        for rank, at in _bad_stretches(Doubts(*(each[clip.start : clip.stop] for each in vars(doubts).values())))
    ]
    return [(track, index) for _, track, index in sorted(found, key=lambda each: each[0], reverse=True)]


def next_to_label(confidence: Floats, lost: Mask, labelled: Iterable[int]) -> list[int]:
    """One frame for each bad stretch of one clip, worst first. `confidence` is NaN where a frame has no result."""
    doubts = Doubts.none(len(lost))
    is_open = ~np.isin(np.arange(len(lost)), list(labelled))
    doubts.confidence[is_open], doubts.lost[is_open] = np.asarray(confidence)[is_open], lost[is_open]
    return [index for _, index in worst_first({"": doubts}, [range(len(lost))])]


def _bad_stretches(doubts: Doubts) -> Iterator[tuple[tuple[int, float], int]]:
    """The rank and the frame of each, where a greater rank is worse."""
    from scipy.ndimage import binary_closing, distance_transform_edt, uniform_filter1d
    from scipy.signal import find_peaks

    is_open, relief = np.isfinite(doubts.confidence) | doubts.lost, np.ones(_SHORTEST_RELIEF, bool)
    if not is_open.any():
        return
    # One wrong point among sixty hardly lowers the confidence, but it needs a person all the same.
    doubt = np.nan_to_num(1 - doubts.confidence) + _WORST_POINT * np.nan_to_num(1 - doubts.lowest_score)
    for kind, marked in (2, doubts.identity), (1, doubts.lost):
        for gap in stretches(np.flatnonzero(binary_closing(marked, relief) & is_open | marked).tolist()):
            members = gap.start + np.flatnonzero(marked[gap])
            # Who is who shows as the objects part, and a label there settles it.
            yield (kind, len(gap)), int(members[-1 if marked is doubts.identity else len(members) // 2])
            doubt[gap] = 2  # so that the doubtful frames on either side count as its slopes

    raw, doubt = doubt, np.pad(np.where(is_open, uniform_filter1d(doubt * is_open, _SHORTEST_RELIEF), 0), 1)
    peaks, found = find_peaks(doubt, height=_NEGLIGIBLE, prominence=0, width=0)
    reach = np.ones(len(raw)) if is_open.all() else distance_transform_edt(is_open)  # far from a label, one mends more
    near_gap = np.convolve(doubts.lost | doubts.identity, relief, "full")[_SHORTEST_RELIEF // 2 :] > 0
    apart = (found["prominences"] >= (1 - _STRETCH_ENDS_AT) * found["peak_heights"]) & ~near_gap[peaks - 1]
    for peak, height, width in zip(peaks[apart] - 1, found["peak_heights"][apart], found["widths"][apart], strict=True):
        around = np.clip(peak + np.array([0, -1, 1, -2, 2]), 0, len(raw) - 1)
        yield (0, float(height * np.sqrt(width * reach[peak]))), int(around[raw[around].argmax()])
