"""An edit is plain data: what some instances and frames are to hold."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, TypeVar

from aamcore.labelset import image_rows
from aamcore.labelset.image_rows import Cells
from aamcore.labelset.instance import Key, Marks, Pins, Proposal, Review, as_key
from aamcore.labelset.label_file import LabelFile
from aamcore.labelset.project import Generation, Track
from aamcore.labelset.stored_proposals import PackedProposal
from aamcore.shapes import Scheme, Shape

Value = TypeVar("Value")
ByInstance = Mapping[int, Value] | Mapping[Key, Value] | Mapping[tuple[int, str], Value] | None

BY_INSTANCE = "labels", "drafts", "proposals", "pins", "reviews", "packed"


class Replacement(NamedTuple):
    """A file is to become `new`, provided that nobody else has changed it from `old`."""

    old: LabelFile
    new: LabelFile


@dataclass(frozen=True, eq=False, init=False)
class Edit:
    """What is not mentioned stays as it is, and None removes.

    An instance is given as `(frame, track)`, with the track's name or key, or as a frame's index for its first track.
    A track that the set does not have is added.
    """

    labels: Mapping[Key, Shape | None]
    drafts: Mapping[Key, Shape | None]
    proposals: Mapping[Key, Proposal | None]
    pins: Mapping[Key, Pins]
    reviews: Mapping[Key, Review]
    marks: Mapping[int, Marks]
    cells: Cells
    """Of the table of images. Empty text clears a cell."""
    scheme: Scheme | None
    """An empty `Scheme()` leaves the set without one."""
    tracks: tuple[Track, ...] | None
    settings: Mapping[str, Any]

    # `prepare` turns labels, proposals and marks into these. An inverse holds them, so undo restores exact bytes.
    files: Mapping[str, Replacement]
    packed: Mapping[Key, PackedProposal | None]
    generations: tuple[Generation, ...] | None
    swapped_histories: tuple[tuple[str, str], ...]
    """Pairs of track keys whose earlier versions change places, as when a track is renamed."""
    prepared: bool

    def __init__(
        self,
        labels: ByInstance[Shape | None] = None,
        drafts: ByInstance[Shape | None] = None,
        proposals: ByInstance[Proposal | None] = None,
        pins: ByInstance[Pins] = None,
        marks: Mapping[int, Marks] | None = None,
        scheme: Scheme | None = None,
        *,
        reviews: ByInstance[Review] = None,
        cells: Cells | None = None,
        tracks: tuple[Track, ...] | None = None,
        settings: Mapping[str, Any] | None = None,
        files: Mapping[str, Replacement] | None = None,
        packed: ByInstance[PackedProposal | None] = None,
        generations: tuple[Generation, ...] | None = None,
        swapped_histories: tuple[tuple[str, str], ...] = (),
        prepared: bool = False,
    ) -> None:
        given = locals()
        values = {field.name: given[field.name] for field in fields(self)}
        values |= {name: values[name] or {} for name in ("marks", "cells", "settings", "files")}
        values |= {name: {as_key(at): value for at, value in (values[name] or {}).items()} for name in BY_INSTANCE}
        self.__dict__.update(values)

    @classmethod
    def joined(cls, edits: Iterable[Edit]) -> Edit:
        """One edit that has the effect of these, in order. All of them must be prepared, or none."""
        edits = list(edits)
        merged: dict[str, Any] = {name: {} for name in (*BY_INSTANCE, "marks", "settings")}
        files: dict[str, Replacement] = {}
        scheme, tracks, generations = None, None, None
        for edit in edits:
            for name, values in merged.items():
                values.update(getattr(edit, name))
            for name, replacement in edit.files.items():
                files[name] = Replacement(files.get(name, replacement).old, replacement.new)
            scheme, tracks, generations = edit.scheme or scheme, edit.tracks or tracks, edit.generations or generations
        return cls(
            **merged,
            scheme=scheme,
            cells=image_rows.joined(*(edit.cells for edit in edits)),
            tracks=tracks,
            files=files,
            generations=generations,
            swapped_histories=tuple(pair for edit in edits for pair in edit.swapped_histories),
            prepared=all(edit.prepared for edit in edits),
        )

    def without(self, frames: Mapping[int, str]) -> Edit:
        """The same edit, sparing these frames, which are given with their names."""
        by_instance: dict[str, Any] = {
            name: {key: value for key, value in getattr(self, name).items() if key.frame not in frames}
            for name in BY_INSTANCE
        }
        names = set(frames.values())
        return replace(
            self,
            **by_instance,
            marks={index: marks for index, marks in self.marks.items() if index not in frames},
            cells={name: cells for name, cells in self.cells.items() if name not in names},
            files={
                name: pair for name, pair in self.files.items() if not (pair.new.key and pair.new.key.frame in frames)
            },
        )

    @property
    def keys(self) -> set[Key]:
        """The instances that it names."""
        named = {key for name in BY_INSTANCE for key in getattr(self, name)}
        return named | {new.key for _, new in self.files.values() if new.key}

    @property
    def frames(self) -> set[int]:
        """The frames that it names by index, which its `cells` do not."""
        return {key.frame for key in self.keys} | self.marks.keys()

    @property
    def changes_project(self) -> bool:
        return bool(self.scheme or self.generations or self.tracks or self.settings)

    @property
    def is_empty(self) -> bool:
        return not (self.frames or self.files or self.cells or self.changes_project)

    @property
    def only_looks(self) -> bool:
        """It stores nothing but the proposals that frames get for being looked at."""
        return (
            all(packed and packed.provisional for packed in self.packed.values()) and replace(self, packed={}).is_empty
        )
