"""One state of one ASF file."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from aamcore.formats import MOST_ASF_BYTES, format_asf, parse_asf, path_bits, peek_asf
from aamcore.media import Frames
from aamcore.shapes import Origin, PointState, Scheme, Shape
from aamcore.support.errors import FileError, StorageError

NOMINAL_SIZE = (1000, 1000)
"""Stands in for the size of an image that cannot be read, so that its label can still follow a change of scheme."""


@dataclass(eq=False)
class LabelFile:
    """Its content never changes. The points are parsed when first needed, so that a large set opens at once."""

    name: str
    """The path from the labels' folder, with forward slashes."""
    frame: int | None
    """None where its image has gone."""
    content: bytes | None
    """None where there is no such file."""
    _shape: Shape | None = field(default=None, repr=False)
    problem: str | None = None
    """Why it cannot be shown, once that is known."""
    _in_scheme: Shape | None = field(default=None, repr=False)

    @classmethod
    def holding(cls, name: str, frame: int, shape: Shape, size: tuple[int, int], host: str) -> LabelFile:
        file = cls(name, frame, format_asf(shape, size, host), shape)
        file._header = host, shape.origin, shape.confidence, bool((shape.states == PointState.ESTIMATED).any())
        return file

    @cached_property
    def _header(self) -> tuple[str, Origin, float | None, bool]:
        return peek_asf(self.content or b"")

    @property
    def host(self) -> str:
        return self._header[0]

    @property
    def origin(self) -> Origin:
        return self._header[1]

    @property
    def confidence(self) -> float | None:
        return self._header[2]

    @property
    def has_estimates(self) -> bool:
        return self._header[3]

    @property
    def is_label(self) -> bool:
        return self.content is not None and not self.origin.is_machine_output

    @property
    def is_machine_output(self) -> bool:
        return self.content is not None and self.origin.is_machine_output

    @property
    def parsed(self) -> Shape | None:
        """The shape, if it has been read already."""
        return self._shape

    def shape(self, frames: Frames, scheme: Scheme | None = None) -> Shape | None:
        """In pixels, and with `scheme` if that is of its layout. None if it or its image cannot be read."""
        if self._shape is None and self.content is not None and self.frame is not None and self.problem is None:
            try:
                self._shape = parse_asf(self.content, self.name).shape(frames.size(self.frame))
            except FileError as error:
                self.problem = str(error)
        if self._shape is None or scheme is None or scheme.layout != self._shape.scheme.layout:
            return self._shape
        named = self._in_scheme
        if named is None or named.scheme is not scheme:
            named = self._in_scheme = with_scheme(self._shape, scheme)
        return named


def with_scheme(shape: Shape, scheme: Scheme) -> Shape:
    """Give a file's shape the set's names, and keep the file's own type bits."""
    if shape.scheme is scheme:
        return shape
    odd_bits = np.asarray(shape.odd_bits ^ path_bits(shape.scheme) ^ path_bits(scheme))
    return replace(shape, scheme=scheme, odd_bits=odd_bits)


def read_content(path: Path | str) -> bytes | None:
    """A label file's bytes, or None if there is none. What is too large to be a label is never read, or replaced."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path for each of 50,000 files is slow)
            size = file.seek(0, 2)
            if size > MOST_ASF_BYTES:
                raise StorageError(path, f"is larger than the {MOST_ASF_BYTES >> 20} MB that a shape file can be.")
            file.seek(0)
            return file.readall()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise StorageError(path, f"cannot be read: {error.strerror}.") from error
