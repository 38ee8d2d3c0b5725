"""What a model learns from."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from aamcore.shapes.shape import Shape
from aamcore.support.arrays import Image


@dataclass(frozen=True, eq=False)
class Example:
    """An image and its label. Give a function for `image`, and it is read only while it is needed."""

    image: Image | Callable[[], Image]
    shape: Shape
    name: str = ""
    """Names the label within its set, so that a model can say what it was trained on."""
    group: str = ""
    """A person or patient. Held-out scores leave a whole group out."""
    stamp: str = ""
    """Changes with the image. Retraining reuses its work where the name, stamp and shape are as before."""
    source: str = ""
    """Names the image, which the instances on one frame share. Held-out scores leave them out together."""

    def pixels(self) -> Image:
        return self.image() if callable(self.image) else self.image
