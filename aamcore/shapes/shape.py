"""One label: where its points are, and what they mean."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from aamcore.shapes.scheme import Scheme
from aamcore.support.arrays import Array, Floats, Mask, Points
from aamcore.support.errors import ShapeError

FARTHEST = 1e7
"""A coordinate beyond this many pixels is some tool's way to say that the point is missing."""


class PointState(IntEnum):
    PLACED = 0
    OCCLUDED = 1
    MISSING = 2
    """It has no position: its coordinates are NaN."""
    ESTIMATED = 3
    """The program put it there, and nobody has confirmed it."""


class Origin(Enum):
    """Who stands behind a shape. Only a `LABEL` trains a model or anchors propagation."""

    LABEL = "label"
    BULK = "bulk"
    """Accepted as part of a range."""
    PROPOSAL = "proposal"
    LOST = "lost"
    """The tracker's last guess on a frame where it lost the object."""
    KEYFRAME = "keyframe"
    """A command's copy of a label, among its results."""

    @property
    def is_machine_output(self) -> bool:
        return self not in (Origin.LABEL, Origin.BULK)


def _unset() -> Array:
    return np.empty(0)


@dataclass(frozen=True, eq=False)
class Shape:
    """A frozen value that threads share. Its arrays are read-only copies, with a row for each point."""

    points: Points
    scheme: Scheme
    states: Array = field(default_factory=_unset)
    """(n,) of `PointState`."""
    origin: Origin = Origin.LABEL
    confidence: float | None = None
    """0 to 1, where a model made the shape."""
    user_columns: Floats | None = None
    """(n, 3): ASF's optional columns, which have no defined meaning."""
    odd_bits: Array = field(default_factory=_unset)
    """(n,): the ASF type bits in which a point differs from what its path's flags give."""
    scores: Floats | None = None
    """(n,), 0 to 1, where a model made the shape: the chance that each point needs no correction."""

    def __post_init__(self) -> None:
        count = self.scheme.size
        points = _rows("points", self.points, (count, 2), np.float64)
        states = _rows("states", self.states if len(self.states) else np.zeros(count), (count,), np.uint8)
        missing = (states == PointState.MISSING) | ~(np.abs(points) <= FARTHEST).all(axis=1)
        points[missing], states[missing] = np.nan, PointState.MISSING
        odd_bits = _rows("type bits", self.odd_bits if len(self.odd_bits) else np.zeros(count), (count,), np.int64)
        arrays = {"points": points, "states": states, "odd_bits": odd_bits}
        if self.user_columns is not None:
            arrays["user_columns"] = _rows("user columns", self.user_columns, (count, 3), np.float64)
        if self.scores is not None:
            arrays["scores"] = _rows("scores", np.nan_to_num(self.scores).clip(0, 1), (count,), np.float64)
        for name, array in arrays.items():
            array.flags.writeable = False
            object.__setattr__(self, name, array)

    @property
    def placed(self) -> Mask:
        """(n,): the points that a model may learn from."""
        return np.asarray(self.states == PointState.PLACED)

    @property
    def present(self) -> Mask:
        """(n,): the points that have a position."""
        return np.asarray(self.states != PointState.MISSING)

    def as_label(self) -> Shape:
        """The same points, as a person's own."""
        return replace(self, origin=Origin.LABEL, confidence=None, scores=None)

    def with_points(self, points: ArrayLike) -> Shape:
        """The same label elsewhere. A missing point that is given a position becomes placed."""
        return replace(self, points=np.asarray(points), states=np.where(self.present, self.states, PointState.PLACED))

    def with_state(self, indices: Iterable[int], state: PointState) -> Shape:
        states = self.states.copy()
        states[list(indices)] = state
        return replace(self, states=states)

    def take(self, sources: Sequence[int], scheme: Scheme) -> Shape:
        """The same label in `scheme`, whose points are these of its own. A source of -1 is a missing point."""

        def rows(values: Array, blank: float) -> Array:
            return np.concatenate([values, np.full((1, *values.shape[1:]), blank, values.dtype)])[list(sources)]

        return replace(
            self,
            scheme=scheme,
            points=rows(self.points, np.nan),
            states=rows(self.states, PointState.MISSING),
            odd_bits=rows(self.odd_bits, 0),
            user_columns=None if self.user_columns is None else rows(self.user_columns, 0),
            scores=None if self.scores is None else rows(self.scores, 0),
        )

    def _values(self) -> tuple[Any, ...]:
        # + 0.0 turns -0.0 into 0.0
        arrays = self.points + 0.0, self.states, self.odd_bits, self.user_columns, self.scores
        return self.scheme, self.origin, self.confidence, *(None if a is None else a.tobytes() for a in arrays)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shape) and self._values() == other._values()

    def __hash__(self) -> int:
        return hash(self._values())


def _rows(what: str, values: ArrayLike, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    array = np.array(values, dtype, order="C")
    if array.size == 0 == shape[0]:
        return array.reshape(shape)
    if array.shape != shape:
        raise ShapeError(f"The scheme needs {what} of shape {shape}, not {array.shape}.")
    return array
