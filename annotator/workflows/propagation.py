"""Carries the labels through a video, filling the timeline as it goes. A run is one undo step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

import aamcore
from aamcore import labelset, wavelets
from aamcore.labelset import Edit, Flag, Key, Proposal, Snapshot, Status, TrackLabels
from aamcore.shapes import PointState, Scheme, Shape
from aamcore.support.arrays import Points
from aamcore.support.progress import Progress
from aamcore.support.wording import counted
from annotator.document import Document, Step
from annotator.jobs import JobRunner
from annotator.qt import Signal
from annotator.workflows.clips import Clips
from annotator.workflows.doubts import doubtful
from annotator.workflows.object_search import as_proposal
from annotator.workflows.proposals import ProposalWorkflow
from annotator.workflows.training import Training
from annotator.workflows.workflow import Workflow

if TYPE_CHECKING:
    from aamcore.model import Model
    from aamcore.tracking import TrackedFit, Tracker


@dataclass
class _Run:
    span: range
    step: Step
    is_redo: bool = False
    """It follows a correction, and so replaces only what was tracked before."""
    accepted: frozenset[Key] = frozenset()
    """What a correction took out of an accepted range. It goes back in, unless it has become doubtful."""
    clock: int = 0
    stops: bool = False
    """At the first failure."""
    lost: dict[Key, bool] = field(default_factory=dict)
    """For each instance that has a result."""
    stored: set[int] = field(default_factory=set)


class Propagation(Workflow):
    requested = Signal()
    """The person has asked for a run."""

    def __init__(
        self, document: Document, jobs: JobRunner, training: Training, proposals: ProposalWorkflow, clips: Clips
    ) -> None:
        super().__init__(document, jobs)
        self.stop_at_failure = False
        self.tracker: Tracker | None = None
        """None is the default, or the search that makes the proposals if one was chosen."""
        self._wavelets: wavelets.WaveletTracker | None = None
        self._training, self._proposals, self._clips = training, proposals, clips
        self._waiting: list[_Run] = []
        self._run: _Run | None = None
        self._study_model: Model | None = None
        """Of the set's labels and those of other recordings, as the last run had it."""
        self._interrupted = range(0)
        """What was left of a run that stopped at a failure, from the frame that failed."""
        training.changed.connect(self._start_next)
        document.undone.connect(self._undone)
        document.renumbered.connect(self._abandon)

    @property
    def running(self) -> bool:
        return bool(self._run or self._waiting)

    @property
    def running_on_request(self) -> bool:
        """A run that only follows a correction leaves the person to go on correcting."""
        return any(run and not run.is_redo for run in (self._run, *self._waiting))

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
        self.over(range(self.document.index, self._clips.current.stop))

    def backwards(self) -> None:
        self.over(range(self.document.index, self._clips.current.start - 1, -1))

    def over(self, span: range | None = None) -> None:
        """By default the selected range, or else every frame. It replaces a run in progress."""
        document = self.document
        document.finish_gesture()
        if not document.check_writable():
            return
        is_taught = document.model or self._training.busy or document.snapshot.keyframe_keys or any(self._elsewhere())
        if not is_taught:
            document.say("There is nothing to propagate yet. Label a frame first, or load a model.")
            return
        self.stop()
        self.requested.emit()
        self._queue(
            _Run(span or _spanning(document.selected_frames or range(len(self.labels))), Step("Propagate", None, []))
        )

    def go_on_from(self, index: int) -> bool:
        """If a run stopped at a failure on this frame, go on with it."""
        if not (self._interrupted and index == self._interrupted[0]):
            return False
        self._queue(_Run(self._interrupted, Step("Propagate", None, [])))
        return True

    def redo(self, span: range, step: Step, accepted: frozenset[Key]) -> None:
        """Track these frames again, as part of `step`. Corrections in quick succession make one run, not a backlog."""
        redos = [run for run in (self._run, *self._waiting) if run and run.is_redo]
        overlapping = [run for run in redos if run.span.start < span.stop and span.start < run.span.stop]
        self._waiting = [run for run in self._waiting if not any(run is other for other in overlapping)]
        spans = [span, *(run.span for run in overlapping)]
        whole = range(min(each.start for each in spans), max(each.stop for each in spans))
        replaces_this = any(run is self._run for run in overlapping)
        self._queue(_Run(whole, step, True, accepted.union(*(run.accepted for run in overlapping))))
        if replaces_this:
            self.jobs.cancel(self.key("propagate"))

    def stop(self) -> bool:
        """What is done is kept. False if nothing was running."""
        was_running, self._waiting = self.running, []
        if job := self.job("propagate"):
            job.stop()
        self.changed.emit()
        return was_running

    def _queue(self, run: _Run) -> None:
        self._interrupted = range(0)
        self._waiting.append(run)
        self._start_next()
        self.changed.emit()

    def _elsewhere(self) -> tuple[Path | None, list[Path]]:
        """The study that this set is a part of, and other folders whose labels are to teach the model."""
        from aamcore import tracking

        return tracking.study_folder(self.document.label_set), tracking.teaching_folders(self.document.label_set)

    def _start_next(self) -> None:
        """A run waits for the model to learn the labels that were just made."""
        if self._run or not self._waiting or self._training.busy or self.closed:
            return
        run, document, tracker, search = self._waiting.pop(0), self.document, self.tracker, self._proposals.search
        snapshot, own_model, base, scheme = document.snapshot, document.model, document.base_model, document.scheme
        if scheme is None:
            return
        self._run, run.clock, run.stops = run, document.clock.now, self.stop_at_failure and not run.is_redo
        elsewhere, settings = self._elsewhere(), self._training.settings

        def work(progress: Progress) -> Iterator[tuple[Key, Proposal]]:
            from aamcore import tracking

            model, examples = own_model, tracking.study_examples(snapshot, *elsewhere)
            if len(examples) > len(snapshot.usable_labels):
                model = aamcore.train(
                    examples, base=base, settings=settings, reuse=self._study_model, progress=progress
                )
                self._study_model = model
            keyframes = tracking.keyframes_by_track(snapshot)
            pins = tracking.pins_by_track(snapshot, keyframes)
            for track, own in keyframes.items() if run.is_redo else ():
                own.update(_pinned_shapes(TrackLabels(snapshot, track), run.span))
            results = aamcore.propagate_tracks(
                snapshot.frames,
                keyframes,
                model,
                span=run.span,
                pins=pins,
                earlier=partial(_tracked_points, snapshot),
                focus=lambda: document.index,
                stop_at_failure=run.stops,
                tracker=tracker or (tracking.SearchTracker(search) if search else None),
                progress=progress,
            )
            for track, index, found in results:
                if not (run.is_redo and index in pins[track]):
                    yield Key(index, track), _proposal(snapshot, Key(index, track), found, scheme)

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
            and run.is_redo <= labels.status[key.frame] < Status.ACCEPTED
            and not labels.flags[key.frame] & Flag.EXCLUDED.value
            and not labels.is_placed_by_hand(key.frame)
            and not self.document.edited_since(key, run.clock)
        }
        run.lost.update({key: proposal.lost for key, proposal in results})
        run.stored.update(key.frame for key in proposals)
        if proposals and not self.document.add_result(Edit(proposals=proposals), run.step):
            self._abandon()

    def _finished(self, run: _Run) -> None:
        document, span = self.document, run.span
        lost = sorted({key.frame for key, is_lost in run.lost.items() if is_lost}, key=span.index)
        if run.accepted:
            self._accept_again(run)
        elif not (run.stops and lost):
            advice = f" The object was lost on {counted(len(lost), 'frame')}: N goes there." if lost else ""
            frames = counted(len(run.stored), "frame")
            document.say((f"Tracked {frames} again." if run.is_redo else f"Propagated to {frames}.") + advice)
        else:
            # The frames before the first keyframe are tracked the other way, so each end of a run may have a failure.
            failure = lost[-1]
            place, went_back = span.index(failure), any(key.frame == failure + span.step for key in run.lost)
            self._interrupted = span[place::-1] if went_back else span[place:]
            if not document.gesture:
                document.go_to(failure, next(key.track for key in run.lost if key.frame == failure and run.lost[key]))
            name = self.labels.frames.name(failure)
            document.say(f"Lost at {name}. Put the shape right and press Enter, and it goes on.")

    def _accept_again(self, run: _Run) -> None:
        document, doubts = self.document, doubtful(self.document.snapshot)
        sound = [key for key in run.accepted if key.track in doubts and not doubts[key.track][key.frame]]

        def store(edit: Edit) -> None:
            if document.add_result(self.without_newer_work(edit, run.clock), run.step):
                left = len(run.accepted) - len(sound)
                advice = f" {left:,} of them are now doubtful, and no longer accepted: N goes there." if left else ""
                document.say(f"Tracked {counted(len(run.accepted), 'accepted frame')} again.{advice}")

        self.run(f"accept {run.span}", "Accepting", partial(labelset.accept_range, document.snapshot, sound), store)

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


