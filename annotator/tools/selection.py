"""What the selected points stand for."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from aamcore.shapes import Scheme, Shape
from annotator.document import Document


def shown_shape(document: Document) -> Shape | None:
    shown = document.shown
    return shown.shape if shown else None


def blank(scheme: Scheme) -> Shape:
    """A shape whose points are all missing."""
    return Shape(np.full((scheme.size, 2), np.nan), scheme)


def selected_paths(scheme: Scheme, selection: Iterable[int]) -> list[int]:
    """The paths that hold a selected point."""
    return sorted({int(scheme.path_of[index]) for index in selection})


def positioned(shape: Shape, indices: Iterable[int]) -> list[int]:
    """Those of the points that are not missing."""
    present = shape.present
    return [index for index in indices if present[index]]
