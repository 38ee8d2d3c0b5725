"""A loaded model, which the set's own labels extend. A copy stays beside the project file."""

from __future__ import annotations

import uuid
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import aamcore
from aamcore.formats import format_runs, parse_runs
from aamcore.labelset import BASE_MODEL, LabelSet, Snapshot
from aamcore.shapes import Scheme, SchemeChange, Shape
from aamcore.support.errors import ModelError

if TYPE_CHECKING:
    from aamcore.model import Model


class BaseModel:
    """A model file that the set's labels extend. Nothing is read until a job asks for `model`."""

    def __init__(self, name: str, copy: Path, point_ids: tuple[int, ...] = ()) -> None:
        self.name, self.copy = name, copy
        self.point_ids = point_ids
        """The set's id of each of the model's points."""
        self._converted: dict[object, Model] = {}

    @classmethod
    def load(cls, path: Path, snapshot: Snapshot, folder: Path | None) -> BaseModel:
        """For a job. The copy goes into `folder`, if there is one."""
        base = cls(path.name, folder / f"aam-base-{uuid.uuid4().hex[:8]}.amf" if folder else path)
        base.original = aamcore.load_model(path)
        if misfit := base.misfit(snapshot):
            raise ModelError(misfit)
        if folder:
            aamcore.save_model(base.original, base.copy, with_examples=True)
        return base

    @classmethod
    def of(cls, label_set: LabelSet) -> BaseModel | None:
        """The one that the set's project names."""
        try:
            fields = label_set.snapshot.project.settings[BASE_MODEL]
            return cls(str(fields["name"]), label_set.store.kept_file(fields["file"]), parse_runs(fields["point_ids"]))
        except (AttributeError, LookupError, TypeError, ValueError):
            return None

    @property
    def setting(self) -> dict[str, Any]:
        return {"name": self.name, "file": self.copy.name, "point_ids": format_runs(self.point_ids)}

    @cached_property
    def original(self) -> Model:
        return aamcore.load_model(self.copy)

    def misfit(self, snapshot: Snapshot) -> str | None:
        """Why the set's labels cannot extend the model as it was loaded."""
        ours, theirs = snapshot.scheme, self.original.scheme
        if ours is None or ours.layout == theirs.layout or not snapshot.label_count:
            return None
        if ours.size == theirs.size:
            return f"{self.name} does not fit this set: its points are joined into other paths than the labels'."
        return f"{self.name} does not fit this set: it has {theirs.size} points, and the labels have {ours.size}."

    def model(self, snapshot: Snapshot) -> Model:
        """In the scheme that the set has now."""
        scheme, point_ids, original = snapshot.scheme or Scheme(), snapshot.project.point_ids, self.original
        if set(point_ids).isdisjoint(self.point_ids) or len(self.point_ids) != original.scheme.size:
            raise ModelError(f"{self.name} has other points than the set has now.")
        if (point_ids, scheme.layout) == (self.point_ids, original.scheme.layout):
            return original
        if (key := (point_ids, scheme.layout)) not in self._converted:
            self._converted = {key: _converted(original, self._change(snapshot, scheme))}
        return self._converted[key]

    def _change(self, snapshot: Snapshot, scheme: Scheme) -> SchemeChange:
        """From the model's points to the set's. New ones lie among the others as they do on one of the set's labels."""
        old, new = (
            {point_id: place for place, point_id in enumerate(ids)}
            for ids in (self.point_ids, snapshot.project.point_ids)
        )
        nowhere = Shape(np.full((scheme.size, 2), np.nan), scheme)
        label = max(snapshot.usable_labels.values(), key=lambda shape: int(shape.placed.sum()), default=nowhere)
        before = label.take([new.get(point_id, -1) for point_id in old], self.original.scheme)
        drawn = tuple(
            (x, y) for point_id, (x, y) in zip(new, label.points.tolist(), strict=True) if point_id not in old
        )
        return SchemeChange("", before, scheme, tuple(old.get(point_id, -1) for point_id in new), drawn)


def _converted(model: Model, change: SchemeChange) -> Model:
    """Points that were added are estimates, which the model does not learn from."""
    old = change.before.scheme
    exemplars = [
        replace(each, shape=change.apply(each.shape), points=change.apply(Shape(each.points, old)).points)
        for each in model.exemplars
    ]
    return aamcore.Model(change.scheme, exemplars, model.settings)
