"""How the shape, texture and combined models are built, and how the classic search is trained."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from aamcore.support.errors import ModelError

if TYPE_CHECKING:
    from aamcore.formats import Acf

PARALLEL_ANALYSIS = -1
"""In place of a percentage: keep the modes that stand out from shuffled data."""
NO_COMBINED_PCA = -2
"""In place of `combined_variance`: the shape and texture parameters stay independent."""

LEARNING_METHODS = ("regression", "jacobian")


@dataclass(frozen=True)
class AppearanceSettings:
    shape_variance: float = 98.0
    """The percentage of variance that the kept modes explain; likewise the next two."""
    texture_variance: float = 95.0
    combined_variance: float = 95.0
    tangent: bool = True
    """Project the aligned shapes into the tangent space."""
    hull: bool = False
    """Model all of the convex hull, holes and concavities included."""
    extents: float = 0.0
    """Also model this many pixels round the outline, counted after `reduction`."""
    colour: bool = True
    """Model colour where the examples have it."""
    reduction: int = 1
    """Sample the texture at one in this many pixels, each way."""
    pixels: int = 24_000
    """The most pixels that a texture has."""
    learning: str = "regression"
    """How the classic search learns its update matrix: one of `LEARNING_METHODS`."""
    subsampling: int = 1
    """The classic search learns from one example in this many."""
    band: float = 0.03
    """How far beyond the outline the classic search looks, as a share of the shape's diagonal."""

    @classmethod
    def from_acf(cls, acf: Acf) -> AppearanceSettings:
        """The search then sees what the file describes, with no band of its own."""
        return cls(
            acf.shape_truncation,
            acf.texture_truncation,
            acf.combined_truncation,
            tangent=acf.tangent,
            hull=acf.hull,
            extents=acf.extents,
            reduction=acf.reduction,
            learning=LEARNING_METHODS[acf.learning_method],
            subsampling=max(acf.subsampling, 1),
            band=0.0,
        )

    def __post_init__(self) -> None:
        for kind, level, codes in (
            ("shape", self.shape_variance, (PARALLEL_ANALYSIS,)),
            ("texture", self.texture_variance, (PARALLEL_ANALYSIS,)),
            ("combined", self.combined_variance, (PARALLEL_ANALYSIS, NO_COMBINED_PCA)),
        ):
            if not (0 < level <= 100 or level in codes):
                others = " or ".join(map(str, codes))
                raise ModelError(f"The {kind} truncation must be a percentage above 0, or {others}, not {level:g}.")
        for name, value, least, most in (
            ("shape extents", self.extents, 0, 1000),
            ("reduction", self.reduction, 1, 1000),
            ("number of texture pixels", self.pixels, 16, 1_000_000),
            ("training subsampling", self.subsampling, 1, 1_000_000),
            ("search band", self.band, 0, 1),
        ):
            if not least <= value <= most:
                raise ModelError(f"The {name} must be from {least} to {most:,}, not {value:g}.")
        if self.learning not in LEARNING_METHODS:
            raise ModelError(f"The learning method must be {' or '.join(LEARNING_METHODS)}, not {self.learning!r}.")
