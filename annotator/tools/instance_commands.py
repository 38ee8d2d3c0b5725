"""Commands on whole instances and their tracks."""

from __future__ import annotations

from dataclasses import replace

from aamcore import labelset
from aamcore.geometry import diagonal
from aamcore.labelset import Edit, Key, Track
from aamcore.shapes import Shape
from aamcore.support.errors import AamError
from aamcore.support.wording import counted
from annotator.document import Document
from annotator.tools.selection import blank

_COPY_OFFSET = 0.15
"""Of the shape's diagonal, so that a copy does not hide its original."""


class InstanceCommands:
    def __init__(self, document: Document) -> None:
        self._document = document

    @property
    def several(self) -> bool:
        return len(self._document.snapshot.tracks) > 1

    @property
    def other_tracks(self) -> list[Track]:
        return [track for track in self._document.snapshot.tracks if track.key != self._document.key.track]

    def cycle(self, step: int) -> None:
        document = self._document
        keys = [track.key for track in document.snapshot.tracks]
        document.go_to(document.index, keys[(keys.index(document.key.track) + step) % len(keys)])

    def add(self) -> bool:
        """Another object on this frame, with no points placed yet."""
        scheme = self._document.scheme
        return scheme is not None and self._add(blank(scheme), "Add an object")

    def duplicate(self) -> None:
        """A copy beside the shape, selected whole, so that a drag takes it to its object."""
        if shown := self._document.shown:
            shape = shown.shape.as_label()
            if self._add(
                shape.with_points(shape.points + _COPY_OFFSET * diagonal(shape.points)), "Duplicate the object"
            ):
                self._document.select(range(shape.scheme.size))

    def delete(self) -> None:
        """From this frame only."""
        document = self._document
        document.finish_gesture()
        document.apply_long(
            lambda snapshot, _: labelset.delete_instance(snapshot, document.key), "Delete the object", at=document.key
        )

    def rename(self, name: str, track: str) -> None:
        if " ".join(name.split()) not in ("", self._document.snapshot.track(track).name):
            self._document.apply_long(
                lambda snapshot, progress: labelset.rename_track(snapshot, track, " ".join(name.split()), progress),
                "Rename the track",
            )

    def set_colour(self, colour: str) -> None:
        document = self._document
        document.apply(
            labelset.colour_track(document.snapshot, document.key.track, colour), "Change the track's colour"
        )

    def delete_track(self) -> None:
        track = self._document.key.track
        self._document.apply_long(
            lambda snapshot, progress: labelset.delete_track(snapshot, track, progress), "Delete the track"
        )

    def swap(self, other: str, *, onwards: bool) -> None:
        """Exchange with another track: over the selected range, or else here, or from here to the end of the clip."""
        document, here = self._document, self._document.key
        clip = document.snapshot.names.frames_of(document.frames.host_name(here.frame))
        end = clip.stop if len(clip) > 1 else len(document.frames)
        frames = document.selected_frames or range(here.frame, end if onwards else here.frame + 1)

        def follow() -> None:
            document.go_to(document.index, other)
            names = (document.snapshot.track(key).title for key in (here.track, other))
            document.say(f"Swapped {' and '.join(names)} on {counted(len(frames), 'frame')}.")

        document.apply_long(
            lambda snapshot, progress: labelset.swap_tracks(snapshot, here.track, other, frames, progress),
            "Swap tracks",
            follow,
            at=here,
        )

    def _add(self, draft: Shape, text: str) -> bool:
        """On the first track that has nothing here, or else on a new one."""
        document, taken = self._document, {instance.track for instance in self._document.instances}
        document.finish_gesture()
        try:
            free = next((track for track in document.snapshot.tracks if track.key not in taken), None)
            edit = Edit() if free else labelset.add_track(document.snapshot)
        except AamError as error:
            document.warn(str(error))
            return False
        key = Key(document.index, (free or (edit.tracks or ())[-1]).key)
        if added := document.apply(replace(edit, drafts={key: draft}), text):
            document.go_to(*key)
        return added
