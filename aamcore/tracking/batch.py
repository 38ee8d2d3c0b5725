"""Many clips at once: each in a process of its own, with its results kept, so that a stopped run can be resumed."""

from __future__ import annotations

import hashlib
import io
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from aamcore.labelset import Pins
from aamcore.media import Frames, open_frames
from aamcore.model import Model
from aamcore.shapes import Shape
from aamcore.support import atomic
from aamcore.support.errors import AamError
from aamcore.support.parallel import in_parallel
from aamcore.support.workers import SEARCHES_PER_WORKER, offloaded
from aamcore.tracking.clips import clips_of
from aamcore.tracking.propagation import propagate_tracks
from aamcore.tracking.result import Result, TrackedFit
from aamcore.tracking.trackers import Tracker

_VERSION = 1
"""Of the kept results, and of the method that made them. Results of another version are made again."""
_FIELDS = "points", "confidence", "error", "lost", "scores", "shown", "identity_in_doubt"


@dataclass(frozen=True, eq=False)
class Batch:
    """The propagation of every clip of the set at `path`. The folder `kept` holds a file for each finished clip."""

    path: Path
    keyframes: Mapping[str, Mapping[int, Shape]]
    pins: Mapping[str, Mapping[int, Pins]]
    model: Model
    kept: Path
    tracker: Tracker | None = None
    stop_at_failure: bool = False

    def finished(self, frames: Frames) -> list[range]:
        """The clips whose results are kept from an earlier run on the same video, labels and model."""
        return [clip for clip in clips_of(frames) if zipfile.is_zipfile(self._file(frames, clip))]

    def run(self, frames: Frames) -> Iterator[list[Result] | AamError]:
        """Each clip's final results, or the error that stopped it."""
        clips, finished = clips_of(frames), self.finished(frames)
        self.kept.mkdir(parents=True, exist_ok=True)
        for unwanted in set(self.kept.glob("*.npz")) - {self._file(frames, clip) for clip in finished}:
            unwanted.unlink()
        waiting = [clip for clip in clips if clip not in finished]
        with offloaded(self._track, SEARCHES_PER_WORKER * len(waiting)) as track:
            outcomes = in_parallel(track, [range(0), *waiting])  # the first runs alone, so it is given nothing to do
            next(outcomes)
            for clip in clips:
                outcome = None if clip in finished else next(outcomes)
                yield outcome or self._read(self._file(frames, clip), clip)

    def _track(self, clip: range) -> None:
        if not clip:
            return
        with open_frames(self.path) as frames:
            results = propagate_tracks(
                frames,
                self.keyframes,
                self.model,
                span=clip,
                pins=self.pins,
                tracker=self.tracker,
                stop_at_failure=self.stop_at_failure,
            )
            final, tracks = {(track, index): fit for track, index, fit in results}, list(self.keyframes)
        columns = {name: np.array([getattr(fit, name) for fit in final.values()]) for name in _FIELDS}
        keys, content = [(tracks.index(track), index - clip.start) for track, index in final], io.BytesIO()
        np.savez(content, allow_pickle=False, keys=keys, **columns)
        atomic.write_bytes(self._file(frames, clip), content.getvalue())

    def _read(self, file: Path, clip: range) -> list[Result]:
        tracks = list(self.keyframes)
        with np.load(file) as arrays:
            rows = zip(arrays["keys"].tolist(), *(arrays[name] for name in _FIELDS), strict=True)
            return [
                (
                    tracks[track],
                    clip[at],
                    TrackedFit(points, float(sure), error, bool(lost), scores, shown, bool(doubt)),
                )
                for (track, at), points, sure, error, lost, scores, shown, doubt in rows
            ]

    def _file(self, frames: Frames, clip: range) -> Path:
        """Named after all that the clip's results depend on."""
        own = {
            track: (
                [(i - clip.start, s.points.tobytes(), s.states.tobytes()) for i, s in shapes.items() if i in clip],
                [(i - clip.start, pins) for i, pins in sorted(self.pins.get(track, {}).items()) if i in clip],
            )
            for track, shapes in self.keyframes.items()
        }
        hosts = clip if frames.frame_number(clip.start) is None else clip[:1]
        stamps = [(frames.host_name(index), frames.stamp(index)) for index in hosts]
        facts = _VERSION, self.model.token, own, stamps, len(clip), self.tracker, self.stop_at_failure
        return self.kept / f"{hashlib.sha256(repr(facts).encode()).hexdigest()[:32]}.npz"
