"""Shapes as the workspace stores them."""

from __future__ import annotations

import json
from dataclasses import asdict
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


def work_to_json(draft: Shape | None, pins: Pins, marks: Marks, generation: int) -> str | None:
    """None for a frame that has nothing to keep."""
    fields: dict[str, Any] = {} if marks == Marks() else {"marks": asdict(marks)}
    if pins:
        fields.update(pins=[[point, *at] for point, at in pins.items()], generation=generation)
    if draft:
        fields["draft"] = {
            "scheme": draft.scheme.to_json(),
            "points": draft.points.tolist(),
            "states": draft.states.tolist(),
            "odd_bits": draft.odd_bits.tolist(),
            "user_columns": None if draft.user_columns is None else draft.user_columns.tolist(),
        }
    return json.dumps(fields) if fields else None


def work_from_json(text: str, generation: int) -> tuple[Shape | None, Pins, Marks]:
    """A frame's draft, pins and marks. Pins that were set under other point numbers are dropped."""
    fields = json.loads(text)
    draft = fields.get("draft")
    pins = fields.get("pins", ()) if fields.get("generation") == generation else ()
    kinds = {name: type(value) for name, value in asdict(Marks(angle=0.0)).items()}
    marks = {name: kinds[name](value) for name, value in fields.get("marks", {}).items() if value is not None}
    return (
        draft and Shape(**{**draft, "scheme": Scheme.from_json(draft["scheme"])}),
        {int(point): (float(x), float(y)) for point, x, y in pins},
        Marks(**marks),
    )
