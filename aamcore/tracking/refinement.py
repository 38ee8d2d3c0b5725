"""The second pass, part by part, starting with the frames that are being looked at."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Protocol

import numpy as np

from aamcore.support.arrays import Image
from aamcore.tracking.clip_inputs import TrackInputs
from aamcore.tracking.frame_source import stream
from aamcore.tracking.heatmap_tracker import HeatmapTracker
from aamcore.tracking.identity import arbitrated
from aamcore.tracking.model_tracker import ModelTracker
from aamcore.tracking.result import Fits, Result, TrackedFit
from aamcore.tracking.spans import stretches

_PART = 200
_LOOKAHEAD = 40
"""Frames on each side of a part that have a say in it."""


class Refiner(Protocol):
    """Improves one track's fits. It is shown consecutive frames, and then asked for the results of some of them."""

    def restart(self) -> None: ...

    def visit(self, index: int, image: Image, fits: dict[int, TrackedFit]) -> None: ...

    def results(self, frames: range, fits: dict[int, TrackedFit]) -> Iterator[tuple[int, TrackedFit]]: ...


def refined(tracks: Sequence[TrackInputs], fits: Fits, focus: Callable[[], int] | None) -> Iterator[Result]:
    """The results that differ from the first pass's `fits`."""
    if (model := tracks[0].clip.wider_model) is not None:
        yield from _pass(tracks, fits, focus, {each.track: ModelTracker(each, model, fits) for each in tracks})
    heatmaps = tracks[0].clip.heatmaps
    if model and not heatmaps:
        return
    refiners = {each.track: HeatmapTracker(each, heatmaps, fits) for each in tracks} if heatmaps else {}
    yield from _pass(tracks, fits, focus, refiners)


def _pass(
    tracks: Sequence[TrackInputs], fits: Fits, focus: Callable[[], int] | None, refiners: Mapping[str, Refiner]
) -> Iterator[Result]:
    run, first = tracks[0].run, {track: dict(own) for track, own in fits.items()}
    wholes = stretches({index for own in fits.values() for index in own})
    parts = [(whole[at : at + _PART], whole) for whole in wholes for at in range(0, len(whole), _PART)]
    total, done, visited = sum(map(len, wholes)), 0, range(0)
    while parts:
        wanted = focus() if focus else -1
        part, whole = min(parts, key=lambda each: (wanted not in each[0], each[0].start not in visited))
        parts.remove((part, whole))
        start = visited.stop if part.start in visited else max(part.start - _LOOKAHEAD, whole.start)
        for refiner in () if part.start in visited else refiners.values():
            refiner.restart()
        visited = range(part.stop, min(part.stop + _LOOKAHEAD, whole.stop))
        for index, image in stream(run.frames, range(start, visited.stop) if refiners else range(0), grey=True):
            run.progress.update(done + min(max(index - part.start, 0), len(part)), total, "Refining")
            for track, refiner in refiners.items():
                refiner.visit(index, image, first[track])
        for track, refiner in refiners.items():
            fits[track].update(refiner.results(part, first[track]))
        for index in part:
            here = {each.track: fits[each.track][index] for each in tracks if index in fits[each.track]}
            standing = {t: np.inf if index in run.keyframes[t] else fit.confidence for t, fit in here.items()}
            for track, fit in arbitrated(here, standing).items():
                fits[track][index] = fit
                if (fit := fit if index in run.pins[track] else fit.judged()) is not first[track][index]:
                    yield track, index, fit
        done += len(part)
    run.progress.update(total, total, "Refining")
