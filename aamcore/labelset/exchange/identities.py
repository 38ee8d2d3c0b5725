"""Which track of the set each imported object is on. Names decide, and places only where there are no names."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from aamcore.labelset.exchange.left_out import LeftOut
from aamcore.labelset.exchange.options import LARGEST, Choice, ImportOptions, NameLists
from aamcore.labelset.exchange.placing import Placed
from aamcore.labelset.instance import FIRST, Key
from aamcore.labelset.project import MOST_TRACKS, Project, Track, folded, key_for
from aamcore.labelset.snapshot import Snapshot

Identity = str | int
"""An object's name, or else its place on its image, from 0."""
Objects = dict[tuple[int, Identity], Placed]
"""By frame and identity."""


@dataclass(frozen=True)
class Tracked:
    instances: dict[Key, Placed]
    project: Project
    """With the tracks that the import adds."""
    choices: list[str]
    """What there is to choose from, where an image has several objects: their names, or else their places."""
    unmatched: NameLists


def tracked(
    snapshot: Snapshot, placed: list[Placed], order: Iterable[str], options: ImportOptions, left_out: LeftOut
) -> Tracked:
    """`order` has the objects' names as the files list them."""
    objects = _identified(snapshot, placed, left_out)
    present = dict.fromkeys(identity for _, identity in objects)
    identities = list(dict.fromkeys([*(name for name in order if name in present), *present]))
    has_several = len(objects) > len({index for index, _ in objects})
    choices = [each if isinstance(each, str) else str(each + 1) for each in identities] if has_several else []
    if options.choice is not None:
        objects = _chosen(snapshot, objects, identities, options.choice, left_out)
        identities = list(dict.fromkeys(identity for _, identity in objects))
    keys, project, new = _tracks(snapshot, identities, options)
    instances: dict[Key, Placed] = {}
    for (index, identity), found in objects.items():
        if identity not in keys:
            left_out[f"a set can have {MOST_TRACKS:,} tracks"].append(snapshot.frames.name(index))
        elif instances.setdefault(Key(index, keys[identity]), found) is not found:
            left_out["another object of the import is on the same track"].append(snapshot.frames.name(index))
    spare = [track.title for track in snapshot.tracks if track.key not in keys.values()]
    return Tracked(instances, project, choices, NameLists(new if spare else [], spare))


def _identified(snapshot: Snapshot, placed: list[Placed], left_out: LeftOut) -> Objects:
    """One of each identity on a frame. A person's wins over a machine's."""
    by_file = defaultdict[tuple[int, str], list[Placed]](list)
    for found in sorted(placed, key=lambda found: found.shape.origin.is_machine_output):
        by_file[found.index, found.annotation.file].append(found)
    names = [[found.annotation.name for found in group] for group in by_file.values()]
    if not any(map(any, names)) and any(len(group) > 1 for group in names):
        kinds = [[found.annotation.category for found in group] for group in by_file.values()]
        names = kinds if all(all(row) and len(set(row)) == len(row) for row in kinds) else names
    counts = Counter(name for row in names for name in row if name)
    if len(counts) > 2 * max(map(len, names), default=0) and max(counts.values()) == 1:
        names = [[""] * len(row) for row in names]  # numbers of specimens, which follow nothing from image to image
    rivals = defaultdict[tuple[int, Identity], list[Placed]](list)
    for group, row in zip(by_file.values(), names, strict=True):
        places = count()
        for found, name in zip(group, row, strict=True):
            rivals[found.index, name or next(places)].append(found)
    objects = {}
    for (index, identity), (first, *others) in sorted(rivals.items(), key=lambda item: item[0][0]):
        if any(not other.shape.origin.is_machine_output and not _agree(first, other) for other in others):
            left_out["the import has different labels for one object"].append(snapshot.frames.name(index))
        else:
            objects[index, identity] = first
    return objects


def _agree(one: Placed, other: Placed) -> bool:
    first, second = one.shape.points, other.shape.points
    return first.shape == second.shape and np.allclose(first, second, 0, 0.01, equal_nan=True)


def _chosen(
    snapshot: Snapshot, objects: Objects, identities: list[Identity], choice: Choice, left_out: LeftOut
) -> Objects:
    """A number is a name where an object has that name, and otherwise a place among all the import's objects."""
    wanted = folded(str(choice))
    named = next((each for each in identities if isinstance(each, str) and folded(each) == wanted), None)
    by_place = named is None and isinstance(choice, int)
    chosen_identity = dict[Choice, Identity](enumerate(identities, 1)).get(choice) if by_place else named
    by_frame = defaultdict[int, dict[Identity, Placed]](dict)
    for (index, identity), found in objects.items():
        by_frame[index][identity] = found
    chosen: Objects = {}
    for index, on_frame in by_frame.items():
        if chosen_identity is not None:
            fitting = [chosen_identity] * (chosen_identity in on_frame)
        elif choice == LARGEST:
            fitting = [max(on_frame, key=lambda identity: _area(on_frame[identity]))]
        else:
            fitting = [each for each, found in on_frame.items() if folded(found.annotation.category) == wanted]
        for place, identity in enumerate(fitting):
            chosen[index, identity if isinstance(chosen_identity, str) else place] = on_frame[identity]
        name, cause = (
            snapshot.frames.name(index),
            "other objects on the same image" if fitting else f"there is no object {choice}",
        )
        for place, identity in enumerate(on_frame, 1):
            if identity not in fitting:
                left_out[cause].append(f"{name} #{place}")
    return chosen


def _area(found: Placed) -> float:
    return float(np.ptp(found.shape.points[found.shape.present], axis=0).prod())


def _tracks(
    snapshot: Snapshot, identities: list[Identity], options: ImportOptions
) -> tuple[dict[Identity, str], Project, list[str]]:
    """Each identity's track key, the project with those tracks, and the names that are new to it."""
    project, keys, new = snapshot.project, dict[Identity, str](), []
    first, names = project.tracks[0], [identity for identity in identities if isinstance(identity, str)]
    for name in names:
        ours = options.renames.get(name, name)
        if track := project.find_track(ours) or (first if folded(ours) == folded(key_for(first.title)) else None):
            keys[name] = track.key
    if len(identities) == len(project.tracks) == 1 and not first.name:  # one object, which needs no name
        return {identities[0]: FIRST}, project, []
    is_free = not (
        first.name or snapshot.summaries[FIRST].label_status.any() or 0 in identities or FIRST in keys.values()
    )
    for name in [name for name in names if name not in keys][: MOST_TRACKS - len(project.tracks)]:
        title = options.renames.get(name, name)
        track = Track(FIRST, title) if is_free else project.new_track(title)
        project = replace(project, tracks=(track, *project.tracks[1:]) if is_free else (*project.tracks, track))
        keys[name], is_free = track.key, False
        new.append(name)
    taken = set(keys.values())
    spare = [track.key for track in project.tracks if track.key not in taken]
    for place in sorted(identity for identity in identities if isinstance(identity, int)):
        if not spare and len(project.tracks) < MOST_TRACKS:
            titles = (f"object {number}" for number in count(len(project.tracks) + 1))
            track = project.new_track(next(title for title in titles if not project.find_track(title)))
            project, spare = replace(project, tracks=(*project.tracks, track)), [track.key]
        if spare:
            keys[place] = spare.pop(0)
    return keys, project, new
