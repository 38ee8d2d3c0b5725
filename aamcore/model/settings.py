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

    def __post_init__(self) -> None:
        if not 32 <= self.detail <= 4096:
            raise ModelError(f"A model's detail must be from 32 to 4096 pixels, not {self.detail}.")
