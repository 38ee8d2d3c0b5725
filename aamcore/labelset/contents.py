"""The reading half of a label set: what each frame holds."""

from __future__ import annotations

import threading
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from os import fsdecode
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from aamcore.formats import parse_asf
from aamcore.labelset.edit import Generation
from aamcore.labelset.label_file import LabelFile, with_scheme
from aamcore.labelset.label_files import LabelFiles
from aamcore.labelset.packing import work_from_json
from aamcore.labelset.place import Place
from aamcore.labelset.proposals import Proposals, new_generation
from aamcore.labelset.records import Flag, Marks, Pins, Proposal, Status, Version
from aamcore.labelset.saver import Saver
from aamcore.labelset.workspace import Workspace
from aamcore.shapes import Example, Origin, Scheme, SchemeChange, Shape
from aamcore.support.arrays import Image, Mask
from aamcore.support.errors import FileError
from aamcore.support.progress import Progress
from aamcore.support.wording import counted

_UNMARKED = Marks()


class Contents:
    """Every method here is safe on any thread. `index` is always a frame's."""

    def __init__(self, place: Place, workspace: Workspace) -> None:
        self.place, self.frames = place, place.frames
        self.status = np.zeros(len(self), np.uint8)
        """Each frame's `Status`. This and the next two arrays are kept up to date: read them, never write."""
        self.flags = np.zeros(len(self), np.uint8)
        self.confidence = np.full(len(self), np.nan)
        self._lock = threading.RLock()
        self._saver = Saver(workspace, place.folder)
        self._settings = workspace.settings()
        self._drafts: dict[int, Shape] = {}
        self._pins: dict[int, Pins] = {}
        self._marks: dict[int, Marks] = {}
        self._unreadable: dict[int, str] = {}
        self._usable: dict[LabelFile, Shape] = {}
        self._usable_under: Scheme | None = None
        self.name_of = cache(self.frames.name)
        """As `frames.name`, but quick enough to call for thousands of labels after each edit."""
        self.files = LabelFiles(self.frames, place.folder)
        self.files.load(self._saver.recover())

        stored = Scheme.from_json(self._settings["scheme"]) if self._settings.get("scheme") else None
        self.scheme = self.files.commonest_scheme(stored)
        """None until there is a label, or a scheme is chosen."""
        generations = self._settings.get("generations") if self.scheme is stored else None
        self._proposals = Proposals(len(self), generations)
        self._scheme_is_stored = generations is not None
        self._load_work(workspace)
        self._summarise()

    def __len__(self) -> int:
        return len(self.frames)

    def index_of(self, name: str) -> int | None:
        """The inverse of `frames.name`."""
        return self._indices.get(name)

    def conforms(self, shape: Shape) -> bool:
        """Whether the shape has the set's points and paths."""
        return self.scheme is not None and shape.scheme.layout == self.scheme.layout

    def label(self, index: int) -> Shape | None:
        """It has the set's scheme, unless it is of another layout. None too where it cannot be read."""
        file = self.files.by_frame.get(index)
        return self._shape_of(file) if file and file.is_label else None

    @property
    def labelled(self) -> list[int]:
        """The frames that `label` gives a shape for. The first call reads them all, which `status` does not."""
        return [i for i in np.flatnonzero(self.status >= Status.ACCEPTED).tolist() if self.label(i) is not None]

    def label_path(self, index: int) -> Path:
        """Where the frame's label is, or would be."""
        return self.place.folder / self.files.of_frame(index).name

    def proposal(self, index: int) -> Proposal | None:
        """The model's, or else what a command wrote beside the image."""
        with self._lock:
            stored = self.scheme and self._proposals.summary["generation"][index]
            packed = self._saver.proposal(self.frames.name(index)) if stored else None
            proposal = self._proposals.unpack(packed, self.scheme) if packed and self.scheme else None
        file = self.files.by_frame.get(index)
        if (proposal and not proposal.provisional) or not (file and file.is_machine_output):
            return proposal
        shape = self._shape_of(file)
        if shape is None or not self.conforms(shape):
            return proposal
        return Proposal(shape if shape.origin is Origin.LOST else replace(shape, origin=Origin.PROPOSAL))

    def has_kept_proposal(self, span: range) -> Mask:
        """For each frame, whether it shows a proposal that was asked for or worked on: one that is not provisional."""
        frames = np.arange(span.start, span.stop, span.step)
        proposed = np.isin(self.status[frames], (Status.PROPOSED, Status.LOST))
        return np.asarray(proposed & ~self._proposals.summary["provisional"][frames])

    def is_placed_by_hand(self, index: int) -> bool:
        """Whether a person moved the frame's proposal as a whole, so that no pin would hold it through a fit."""
        is_unrated = self.status[index] == Status.PROPOSED and np.isnan(self.confidence[index])
        return bool(is_unrated and self.marks(index).corrections and not self.pins(index))

    def draft(self, index: int) -> Shape | None:
        draft = self._drafts.get(index)
        if draft is not None and self.scheme and draft.scheme is not self.scheme and self.conforms(draft):
            return replace(draft, scheme=self.scheme)
        return draft

    @property
    def drafted(self) -> list[int]:
        """The frames that have a draft, beside a label or not."""
        return sorted(self._drafts.copy())

    def pins(self, index: int) -> Pins:
        return self.all_pins.get(index, {})

    @property
    def all_pins(self) -> Mapping[int, Pins]:
        """By frame."""
        return MappingProxyType(self._pins)

    def marks(self, index: int) -> Marks:
        return self._marks.get(index, _UNMARKED)

    def corrections(self) -> list[tuple[int, int]]:
        """(frame, corrections made on it) for each frame that was accepted by hand, in the order of accepting."""
        with self._lock:
            turns = sorted((marks.turn, index, marks.corrections) for index, marks in self._marks.items() if marks.turn)
        return [(index, corrections) for _, index, corrections in turns]

    @property
    def next_turn(self) -> int:
        """The `Marks.turn` of the next frame to be accepted."""
        return 1 + max((marks.turn for marks in self._marks.copy().values()), default=0)

    def versions(self, index: int) -> list[Version]:
        """What the frame's ASF file held earlier, newest first."""
        file = self.files.by_frame.get(index)
        versions = [self._renumbered(index, version) for version in self._saver.versions(self.frames.name(index))]
        return [version for version in versions if not file or version.content != file.content]

    def _renumbered(self, index: int, version: Version) -> Version:
        """After a reordering, an earlier version would pass for a label of today's scheme, with its points mixed up."""
        if changes := self._proposals.changes_since(version.generation):
            with suppress(FileError):
                shape = parse_asf(version.content, self.label_path(index)).shape(self.frames.size(index))
                if self.conforms(shape) and shape.scheme.layout == changes[0].before.scheme.layout:
                    for change in changes:
                        shape = change.apply(with_scheme(shape, change.before.scheme))
                    return replace(version, content=self.files.holding(index, shape).content or b"")
        return version

    def problem(self, index: int) -> str | None:
        """A sentence on why the frame's image or label cannot be used."""
        file = self.files.by_frame.get(index)
        shape = file.shape(self.frames) if file else None
        if index in self._unreadable or file is None or shape is None:
            return self._unreadable.get(index, file.problem if file else None)
        if self.scheme is None or self.conforms(shape):
            return None
        theirs, ours = _layout(shape.scheme), _layout(self.scheme)
        difference = f"{theirs}, where the set has {ours}" if theirs != ours else f"{theirs}, but joined otherwise"
        return f"{file.name} has another layout: {difference}. It is kept as it is, and does not train the model."

    @property
    def strays(self) -> dict[Path, str]:
        """The ASF files that are no frame's label, and why. They are left as they are."""
        return {self.place.folder / name: why for name, why in self.files.strays.copy().items()}

    @property
    def keyframe_indices(self) -> list[int]:
        """As `keyframes`, as far as is known without reading any file."""
        spared = Flag.EXCLUDED | Flag.HALF_DONE | Flag.PROBLEM
        return list(np.flatnonzero((self.status == Status.LABELLED) & (self.flags & spared == 0)).tolist())

    def keyframes(self) -> dict[int, Shape]:
        """The labels that may train a model or anchor propagation, as they are at one moment."""
        while True:
            with self._lock:
                scheme, files = self.scheme, {index: self.files.by_frame[index] for index in self.keyframe_indices}
                known = self._usable if self._usable_under is scheme else {}
            usable = {file: known[file] if file in known else self._if_usable(file) for file in files.values()}
            with self._lock:
                if scheme is self.scheme:
                    self._usable, self._usable_under = {file: s for file, s in usable.items() if s}, scheme
                    return {index: shape for index, file in files.items() if (shape := usable[file])}

    def examples(self) -> list[Example]:
        """The keyframes, with images that are read only when they are needed."""
        return [
            Example(partial(self.image, index), shape, self.name_of(index), stamp=self.frames.stamp(index))
            for index, shape in self.keyframes().items()
        ]

    def image(self, index: int) -> Image:
        """As `frames[index]`, but a frame that cannot be read is marked, and is no longer among the examples."""
        try:
            return self.frames[index]
        except FileError as error:
            self.mark_unreadable(index, str(error))
            raise

    @property
    def unreadable(self) -> list[int]:
        """The frames whose images are known not to open."""
        return sorted(self._unreadable.copy())

    def mark_unreadable(self, index: int, why: str | None) -> bool:
        """None says that the image could be read after all. Returns whether this is news."""
        with self._lock:
            if self._unreadable.get(index) == why:
                return False
            if why is not None:
                self._unreadable[index] = why
            elif self._unreadable.pop(index) and (file := self.files.by_frame.get(index)):
                file.problem = None
            self._summarise([index])
        return True

    def survey(self, progress: Progress | None = None) -> list[int]:
        """Look at every image's header and every label, which opening does not. Returns the frames with problems."""
        for index in (progress or Progress()).over(range(len(self)), "Checking the files"):
            try:
                if self.frames.frame_number(index) is None:
                    self.frames.size(index)
            except FileError as error:
                self.mark_unreadable(index, str(error))
            if self.status[index] == Status.LABELLED:
                self.label(index)
        return [int(index) for index in np.flatnonzero(self.flags & Flag.PROBLEM)]

    @property
    def generation(self) -> int:
        """Changes whenever points are added, removed or renumbered, and changes back on undo."""
        return self._proposals.generations[-1].number

    def generations_after(self, change: SchemeChange) -> tuple[Generation, ...]:
        """For `Edit.generations`, so that the proposals and earlier versions follow the change."""
        return *self._proposals.generations, new_generation(change)

    def changes_since_anchor(self) -> list[SchemeChange] | None:
        """The changes of scheme since `drop_anchor`. None if the scheme of that time was undone or replaced."""
        return self._proposals.changes_since(self._settings.get("anchor"))

    def recall(self, key: str, default: Any = None) -> Any:
        """What `remember` was given. A value of another type than a default's counts as unset."""
        value = self._settings.get(f"view.{key}", default)
        return value if default is None or type(value) is type(default) else default

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {self.frames.name(index): index for index in range(len(self))}

    def _shape_of(self, file: LabelFile) -> Shape | None:
        is_new = file.parsed is None and file.problem is None
        shape = file.shape(self.frames, self.scheme)
        if is_new and file.frame is not None and (shape is None or not self.conforms(shape)):
            self._summarise([file.frame])
        return shape

    def _if_usable(self, file: LabelFile) -> Shape | None:
        shape = self._shape_of(file)
        return shape if shape and self.conforms(shape) and shape.placed.any() else None

    def _load_work(self, workspace: Workspace) -> None:
        """Rows of frames that are not there stay in the workspace, for when their images come back."""
        for name, text in workspace.rows("SELECT frame, value FROM work"):
            if (index := self.index_of(fsdecode(name))) is not None:
                self._hold(index, *work_from_json(text, self.generation))
        rows = workspace.rows("SELECT frame, generation, lost, confidence, provisional FROM proposals")
        found = {index: row[1:] for row in rows if (index := self.index_of(fsdecode(row[0]))) is not None}
        if found:
            self._proposals.summary[list(found)] = list(found.values())

    def _hold(self, index: int, draft: Shape | None, pins: Pins, marks: Marks) -> None:
        layers: list[tuple[dict[int, Any], Any]] = [
            (self._drafts, draft),
            (self._pins, pins or None),
            (self._marks, None if marks == _UNMARKED else marks),
        ]
        for layer, value in layers:
            if value is None:
                layer.pop(index, None)
            else:
                layer[index] = value

    def _summarise(self, indices: Collection[int] | None = None) -> None:
        """Bring the three arrays up to date, for these frames or for all."""
        with self._lock:
            layers: list[Collection[int]] = [
                self.files.by_frame,
                self._drafts,
                self._pins,
                self._marks,
                self._unreadable,
            ]
            chosen = np.arange(len(self)) if indices is None else np.fromiter(indices, np.intp, len(indices))
            status, confidence = self._proposals.standing(chosen)
            flags = np.zeros(len(chosen), np.uint8)
            held = (
                ((index, index) for index in set().union(*layers))
                if indices is None
                else ((row, i) for row, i in enumerate(indices) if any(i in layer for layer in layers))
            )
            for row, index in held:
                status[row], confidence[row], flags[row] = self._standing(index, status[row], confidence[row])
            self.status[chosen], self.confidence[chosen], self.flags[chosen] = status, confidence, flags

    def _standing(self, index: int, status: int, confidence: float) -> tuple[int, float, int]:
        """The frame's status, confidence and flags, given those of its proposal."""
        file = self.files.by_frame.get(index)
        is_odd = bool(file and file.parsed and self.scheme and not self.conforms(file.parsed))
        flags = self._marks[index].flags if index in self._marks else 0
        if index in self._pins:
            flags |= Flag.PINNED
        if is_odd or index in self._unreadable or (file and file.problem):
            flags |= Flag.PROBLEM
        if file and file.content is not None and not file.problem:
            stated = np.nan if file.confidence is None else file.confidence
            if file.is_label:
                flags |= Flag.ESTIMATED if file.has_estimates else 0
                return (Status.ACCEPTED, stated, flags) if file.origin is Origin.BULK else (Status.LABELLED, 1.0, flags)
            if not is_odd and (status == Status.EMPTY or self._proposals.summary["provisional"][index]):
                status, confidence = Status.LOST if file.origin is Origin.LOST else Status.PROPOSED, stated
        return Status.DRAFT if index in self._drafts else status, confidence, flags


def _layout(scheme: Scheme) -> str:
    return f"{counted(scheme.size, 'point')} on {counted(len(scheme.paths), 'path')}"
