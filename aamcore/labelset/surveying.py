"""Looking at every image's header and every label, which opening a set does not."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from aamcore.labelset.applying import refreshed, with_unreadable
from aamcore.labelset.instance import Key, Status
from aamcore.labelset.snapshot import HasSnapshot, Snapshot, UnreadableFrame
from aamcore.shapes import Example
from aamcore.support.errors import FileError
from aamcore.support.progress import Progress

Result = TypeVar("Result")


class Problems(NamedTuple):
    unreadable: dict[int, str | None]
    """Why each of these frames cannot be read; None for one that could be read after all."""
    labels: Sequence[Key] = ()
    """The labels that cannot be read, or have another layout."""

    def noted_in(self, snapshot: Snapshot) -> Snapshot:
        return refreshed(with_unreadable(snapshot, self.unreadable), self.labels)


def survey(labels: HasSnapshot, progress: Progress | None = None) -> Problems:
    snapshot, unreadable, faulty = labels.snapshot, dict[int, str | None](), list[Key]()
    frames, summaries = snapshot.frames, snapshot.track_summaries
    for index in (progress or Progress()).over(range(len(frames)), "Checking the files"):
        try:
            if frames.frame_number(index) is None:
                frames.size(index)
        except FileError as error:
            unreadable[index] = str(error)
        labelled = (
            Key(index, track) for track, summary in summaries.items() if summary.label_status[index] == Status.LABELLED
        )
        faulty += filter(snapshot.problem, labelled)
    return Problems(unreadable, faulty)


def with_readable_examples(labels: HasSnapshot, use: Callable[[list[Example]], Result]) -> tuple[Result, Problems]:
    """What `use` makes of the set's examples. One whose image turns out to be unreadable is left out, and reported."""
    problems = Problems({})
    while True:
        try:
            return use(problems.noted_in(labels.snapshot).examples()), problems
        except UnreadableFrame as error:
            if error.index in problems.unreadable:
                raise
            problems.unreadable[error.index] = str(error)
