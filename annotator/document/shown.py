"""The one shape that a frame shows, and the edit that changes it in its own layer."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from aamcore.labelset import Edit, LabelSet, Pins, Proposal, clear_range
from aamcore.shapes import Origin, Shape
from aamcore.support.arrays import Floats


class Kind(Enum):
    LABEL = auto()
    ACCEPTED = auto()
    """As part of a range."""
    DRAFT = auto()
    PROPOSAL = auto()
    LOST = auto()

    @property
    def is_label(self) -> bool:
        return self in (Kind.LABEL, Kind.ACCEPTED)

    @property
    def is_proposal(self) -> bool:
        return self in (Kind.PROPOSAL, Kind.LOST)


@dataclass(frozen=True, eq=False)
class Shown:
    shape: Shape
    kind: Kind
    pins: Pins = field(default_factory=dict)
    uncertainty: Floats | None = None
    beneath: Shape | None = None
    """The label under a draft."""


def shown_on(labels: LabelSet, index: int) -> Shown | None:
    """A draft wins over a label, and a label over a proposal."""
    draft, label = labels.draft(index), labels.label(index)
    if draft is not None:
        return Shown(draft, Kind.DRAFT, beneath=label)
    if label is not None:
        return Shown(label, Kind.ACCEPTED if label.origin is Origin.BULK else Kind.LABEL)
    proposal = labels.proposal(index)
    if proposal is None:
        return None
    pins = {point: at for point, at in labels.pins(index).items() if 0 <= point < proposal.shape.scheme.size}
    return Shown(proposal.shape, Kind.LOST if proposal.lost else Kind.PROPOSAL, pins, proposal.uncertainty)


def rewriting(labels: LabelSet, index: int, shown: Shown | None, shape: Shape | None) -> Edit:
    """The edit that puts `shape` in the place of what is shown. A proposal's pins go where their points do."""
    if shown is None or shown.kind is Kind.DRAFT:
        return Edit(drafts={index: shape})
    if shown.kind.is_label:
        return Edit(labels={index: shape})
    if shape is None:
        return clear_range(labels, [index])
    pins = {point: tuple(shape.points[point]) for point in shown.pins if shape.present[point]}
    if not np.array_equal(shape.points, shown.shape.points, equal_nan=True):  # a person has taken it in hand
        shape = replace(shape, origin=Origin.PROPOSAL, confidence=shape.confidence if pins else None)
    return Edit(proposals={index: Proposal(shape, shown.uncertainty)}, pins={index: pins})


def counting_correction(labels: LabelSet, index: int, edit: Edit) -> Edit:
    marks = labels.marks(index)
    return replace(edit, marks={index: replace(marks, corrections=marks.corrections + 1)})
