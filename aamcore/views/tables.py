"""Where people and angles come from: a table that names label files, or an open label set."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import numpy as np

from aamcore import formats
from aamcore.formats import AngleRow
from aamcore.labelset import PERSON, LabelSet, Status, TrackLabels
from aamcore.media import Frames, open_frames, stem_of, suffix_of
from aamcore.shapes import Example, Origin, Scheme, Shape
from aamcore.support.arrays import Floats
from aamcore.support.errors import AamError, FileError, FormatError
from aamcore.support.progress import Progress
from aamcore.views.labels import AngledExample
from aamcore.views.view import Views

TABLE_NAME = "angles.csv"
"""A table of this name beside a set's images gives the person and angle of each label that has none of its own."""


@dataclass
class AngleTableLabels:
    labels: list[AngledExample] = field(default_factory=list)
    skipped: list[FileError] = field(default_factory=list)
    """Rows that have no angle yet, or whose image has no label yet."""
    failures: list[FileError] = field(default_factory=list)
    """Rows whose files are missing or cannot be read."""


class _NoLabel(Exception):
    pass


@contextmanager
def open_listed(table: str | os.PathLike[str], progress: Progress | None = None) -> Iterator[AngleTableLabels]:
    """The labels that a table names. Their images can be read until the block ends."""
    rows, listed, first = formats.read_angles(table), AngleTableLabels(), dict[Path, AngleRow]()
    with ExitStack() as stack:
        files = _Files(stack)
        for row in (progress or Progress()).over(rows, "Finding labels"):
            try:
                if row.angle is None:
                    raise _NoLabel("has no angle")
                asf = files.label_of(row.file)
                earlier = first.setdefault(asf.resolve(), row)
                if earlier is row:
                    listed.labels.append(AngledExample(files.example(asf, Path(table).parent), row.person, row.angle))
            except _NoLabel as why:
                listed.skipped.append(FormatError(table, f"{row.file.name} {why}, and is left out.", row.line))
            except FileError as error:
                listed.failures.append(FormatError(table, str(error), row.line))
            else:
                _check_agree(earlier, row, table)
        yield listed


def rows_by_frame(frames: Frames, table: str | os.PathLike[str]) -> tuple[dict[int, AngleRow], list[AngleRow]]:
    """The table's rows for each frame of the set, and those that name none of its frames."""
    matcher, found, unmatched = formats.FrameMatcher(frames), dict[int, AngleRow](), []
    for row in formats.read_angles(table):
        name = os.path.abspath(row.file)  # noqa: PTH100 - links are not followed
        try:
            index = matcher.find(formats.Annotation(Shape(np.empty((0, 2)), Scheme()), name)).index
        except formats.Unmatched:
            unmatched.append(row)
        else:
            _check_agree(found.setdefault(index, row), row, table)
    return found, unmatched


def rows_beside(labels: TrackLabels) -> dict[int, AngleRow]:
    """What the set's own `angles.csv` says, if it has one."""
    table = labels.frames.root / TABLE_NAME
    return rows_by_frame(labels.frames, table)[0] if table.is_file() else {}


def row_of(labels: TrackLabels, index: int, beside: Mapping[int, AngleRow]) -> AngleRow:
    """A frame's person and angle: those given in the workbench, or else those of `rows_beside`."""
    attributes, frames, other = labels.snapshot.attributes(index), labels.frames, beside.get(index)
    person, angle = attributes.get(PERSON) or (other.person if other else ""), other.angle if other else None
    with suppress(AamError, KeyError):
        angle = formats.parse_angle(attributes["angle"])
    is_whole_file = frames.frame_number(index) is None and labels.snapshot.label_path(labels.key(index)).is_relative_to(
        frames.root
    )
    return AngleRow(
        frames.host(index) if is_whole_file else labels.snapshot.label_path(labels.key(index)), person, angle
    )


def angled_examples(labels: LabelSet | TrackLabels) -> list[AngledExample]:
    """The set's labels that have an angle, of whatever layout. Excluded and half-done frames are left out."""
    labels = labels if isinstance(labels, TrackLabels) else labels.track()
    beside, found = rows_beside(labels), []
    for index in labels.labelled:
        row, shape = row_of(labels, index, beside), labels.label(index)
        usable = shape is not None and shape.origin is Origin.LABEL and not labels.marks(index).held_back
        if usable and shape and row.angle is not None and index not in labels.snapshot.unreadable:
            example = labels.snapshot.example(labels.key(index), shape)
            found.append(AngledExample(example, row.person, row.angle))
    return found


def estimated_angles(
    views: Views, labels: TrackLabels, frames: Sequence[int], progress: Progress | None = None
) -> Floats:
    """The angle of each frame's label, or else of its proposal. NaN where it has neither, or the object is lost."""
    angles = np.full(len(frames), np.nan)
    for place, index in enumerate((progress or Progress()).over(frames, "Estimating angles")):
        shape = labels.label(index)
        if shape is None and labels.status[index] != Status.EMPTY and (proposal := labels.proposal(index)):
            shape = None if proposal.lost else proposal.shape
        if shape is not None and views.knows(shape.scheme):
            angles[place] = views.angle_of(shape)
    return angles


def _check_agree(earlier: AngleRow, row: AngleRow, table: str | os.PathLike[str]) -> None:
    if (earlier.person, earlier.angle) != (row.person, row.angle):
        cause = f"{row.file.name} has another person or angle on line {earlier.line}. Keep one of the two rows."
        raise FormatError(table, cause, row.line)


class _Files:
    """Lists each folder and opens each video once."""

    def __init__(self, stack: ExitStack) -> None:
        self._listing = cache(_listing)
        self._frames = cache(lambda host: stack.enter_context(open_frames(host)))

    def label_of(self, file: Path) -> Path:
        """The ASF file of an image, or the ASF file itself."""
        found = self._named(file.parent, file.name) or self._named(file.parent, f"{file.name}.asf")
        if found is None:
            raise FormatError(file, "does not exist. Files are named from the table's own folder.")
        if suffix_of(found.name) == ".asf":
            return found
        for stem in found.name, stem_of(found.name):
            asf = self._named(found.parent, f"{stem}.asf")
            if asf and formats.find_host(asf, formats.read_asf(asf).host).name == found.name:
                return asf
        if self._frames(found).is_sequence:
            raise FormatError(found, f"has many frames. Name one by its label, such as {stem_of(found.name)}.0012.asf.")
        raise _NoLabel("has no label")

    def example(self, path: Path, root: Path) -> Example:
        asf = formats.read_asf(path)
        if asf.note.excluded or asf.note.half_done:
            raise _NoLabel("is marked as excluded or half done")
        if asf.origin is not Origin.LABEL:
            raise _NoLabel("has a shape that nobody has confirmed")
        frames: Frames = self._frames(formats.find_host(path, asf.host))
        index = formats.frame_number_of(path) if frames.is_sequence else 0
        if index is None or index >= len(frames):
            raise FormatError(path, f"is not named for one of the {len(frames):,} frames of {frames.path.name}.")
        name = path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name
        height, width = frames[index].shape[:2]  # decoded, since a file that is cut short has a sound header
        return Example(partial(frames.__getitem__, index), asf.shape((width, height)), name)

    def _named(self, folder: Path, name: str) -> Path | None:
        """A table that was made on another system may spell a name in another letter case."""
        alike = self._listing(folder).get(_key(name), [])
        return folder / name if name in alike else folder / alike[0] if len(alike) == 1 else None


def _listing(folder: Path) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    with suppress(OSError):
        for entry in folder.iterdir():
            names.setdefault(_key(entry.name), []).append(entry.name)
    return names


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
