"""A set as it is at one moment. It never changes, so a job can hold it while the person goes on editing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from aamcore.formats import LabelNote
from aamcore.labelset import image_rows
from aamcore.labelset.frame_names import FrameNames
from aamcore.labelset.image_rows import Cells
from aamcore.labelset.instance import FIRST, Instance, Key, LabeledFrame, Marks, Pins, Proposal, Review, Status, as_key
from aamcore.labelset.label_files import LabelFiles
from aamcore.labelset.project import GROUP_BY, PERSON, Generation, Project, Track
from aamcore.labelset.stored_proposals import StoredProposals
from aamcore.labelset.summary import Flag, Summary
from aamcore.media import Frames
from aamcore.shapes import Example, Origin, Scheme, Shape
from aamcore.support.arrays import Array, Image, Mask, Points
from aamcore.support.errors import FileError, MediaError, ShapeError
from aamcore.support.wording import counted

Where = int | tuple[int, str]
"""An instance: (frame, track key), or a frame's index for its first track."""

_TRACK_MARK = " · "


class Work(NamedTuple):
    """What the workspace keeps of an instance, besides its proposal."""

    draft: Shape | None = None
    pins: Pins = {}  # noqa: RUF012
    review: Review = Review()


NO_WORK, NO_MARKS = Work(), Marks()


class UnreadableFrame(MediaError):
    """An example's image cannot be read."""

    index: int


