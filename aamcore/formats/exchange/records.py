"""What every format reads into and writes from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from aamcore.formats.asf_note import NO_NOTE, LabelNote
from aamcore.formats.text_file import Text, decode, read_bytes
from aamcore.media import PLAIN_SUFFIXES, Frames, suffix_of
from aamcore.shapes import Origin, PointState, Scheme, Shape
from aamcore.support.arrays import Floats, Points
from aamcore.support.progress import Progress

Size = tuple[int, int]

WRITER = "AAM Workbench"


class Quirk(Flag):
    """What an annotation's file leaves open, for the import to settle against the set."""

    NONE = 0
    NAMED_BY_FILE = auto()
    """`image` is only what the file's own name suggests."""
    SERIAL = auto()
    """`image` is only a running number, which an image's name would match by chance."""
    FIRST_FRAME_UNKNOWN = auto()
    """Frames may be counted from 0 or from 1."""
    ZERO_IS_MISSING = auto()
    """The format has no way to say that a point is missing, and scripts write `0 0`."""
    IMAGEJ_UNITS = auto()
    """Coordinates are in the unit of the image's calibration, if it has one."""


@dataclass(frozen=True)
class Annotation:
    """One object on one image, as a file has it."""

    shape: Shape
    image: str | None = None
    """The file's name for the image or video. None where the file is itself named after it."""
    frame: int | None = None
    name: str = ""
    """Of the individual or track, which is the same object on every image."""
    category: str = ""
    """What kind of object it is. It may also tell it from the others on its image."""
    alias: str = ""
    """Another name for the image, for when the first finds none."""
    size: Size | None = None
    """Of the image, where the file says."""
    to_pixels: Callable[[Points, Size], Points] | None = None
    """Where the coordinates depend on the image's size."""
    scale: float | None = None
    """The length of a pixel."""
    attributes: Mapping[str, str] = field(default_factory=dict)
    note: LabelNote | None = None
    """Of an ASF file."""
    quirks: Quirk = Quirk.NONE
    file: str = ""
    """Which file of the import it is from."""

    def shape_on(self, size: Size) -> Shape:
        return replace(self.shape, points=self.to_pixels(self.shape.points, size)) if self.to_pixels else self.shape


@dataclass
class Findings:
    """What the files of one import have to say besides their annotations."""

    remarks: dict[str, None] = field(default_factory=dict)
    """Sentences for the user, each once."""
    tracks: dict[str, None] = field(default_factory=dict)
    """In their order, where a file lists them."""
    companions: dict[Any, Any] = field(default_factory=dict)
    """What has been read from files that describe many others, such as a project's settings."""


@dataclass
class Source:
    """A file to import."""

    path: Path
    name: str
    """Its path from the folder that is imported, with forward slashes."""
    most_megabytes: int
    findings: Findings = field(default_factory=Findings)

    @cached_property
    def content(self) -> Text:
        return decode(read_bytes(self.path, self.most_megabytes))

    @property
    def text(self) -> str:
        return self.content.text

    @property
    def stem(self) -> str:
        return self.name.rpartition(".")[0] or self.name

    def remark(self, sentence: str) -> None:
        self.findings.remarks[sentence] = None


@dataclass(frozen=True)
class ExportEntry:
    """One instance, to be exported."""

    index: int
    shape: Shape
    track: str = ""
    """Its track's name. Empty in a set that has only one."""
    track_number: int = 0
    track_key: str = ""
    """The name as part of a file's name."""
    scale: tuple[float, float] | None = None
    """A pixel's width and height in mm."""
    attributes: Mapping[str, str] = field(default_factory=dict)
    note: LabelNote = NO_NOTE
    image: str = ""
    """The name, within the export, of a picture of this frame alone. `write_annotations` fills it in."""

    @property
    def known_points(self) -> Points:
        """With NaN for points that nobody has confirmed, since other formats cannot say that of a point."""
        return np.where((self.shape.states == PointState.ESTIMATED)[:, None], np.nan, self.shape.points)

    @property
    def is_proposal(self) -> bool:
        return self.shape.origin.is_machine_output

    @property
    def scores(self) -> Floats:
        """(n,): a proposal's score for each point, or failing those its confidence. NaN for a label."""
        if self.is_proposal and self.shape.scores is not None:
            return self.shape.scores
        return np.full(self.shape.scheme.size, (self.shape.confidence or 0.0) if self.is_proposal else np.nan)