def _proposal(snapshot: Snapshot, key: Key, found: TrackedFit, scheme: Scheme) -> Proposal:
    """What a person has said of the frame's points is kept, but not what the last run judged."""
    earlier = snapshot.proposal(key) if snapshot.review(key).corrections or snapshot.pins(key) else None
    proposal = as_proposal(found, scheme, snapshot.pins(key), earlier.shape if earlier else None)
    return replace(proposal, guess=found.points, identity_in_doubt=found.identity_in_doubt)


def _pinned_shapes(labels: TrackLabels, span: range) -> dict[int, Shape]:
    """Proposals that are being corrected stand in for keyframes, of which only the pinned points are firm."""
    pinned = ((index, pins, labels.proposal(index)) for index, pins in labels.pins.items() if index in span)
    return {
        index: proposal.shape.with_state(
            set(np.flatnonzero(proposal.shape.placed).tolist()) - set(pins), PointState.ESTIMATED
        )
        for index, pins, proposal in pinned
        if proposal and labels.status[index] == Status.PROPOSED
    }


def _tracked_points(snapshot: Snapshot, index: int) -> dict[str, Points]:
    """Of the tracks that have been found on the frame. A provisional proposal says nothing of who is who."""
    if len(snapshot.tracks) < 2 or not 0 <= index < len(snapshot):
        return {}
    found = {}
    for instance in snapshot.instances(index):
        proposal = instance.proposal if instance.status.is_proposal else None
        points = instance.shape.points if proposal is None or proposal.guess is None else proposal.guess
        is_settled = not (proposal and (proposal.provisional or proposal.lost))
        if is_settled and snapshot.conforms(instance.shape) and np.isfinite(points).all():
            found[instance.track] = points
    return found


def _spanning(frames: Sequence[int]) -> range:
    return range(frames[0], frames[-1] + 1)
