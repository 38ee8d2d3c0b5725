"""The first pass: all of a clip's tracks follow their objects by flow, as each frame is read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

from aamcore.support.arrays import Points
from aamcore.tracking.clip_inputs import TrackInputs
from aamcore.tracking.frame_source import stream
from aamcore.tracking.graph_tracker import GraphTracker
from aamcore.tracking.identity import same_object
from aamcore.tracking.result import Fits, Result, TrackedFit
from aamcore.tracking.spans import LONGEST_RUN_UP, passes

_MOST_PENDING = 6000
"""With results for as many frames as this, they are refined and let go, so memory stays flat."""


class FlowPass:
    """A track ends at its first lost frame within `stop_within`, and takes the others with it."""

    def __init__(self, tracks: Sequence[TrackInputs], span: range, stop_within: range) -> None:
        self._run, self._stop_within = tracks[0].run, stop_within
        self.fits: Fits = {inputs.track: {} for inputs in tracks}
        """The results that have not been refined yet."""
        self.failures: list[Result] = []
        """Where each run stopped."""
        known, self._runs = self._run.earlier(span[0]), {}
        for inputs in tracks:
            # Only a keyframe or an earlier result says which of several objects is this track's.
            run_up = len(inputs.clip.frames) if len(tracks) > 1 and inputs.track not in known else LONGEST_RUN_UP
            self._runs[inputs.track] = passes(span, inputs.keyframes, run_up)
        self._trackers = {
            inputs.track: GraphTracker(
                inputs, self._runs[inputs.track][0][0], self.fits[inputs.track], partial(self._taken, inputs.track)
            )
            for inputs in tracks
        }
        step = 1 if span.step > 0 else -1
        self._joint_runs = [run for run in map(self._joint_run, (step, -step)) if run]
        ends = [run[end] for run in self._joint_runs for end in (0, -1)]
        self.total = max(ends) - min(ends) + 1

    def results(self) -> Iterator[Result | None]:
        """Each result as it comes. None says that those in `fits` are settled, and ready to be refined."""
        done = count()
        for run in self._joint_runs:
            yield from self._along(run, done)
        for track in self._trackers:
            yield from self._stored(track, self._trackers[track].settle())
        self._run.progress.update(self.total, self.total, "Propagating")
        yield None

    def _along(self, run: range, done: Iterator[int]) -> Iterator[Result | None]:
        own = {track: each for track, runs in self._runs.items() for each in runs if each.step == run.step}
        for index, image in stream(self._run.frames, run, grey=True):
            self._run.progress.update(min(next(done), self.total), self.total, "Propagating")
            active = [track for track in own if index in own[track]]
            for track in active:
                if index == own[track][0]:
                    self._trackers[track].begin(own[track])
            self._displace(active, index)
            for track in sorted(active, key=lambda track: -self._trackers[track].standing(index)):
                for result in self._stored(track, self._trackers[track].visit(index, image)):
                    if result[1] == index and result[2].lost and index in self._stop_within:
                        self.failures.append(result)
                        del self.fits[track][index]
                    else:
                        yield result
            if self.failures and self.failures[-1][1] == index:
                return
            is_full = max(map(len, self.fits.values())) >= _MOST_PENDING
            for track in active:
                if is_full or self._trackers[track].is_full:
                    yield from self._stored(track, self._trackers[track].settle(index))
            if is_full:
                yield None

    def _displace(self, active: Sequence[str], index: int) -> None:
        """A track that has been following an object which another's keyframe now claims was wrong for some time."""
        claims = {t: self._trackers[t].inputs.points(index) for t in active if index in self._run.keyframes[t]}
        for track in active:
            for owner, points in claims.items():
                if track not in claims and same_object(self._trackers[track].expected, points):
                    self._trackers[track].give_way(self._trackers[owner].expected)

    def _taken(self, track: str, index: int) -> list[Points]:
        """Where the other tracks' objects are on this frame, as far as is known."""
        found = (fits.get(index) for other, fits in self.fits.items() if other != track)
        outside = [points for other, points in self._run.earlier(index).items() if other not in self.fits]
        return [fit.points for fit in found if fit and not fit.lost] + outside

    def _stored(self, track: str, results: Iterator[tuple[int, TrackedFit]]) -> Iterator[Result]:
        for index, fit in results:
            self.fits[track][index] = fit
            yield track, index, fit

    def _joint_run(self, step: int) -> range:
        """The run that covers every track's own in this direction."""
        ends = [step * run[end] for runs in self._runs.values() for run in runs if run.step == step for end in (0, -1)]
        return range(step * min(ends), step * max(ends) + step, step) if ends else range(0)
