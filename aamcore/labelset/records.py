"""What a label set knows of a frame, besides its shapes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, IntEnum, IntFlag, auto

from aamcore.shapes import Origin, Shape
from aamcore.support.arrays import Floats

Pins = Mapping[int, tuple[float, float]]
"""The points of a proposal that a person has placed, and where."""


class Status(IntEnum):
    """The firmest thing that a frame has."""

    EMPTY = 0
    PROPOSED = 1
    LOST = 2
    DRAFT = 3
    ACCEPTED = 4
    """As part of a range."""
    LABELLED = 5


class Flag(IntFlag):
    EXCLUDED = auto()
    HALF_DONE = auto()
    NOTE = auto()
    UNUSUAL = auto()
    PROBLEM = auto()
    ESTIMATED = auto()
    """The label has a point that nobody has confirmed."""
    PINNED = auto()


class Access(Enum):
    """Whether a set can be edited. The value says why not."""

    WRITABLE = ""
    READ_ONLY = "It is open for reading only."
    LOCKED = "It is open in another window, so here it can only be viewed."
    UNWRITABLE = "Its folder cannot be written to, so it can only be viewed until its labels have another place."
    NEWER = "A newer AAM Workbench has worked on it, so this one can only view it. Upgrade to edit it."


@dataclass(frozen=True)
class Marks:
    note: str = ""
    excluded: bool = False
    half_done: bool = False
    unusual: bool = False
    """A person has looked at the label and found it unusual but right."""
    corrections: int = 0
    """How many times a person has placed or moved points here."""
    turn: int = 0
    """1 for the first frame that was accepted, and so on; 0 if this one has not been."""
    person: str = ""
    angle: float | None = None
    """Degrees from the front. View-based models learn from these two."""

    @property
    def held_back(self) -> bool:
        """The frame's label neither trains a model nor anchors propagation."""
        return self.excluded or self.half_done

    @property
    def flags(self) -> int:
        return (
            Flag.EXCLUDED * self.excluded
            | Flag.HALF_DONE * self.half_done
            | Flag.NOTE * bool(self.note)
            | Flag.UNUSUAL * self.unusual
        )


@dataclass(frozen=True, eq=False)
class Proposal:
    shape: Shape
    uncertainty: Floats | None = None
    """(n,), in pixels."""
    provisional: bool = False
    """Nobody asked for it or has touched it, so a better model may replace it."""

    @property
    def lost(self) -> bool:
        return self.shape.origin is Origin.LOST


@dataclass(frozen=True)
class Version:
    """What a label's file held before it was changed or removed."""

    content: bytes
    replaced: datetime
    cause: str
    """What replaced it, as the Undo menu had it."""
    generation: int
    """Names the scheme that the set had then."""
    first_found: bool = False
    """These are the bytes that the file had before the workbench ever touched it."""
