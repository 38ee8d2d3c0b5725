"""A loaded model, which the set's own labels extend. A copy stays with the set."""

from __future__ import annotations

import uuid
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import aamcore
from aamcore.labelset import LabelSet, Status
from aamcore.shapes import SchemeChange, Shape
from aamcore.support.errors import ModelError

if TYPE_CHECKING:
    from aamcore.model import Model


class BaseModel:
    """A model file that the set's labels extend. Nothing is read until a job asks for `model`."""

    def __init__(self, labels: LabelSet, name: str, copy: str) -> None:
        self.name = name
        self._labels, self._copy = labels, labels.place.home / Path(copy).name
        self._after: dict[tuple[SchemeChange, ...], Model] = {}

    @classmethod
    def load(cls, labels: LabelSet, path: Path) -> BaseModel:
        """For a job."""
        base = cls(labels, path.name, f"base-{uuid.uuid4().hex[:12]}.amf")
        base.original = aamcore.load_model(path)
        if misfit := base.misfit():
            raise ModelError(misfit)
        if labels.writable:
            aamcore.save_model(base.original, base._copy)
        return base

    @classmethod
    def recall(cls, labels: LabelSet) -> BaseModel | None:
        fields = labels.recall("base model", {})
        return cls(labels, str(fields.get("name")), str(fields.get("copy"))) if fields else None

    @staticmethod
    def remember(labels: LabelSet, base: BaseModel | None) -> None:
        labels.remember("base model", {"name": base.name, "copy": base._copy.name} if base else {})
        labels.drop_anchor()

    @staticmethod
    def remove_other_copies(labels: LabelSet, base: BaseModel | None) -> None:
        for copy in labels.place.home.glob("base-*.amf") if labels.writable else ():
            if base is None or copy != base._copy:
                copy.unlink()

    @cached_property
    def original(self) -> Model:
        return aamcore.load_model(self._copy)

    def misfit(self) -> str | None:
        """Why the set's labels cannot extend the model as it was loaded."""
        ours, theirs = self._labels.scheme, self.original.scheme
        if ours is None or ours.layout == theirs.layout or not (self._labels.status >= Status.ACCEPTED).any():
            return None
        if ours.size == theirs.size:
            return f"{self.name} does not fit this set: its points are joined into other paths than the labels'."
        return f"{self.name} does not fit this set: it has {theirs.size} points, and the labels have {ours.size}."

    def model(self) -> Model:
        """In the scheme that the set has now."""
        changes = self._labels.changes_since_anchor()
        if changes is None:
            raise ModelError(f"{self.name} has other points than the set has now.")
        if (key := tuple(changes)) not in self._after:
            self._after = {key: _converted(self.original, changes)}
        return self._after[key]


def _converted(model: Model, changes: Sequence[SchemeChange]) -> Model:
    """The model after these changes of scheme. Points that were added are estimates, which it does not learn from."""
    if not changes:
        return model
    exemplars = list(model.exemplars)
    for change in changes:
        old = change.before.scheme
        exemplars = [
            replace(each, shape=change.apply(each.shape), points=change.apply(Shape(each.points, old)).points)
            for each in exemplars
        ]
    return aamcore.Model(changes[-1].scheme, exemplars, model.settings)
