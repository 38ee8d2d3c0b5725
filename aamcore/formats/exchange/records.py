"""What every format reads into and writes from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from aamcore.media import Frames
from aamcore.shapes import Origin, PointState, Shape
from aamcore.support.arrays import Points
from aamcore.support.progress import Progress

Size = tuple[int, int]


@dataclass(frozen=True)
class Annotation:
    """One object on one image, as a file has it."""

    shape: Shape
    image: str | None = None
    """The file's name for the image or video. None where the file is itself named after it."""
    frame: int | None = None
    name: str = ""
    """Tells the object from others on its image: an individual, a group or a category."""
    size: Size | None = None
    """Of the image, where the file says."""
    to_pixels: Callable[[Points, Size], Points] | None = None
    """Where the coordinates depend on the image's size."""
    named_by_file: bool = False
    """`image` is only what the file's own name suggests."""
    extras: Mapping[str, str] = field(default_factory=dict)
    """What a shape cannot hold and a later export should give back, such as TPS's scale."""

    def shape_on(self, size: Size) -> Shape:
        return replace(self.shape, points=self.to_pixels(self.shape.points, size)) if self.to_pixels else self.shape


@dataclass(frozen=True)
class Entry:
    """One frame's shape, to be exported."""

    index: int
    shape: Shape
    image: str
    """The name, within the export, of a picture of this frame alone."""
    extras: Mapping[str, str] = field(default_factory=dict)

    @property
    def known_points(self) -> Points:
        """With NaN for points that nobody has confirmed, since other formats cannot say that of a point."""
        return np.where((self.shape.states == PointState.ESTIMATED)[:, None], np.nan, self.shape.points)


@dataclass(frozen=True)
class Export:
    """A format's job: write `entries` into the empty `folder`. Iterating reports progress."""

    frames: Frames
    entries: Sequence[Entry]
    folder: Path
    progress: Progress

    def __iter__(self) -> Iterator[Entry]:
        return self.progress.over(self.entries, "Exporting")

    def path(self, name: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, name: str, lines: Iterable[str], encoding: str = "utf-8") -> None:
        with self.path(name).open("w", encoding=encoding, errors="surrogateescape", newline="") as file:
            file.writelines(f"{line}\n" for line in lines)


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    write: Callable[[Export], None]
    read: Callable[[str, Path], Iterable[Annotation]] | None = None
    suffix: str = ""
    signature: str = ""
    """A regular expression that the text of such a file matches."""
    most_megabytes: int = 256
    with_images: bool = True
    """Its readers expect an ordinary image file for each shape."""
    forbidden: str = ""
    """Characters that its readers cannot take in an image's name. Copies of images have them percent-encoded."""
    one_layout: bool = False
    """All shapes in a file must have the same points."""
    makes_pictures: bool = False
    """What it writes would be taken for images of the set, if it lay among them."""
    native: bool = False
    """It holds all that a label does, so an import has nothing to fill in from the set."""
    tells_lost: bool = False
    """It can mark a frame on which the object was lost, so such frames need not be left out."""


def origin_named(word: object) -> Origin:
    """Our own exports note who stands behind a shape, so that a proposal does not come back as a label."""
    return next((origin for origin in Origin if origin.value == str(word).strip().lower()), Origin.LABEL)
