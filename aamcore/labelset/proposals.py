"""A set's proposals. Only a summary of each is in memory, so their number costs little."""

from __future__ import annotations

import secrets
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from aamcore.labelset.edit import Generation
from aamcore.labelset.packing import PackedProposal
from aamcore.labelset.records import Proposal, Status
from aamcore.labelset.workspace import DAMAGE
from aamcore.shapes import Scheme, SchemeChange
from aamcore.support.arrays import Array
from aamcore.support.errors import ShapeError

_SUMMARY = np.dtype([("generation", "i8"), ("lost", "?"), ("confidence", "f8"), ("provisional", "?")])
_NONE = (0, False, np.nan, False)


def new_generation(change: SchemeChange | None = None) -> Generation:
    """Its number is random, so that it is not mistaken for one that was undone."""
    return Generation(1 + secrets.randbits(62), change)


class Proposals:
    def __init__(self, count: int, stored: list[Any] | None) -> None:
        """`stored` is what `to_json` gave."""
        self.generations = tuple(
            Generation(int(number), change and SchemeChange.from_json(change)) for number, change in stored or ()
        ) or (new_generation(),)
        self.summary = np.full(count, np.array(_NONE, _SUMMARY))

    def to_json(self) -> list[Any]:
        return [(number, change and change.to_json()) for number, change in self.generations]

    def note(self, index: int, packed: PackedProposal | None) -> None:
        self.summary[index] = packed[:4] if packed else _NONE

    def standing(self, indices: Any) -> tuple[Array, Array]:
        """The status and the confidence that their proposals give to these frames."""
        summary = self.summary[indices]
        numbers = [generation.number for generation in self.generations]
        # A provisional proposal is not worth converting: the next model makes a better one.
        alive = np.where(
            summary["provisional"], summary["generation"] == numbers[-1], np.isin(summary["generation"], numbers)
        )
        status = np.where(summary["lost"], Status.LOST, Status.PROPOSED)
        return np.where(alive, status, Status.EMPTY), np.where(alive, summary["confidence"], np.nan)

    def unpack(self, packed: PackedProposal, scheme: Scheme) -> Proposal | None:
        """In today's scheme. None if it was made under one that was undone or replaced."""
        changes = self.changes_since(packed.generation)
        if changes is None or (changes and packed.provisional):
            return None
        with suppress(*DAMAGE):
            proposal = packed.unpack(changes[0].before.scheme if changes else scheme)
            for change in changes:
                proposal = Proposal(change.apply(proposal.shape))
            return replace(proposal, shape=replace(proposal.shape, scheme=scheme)) if changes else proposal
        return None

    def changes_since(self, generation: int | None) -> list[SchemeChange] | None:
        generations = self.generations
        for place, (number, _) in enumerate(generations):
            if number == generation:
                return [change for _, change in generations[place + 1 :] if change]
        return None


def pack(proposal: Proposal | None, scheme: Scheme | None, generation: Generation) -> PackedProposal | None:
    if proposal is None:
        return None
    if scheme is None or proposal.shape.scheme.layout != scheme.layout:
        raise ShapeError("A proposal must have the points and paths of the set's labels.")
    return PackedProposal.of(proposal, generation.number)
