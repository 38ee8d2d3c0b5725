"""The fits that a person asks for: F, every object on the frame, and the refit after a pin."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np

import aamcore
from aamcore.labelset import Edit, Instance, Key, Pins, Status, TrackLabels
from aamcore.shapes import PointState, Shape, completed
from aamcore.support.arrays import Image, Points
from aamcore.support.errors import AamError
from aamcore.support.progress import Progress
from aamcore.support.wording import counted
from annotator.document import Document, Step
from annotator.jobs import FrameLoader, JobRunner
from annotator.qt import Signal
from annotator.workflows.doubts import is_tracked
from annotator.workflows.object_search import (
    FoundObjects,
    as_proposal,
    find_objects,
    fit_one,
    fresh_proposal,
    guessed_points,
    has_strayed,
    keeping_tracked_points,
)
from annotator.workflows.proposals import ProposalWorkflow
from annotator.workflows.workflow import Workflow

if TYPE_CHECKING:
    from aamcore.fitting import Fit
    from aamcore.model import Model

Result = TypeVar("Result")

_NOT_FOUND = "The model could not find the object here. Drag two or three points into place."


class FitWorkflow(Workflow):
    settled = Signal(object, object)
    """The `Key` of an instance whose free points have had their refit after a pin, and the pin's `Step`."""

    def __init__(self, document: Document, jobs: JobRunner, images: FrameLoader, proposals: ProposalWorkflow) -> None:
        super().__init__(document, jobs)
        self._images, self._proposals = images, proposals
        self._before = self._now = document.snapshot
        """The set before its latest edit, and after."""
        document.frames_edited.connect(self._note_edit)
        document.pinned.connect(self._refit)

    def fit(self, only: Sequence[int] = ()) -> None:
        """Fit the model from what the frame shows. A label stays as it is, and gets the result as a draft.

        Just the points in `only` move; without those, several selected points, or else any estimated ones, or else all.
        """
        document = self.document
        if not self._can_fit():
            return
        shown = document.shown
        if shown and not document.snapshot.conforms(shown.shape):
            if shown.status is Status.DRAFT:
                document.say("This drawing has other points than the model. Finish it or delete it first.")
                return
            shown = None
        only = only or (_points_to_fit(shown.shape, document.selection) if shown else ())
        if shown and 0 < len(only) < shown.shape.scheme.size and np.delete(shown.shape.present, only).any():
            self._fit_some(shown, [point for point in only if point not in shown.pins])
        else:
            self._fit_all(shown)

    def fit_estimates(self, reviewed: int | None) -> None:
        """Unasked, on a label that Enter has led to. While one point is `reviewed`, no other may move."""
        shown, marks = self.document.shown, self.labels.marks(self.document.index)
        if shown and shown.status is Status.LABELLED and not (marks.excluded or marks.half_done):
            points = list(_points_to_fit(shown.shape, ()))
            is_due = points and shown.shape.placed.any() and (reviewed is None or points == [reviewed])
            if is_due and self.document.snapshot.conforms(shown.shape):
                self._fit_some(shown, points, asked=False)

    def find_every_object(self) -> None:
        """Propose each object that has no shape yet, on new tracks if need be."""
        document, proposals, search = self.document, self._proposals, self._proposals.search
        if not self._can_fit():
            return
        index, snapshot = document.index, document.snapshot
        keys = [Key(index, track.key) for track in snapshot.tracks]
        free = [key for key in keys if _is_free(snapshot.instance(key))]
        wanted, taken = {key.track: proposals.expectation(key) for key in free}, proposals.taken(index, free)

        def store(found: FoundObjects) -> None:
            project, scheme, fits = document.snapshot.project, document.scheme, dict(found.by_track)
            names = (f"object {number}" for number in range(2, len(project.tracks) + len(found.spare) + 2))
            fits |= zip((name for name in names if not project.find_track(name)), found.spare, strict=False)
            proposals.spare.pop(index, None)
            if not (fits and scheme):
                document.say("The model finds no other object here." if taken else "The model finds no object here.")
                return
            edit = Edit(proposals={(index, track): fresh_proposal(fit, scheme) for track, fit in fits.items()})
            if document.apply(edit, "Find every object"):
                document.say(f"Found {counted(len(fits), 'more object' if taken else 'object')}.")

        self._run(
            keys,
            lambda model, image, progress: find_objects(model, image, wanted, taken, search, progress, count_all=True),
            store,
        )

    def _note_edit(self) -> None:
        self._before, self._now = self._now, self.document.snapshot

    def _can_fit(self) -> bool:
        document = self.document
        document.finish_gesture()
        if document.model is None or document.scheme is None:
            document.say("There is no model yet. Label one image, or load a model.")
            return False
        return document.check_writable()

    def _fit_all(self, shown: Instance | None) -> None:
        document, key, search = self.document, self.document.key, self._proposals.search
        is_proposal = document.shown is None or document.shown.status.is_proposal
        (start, pins), taken = _start_from(shown), self._proposals.taken(key.frame, [key])
        wanted = {key.track: self._proposals.expectation(key)._replace(start=start)}

        def work(model: Model, image: Image, progress: Progress) -> Fit | None:
            if taken and not pins:
                return find_objects(model, image, wanted, taken, search, progress).by_track.get(key.track)
            return fit_one(model, image, start, pins, search, progress)

        def store(found: Fit | None) -> None:
            if found is None or document.scheme is None:
                document.say("The model finds no other object here. Place two or three of its points.")
                return
            if shown and not is_proposal and found.visible is not None:  # a person says which points are there
                found = replace(found, visible=found.visible | shown.shape.present | (shown.status is Status.DRAFT))
            proposal = fresh_proposal(found, document.scheme, shown.shape if shown else None, pins)
            if proposal.lost:
                document.say(_NOT_FOUND)
            if is_proposal:
                document.apply(Edit(proposals={key: proposal}), "Fit")
            elif not proposal.lost:
                document.apply(Edit(drafts={key: proposal.shape.as_label()}), "Fit")

        self._run([key], work, store)

    def _fit_some(self, shown: Instance, points: list[int], *, asked: bool = True) -> None:
        document, key, search, shape = self.document, self.document.key, self._proposals.search, shown.shape
        if not points:
            document.say("These points are pinned. Unpin them first.")
            return

        def store(found: Fit) -> None:
            moved = np.array(shape.points)
            moved[points] = found.points[points]
            fitted = replace(shape.with_points(moved), scheme=document.scheme or shape.scheme)
            if shown.proposal and shown.status.is_proposal:
                if fitted.scores is not None and found.scores is not None:
                    scores = np.where(np.isin(np.arange(len(moved)), points), found.scores, fitted.scores)
                    fitted = replace(fitted, scores=scores)
                edit = Edit(proposals={key: replace(shown.proposal, shape=fitted, provisional=False)})
            else:
                edit = Edit(drafts={key: fitted.as_label()})
            # Unasked, it is no step of its own, so that Ctrl+Z takes back the Enter that led here.
            if document.apply(edit, "Fit") if asked else document.key == key and document.add_result(edit, None):
                document.say(f"Fitted {counted(len(points), 'point')}. The others stay where they were.")

        self._run(
            [key],
            lambda model, image, _: aamcore.fit(model, image, shape.points, search=search, only=points),
            store,
            quiet=not asked,
        )

    def _refit(self, key: Key, step: Step) -> None:
        """The free points settle on the image, as part of the step that moved the pin."""
        document, shown, search = self.document, self.document.shown_at(key), self._proposals.search
        if document.model is None or shown is None or not shown.status.is_proposal:
            self.settled.emit(key, step)
            return
        (start, pins), before = _start_from(shown), self._before
        if start is None and not shown.shape.present.all():  # or the search would begin again from the pins alone
            start = completed(shown.shape, document.model.mean)

        def store(found: Fit) -> None:
            if start is not None and has_strayed(found, start, self._proposals.taken(key.frame, [key])):
                self.settled.emit(key, step)
                return
            proposal = as_proposal(found, document.scheme or shown.shape.scheme, shown.pins, shown.shape)
            if is_tracked(TrackLabels(document.snapshot, key.track), key.frame):
                proposal = keeping_tracked_points(proposal, before.instance(key), shown)
            if document.add_result(Edit(proposals={key: proposal}), step):
                self.settled.emit(key, step)

        self._run([key], lambda model, image, job: fit_one(model, image, start, pins, search, job), store, quiet=True)

    def _run(
        self,
        keys: list[Key],
        search: Callable[[Model, Image, Progress], Result],
        store: Callable[[Result], None],
        *,
        quiet: bool = False,
    ) -> None:
        """The result lands on the frame where it was asked for, unless these instances have been edited since."""
        document, model, clock, index = self.document, self.document.model, self.document.clock.now, keys[0].frame
        if model is None:
            return

        def work(progress: Progress) -> Result:
            image = self._images.read(index)
            progress.check()
            return search(model, image, progress)

        def done(found: Result) -> None:
            if not any(document.edited_since(key, clock) for key in keys):
                store(found)

        def failed(error: Exception) -> None:
            if not isinstance(error, AamError):
                raise error
            if index == document.index:
                document.say(f"The model could not be fitted. {error}")

        self.run(f"fit {keys}", "Fitting", work, done, on_error=failed, quiet=quiet)


def _points_to_fit(shape: Shape, selection: Sequence[int]) -> Sequence[int]:
    """A single selected point says nothing, since one is selected after every drag."""
    return selection if len(selection) > 1 else np.flatnonzero(shape.states == PointState.ESTIMATED).tolist()


def _is_free(instance: Instance) -> bool:
    return instance.status is Status.EMPTY or (instance.status is Status.LOST and not instance.pins)


def _start_from(shown: Instance | None) -> tuple[Points | None, Pins]:
    """A shape that is only partly placed cannot start a search, but its points can pin one."""
    if shown is None or _is_free(shown):
        return None, {}
    shape, points = shown.shape, guessed_points(shown)
    if np.isfinite(points).all():
        return points, shown.pins
    return None, shown.pins or {int(point): tuple(shape.points[point]) for point in np.flatnonzero(shape.placed)}