@dataclass(frozen=True)
class Export:
    """A format's job: write `entries` into the empty `folder`. Iterating reports progress."""

    frames: Frames
    entries: Sequence[ExportEntry]
    """By frame, and then by track."""
    folder: Path
    destination: Path
    """Where the files will be moved to."""
    with_images: bool
    progress: Progress
    remarks: dict[str, None] = field(default_factory=dict)
    frame_of: dict[str, int] = field(default_factory=dict)
    """For the files that are about one frame."""

    def __iter__(self) -> Iterator[ExportEntry]:
        return self.progress.over(self.entries, "Exporting")

    def by_frame(self) -> Iterator[list[ExportEntry]]:
        return (list(entries) for _, entries in groupby(self, lambda entry: entry.index))

    @property
    def scheme(self) -> Scheme:
        """Of all the entries, in a format that has `one_layout`."""
        return self.entries[0].shape.scheme

    @cached_property
    def tracks(self) -> list[str]:
        """The names of those that have an entry, in order. Empty where the entries have none."""
        return [name for _, name in sorted({(entry.track_number, entry.track) for entry in self.entries}) if name]

    def stem(self, entry: ExportEntry) -> str:
        """What a file of this instance alone is called, less its suffix."""
        return ".".join(filter(None, (self.frames.stem(entry.index), entry.track_key)))

    def path(self, name: str, index: int | None = None) -> Path:
        """Give the `index` of the frame, if the file is about one."""
        if index is not None:
            self.frame_of[name] = index
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, name: str, lines: Iterable[str], index: int | None = None, encoding: str = "utf-8") -> None:
        with self.path(name, index).open("w", encoding=encoding, errors="surrogateescape", newline="") as file:
            file.writelines(f"{line}\n" for line in lines)

    def remark(self, sentence: str) -> None:
        self.remarks[sentence] = None


class Keeps(Flag):
    """What a format has a place for, besides the points."""

    NOTHING = 0
    NAMES = auto()
    EDGES = auto()
    TRACKS = auto()
    SCORES = auto()
    ALL = NAMES | EDGES | TRACKS | SCORES


def picture_name(frames: Frames, index: int) -> str:
    """What a copy of the frame is called, in a kind of file that any program opens."""
    host = frames.host_name(index)
    is_plain = frames.frame_number(index) is None and suffix_of(host) in PLAIN_SUFFIXES
    return host if is_plain else f"{frames.stem(index)}.png"


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    write: Callable[[Export], None] | None = None
    read: Callable[[Source], Iterable[Annotation]] | None = None
    suffixes: tuple[str, ...] = ()
    signature: str = ""
    """A regular expression that the text of such a file matches."""
    keeps: Keeps = Keeps.NOTHING
    most_megabytes: int = 256
    with_images: bool = True
    """Its readers expect an ordinary image file for each shape."""
    picture_name: Callable[[Frames, int], str] = picture_name
    """Empty for a frame that needs no copy."""
    forbidden: str = ""
    """Characters that its readers cannot take in an image's name. Copies of images have them percent-encoded."""
    one_layout: bool = False
    """All shapes in a file must have the same points."""
    makes_pictures: bool = False
    """What it writes would be taken for images of the set, if it lay among them."""
    native: bool = False
    """It holds all that a label does, so an import has nothing to fill in from the set."""
    unitless_scale: bool = False
    """It does not say what unit its scales are in. Others give them in mm."""
    tells_lost: bool = False
    """It can mark a frame on which the object was lost, so such frames need not be left out."""


def origin_named(word: object) -> Origin:
    """Our own exports note who stands behind a shape, so that a proposal does not come back as a label."""
    return next((origin for origin in Origin if origin.value == str(word).strip().lower()), Origin.LABEL)


def scored(shape: Shape, scores: Floats | None, confidence: float = np.nan) -> Shape:
    """The shape as a proposal, if it has a confidence or any point has a score. NaN stands for none."""
    known = np.empty(0) if scores is None else scores[shape.present & ~np.isnan(scores)].clip(0, 1)
    if np.isnan(confidence) and not len(known):
        return shape
    confidence = float(known.mean()) if np.isnan(confidence) else min(max(float(confidence), 0.0), 1.0)
    return replace(shape, origin=Origin.PROPOSAL, confidence=confidence, scores=scores if len(known) else None)


def from_corner(points: Points, size: Size) -> Points:
    """For tools that measure from the top-left pixel's corner, not its centre."""
    return points - 0.5
