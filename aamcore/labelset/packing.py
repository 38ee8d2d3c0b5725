"""Shapes as the workspace stores them."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

import numpy as np

from aamcore.labelset.records import Marks, Pins, Proposal
from aamcore.shapes import Origin, Scheme, Shape

_POINT = np.dtype([("at", "<f8", 2), ("uncertainty", "<f4"), ("state", "u1")])


class PackedProposal(NamedTuple):
    generation: int
    """Names the scheme that it was made under. See `Generation`."""
    lost: bool
    confidence: float | None
    provisional: bool
    points: bytes

    @classmethod
    def of(cls, proposal: Proposal, generation: int) -> PackedProposal:
        shape = proposal.shape
        rows = np.empty(shape.scheme.size, _POINT)
        rows["at"], rows["state"] = shape.points, shape.states
        rows["uncertainty"] = np.nan if proposal.uncertainty is None else proposal.uncertainty
        confidence = None if shape.confidence is None else float(shape.confidence)
        return cls(generation, proposal.lost, confidence, proposal.provisional, rows.tobytes())

    def unpack(self, scheme: Scheme) -> Proposal:
        rows = np.frombuffer(self.points, _POINT)
        shape = Shape(rows["at"], scheme, rows["state"], Origin.LOST if self.lost else Origin.PROPOSAL, self.confidence)
        uncertainty = None if np.isnan(rows["uncertainty"]).any() else rows["uncertainty"].astype(np.float64)
        return Proposal(shape, uncertainty, bool(self.provisional))


def draft_to_json(shape: Shape) -> dict[str, Any]:
    return {
        "scheme": shape.scheme.to_json(),
        "points": shape.points.tolist(),
        "states": shape.states.tolist(),
        "odd_bits": shape.odd_bits.tolist(),
        "user_columns": None if shape.user_columns is None else shape.user_columns.tolist(),
    }


def work_from_json(text: str) -> tuple[Shape | None, Pins, Marks]:
    """A frame's draft, pins and marks."""
    fields = json.loads(text)
    draft = fields.get("draft")
    marks = {name: type(getattr(Marks, name))(value) for name, value in fields.get("marks", {}).items()}
    return (
        draft and Shape(**{**draft, "scheme": Scheme.from_json(draft["scheme"])}),
        {int(point): (float(x), float(y)) for point, x, y in fields.get("pins", ())},
        Marks(**marks),
    )
