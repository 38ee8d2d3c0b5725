"""The proposals that frames get for being looked at. The next frame's is made before the person arrives."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

import aamcore
from aamcore.labelset import Edit, Flag, Key, Proposal, Status
from aamcore.support.arrays import Points
from aamcore.support.errors import AamError
from aamcore.support.progress import Progress
from annotator.document import Document
from annotator.jobs import FrameLoader, JobRunner
from annotator.qt import Signal
from annotator.workflows.labelling_order import LabellingOrder
from annotator.workflows.object_search import (
    Expectation,
    FoundObjects,
    find_objects,
    fit_one,
    fresh_proposal,
    guessed_points,
    is_untouched,
)
from annotator.workflows.workflow import Workflow

if TYPE_CHECKING:
    from aamcore.fitting import Search

_MOST_EXAMPLES = 8
"""Of a track's labels, the nearest so many say which object is its own."""


class ProposalWorkflow(Workflow):
    search_changed = Signal()

    def __init__(self, document: Document, jobs: JobRunner, images: FrameLoader, order: LabellingOrder) -> None:
        super().__init__(document, jobs)
        self.search: Search | None = None
        """None is the default search."""
        self.enabled = True
        self.spare: dict[int, int] = {}
        """By frame: how many objects were found there that no track was left for."""
        self._images, self._order = images, order
        self._tried: set[int] = set()
        """The frames that this model has had its turn on. A proposal that is deleted does not come straight back."""
        self._working_on: int | None = None
        self._last, self._direction, self._arrival = document.index, 1, document.clock.now
        self._tracks = len(document.snapshot.tracks)
        document.frame_changed.connect(self._moved)
        document.model_changed.connect(self._renew)
        document.project_changed.connect(self._follow_tracks)
        document.examples_changed.connect(self._propose)
        document.undone.connect(self._try_again)
        order.changed.connect(self._propose)

    def set_search(self, search: Search | None) -> None:
        self.search = search
        self.jobs.cancel(self.key("propose"))
        self._renew()
        self.search_changed.emit()

    def set_enabled(self, enabled: bool) -> None:
        """Whether frames get a proposal just for being looked at."""
        self.enabled = enabled
        self._propose()

    def renew_stale(self) -> None:
        """Of the frames in view."""
        snapshot = self.document.snapshot
        self._tried -= {index for index in self._in_view() if any(map(self._is_stale, snapshot.keys_on([index])))}
        self._propose()

    def expectation(self, key: Key) -> Expectation:
        start, snapshot = self._neighbour(key), self.document.snapshot
        if start is not None or len(snapshot.tracks) == 1:
            return Expectation(start, () if start is None else [start])
        labelled = np.flatnonzero(snapshot.summaries[key.track].label_status)
        nearest = labelled[np.argsort(np.abs(labelled - key.frame))[:_MOST_EXAMPLES]].tolist()
        labels = filter(None, (snapshot.label(Key(frame, key.track)) for frame in nearest))
        return Expectation(None, [each.points for each in labels if snapshot.conforms(each) and each.present.sum() > 1])

    def taken(self, index: int, besides: list[Key]) -> list[Points]:
        """Where the frame's other objects are."""
        snapshot = self.document.snapshot
        return [
            each.shape.points
            for each in snapshot.instances(index)
            if Key(index, each.track) not in besides and each.status is not Status.LOST
            if snapshot.conforms(each.shape)
        ]

    def _moved(self, index: int) -> None:
        self._direction, self._last = -1 if index == self._last - 1 else 1, index
        self._arrival = self.document.clock.now
        self._try_again()

    def _try_again(self) -> None:
        """On frames that have lost their proposals since."""
        self._tried -= {index for index in self._in_view() if self._is_empty(index)}
        self.renew_stale()

    def _renew(self) -> None:
        """A search that is under way goes on, since an older model's proposal is better than a wait."""
        self._tried.clear()
        self._propose()

    def _follow_tracks(self) -> None:
        if self._tracks != (tracks := len(self.document.snapshot.tracks)):
            self._tracks = tracks
            self.jobs.cancel(self.key("propose"))
            self._renew()

    def _in_view(self) -> list[int]:
        """The current frame and the next, with those that have nothing to show first."""
        here = self.document.index
        following = self._order.after(here) if self._direction > 0 or self._order.is_informative else here - 1
        frames = [index for index in (here, following) if 0 <= index < len(self.labels)]
        return sorted(frames, key=lambda index: not self._is_empty(index))

    def _is_empty(self, index: int) -> bool:
        return not any(each.status[index] for each in self.document.snapshot.track_summaries.values())

    def _is_stale(self, key: Key) -> bool:
        """In a video, a stale frame is tracked again instead, which takes its neighbours into account."""
        snapshot = self.document.snapshot
        is_marked = snapshot.summaries[key.track].flags[key.frame] & Flag.STALE.value
        return bool(is_marked and self.document.writable and self._order.are_stills and is_untouched(snapshot, key))

    def _wanted(self, index: int) -> list[Key]:
        """The instances that the model may fill or replace. Once a person has begun on a frame, it adds no object."""
        document, snapshot = self.document, self.document.snapshot
        keys, empty, renewed = [Key(index, track) for track in snapshot.track_summaries], [], []
        for key in keys:
            summary = snapshot.summaries[key.track]
            if summary.status[index] >= Status.ACCEPTED or summary.flags[index] & (
                Flag.EXCLUDED | Flag.PINNED | Flag.PROBLEM
            ):
                continue
            if not summary.status[index]:
                empty.append(key)
            elif (summary.proposals["provisional"][index] or self._is_stale(key)) and snapshot.proposal(key):
                renewed.append(key)
        is_begun = len(empty) + len(renewed) < len(keys) or (
            index == document.index and bool(renewed) and any(document.edited_since(k, self._arrival) for k in keys)
        )
        return renewed if is_begun else [key for key in keys if key in renewed or key in empty]

    def _propose(self) -> None:
        document, model, search, clock = self.document, self.document.model, self.search, self.document.clock.now
        if not self.enabled or self.closed or model is None or document.scheme is None:
            return
        in_view = self._in_view()
        index = next((index for index in in_view if index not in self._tried and self._wanted(index)), None)
        is_urgent = index == document.index != self._working_on and self._is_empty(document.index)
        if index is None or (self.job("propose") and self._working_on in in_view and not is_urgent):
            return
        self._working_on, keys, several = index, self._wanted(index), len(document.snapshot.tracks) > 1
        wanted, taken = {key.track: self.expectation(key) for key in keys}, self.taken(index, keys)
        first = document.key.track if document.key.track in wanted else keys[0].track
        count_all = self._order.are_stills

        def work(progress: Progress) -> FoundObjects:
            image = self._images.read(index)
            progress.check()
            if not several:
                return FoundObjects({first: fit_one(model, image, wanted[first].start, {}, search, progress)}, [])
            found = find_objects(model, image, wanted, taken, search, progress, count_all=count_all)
            return found if found.by_track or taken else FoundObjects({first: aamcore.fit(model, image)}, [])

        def go_on() -> None:
            if document.model is model:
                self._tried.add(index)
            self._propose()

        def done(found: FoundObjects) -> None:
            self._store(index, [key for key in keys if not document.edited_since(key, clock)], found)
            go_on()

        def failed(error: Exception) -> None:
            if not isinstance(error, AamError):
                raise error
            if index == document.index:
                document.say(f"The model could not be fitted. {error}")
            go_on()

        self.run("propose", "Fitting", work, done, on_error=failed, quiet=True)

    def _store(self, index: int, keys: list[Key], found: FoundObjects) -> None:
        document, snapshot, scheme = self.document, self.document.snapshot, self.document.scheme
        if scheme is None:
            return
        proposals: dict[Key, Proposal | None] = {}
        for key in set(keys) & set(self._wanted(index)):
            earlier = snapshot.proposal(key)
            if fit := found.by_track.get(key.track):
                proposal = fresh_proposal(fit, scheme, earlier.shape if earlier else None)
                proposals[key] = replace(proposal, provisional=earlier is None or earlier.provisional)
            elif earlier and document.writable and document.label_set.store.has_edits:  # removing is more than looking
                proposals[key] = None
        self.spare[index], is_awaited = len(found.spare), index == document.index and not document.instances
        if proposals:
            document.add_result(Edit(proposals=proposals), None)
        if is_awaited and document.instances and document.shown is None:
            document.go_to(index, document.instances[0].track)
        self.changed.emit()

    def _neighbour(self, key: Key) -> Points | None:
        """In a video, the track's shape on the frame before or after."""
        frames, index = self.labels.frames, key.frame
        if frames.frame_number(index) is None:
            return None
        for near in index - self._direction, index + self._direction:
            if 0 <= near < len(frames) and frames.host_name(near) == frames.host_name(index):
                shown = self.document.shown_at(Key(near, key.track))
                if shown and shown.status is not Status.LOST and self.document.snapshot.conforms(shown.shape):
                    points = guessed_points(shown)
                    return points if np.isfinite(points).all(axis=1).sum() >= min(len(points), 3) else None
        return None
