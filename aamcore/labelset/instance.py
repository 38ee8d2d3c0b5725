"""What a frame holds: an instance of each track, and what a person has said of the frame."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aamcore.formats import LabelNote
from aamcore.shapes import Origin, Scheme, Shape
from aamcore.support.arrays import Floats, Points

FIRST = ""
"""The key of a set's first track, whatever its name."""

Pins = Mapping[int, tuple[float, float]]
"""The points of a proposal that a person has placed, and where."""


class Key(NamedTuple):
    """Which instance. Wherever one is asked for, a frame's index alone means its first track."""

    frame: int
    track: str = FIRST


def as_key(where: int | tuple[int, str]) -> Key:
    return Key(int(where[0]), where[1]) if isinstance(where, tuple) else Key(int(where))


class Status(IntEnum):
    """What kind of shape it is. Of an instance's shapes, the one of the highest status is shown."""

    EMPTY = 0
    PROPOSED = 1
    LOST = 2
    ACCEPTED = 3
    """As part of a range."""
    LABELLED = 4
    DRAFT = 5

    @classmethod
    def of(cls, origin: Origin) -> Status:
        return _STATUS_OF.get(origin, cls.PROPOSED)

    @property
    def is_label(self) -> bool:
        return self in (Status.ACCEPTED, Status.LABELLED)

    @property
    def is_proposal(self) -> bool:
        return self in (Status.PROPOSED, Status.LOST)


_NO_SHAPE = Shape(np.empty((0, 2)), Scheme())
_STATUS_OF = {Origin.LABEL: Status.LABELLED, Origin.BULK: Status.ACCEPTED, Origin.LOST: Status.LOST}


@dataclass(frozen=True, eq=False)
class Proposal:
    shape: Shape
    uncertainty: Floats | None = None
    """(n,), in pixels."""
    provisional: bool = False
    """Nobody asked for it or has touched it, so a better model may replace it."""
    guess: Points | None = None
    """(n, 2): as the shape's points, but with a place for those that the model judged absent."""
    stale: bool = False
    """The labels that it was made from have changed since."""
    identity_in_doubt: bool = False
    """It may be on another track's object, as after a crossing."""

    @property
    def lost(self) -> bool:
        return self.shape.origin is Origin.LOST


@dataclass(frozen=True)
class Review:
    """What a person has done to one instance."""

    unusual: bool = False
    """They have looked at the label and found it unusual but right."""
    corrections: int = 0
    """How many times they have placed or moved points."""
    turn: int = 0
    """1 for the first label that was accepted, and so on; 0 if this one has not been."""


@dataclass(frozen=True, eq=False)
class Instance:
    """One object on one frame."""

    track: str = FIRST
    label: Shape | None = None
    draft: Shape | None = None
    proposal: Proposal | None = None
    pins: Pins = field(default_factory=dict)
    """Of the proposal, while that is what is shown."""
    review: Review = Review()

    @property
    def shape(self) -> Shape:
        """The one that is shown. It has no points if the instance is empty."""
        return self._shown[1]

    @property
    def status(self) -> Status:
        return self._shown[0]

    def showing(self, shape: Shape, pins: Pins) -> Instance:
        """The same instance, with this in the place of what it shows."""
        if self.proposal and self.status.is_proposal:
            return replace(self, proposal=replace(self.proposal, shape=shape), pins=pins)
        return replace(self, label=shape) if self.status.is_label else replace(self, draft=shape)

    @cached_property
    def _shown(self) -> tuple[Status, Shape]:
        stored = (self.label, self.proposal.shape if self.proposal else None)
        layers = [(Status.of(shape.origin), shape) for shape in stored if shape]
        layers.append((Status.DRAFT, self.draft) if self.draft else (Status.EMPTY, _NO_SHAPE))
        return max(layers, key=lambda layer: layer[0])


SWITCHES = "excluded", "half_done", "no_training"
"""The marks that are on or off."""


@dataclass(frozen=True)
class Marks:
    """What a person has said of a frame, and so of all its instances."""

    note: str = ""
    excluded: bool = False
    half_done: bool = False
    no_training: bool = False
    """The frame's labels are exported and measured, but neither train a model nor anchor propagation."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "note", "\n".join(self.note.strip().splitlines()))  # as a spreadsheet's cell keeps it

    @classmethod
    def in_note(cls, note: LabelNote) -> Marks:
        return cls(note.text, note.excluded, note.half_done, note.no_training)

    def written_into(self, note: LabelNote) -> LabelNote:
        return replace(note, text=self.note, **{name: getattr(self, name) for name in SWITCHES})

    def __or__(self, other: Marks) -> Marks:
        return Marks(self.note or other.note, *(getattr(self, name) or getattr(other, name) for name in SWITCHES))

    @property
    def held_back(self) -> bool:
        """The frame's labels neither train a model, nor anchor propagation, nor are exported."""
        return self.excluded or self.half_done


@dataclass(frozen=True, eq=False)
class LabeledFrame:
    instances: tuple[Instance, ...]
    """Those that have a shape, in the order of the tracks."""
    marks: Marks
    attributes: Mapping[str, str]
    scale: tuple[float, float] | None
    """A pixel's width and height in mm."""
