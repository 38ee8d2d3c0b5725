"""A loaded model, which the set's own labels extend. A copy stays with the set."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import aamcore
from aamcore.shapes import SchemeChange, Shape

if TYPE_CHECKING:
    from aamcore.model import Model


def converted(model: Model, changes: Sequence[SchemeChange]) -> Model:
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
