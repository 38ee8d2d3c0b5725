"""Labels that have a person and an angle."""

from __future__ import annotations

from dataclasses import dataclass

from aamcore.shapes import Example, Shape


@dataclass(frozen=True, eq=False)
class AngledExample:
    example: Example
    person: str
    """Empty where it is not known: the label then teaches a view, but not the links between views."""
    angle: float
    """Degrees about the vertical axis, from 0 at the front."""

    @property
    def shape(self) -> Shape:
        return self.example.shape
