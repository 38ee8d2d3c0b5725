"""An edit is plain data: what some frames are to hold."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from aamcore.labelset.label_file import LabelFile
from aamcore.labelset.packing import PackedProposal
from aamcore.labelset.records import Marks, Pins, Proposal
from aamcore.shapes import Scheme, SchemeChange, Shape

_BY_FRAME = "labels", "drafts", "proposals", "pins", "marks", "packed"


class Replacement(NamedTuple):
    """A file is to become `new`, provided that nobody else has changed it from `old`."""

    old: LabelFile
    new: LabelFile


class Generation(NamedTuple):
    """One of the layouts that a set has had. A proposal is converted from its own when it is read.

    That is why a change of scheme costs the same however many proposals there are.
    """

    number: int
    change: SchemeChange | None
    """How it came from the one before."""


@dataclass(frozen=True, eq=False)
class Edit:
    """Each mapping is by frame, and None removes. What is not mentioned stays as it is."""

    labels: Mapping[int, Shape | None] = field(default_factory=dict)
    drafts: Mapping[int, Shape | None] = field(default_factory=dict)
    proposals: Mapping[int, Proposal | None] = field(default_factory=dict)
    pins: Mapping[int, Pins] = field(default_factory=dict)
    marks: Mapping[int, Marks] = field(default_factory=dict)
    scheme: Scheme | None = None
    """An empty `Scheme()` leaves the set without one."""

    # `LabelSet.prepare` turns labels and proposals into these. An inverse holds them, so undo restores exact bytes.
    files: Mapping[str, Replacement] = field(default_factory=dict)
    packed: Mapping[int, PackedProposal | None] = field(default_factory=dict)
    generations: tuple[Generation, ...] | None = None

    @classmethod
    def joined(cls, edits: Iterable[Edit]) -> Edit:
        """One edit that has the effect of these, in order. All of them must be prepared, or none."""
        by_frame: dict[str, Any] = {name: {} for name in _BY_FRAME}
        files: dict[str, Replacement] = {}
        scheme, generations = None, None
        for edit in edits:
            for name, values in by_frame.items():
                values.update(getattr(edit, name))
            for name, replacement in edit.files.items():
                files[name] = Replacement(files.get(name, replacement).old, replacement.new)
            scheme, generations = edit.scheme or scheme, edit.generations or generations
        return cls(**by_frame, scheme=scheme, files=files, generations=generations)

    def without(self, frames: Iterable[int]) -> Edit:
        """The same edit, sparing these frames."""
        spared = set(frames)
        by_frame: dict[str, Any] = {
            name: {index: value for index, value in getattr(self, name).items() if index not in spared}
            for name in _BY_FRAME
        }
        files = {name: replacement for name, replacement in self.files.items() if replacement.new.frame not in spared}
        return replace(self, **by_frame, files=files)

    @property
    def frames(self) -> set[int]:
        """The frames that it names."""
        named = {index for name in _BY_FRAME for index in getattr(self, name)}
        return named | {new.frame for _, new in self.files.values() if new.frame is not None}

    @property
    def is_empty(self) -> bool:
        return not (self.frames or self.files or self.scheme or self.generations)
