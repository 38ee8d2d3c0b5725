"""Says which frame to look at next."""

from __future__ import annotations

import numpy as np

from aamcore.labelset import REPEAT, Flag, Status, TrackLabels
from aamcore.support.progress import Progress
from aamcore.support.wording import counted
from annotator.document import Document
from annotator.jobs import JobRunner
from annotator.workflows.clips import Clips
from annotator.workflows.doubts import doubts_of
from annotator.workflows.workflow import Workflow

OFFERED = 10
_LEFT_OPEN = Flag.HALF_DONE | Flag.ESTIMATED | Flag.PROBLEM


class FrameSuggestions(Workflow):
    """Chooses the frames to label next. A video with no labels is offered its most varied frames unasked."""

    def __init__(self, document: Document, jobs: JobRunner, clips: Clips) -> None:
        super().__init__(document, jobs)
        self._clips = clips
        self._visited: list[int] = []
        sample = document.snapshot.project.settings.get(REPEAT, {}).get("frames", [])
        offered = map(document.snapshot.names.index_of, map(str, document.label_set.recall("offered frames", sample)))
        self._offered = sorted(index for index in offered if index is not None)
        if document.is_blind and document.index not in self._offered and self.suggested:
            document.go_to(self.suggested[0])
        is_new = not self._offered and not any(each.status.any() for each in document.snapshot.summaries.values())
        if is_new and self.labels.frames.is_sequence and self.document.writable and len(self.labels) > 2 * OFFERED:
            self._offer(OFFERED, asked=False)

    @property
    def suggested(self) -> list[int]:
        """The offered frames that are still to be labelled."""
        status, flags = self.labels.label_status, self.labels.flags
        return [i for i in self._offered if status[i] != Status.LABELLED and not flags[i] & Flag.EXCLUDED]

    def suggest(self, count: int = OFFERED) -> None:
        """Offer the most varied frames, and go to the first. N and Enter then walk them."""
        self._offer(count, asked=True)

    def next(self) -> None:
        self._walk(1)

    def previous(self) -> None:
        self._walk(-1)

    def after(self, index: int) -> int:
        """Where Enter goes on to: the next offered frame from one of them, and otherwise simply the next."""
        if index in self._offered and (left := [frame for frame in self.suggested if frame != index]):
            return next((frame for frame in left if frame > index), left[0])
        return index + 1

    def _walk(self, direction: int) -> None:
        here = self.document.index
        ranked = self._worst_first()
        in_order = self.suggested if not ranked else []
        if not ranked and not in_order:
            in_order = self._unfinished()
        if ranked:
            target = self._next_unvisited(list(ranked)) if direction > 0 else self._last_visited(list(ranked))
        elif in_order:
            target = min(in_order, key=lambda frame: ((frame - here) * direction - 1) % len(self.labels))
        elif self._clips.are_videos and (self.labels.status == Status.EMPTY).any() and not self._offered:
            self.suggest()
            return
        else:
            self.document.say("No frame needs attention.")
            return
        if target == here:
            self.document.say("This is the only frame that needs attention.")
        self.document.go_to(target, ranked[target] if target in ranked else self._neediest_track(target))
        shape = self.document.shown.shape if ranked and self.document.shown else None
        if shape and shape.scores is not None and Status(self.labels.status[target]).is_proposal:
            self.document.select([int(np.where(shape.present, shape.scores, 1).argmin())])

    def _next_unvisited(self, ranked: list[int]) -> int:
        """The worst frame that N has not led to in this round, wherever the person has gone since."""
        here = self.document.index
        if set(ranked) <= {*self._visited, here}:
            self._visited = []
        self._visited.append(next((frame for frame in ranked if frame not in (*self._visited, here)), here))
        return self._visited[-1]

    def _last_visited(self, ranked: list[int]) -> int:
        if self._visited[-1:] == [self.document.index]:
            self._visited.pop()
        return self._visited[-1] if self._visited else self._next_unvisited(ranked)

    def start_over(self) -> None:
        """N goes to the worst frame again, even if it has been there."""
        self._visited = []

    def _worst_first(self) -> dict[int, str]:
        """In a video that has been propagated, frames with the track to look at.

        First comes one frame of each doubtful stretch, then the offered frames, the lesser dips, and what is left open.
        """
        from aamcore.tracking import stretches, worst_first

        snapshot = self.document.snapshot
        if not self._clips.are_videos:
            return {}
        doubts = {track: doubts_of(TrackLabels(snapshot, track)) for track in snapshot.track_summaries}
        tracked = np.isfinite([each.confidence for each in doubts.values()])
        if not (tracked[:, 1:] & tracked[:, :-1]).any():
            return {}
        ranked, is_doubtful = worst_first(doubts, self._clips.all), {t: each.doubtful for t, each in doubts.items()}
        stale = [
            (track, stretch[len(stretch) // 2])
            for track, summary in snapshot.track_summaries.items()
            for stretch in stretches(np.flatnonzero(summary.flags & Flag.STALE).tolist())
        ]
        order = [
            *((track, index) for track, index in ranked if is_doubtful[track][index]),
            *((self._neediest_track(index), index) for index in self.suggested),
            *stale,
            *ranked,
            *((self._neediest_track(index), index) for index in self._unfinished()),
        ]
        frames: dict[int, str] = {}
        for track, index in order:
            frames.setdefault(index, track)
        return frames

    def _unfinished(self) -> list[int]:
        """In a folder, that is also every image without a label, or with a proposal that has not been accepted."""
        summaries = self.document.snapshot.track_summaries.values()
        status, flags = (
            np.array([each.status for each in summaries]),
            np.bitwise_or.reduce([each.flags for each in summaries]),
        )
        wanted = (flags & _LEFT_OPEN != 0) | (status == Status.DRAFT).any(axis=0)
        if not self._clips.are_videos:
            wanted |= (status < Status.ACCEPTED).all(axis=0) | (status == Status.PROPOSED).any(axis=0)
        return list(np.flatnonzero(wanted & (flags & Flag.EXCLUDED == 0)).tolist())

    def _neediest_track(self, index: int) -> str:
        """The one with a draft, or else the least sure one."""
        summaries = self.document.snapshot.track_summaries

        def need(track: str) -> tuple[bool, bool, float, bool]:
            status, confidence = (
                summaries[track].status[index],
                np.nan_to_num(summaries[track].confidence[index], nan=1),
            )
            return status == Status.DRAFT, status == Status.LOST, -confidence, track == self.document.key.track

        return max(summaries, key=need)

    def _offer(self, count: int, *, asked: bool) -> None:
        def work(progress: Progress) -> list[int]:
            from aamcore.tracking import varied_frames

            return varied_frames(self.document.frames, count, progress=progress)

        def done(frames: list[int]) -> None:
            self._offered = sorted(frames)
            self.document.label_set.remember(
                "offered frames", [self.labels.frames.name(index) for index in self._offered]
            )
            left = self.suggested
            if asked and left:
                self.document.go_to(left[0])
            if asked or left:
                marked = (
                    f"The most varied {counted(len(left), 'frame')}, still to be labelled, are marked. N goes there."
                )
                self.document.say(marked if left else "The most varied frames are labelled already.")
            self.changed.emit()

        self.run("offer", "Looking for varied frames", work, done, quiet=not asked)
