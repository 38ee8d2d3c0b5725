"""One state of one ASF file."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from aamcore.formats import NOTE_VERSION, AsfHeader, LabelNote, format_asf, parse_asf, path_bits, peek_asf
from aamcore.labelset.instance import Key
from aamcore.labelset.project import Project
from aamcore.media import Frames, Renumbering
from aamcore.shapes import PointState, Scheme, Shape
from aamcore.support.errors import FileError


@dataclass(frozen=True, eq=False)
class LabelFile:
    """The points are parsed when first needed, so that a large set opens at once."""

    name: str
    """The path from the labels' folder, with forward slashes."""
    key: Key | None = None
    """None where its image has gone."""
    content: bytes | None = None
    """None where there is no such file, or it cannot be read."""
    header: AsfHeader = AsfHeader()  # noqa: RUF009 (a named tuple)
    unreadable: str | None = None
    """Why a file that is there has no content."""
    _memo: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, name: str, key: Key | None, content: bytes | None) -> LabelFile:
        return cls(name, key, content, AsfHeader() if content is None else peek_asf(content))

    @classmethod
    def holding(cls, name: str, key: Key, shape: Shape, size: tuple[int, int], host: str, note: LabelNote) -> LabelFile:
        has_estimates = bool((shape.states == PointState.ESTIMATED).any())
        header = AsfHeader(host, NOTE_VERSION, shape.origin, shape.confidence, has_estimates, note)
        file = cls(name, key, format_asf(shape, size, host, note), header)
        file._memo["parsed"] = shape
        return file

    @property
    def is_label(self) -> bool:
        return self.content is not None and not self.header.origin.is_machine_output

    @property
    def is_machine_output(self) -> bool:
        return self.content is not None and self.header.origin.is_machine_output

    @property
    def is_parsed(self) -> bool:
        """Whether `shape` and `problem` are known already."""
        return "parsed" in self._memo

    def shape(self, frames: Frames, project: Project) -> Shape | None:
        """In pixels, and in the project's scheme unless it has other points. None if it cannot be read."""
        parsed = self._parsed(frames)
        if not isinstance(parsed, Shape):
            return None
        scheme, point_ids, shape = self._memo.get("conformed", (None, None, parsed))
        if scheme is not project.scheme or point_ids is not project.point_ids:
            shape = conformed(parsed, self.header.note, project)
            self._memo["conformed"] = project.scheme, project.point_ids, shape
        return shape if isinstance(shape, Shape) else None

    def problem(self, frames: Frames) -> str | None:
        """Why it, or its image, cannot be read."""
        parsed = self._parsed(frames)
        return parsed if isinstance(parsed, str) else self.unreadable

    def misnumbering(self, frames: Frames) -> str | None:
        """Why a label that release 0.1 wrote may have been drawn on another picture than its name now stands for."""
        if self.header.version != 1 or self.key is None or (number := frames.frame_number(self.key.frame)) is None:
            return None
        renumbering = renumbering_of(frames, self.key.frame)
        if renumbering is None or (today := renumbering.number_today(number)) == number:
            return None
        drawn = "It may have been drawn on a frame nearby" if today is None else f"It was drawn on frame {today}"
        return (
            f"{self.name} was made with release 0.1, and {renumbering.cause}. {drawn}. "
            "It neither trains the model nor is exported until it is corrected or accepted."
        )

    def with_note(self, note: LabelNote) -> LabelFile:
        """The same points, which need no image. Raises `FileError` if they cannot be read."""
        asf = parse_asf(self.content or b"", self.name)
        return self.of(self.name, self.key, format_asf(asf.relative, (1, 1), asf.host, note))

    def _parsed(self, frames: Frames) -> Shape | str | None:
        if not self.is_parsed and self.content is not None and self.key is not None:
            try:
                self._memo["parsed"] = parse_asf(self.content, self.name).shape(frames.size(self.key.frame))
            except FileError as error:
                self._memo["parsed"] = str(error)
        return self._memo.get("parsed")


def renumbering_of(frames: Frames, index: int) -> Renumbering | None:
    """None too for a file that cannot be read, which is reported when its pictures are wanted."""
    with suppress(FileError):
        return frames.renumbering(index)
    return None


def conformed(shape: Shape, note: LabelNote, project: Project) -> Shape:
    """A file's shape in the project's order and with its names. One that would lose points is left as it is."""
    if project.scheme is None or shape.scheme.size > project.scheme.size:
        return shape
    shape = project.renumbered(shape, note.point_ids)
    return with_scheme(shape, project.scheme) if shape.scheme.layout == project.scheme.layout else shape


def with_scheme(shape: Shape, scheme: Scheme) -> Shape:
    """Give a file's shape the set's names, and keep the file's own type bits."""
    if shape.scheme is scheme:
        return shape
    odd_bits = np.asarray(shape.odd_bits ^ path_bits(shape.scheme) ^ path_bits(scheme))
    return replace(shape, scheme=scheme, odd_bits=odd_bits)
