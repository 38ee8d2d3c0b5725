"""What the user may decide about an import, and what they may be asked."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

LARGEST = "largest"

Choice = int | str | None
"""Among the objects of an image: a name, a place from 1, or `LARGEST`. None takes them all."""


@dataclass(frozen=True)
class ImportOptions:
    choice: Choice = None
    proposals: bool = False
    """Every shape becomes a proposal, as those marked as predictions always do."""
    overwrite: bool = False
    """Without it, an instance that has a label keeps it."""
    renames: Mapping[str, str] = field(default_factory=dict)
    """The set's name for what the import calls an image, a video, a point or an object."""
    scale_unit: str = "mm"
    """Of TPS's `SCALE`, which states none."""
    first_frame: int | None = None
    """What a table calls a video's first frame, 0 or 1. By default 0, unless its numbers run to the video's length."""
    as_pixels: bool = False
    """Take the coordinates for pixels, however unlikely they look."""


class NameLists(NamedTuple):
    """Names of the import that match none of the set's, and the set's that are left for them."""

    theirs: list[str]
    ours: list[str]
