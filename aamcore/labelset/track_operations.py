"""The edits that add, rename, exchange and delete tracks. Each function builds one, and changes nothing."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count

import numpy as np

from aamcore.formats import split_track
from aamcore.labelset.edit import Edit, Replacement
from aamcore.labelset.instance import FIRST, Key, Review
from aamcore.labelset.label_file import LabelFile
from aamcore.labelset.project import Track
from aamcore.labelset.snapshot import NO_WORK, HasSnapshot, Snapshot
from aamcore.support.errors import ShapeError, StorageError
from aamcore.support.progress import Progress


def add_track(labels: HasSnapshot, name: str = "") -> Edit:
    """A new last track, by default `object 2` and so on."""
    snapshot = labels.snapshot
    defaults = (f"object {number}" for number in count(len(snapshot.tracks) + 1))
    name = name.strip() or next(free for free in defaults if not snapshot.project.find_track(free))
    _check_name(snapshot, name, None)
    return Edit(tracks=(*snapshot.tracks, snapshot.project.new_track(name, _keys_of_strays(snapshot))))


def colour_track(labels: HasSnapshot, track: str, colour: str) -> Edit:
    old = labels.snapshot.track(track)
    return Edit(tracks=tuple(replace(each, colour=colour) if each is old else each for each in labels.snapshot.tracks))


def rename_track(labels: HasSnapshot, track: str, name: str, progress: Progress | None = None) -> Edit:
    """Its label files are renamed with it, unless it is the first, whose files never name it."""
    snapshot, old = labels.snapshot, labels.snapshot.track(track)
    _check_name(snapshot, name := name.strip(), old)
    new = replace(old, name=name)
    if old.key != FIRST:
        others = replace(snapshot.project, tracks=tuple(each for each in snapshot.tracks if each is not old))
        key = others.new_track(name, _keys_of_strays(snapshot)).key
        new = new if key.casefold() == old.key.casefold() else replace(new, key=key)
    tracks = tuple(new if each is old else each for each in snapshot.tracks)
    if new.key == old.key:
        return Edit(tracks=tracks)
    moves = _moved(snapshot, {new.key: old.key, old.key: None}, None, progress)
    return replace(moves, tracks=tracks, swapped_histories=((old.key, new.key),))


def delete_track(labels: HasSnapshot, track: str, progress: Progress | None = None) -> Edit:
    """With all its instances. If it is the first, the second takes its place."""
    snapshot, gone = labels.snapshot, labels.snapshot.track(track)
    tracks = tuple(each for each in snapshot.tracks if each is not gone)
    if gone.key != FIRST or not tracks:
        return replace(_moved(snapshot, {gone.key: None}, None, progress), tracks=tracks or (Track(),))
    second, *rest = tracks
    moves = _moved(snapshot, {FIRST: second.key, second.key: None}, None, progress)
    return replace(moves, tracks=(replace(second, key=FIRST), *rest), swapped_histories=((FIRST, second.key),))


def delete_instance(labels: HasSnapshot, key: Key) -> Edit:
    """Its label, draft, proposal and pins."""
    return _moved(labels.snapshot, {key.track: None}, [key.frame], None)


def swap_tracks(
    labels: HasSnapshot, one: str, other: str, frames: Iterable[int], progress: Progress | None = None
) -> Edit:
    """On these frames, each track gets all that the other had. Where one has nothing, that moves the other to it."""
    first, second = (labels.snapshot.track(word).key for word in (one, other))
    return _moved(labels.snapshot, {first: second, second: first}, frames, progress)


def _check_name(snapshot: Snapshot, name: str, track: Track | None) -> None:
    if not name:
        raise ShapeError("A track needs a name.")
    if snapshot.project.find_track(name) not in (None, track):
        raise ShapeError(f"There is a track called {name} already.")


def _keys_of_strays(snapshot: Snapshot) -> set[str]:
    """A track must not take up copies such as `a.old.asf` when the set is next opened."""
    return {split_track(name[:-4])[1] for name in snapshot.files.strays}


def _moved(
    snapshot: Snapshot, sources: Mapping[str, str | None], frames: Iterable[int] | None, progress: Progress | None
) -> Edit:
    """Each track gets what its source holds, on these frames or on all. A source of None leaves it empty."""
    held = {key.frame for key in (*snapshot.work, *snapshot.files.by_key) if key.track in sources}
    for track in sources.keys() & snapshot.summaries.keys():
        held.update(np.flatnonzero(snapshot.summaries[track].proposals["generation"]).tolist())
    chosen = sorted(held if frames is None else held.intersection(frames))
    drafts, pins, reviews, packed, files = {}, {}, {}, {}, {}
    for index in (progress or Progress()).over(chosen, "Moving instances"):
        for track, source in sources.items():
            key, origin = Key(index, track), None if source is None else Key(index, source)
            work = snapshot.work.get(origin, NO_WORK) if origin else NO_WORK
            review = snapshot.review(origin) if origin else Review()
            if work is not NO_WORK or key in snapshot.work or review != snapshot.review(key):
                drafts[key], pins[key], reviews[key] = work.draft, work.pins, review
            packed[key] = snapshot.stored_proposals.get(origin) if origin else None
            if replacement := _moved_file(snapshot, key, snapshot.files.by_key.get(origin) if origin else None):
                files[replacement.new.name] = replacement
    return Edit(drafts=drafts, pins=pins, reviews=reviews, packed=packed, files=files)


def _moved_file(snapshot: Snapshot, key: Key, source: LabelFile | None) -> Replacement | None:
    if source and source.unreadable:
        raise StorageError(snapshot.files.folder, f"{source.unreadable} So it cannot change its track.")
    if source is None or source.content is None:
        old = snapshot.files.by_key.get(key)
        return Replacement(old, LabelFile(old.name, key)) if old and old.content is not None else None
    old = snapshot.files.of(key)
    if shape := source.shape(snapshot.frames, snapshot.project):
        return Replacement(old, snapshot.files.holding(key, shape, snapshot.note(key, shape)))
    return Replacement(old, LabelFile.of(old.name, key, source.content))