class HasSnapshot(Protocol):
    """A `LabelSet`, a `Snapshot` or a `TrackLabels`."""

    @property
    def snapshot(self) -> Snapshot: ...


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Safe on any thread. `TrackLabels` shows one of its tracks."""

    names: FrameNames
    project: Project
    generations: tuple[Generation, ...]
    files: LabelFiles
    stored_proposals: StoredProposals
    work: Mapping[Key, Work]
    rows: Cells
    unreadable: Mapping[int, str] = field(default_factory=dict)
    """The frames whose images are known not to open, and why."""
    marked: Mapping[int, Marks] = field(default_factory=dict)
    """This and the next are worked out from the rest."""
    summaries: Mapping[str, Summary] = field(default_factory=dict)
    """By track key."""

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def snapshot(self) -> Snapshot:
        return self

    @property
    def frames(self) -> Frames:
        return self.files.frames

    @property
    def scheme(self) -> Scheme | None:
        return self.project.scheme

    @property
    def tracks(self) -> tuple[Track, ...]:
        return self.project.tracks

    @property
    def generation(self) -> int:
        """Changes whenever points are added, removed or renumbered, and changes back on undo."""
        return self.generations[-1].number

    def track(self, word: str = FIRST) -> Track:
        """By its name or its key."""
        if track := self.project.find_track(word):
            return track
        raise ShapeError(f"There is no track {word!r}. The set has {', '.join(track.title for track in self.tracks)}.")

    def conforms(self, shape: Shape) -> bool:
        """Whether the shape has the set's points and paths."""
        return self.scheme is not None and shape.scheme.layout == self.scheme.layout

    def frame(self, index: int) -> LabeledFrame:
        return LabeledFrame(self.instances(index), self.marks(index), self.attributes(index), self.scale(index))

    def instances(self, index: int) -> tuple[Instance, ...]:
        """Those that have a shape, in the order of the tracks."""
        found = (self.instance(Key(index, each.key)) for each in self.tracks if self.summaries[each.key].status[index])
        return tuple(instance for instance in found if instance.status)

    def instance(self, where: Where) -> Instance:
        key = as_key(where)
        instance = Instance(key.track, self.label(key), self.draft(key), self.proposal(key), {}, self.review(key))
        pins = {point: at for point, at in self.pins(key).items() if 0 <= point < instance.shape.scheme.size}
        return replace(instance, pins=pins) if pins and instance.status.is_proposal else instance

    def label(self, where: Where) -> Shape | None:
        """It has the set's scheme, unless it is of another layout. None too where it cannot be read."""
        file = self.files.by_key.get(as_key(where))
        return file.shape(self.frames, self.project) if file and file.is_label else None

    def proposal(self, where: Where) -> Proposal | None:
        """The model's, or else what a command wrote beside the image."""
        key = as_key(where)
        is_stored = self.summaries[key.track].proposals["generation"][key.frame]
        packed = self.stored_proposals.get(key) if is_stored else None
        proposal = packed.unpack(self.scheme, self.generations) if packed and self.scheme else None
        file = self.files.by_key.get(key)
        if (proposal and not proposal.provisional) or not (file and file.is_machine_output):
            return proposal
        shape = file.shape(self.frames, self.project)
        if shape is None or not self.conforms(shape):
            return proposal
        return Proposal(shape if shape.origin is Origin.LOST else replace(shape, origin=Origin.PROPOSAL))

    def draft(self, where: Where) -> Shape | None:
        draft = self.work.get(as_key(where), NO_WORK).draft
        if draft is not None and self.scheme and draft.scheme is not self.scheme and self.conforms(draft):
            return replace(draft, scheme=self.scheme)
        return draft

    def pins(self, where: Where) -> Pins:
        return self.work.get(as_key(where), NO_WORK).pins

    def review(self, where: Where) -> Review:
        key = as_key(where)
        review, file = self.work.get(key, NO_WORK).review, self.files.by_key.get(key)
        return replace(review, unusual=True) if file and file.header.note.unusual else review

    def marks(self, index: int) -> Marks:
        return self.marked.get(index, NO_MARKS)

    def cells(self, index: int) -> Mapping[str, str]:
        """The frame's row in the table of images, over its video's."""
        if not self.rows:
            return {}
        return {**self.rows.get(self.frames.host_name(index), {}), **self.rows.get(self.names.name_of(index), {})}

    def attributes(self, index: int) -> dict[str, str]:
        return {name: text for name, text in self.cells(index).items() if name not in image_rows.RESERVED_COLUMNS}

    @cached_property
    def attribute_names(self) -> list[str]:
        names = dict.fromkeys(name for row in self.rows.values() for name in row)
        return [name for name in names if name not in image_rows.RESERVED_COLUMNS]

    def scale(self, index: int, points: Points | None = None) -> tuple[float, float] | None:
        """A pixel's width and height in mm: as a person set it, or else as its file says of where the points lie."""
        scale = image_rows.parse_scale(self.cells(index).get(image_rows.SCALE, ""))
        return (scale, scale) if scale else self.frames.spacing(index, points)

    def label_path(self, where: Where) -> Path:
        """Where the instance's label is, or would be."""
        return self.files.folder / self.files.of(as_key(where)).name

    def note(self, key: Key, shape: Shape | None) -> LabelNote:
        """What the header of the instance's file is to say, with this shape in it."""
        point_ids, marks = self.project.point_ids if shape and self.conforms(shape) else (), self.marks(key.frame)
        note = LabelNote(point_ids, unusual=self.review(key).unusual)
        return note if marks is NO_MARKS else marks.written_into(note)

    def problem(self, where: Where) -> str | None:
        """A sentence on why the frame's image, or the instance's label, cannot be used."""
        key = as_key(where)
        file = self.files.by_key.get(key)
        shape = file.shape(self.frames, self.project) if file else None
        if key.frame in self.unreadable or file is None or shape is None:
            return self.unreadable.get(key.frame, file.problem(self.frames) if file else None)
        if self.scheme is None or self.conforms(shape):
            return file.misnumbering(self.frames)
        theirs, ours = _layout(shape.scheme), _layout(self.scheme)
        difference = f"{theirs}, where the set has {ours}" if theirs != ours else f"{theirs}, but joined otherwise"
        return f"{file.name} has another layout: {difference}. It is kept as it is, and does not train the model."

    @property
    def strays(self) -> dict[Path, str]:
        """The ASF files that are no instance's label, and why. They are left as they are."""
        return {self.files.folder / name: why for name, why in self.files.strays.items()}

    def keys_on(self, frames: Iterable[int]) -> Iterator[Key]:
        """Every track on each of these frames."""
        return (Key(index, track.key) for index in frames for track in self.tracks)

    def keys_where(self, masks: Mapping[str, Mask | Array]) -> list[Key]:
        """The instances at which each track's array is not zero, by frame and then by track."""
        found = [
            (index, place, track)
            for place, track in enumerate(masks)
            for index in np.flatnonzero(masks[track]).tolist()
        ]
        return [Key(index, track) for index, _, track in sorted(found)]

    @property
    def track_summaries(self) -> dict[str, Summary]:
        """In the order of the tracks."""
        return {track.key: self.summaries[track.key] for track in self.tracks}

    @property
    def label_count(self) -> int:
        """Of all tracks, with those accepted in bulk, as far as is known without reading any."""
        return sum(int(np.count_nonzero(summary.label_status)) for summary in self.track_summaries.values())

    @property
    def troubled(self) -> list[Key]:
        """The instances that are known to have a `problem`. `survey` finds them all."""
        return self.keys_where({track: each.flags & Flag.PROBLEM for track, each in self.track_summaries.items()})

    @cached_property
    def keyframe_keys(self) -> list[Key]:
        """The keys of `usable_labels`, as far as is known without reading any file."""
        spared = Flag.HELD_BACK | Flag.NO_TRAINING | Flag.PROBLEM
        summaries = self.track_summaries.items()
        return self.keys_where({t: (s.label_status == Status.LABELLED) & (s.flags & spared == 0) for t, s in summaries})

    @cached_property
    def usable_labels(self) -> Mapping[Key, Shape]:
        """The labels that may train a model or anchor propagation."""
        labels = ((key, self.label(key)) for key in self.keyframe_keys)
        return {key: label for key, label in labels if label and self.conforms(label) and label.placed.any()}

    def examples(self) -> list[Example]:
        """The usable labels of all tracks, with images that are read only when they are needed."""
        return [self.example(key, shape) for key, shape in self.usable_labels.items()]

    def example(self, key: Key, shape: Shape) -> Example:
        group = self.cells(key.frame).get(self.project.settings.get(GROUP_BY, PERSON), "")
        image, stamp = partial(self.image, key.frame), self.frames.stamp(key.frame)
        return Example(image, shape, self.name_of(key), group, stamp, self.names.name_of(key.frame))

    def image(self, index: int) -> Image:
        """As `frames[index]`, but the error says which frame it was."""
        try:
            return self.frames.read_in_background(index)
        except FileError as error:
            unreadable = UnreadableFrame(error.path, error.cause, error.line)
            unreadable.index = index
            raise unreadable from error

    def name_of(self, where: Where) -> str:
        """The frame's name, and for a track but the first, its key: `clip.mp4:0012 · male`."""
        frame, track = as_key(where)
        return f"{self.names.name_of(frame)}{_TRACK_MARK}{track}" if track else self.names.name_of(frame)

    def key_of(self, name: str) -> Key | None:
        """The inverse of `name_of`."""
        if (index := self.names.index_of(name)) is not None:
            return Key(index)
        frame, _, track = name.rpartition(_TRACK_MARK)
        index = self.names.index_of(frame)
        return Key(index, track) if index is not None and any(each.key == track for each in self.tracks) else None

    def corrections(self) -> list[tuple[Key, int]]:
        """(instance, corrections made on it) for each that was accepted by hand, in the order of accepting."""
        turns = sorted((work.review.turn, key, work.review.corrections) for key, work in self.work.items())
        return [(key, corrections) for turn, key, corrections in turns if turn]

    @property
    def next_turn(self) -> int:
        """The `Review.turn` of the next label to be accepted."""
        return 1 + max((work.review.turn for work in self.work.values()), default=0)


def _layout(scheme: Scheme) -> str:
    return f"{counted(scheme.size, 'point')} on {counted(len(scheme.paths), 'path')}"
