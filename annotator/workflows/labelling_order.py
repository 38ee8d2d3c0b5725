"""Where Enter goes on to: the next frame, or the image whose label would teach the model most."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

import aamcore
from aamcore.labelset import Flag, Status
from aamcore.support.arrays import Mask
from aamcore.support.errors import AamError
from aamcore.support.progress import Progress
from annotator.document import Document
from annotator.jobs import JobRunner
from annotator.qt import Signal
from annotator.settings import Setting
from annotator.workflows.clips import Clips
from annotator.workflows.frame_suggestions import FrameSuggestions
from annotator.workflows.workflow import Workflow

if TYPE_CHECKING:
    from aamcore.fitting import Fit

INFORMATIVE_FIRST = Setting("informative_first", False)
WAS_OFFERED = Setting("informative_first_offered", False)

_KEPT, _FRESH = 12, 8
"""Each model is tried on the most doubtful images so far and on some new ones, so its cost is the same in any set."""
_OFFER_AFTER, _OFFER_WITH = 3, 20
"""The setting is offered once there are so many labels, and so many images left to choose from."""


class LabellingOrder(Workflow):
    offer_due = Signal()
    """Once ever, right after an Enter: the person should be told of the setting."""

    def __init__(self, document: Document, jobs: JobRunner, suggestions: FrameSuggestions, clips: Clips) -> None:
        super().__init__(document, jobs)
        self._suggestions, self._clips = suggestions, clips
        self._chosen, self._offered = INFORMATIVE_FIRST.get(), WAS_OFFERED.get()
        self._fits: dict[int, Fit] = {}
        """Of the candidates. An older model's fit counts until the newer one has reached that image."""
        self._untried: list[int] = []
        document.model_changed.connect(self._rank)

    @property
    def are_stills(self) -> bool:
        return not self._clips.are_videos

    @property
    def is_informative(self) -> bool:
        return self._chosen and self._is_free

    @property
    def _is_free(self) -> bool:
        """A video has its own order, and a blind repeat its sample."""
        return self.are_stills and not self.document.is_blind

    def set_informative(self, chosen: bool) -> None:
        self._chosen = chosen
        INFORMATIVE_FIRST.set(chosen)
        self._stop_offering()
        self._rank()
        self.changed.emit()

    def after(self, index: int) -> int:
        """The frame that Enter leads to from this one. It may be one past the last."""
        if self.document.is_blind and not self._suggestions.suggested:
            return index
        if not self.is_informative or self._suggestions.suggested:
            return self._suggestions.after(index)
        model, left = self.document.model, self._unlabelled()
        left[index] = False
        if model and (fits := {frame: fit for frame, fit in self._fits.items() if left[frame]}):
            from aamcore.fitting import most_informative

            return most_informative(model, fits)
        return int(np.roll(left, -index).argmax() + index) % len(left) if left.any() else index + 1

    def note_accepted(self) -> None:
        if self._offered or self._chosen or not self._is_free:
            return
        if self.document.snapshot.label_count >= _OFFER_AFTER and self._unlabelled().sum() >= _OFFER_WITH:
            self._stop_offering()
            self.offer_due.emit()

    def _stop_offering(self) -> None:
        self._offered = True
        WAS_OFFERED.set(True)

    def _unlabelled(self) -> Mask:
        spared = Flag.HELD_BACK | Flag.PROBLEM
        summaries = self.document.snapshot.track_summaries.values()
        return np.asarray(np.all([(s.status < Status.ACCEPTED) & (s.flags & spared == 0) for s in summaries], axis=0))

    def _rank(self) -> None:
        model, frames = self.document.model, self.document.frames
        if model is None or not self.is_informative:
            self._fits = {}
            self.jobs.cancel(self.key("rank"))
            return
        from aamcore.fitting import most_informative

        left = self._unlabelled()
        known, kept = {frame: fit for frame, fit in self._fits.items() if left[frame]}, dict[int, "Fit"]()
        while known and len(kept) < _KEPT:
            best = most_informative(model, known)
            kept[best] = known.pop(best)
        self._fits, self._untried = kept, [frame for frame in self._untried if left[frame]]
        self._untried = self._untried or np.random.default_rng(0).permutation(np.flatnonzero(left)).tolist()
        fresh = [frame for frame in self._untried if frame not in kept][: _KEPT + _FRESH - len(kept)]

        def work(progress: Progress) -> Iterator[tuple[int, Fit | None]]:
            for frame in *kept, *fresh:
                progress.check()
                found = None
                with suppress(AamError):  # whoever goes there is told why
                    found = aamcore.fit(model, frames[frame])
                yield frame, found

        def take(results: list[tuple[int, Fit | None]]) -> None:
            self._fits |= {frame: fit for frame, fit in results if fit}
            done = {frame for frame, _ in results}
            self._untried = [frame for frame in self._untried if frame not in done]
            self.changed.emit()

        if not self.closed:
            self.jobs.stream("Choosing the next image", work, take, key=self.key("rank"), quiet=True)
