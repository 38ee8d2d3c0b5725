"""Which image to label next."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from aamcore.fitting.result import Fit
from aamcore.model import Model
from aamcore.support.errors import ModelError

Key = TypeVar("Key")

_HOPELESS = 0.01
"""Below this confidence, an image more likely lacks the object than shows a new side of it."""


def most_informative(model: Model, proposals: Mapping[Key, Fit]) -> Key:
    """The key of the unlabelled image whose label would teach the model most, given its unaided fit of each.

    That is the one with the most points in doubt (uncertainty sampling: Lewis and Gale, SIGIR 1994).
    """
    if not proposals:
        raise ModelError("There is no unlabelled image to choose from.")

    def doubt(key: Key) -> tuple[bool, float]:
        fit = proposals[key]
        scores = np.full(model.scheme.size, fit.confidence) if fit.scores is None else fit.scores
        shown = model.taught_points & (True if fit.visible is None else fit.visible)
        return fit.confidence >= _HOPELESS, float(np.mean(1 - scores[shown])) if shown.any() else 0.0

    return max(proposals, key=doubt)
