"""One track of a snapshot, by frame index: the adapter for all that sees one object at a time."""

from __future__ import annotations

import numpy as np

from aamcore.labelset.instance import FIRST, Instance, Key, Marks, Pins, Proposal, Status
from aamcore.labelset.snapshot import HasSnapshot
from aamcore.shapes import Example, Shape
from aamcore.support.arrays import Mask


class TrackLabels:
    """`track` is a name or a key. The arrays are those of `Summary`."""

    def __init__(self, labels: HasSnapshot, track: str = FIRST) -> None:
        self.snapshot = snapshot = labels.snapshot
        self.track = snapshot.track(track)
        self.frames, self.scheme = snapshot.frames, snapshot.scheme
        self._summary = summary = snapshot.summaries[self.track.key]
        self.status, self.label_status = summary.status, summary.label_status
        self.flags, self.confidence = summary.flags, summary.confidence
        self.lowest_score = summary.proposals["lowest_score"]

    def __len__(self) -> int:
        return len(self.frames)

    def key(self, index: int) -> Key:
        return Key(int(index), self.track.key)

    def instance(self, index: int) -> Instance:
        return self.snapshot.instance(self.key(index))

    def label(self, index: int) -> Shape | None:
        return self.snapshot.label(self.key(index))

    def proposal(self, index: int) -> Proposal | None:
        return self.snapshot.proposal(self.key(index))

    def marks(self, index: int) -> Marks:
        return self.snapshot.marks(index)

    def problem(self, index: int) -> str | None:
        return self.snapshot.problem(self.key(index))

    @property
    def labelled(self) -> list[int]:
        """The frames that `label` gives a shape for. The first call reads them all, which `label_status` does not."""
        return [index for index in np.flatnonzero(self.label_status).tolist() if self.label(index) is not None]

    @property
    def pins(self) -> dict[int, Pins]:
        """By frame."""
        return {
            key.frame: work.pins
            for key, work in self.snapshot.work.items()
            if work.pins and key.track == self.track.key
        }

    @property
    def keyframe_indices(self) -> list[int]:
        """The frames of `keyframes`, as far as is known without reading any file."""
        return [key.frame for key in self.snapshot.keyframe_keys if key.track == self.track.key]

    def keyframes(self) -> dict[int, Shape]:
        """The labels that may train a model or anchor propagation."""
        return {key.frame: shape for key, shape in self.snapshot.usable_labels.items() if key.track == self.track.key}

    def examples(self) -> list[Example]:
        return [self.snapshot.example(self.key(index), shape) for index, shape in self.keyframes().items()]

    def has_kept_proposal(self, span: range) -> Mask:
        """For each frame, whether it shows a proposal that was asked for or worked on: one that is not provisional."""
        frames = np.arange(span.start, span.stop, span.step)
        proposed = np.isin(self.status[frames], (Status.PROPOSED, Status.LOST))
        return np.asarray(proposed & ~self._summary.proposals["provisional"][frames])

    def is_placed_by_hand(self, index: int) -> bool:
        """Whether a person moved the frame's proposal as a whole, so that no pin would hold it through a fit."""
        key, is_unrated = self.key(index), self.status[index] == Status.PROPOSED and np.isnan(self.confidence[index])
        return bool(is_unrated and self.snapshot.review(key).corrections and not self.snapshot.pins(key))
