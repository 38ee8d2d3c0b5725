"""The choices that a person can make about a model. All else is estimated from the labels."""

from __future__ import annotations

from dataclasses import dataclass, field

from aamcore.model.appearance_settings import AppearanceSettings
from aamcore.support.errors import ModelError


@dataclass(frozen=True)
class Settings:
    detail: int = 256
    """The largest size, as the shape's diagonal in pixels, at which a model keeps its training images."""
    mirror: bool = True
    """Learn from mirrored examples too, where the scheme has mirror pairs or the labels look symmetric."""
    appearance: AppearanceSettings = field(default_factory=AppearanceSettings)

    features: str = "full"
    """What the finder sees with: `full` (DINOv2 and ResNet-18), `light` (ResNet-18), or `built-in` (no weights)."""
    finder_labels: int = 64
    """The most labels that the finder learns at once, which bounds the wait for a large set. Later ones are added."""
    tolerance: float | None = None
    """How far off a point may be and need no correction, as a share of the diagonal. For `Fit.scores`."""

    def tolerance_given(self, median_error: float | None) -> float:
        """The one that is set, or twice the median held-out error: people are stricter where labels are precise."""
        return self.tolerance or (0.04 if median_error is None else min(max(2 * median_error, 0.015), 0.05))

    def __post_init__(self) -> None:
        if self.features not in ("full", "light", "built-in"):
            raise ModelError(f"A model's features are full, light or built-in, not {self.features!r}.")
        if not 1 <= self.finder_labels <= 10_000:
            raise ModelError(f"The finder can learn from 1 to 10,000 labels at once, not {self.finder_labels}.")
        if self.tolerance is not None and not 0 < self.tolerance < 1:
            raise ModelError(f"A tolerance is a share of the diagonal between 0 and 1, not {self.tolerance}.")
        if not 32 <= self.detail <= 4096:
            raise ModelError(f"A model's detail must be from 32 to 4096 pixels, not {self.detail}.")
