"""Drafts, pins, reviews and generations as the workspace stores them."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from aamcore.formats import format_runs, parse_runs
from aamcore.labelset.instance import Review
from aamcore.labelset.project import Generation, Project
from aamcore.labelset.snapshot import NO_WORK, Snapshot, Work
from aamcore.shapes import Scheme, SchemeChange, Shape


def work_to_json(work: Work, snapshot: Snapshot) -> str | None:
    """None for an instance that has nothing to keep."""
    if work is NO_WORK:
        return None
    fields: dict[str, Any] = {"review": asdict(work.review)}
    if work.pins:
        fields.update(pins=[[point, *at] for point, at in work.pins.items()], generation=snapshot.generation)
    if draft := work.draft:
        fields["ids"] = format_runs(snapshot.project.point_ids) if snapshot.conforms(draft) else ""
        fields["draft"] = {
            "scheme": draft.scheme.to_json(),
            "points": draft.points.tolist(),
            "states": draft.states.tolist(),
            "odd_bits": draft.odd_bits.tolist(),
            "user_columns": None if draft.user_columns is None else draft.user_columns.tolist(),
        }
    return json.dumps(fields)


def work_from_json(text: str, project: Project, generation: int) -> Work:
    """Pins that were set under other point numbers are dropped."""
    fields = json.loads(text)
    draft = fields.get("draft")
    draft = draft and Shape(**{**draft, "scheme": Scheme.from_json(draft["scheme"])})
    pins = fields.get("pins", ()) if fields.get("generation") == generation else ()
    kinds = {name: type(value) for name, value in asdict(Review()).items()}
    return Work(
        draft and project.renumbered(draft, parse_runs(fields.get("ids", ""))),
        {int(point): (float(x), float(y)) for point, x, y in pins},
        Review(**{name: kinds[name](value) for name, value in fields["review"].items()}),
    )


def generations_to_json(generations: Iterable[Generation]) -> list[Any]:
    return [(number, format_runs(point_ids), change and change.to_json()) for number, point_ids, change in generations]


def generations_from_json(stored: Iterable[Any]) -> tuple[Generation, ...]:
    return tuple(
        Generation(int(number), parse_runs(ids), change and SchemeChange.from_json(change))
        for number, ids, change in stored
    )
