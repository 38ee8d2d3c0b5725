"""Single fits: the proposal on each unlabelled frame, the refit after a pin, and F."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

import aamcore
from aamcore.labelset import Edit, Flag, Instance, Key, Pins, Proposal, Status
from aamcore.shapes import Origin, PointState, Scheme, Shape, completed
from aamcore.support.arrays import Points
from aamcore.support.errors import AamError
from aamcore.support.progress import Progress
from annotator.document import Document, Step
from annotator.jobs import FrameLoader, JobRunner
from annotator.qt import Signal
from annotator.workflows.frame_suggestions import FrameSuggestions
from annotator.workflows.workflow import Workflow

if TYPE_CHECKING:
    from aamcore.fitting import Fit, Search


class ProposalWorkflow(Workflow):
    search_changed = Signal()

    def __init__(self, document: Document, jobs: JobRunner, images: FrameLoader, attention: FrameSuggestions) -> None:
        super().__init__(document, jobs)
        self.search: Search | None = None
        """None is the default patch search."""
        self.enabled = True
        self._images, self._attention = images, attention
        self._tried: set[int] = set()
        """The frames that this model has had its turn on. A proposal that is deleted does not come straight back."""
        self._working_on: int | None = None
        self._last, self._direction = document.index, 1
        document.frame_changed.connect(self._moved)
        document.model_changed.connect(self._start_afresh)
        document.track_changed.connect(self._start_afresh)
        document.examples_changed.connect(self._propose)
        document.undone.connect(self._try_again)
        document.pinned.connect(self._refit)

    def set_search(self, search: Search | None) -> None:
        self.search = search
        self._start_afresh()
        self.search_changed.emit()

    def set_enabled(self, enabled: bool) -> None:
        """Whether frames get a proposal just for being looked at."""
        self.enabled = enabled
        self._propose()

    def fit(self) -> None:
        """Fit the model from what the frame shows. A label stays as it is, and gets the result as a draft."""
        document = self.document
        document.finish_gesture()
        key, shown, scheme = document.key, document.shown, document.scheme
        if document.model is None or scheme is None:
            document.say("There is no model yet. Label one image, or load a model.")
            return
        if shown and shown.status is Status.DRAFT and not self.document.snapshot.conforms(shown.shape):
            document.say("This drawing has other points than the model. Finish it or delete it first.")
            return
        if not document.check_writable():
            return
        usable = shown if shown and self.document.snapshot.conforms(shown.shape) else None
        start, pins = _start_from(usable)

        def store(found: Fit) -> None:
            proposal = as_proposal(found, document.scheme or scheme, pins, usable.shape if usable else None, fill=True)
            if shown is None or shown.status.is_proposal:
                edit = Edit(proposals={key: proposal})
            else:
                edit = Edit(drafts={key: replace(proposal.shape, origin=Origin.LABEL, confidence=None, scores=None)})
            if proposal.lost:
                document.say("The model could not find the object here. Drag two or three points into place.")
            if not (proposal.lost and edit.drafts):
                document.apply(edit, "Fit")

        self._fit(f"fit {key}", key, start, pins, store, quiet=False)

    def _moved(self, index: int) -> None:
        self._direction, self._last = -1 if index == self._last - 1 else 1, index
        self._try_again()

    def _try_again(self) -> None:
        """On frames that have lost their proposal since."""
        self._tried -= {index for index in self._in_view() if self.labels.status[index] == Status.EMPTY}
        self._propose()

    def _in_view(self) -> list[int]:
        """The current frame, and the next, so that its proposal is there when the person arrives."""
        here = self.document.index
        following = self._attention.after(here) if self._direction > 0 else here - 1
        return [index for index in (here, following) if 0 <= index < len(self.labels)]

    def _start_afresh(self) -> None:
        self._tried.clear()
        self._working_on = None
        self.jobs.cancel(self.key("propose"))
        self._propose()

    def _wants_proposal(self, index: int) -> bool:
        labels = self.labels
        if index in self._tried or labels.status[index] >= Status.ACCEPTED:
            return False
        if labels.flags[index] & (Flag.EXCLUDED | Flag.PINNED | Flag.PROBLEM):
            return False
        proposal = labels.proposal(index)
        return proposal is None or proposal.provisional

    def _propose(self) -> None:
        document, scheme = self.document, self.document.scheme
        if not self.enabled or self.closed or document.model is None or scheme is None:
            return
        index = next(filter(self._wants_proposal, self._in_view()), None)
        if index is None or (index == self._working_on and self.job("propose")):
            return
        self._working_on, key = index, self.labels.key(index)

        def store(found: Fit) -> None:
            if self._wants_proposal(index):
                proposal = replace(as_proposal(found, document.scheme or scheme), provisional=True)
                document.add_result(Edit(proposals={key: proposal}), None)

        def go_on() -> None:
            self._tried.add(index)
            self._working_on = None
            self._propose()

        self._fit("propose", key, self._neighbour(index), {}, store, then=go_on)

    def _neighbour(self, index: int) -> Points | None:
        """In a video, the shape on the frame before or after."""
        frames = self.labels.frames
        for near in (index - self._direction, index + self._direction):
            if 0 <= near < len(frames) and near != index and frames.frame_number(index) is not None:
                shown = (
                    self.document.shown_at(self.labels.key(near))
                    if frames.host_name(near) == frames.host_name(index)
                    else None
                )
                if shown and shown.status is not Status.LOST and self.document.snapshot.conforms(shown.shape):
                    return shown.shape.points if shown.shape.present.all() else None
        return None

    def _refit(self, key: Key, step: Step) -> None:
        """The free points settle on the image, as part of the step that moved the pin."""
        document, shown = self.document, self.document.shown_at(key)
        if document.model is None or shown is None or not shown.status.is_proposal:
            return
        start, pins = _start_from(shown)
        if start is None and not shown.shape.present.all():  # or the search would begin again from the pins alone
            start = completed(shown.shape, document.model.mean)

        def store(found: Fit) -> None:
            proposal = as_proposal(found, document.scheme or shown.shape.scheme, shown.pins, shown.shape)
            document.add_result(Edit(proposals={key: proposal}), step)

        self._fit(f"fit {key}", key, start, pins, store)

    def _fit(
        self,
        name: str,
        key: Key,
        start: Points | None,
        pins: Pins,
        store: Callable[[Fit], None],
        *,
        quiet: bool = True,
        then: Callable[[], None] = lambda: None,
    ) -> None:
        """The result lands on the frame where it was asked for, unless that has been edited since."""
        document, model, search, clock = self.document, self.document.model, self.search, self.document.clock.now
        if model is None:
            return

        def work(progress: Progress) -> Fit:
            image = self._images.read(key.frame)
            progress.check()
            found = aamcore.fit(model, image, start, pins, search=search)
            if found.lost and start is not None and not pins:  # with pins, it has looked everywhere already
                progress.check()
                unaided = aamcore.fit(model, image, search=search)
                return found if unaided.lost else unaided
            return found

        def done(found: Fit) -> None:
            if not document.edited_since(key, clock):
                store(found)
            then()

        def failed(error: Exception) -> None:
            if not isinstance(error, AamError):
                raise error
            if key == document.key:
                document.say(f"The model could not be fitted. {error}")
            then()

        self.run(name, "Fitting", work, done, on_error=failed, quiet=quiet)


def as_proposal(
    found: Fit, scheme: Scheme, pins: Pins | None = None, earlier: Shape | None = None, *, fill: bool = False
) -> Proposal:
    """What a person has said of the frame outlives a fit: the pins, and which points are occluded or missing.

    `fill` gives the missing ones a place, which is what F is pressed for on a shape that is partly drawn.
    """
    points = np.array(found.points)
    for point, at in (pins or {}).items():
        points[point] = at
    shape = replace(found, points=points, lost=found.lost and not pins).as_shape(scheme)
    if earlier is not None:
        kept = (earlier.states == PointState.OCCLUDED) | (~earlier.present & (not fill))
        shape = replace(shape, states=np.where(kept, earlier.states, shape.states))
    return Proposal(shape, found.uncertainty)


def _start_from(shown: Instance | None) -> tuple[Points | None, Pins]:
    """A shape that is only partly placed cannot start a search, but its points can pin one."""
    if shown is None or (shown.status is Status.LOST and not shown.pins):
        return None, {}
    shape = shown.shape
    if shape.present.all():
        return shape.points, shown.pins
    return None, shown.pins or {int(point): tuple(shape.points[point]) for point in np.flatnonzero(shape.placed)}
