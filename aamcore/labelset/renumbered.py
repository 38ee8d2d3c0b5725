"""Labels that release 0.1 made on a file whose frames it numbered otherwise than they are numbered today."""

from __future__ import annotations

from typing import NamedTuple

from aamcore.formats import frame_number_of, own_stems, parse_asf
from aamcore.labelset.edit import Edit, Replacement
from aamcore.labelset.instance import Key, Marks
from aamcore.labelset.label_file import LabelFile, conformed, renumbering_of
from aamcore.labelset.snapshot import HasSnapshot, Snapshot
from aamcore.media import natural_key, stem_of
from aamcore.support.errors import FileError


class Misnumbered(NamedTuple):
    file: LabelFile
    drawn_on: int | None
    """The index of the frame that release 0.1 showed for it, where that can be known."""


def misnumbered(labels: HasSnapshot) -> list[Misnumbered]:
    """With those whose number is now past the file's end, and which are therefore strays."""
    snapshot, found = labels.snapshot, []
    frames, files = snapshot.frames, snapshot.files
    hosts = {name: host for host in files.matcher.hosts for name in (host, stem_of(host))} if files.strays else {}
    for file in files.by_name.values():
        if not (file.is_label and file.header.version == 1) or (number := frame_number_of(file.name)) is None:
            continue
        if file.key:
            first = file.key.frame - number if file.misnumbering(frames) else None
        else:
            host = next((hosts[stem] for stem in own_stems(file.name[:-4]) if stem in hosts), "")
            span = snapshot.names.frames_of(host)
            first = span.start if 1 < len(span) <= number else None
        if first is not None and (renumbering := renumbering_of(frames, first)):
            today = renumbering.number_today(number)
            found.append(Misnumbered(file, None if today is None else first + today))
    return sorted(found, key=lambda each: natural_key(each.file.name))


def move_to_their_pictures(labels: HasSnapshot) -> Edit:
    """Each label goes to the frame that it was drawn on, if that is known and no other label stays on it."""
    snapshot = labels.snapshot
    moves = {each.drawn_on: each.file for each in reversed(misnumbered(snapshot)) if each.drawn_on is not None}
    shapes = {}
    for index, file in moves.items():
        try:
            shapes[index] = parse_asf(file.content or b"", file.name).shape(snapshot.frames.size(index))
        except FileError:
            continue
    while blocked := _occupied(snapshot, {index: moves[index] for index in shapes}):
        shapes = {index: shape for index, shape in shapes.items() if index not in blocked}
    files = [moves[index] for index in shapes]
    marks = {index: snapshot.marks(key.frame) for index in shapes if (key := moves[index].key)}
    return Edit(
        labels={file.key.frame: None for file in files if file.key}
        | {index: conformed(shape, moves[index].header.note, snapshot.project) for index, shape in shapes.items()},
        marks={file.key.frame: Marks() for file in files if file.key} | marks,
        files={file.name: Replacement(file, LabelFile(file.name)) for file in files if not file.key},
    )


def _occupied(snapshot: Snapshot, moves: dict[int, LabelFile]) -> set[int]:
    leaving = {file.name for file in moves.values()}
    holders = {index: snapshot.files.by_key.get(Key(index)) for index in moves}
    return {index for index, holder in holders.items() if holder and holder.is_label and holder.name not in leaving}
