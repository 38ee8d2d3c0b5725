"""Proposals as the workspace stores them. Only a summary of each is in memory, so their number costs little."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from aamcore.labelset.instance import Key, Proposal
from aamcore.labelset.project import Generation, changes_since
from aamcore.shapes import Origin, Scheme, Shape

_POINT = np.dtype([("at", "<f8", 2), ("uncertainty", "<f4"), ("state", "u1")])

SUMMARY = np.dtype(
    [
        ("generation", "i8"),
        ("lost", "?"),
        ("confidence", "f8"),
        ("provisional", "?"),
        ("stale", "?"),
        ("identity_in_doubt", "?"),
        ("lowest_score", "f4"),
    ]
)
"""The first fields of a `PackedProposal`."""
NO_SUMMARY = (0, False, np.nan, False, False, False, np.nan)


class PackedProposal(NamedTuple):
    generation: int
    """The `Generation.number` of the scheme that it was made under."""
    lost: bool
    confidence: float | None
    provisional: bool
    stale: bool
    identity_in_doubt: bool
    lowest_score: float | None
    points: bytes
    scores: bytes | None

    @classmethod
    def of(cls, proposal: Proposal, generation: int) -> PackedProposal:
        shape, scores = proposal.shape, proposal.shape.scores
        rows = np.empty(shape.scheme.size, _POINT)
        rows["at"] = (
            shape.points if proposal.guess is None else np.where(shape.present[:, None], shape.points, proposal.guess)
        )
        rows["state"] = shape.states
        rows["uncertainty"] = np.nan if proposal.uncertainty is None else proposal.uncertainty
        return cls(
            generation,
            proposal.lost,
            None if shape.confidence is None else float(shape.confidence),
            bool(proposal.provisional),
            bool(proposal.stale),
            bool(proposal.identity_in_doubt),
            None if scores is None else float(scores.min(initial=1, where=shape.present)),
            rows.tobytes(),
            None if scores is None else scores.astype("<f4").tobytes(),
        )

    @property
    def summary(self) -> tuple[Any, ...]:
        return self[: len(NO_SUMMARY)]

    def unpack(self, scheme: Scheme, generations: Sequence[Generation]) -> Proposal | None:
        """In today's scheme. None if it is damaged, or was made under a scheme that was undone or replaced."""
        changes = changes_since(generations, self.generation)
        if changes is None or (changes and self.provisional):  # not worth converting: the next model makes a better one
            return None
        with suppress(TypeError, ValueError):
            proposal = self._in(changes[0].before.scheme if changes else scheme)
            for change in changes:
                proposal = replace(proposal, shape=change.apply(proposal.shape), uncertainty=None, guess=None)
            return replace(proposal, shape=replace(proposal.shape, scheme=scheme)) if changes else proposal
        return None

    def _in(self, scheme: Scheme) -> Proposal:
        rows = np.frombuffer(self.points, _POINT)
        scores = None if self.scores is None else np.frombuffer(self.scores, "<f4").astype(np.float64)
        origin = Origin.LOST if self.lost else Origin.PROPOSAL
        shape = Shape(rows["at"], scheme, rows["state"], origin, self.confidence, scores=scores)
        uncertainty = None if np.isnan(rows["uncertainty"]).any() else rows["uncertainty"].astype(np.float64)
        guess = None if shape.present.all() else rows["at"].copy()
        return Proposal(
            shape, uncertainty, bool(self.provisional), guess, bool(self.stale), bool(self.identity_in_doubt)
        )


class StoredProposals:
    """The stored proposals at one moment, without a copy of them.

    The newest of these reads the store. An older one holds what has been overwritten since, and asks the next for the
    rest: Baker's persistent arrays (1991). The store holds `lock` while it overwrites.
    """

    def __init__(self, read: Callable[[Key], PackedProposal | None], lock: AbstractContextManager[Any]) -> None:
        self._read, self._lock = read, lock
        self._overwritten: dict[Key, PackedProposal | None] = {}
        self._next: StoredProposals | None = None

    def get(self, key: Key) -> PackedProposal | None:
        with self._lock:
            while self._next and self._next._next:  # so that a long job walks each step once
                for other, packed in self._next._overwritten.items():
                    self._overwritten.setdefault(other, packed)
                self._next = self._next._next
            return self._overwritten[key] if key in self._overwritten else self._read(key)

    def superseded(self, overwritten: dict[Key, PackedProposal | None]) -> StoredProposals:
        """The next moment, at which these have given way."""
        self._overwritten, self._next = dict(overwritten), StoredProposals(self._read, self._lock)
        return self._next
