"""Which frames a person should label."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from aamcore.support.arrays import Floats, Mask
from aamcore.support.progress import Progress
from aamcore.tracking.frame_source import FrameSource, global_descriptor, stream
from aamcore.tracking.spans import stretches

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


def next_to_label(confidence: Floats, lost: Mask, labelled: Iterable[int]) -> list[int]:
    """One frame for each bad stretch, worst first. `confidence` is NaN where a frame has no result."""
    from scipy.ndimage import binary_closing, uniform_filter1d
    from scipy.signal import find_peaks

    doubt = np.nan_to_num(1 - np.asarray(confidence, float))
    is_open = np.isfinite(confidence) | lost
    is_open[list(labelled)] = False
    lost = lost & is_open
    relief = np.ones(_SHORTEST_RELIEF, bool)
    gaps = stretches(np.flatnonzero(binary_closing(lost, relief) & is_open | lost).tolist())
    chosen = []
    for gap in sorted(gaps, key=len, reverse=True):
        members = gap.start + np.flatnonzero(lost[gap])
        chosen.append(int(members[len(members) // 2]))
        doubt[gap] = 2  # so that the doubtful frames on either side count as its slopes

    doubt = np.pad(np.where(is_open, uniform_filter1d(doubt * is_open, _SHORTEST_RELIEF), 0), 1)
    peaks, found = find_peaks(doubt, height=_NEGLIGIBLE, prominence=0, width=0)
    harm = found["peak_heights"] * np.sqrt(found["widths"])
    near_gap = np.convolve(lost, relief, "full")[_SHORTEST_RELIEF // 2 :] > 0
    apart = (found["prominences"] >= (1 - _STRETCH_ENDS_AT) * found["peak_heights"]) & ~near_gap[peaks - 1]
    return [*chosen, *(peaks[apart] - 1)[np.argsort(-harm[apart], kind="stable")].tolist()]
