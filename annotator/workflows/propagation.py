"""Carries the labels through a video, filling the timeline as it goes. A run is one undo step."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

import aamcore
from aamcore import wavelets
from aamcore.labelset import Edit, Flag, Key, Proposal, Status, TrackLabels
from aamcore.support.progress import Progress
from aamcore.support.wording import counted
from annotator.document import Document, Step
from annotator.jobs import JobRunner
from annotator.workflows.proposals import ProposalWorkflow, as_proposal
from annotator.workflows.training import Training
from annotator.workflows.workflow import Workflow

if TYPE_CHECKING:
    from aamcore.tracking import Tracker

_REDO = "Propagate the correction"


@dataclass
class _Run:
    span: range
    tracks: tuple[str, ...]
    step: Step
    clock: int
    stops: bool
    """At the first failure."""
    lost: dict[int, bool] = field(default_factory=dict)
    """For each frame that has a result."""
    stored: set[int] = field(default_factory=set)


class Propagation(Workflow):
    def __init__(self, document: Document, jobs: JobRunner, training: Training, proposals: ProposalWorkflow) -> None:
        super().__init__(document, jobs)
        self.stop_at_failure = False
        self.tracker: Tracker | None = None
        """None is the default, or the search that makes the proposals if one was chosen."""
        self._wavelets: wavelets.WaveletTracker | None = None
        self._training, self._proposals = training, proposals
        self._waiting: list[tuple[range, str, tuple[str, ...]]] = []
        self._run: _Run | None = None
        self._interrupted = range(0)
        """What was left of a run that stopped at a failure, from the frame that failed."""
        training.changed.connect(self._start_next)
        document.undone.connect(self._undone)
        document.renumbered.connect(self._abandon)

    @property
    def running(self) -> bool:
        return bool(self._run or self._waiting)

    def choose_tracker(self, tracker: Tracker | None) -> None:
        """For the runs from now on."""
        self.tracker = tracker
        self.changed.emit()

    @property
    def uses_wavelets(self) -> bool:
        return self.tracker is not None and self.tracker is self._wavelets

    def use_wavelets(self, count: int | None = None) -> None:
        """By default, as many as last time."""
        self._wavelets = wavelets.WaveletTracker(count) if count else self._wavelets or wavelets.WaveletTracker()
        self.choose_tracker(self._wavelets)

    def forwards(self) -> None:
        self.over(range(self.document.index, len(self.labels)))

    def backwards(self) -> None:
        self.over(range(self.document.index, -1, -1))

    def over(self, span: range | None = None) -> None:
        """By default the selected range, or else every frame. It replaces a run in progress."""
        document = self.document
        document.finish_gesture()
        if not document.check_writable():
            return
        if not (document.model or self._training.busy or document.snapshot.keyframe_keys):
            document.say("There is nothing to propagate yet. Label a frame first, or load a model.")
            return
        self.stop()
        self._queue(
            span or document.frame_range or range(len(self.labels)),
            "Propagate",
            tuple(document.snapshot.track_summaries),
        )

    def redo_around(self, key: Key) -> None:
        """After a correction: track again what lies between the neighbouring labels, or go on after a failure."""
        from aamcore.tracking import span_between

        index, labels = key.frame, TrackLabels(self.document.snapshot, key.track)
        if self._interrupted and index == self._interrupted[0]:
            self._queue(self._interrupted, "Propagate", tuple(labels.snapshot.track_summaries))
        elif labels.frames.frame_number(index) is not None:
            between = span_between(labels.keyframe_indices, index, len(labels))
            tracked = np.flatnonzero(labels.has_kept_proposal(between)) + between.start
            if any(abs(tracked - index) == 1):
                self._queue_redo(range(min(index, tracked[0]), max(index, tracked[-1]) + 1), key.track)

    def stop(self) -> bool:
        """What is done is kept. False if nothing was running."""
        was_running, self._waiting = self.running, []
        if job := self.job("propagate"):
            job.stop()
        self.changed.emit()
        return was_running

    def _queue(self, span: range, text: str, tracks: tuple[str, ...]) -> None:
        self._interrupted = range(0)
        self._waiting.append((span, text, tracks))
        self._start_next()
        self.changed.emit()

    def _queue_redo(self, span: range, track: str) -> None:
        """Corrections in quick succession make one run, not a backlog."""
        run = self._run
        earlier = [waiting for waiting, text, tracks in self._waiting if (text, tracks) == (_REDO, (track,))]
        earlier += [run.span] if run and (run.step.text, run.tracks) == (_REDO, (track,)) else []
        overlapping = [other for other in earlier if other.start < span.stop and span.start < other.stop]
        self._waiting = [each for each in self._waiting if each[0] not in overlapping or each[2] != (track,)]
        spans = [span, *overlapping]
        self._queue(range(min(each.start for each in spans), max(each.stop for each in spans)), _REDO, (track,))
        if run and run.span in overlapping and run.tracks == (track,):
            self.jobs.cancel(self.key("propagate"))

    def _start_next(self) -> None:
        """A run waits for the model to learn the labels that were just made."""
        if self._run or not self._waiting or self._training.busy or self.closed:
            return
        span, text, tracks = self._waiting.pop(0)
        document, tracker, search = self.document, self.tracker, self._proposals.search
        snapshot, model, scheme = document.snapshot, document.model, document.scheme
        if scheme is None:
            return
        run = self._run = _Run(span, tracks, Step(text, None, []), document.clock.now, self.stop_at_failure)

        def work(progress: Progress) -> Iterator[tuple[Key, Proposal]]:
            from aamcore.tracking import SearchTracker

            for labels in (TrackLabels(snapshot, track) for track in tracks if track in snapshot.track_summaries):
                keyframes, pins = labels.keyframes(), labels.pins
                if not keyframes and len(snapshot.tracks) > 1:  # nothing says which object it is
                    continue
                results = aamcore.propagate(
                    labels.frames,
                    keyframes,
                    model,
                    span=span,
                    pins=pins,
                    stop_at_failure=run.stops,
                    tracker=tracker or (SearchTracker(search) if search else None),
                    progress=progress,
                )
                for index, found in results:
                    earlier = labels.proposal(index)
                    yield (
                        labels.key(index),
                        as_proposal(found, scheme, pins.get(index), earlier.shape if earlier else None),
                    )

        self.jobs.stream(
            "Propagating",
            work,
            lambda results: self._store(run, results),
            on_done=lambda: self._finished(run),
            on_end=self._ended,
            key=self.key("propagate"),
        )
        self.changed.emit()

    def _store(self, run: _Run, results: list[tuple[Key, Proposal]]) -> None:
        """It passes over labels, drafts, excluded frames, shapes placed by hand, and what was edited since it began."""
        tracks = {track.key: TrackLabels(self.document.snapshot, track.key) for track in self.document.snapshot.tracks}
        proposals = {
            key: proposal
            for key, proposal in results
            if (labels := tracks.get(key.track)) is not None
            and labels.status[key.frame] < Status.ACCEPTED
            and not labels.flags[key.frame] & Flag.EXCLUDED.value
            and not labels.is_placed_by_hand(key.frame)
            and not self.document.edited_since(key, run.clock)
        }
        run.lost.update({key.frame: proposal.lost for key, proposal in results})
        run.stored.update(key.frame for key in proposals)
        if proposals and not self.document.add_result(Edit(proposals=proposals), run.step):
            self._abandon()

    def _finished(self, run: _Run) -> None:
        document, span = self.document, run.span
        lost = sorted((index for index, is_lost in run.lost.items() if is_lost), key=span.index)
        if not (run.stops and lost):
            advice = f" The object was lost on {counted(len(lost), 'frame')}: N goes there." if lost else ""
            document.say(f"Propagated to {counted(len(run.stored), 'frame')}.{advice}")
            return
        # The frames before the first keyframe are tracked the other way, so each end of the run may have a failure.
        failure = lost[-1]
        place = span.index(failure)
        self._interrupted = span[place::-1] if failure + span.step in run.lost else span[place:]
        if not document.gesture:
            document.go_to(failure)
        name = self.labels.frames.name(failure)
        document.say(f"Lost at {name}. Put the shape right and press Enter, and it goes on.")

    def _ended(self) -> None:
        self._run = None
        self._start_next()
        self.changed.emit()

    def _undone(self, step: Step) -> None:
        """A run that is undone stops. So does one whose keyframes may have been."""
        if self.running and ((self._run and step is self._run.step) or step.reversal.files):
            self._abandon()

    def _abandon(self) -> None:
        self._waiting, self._interrupted = [], range(0)
        self.jobs.cancel(self.key("propagate"))
        self.changed.emit()
