"""What a person has decided for a whole study: its scheme, its tracks and its settings."""

from __future__ import annotations

import re
import secrets
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from aamcore.formats import is_track_key
from aamcore.labelset.instance import FIRST
from aamcore.shapes import Scheme, SchemeChange, Shape
from aamcore.support.errors import ShapeError

GROUP_BY, PERSON = "group_by", "person"
"""The setting that names the attribute whose groups stay together in held-out folds, and its default."""
MODEL_SETTINGS, BASE_MODEL = "model_settings", "base_model"
"""The settings that say how the model is trained, and which file beside the project it extends."""
REPEAT = "repeat"
"""The setting of a blind second labelling: where the images are, and which frames are to be labelled again."""

MOST_TRACKS = 1000
_LONGEST_KEY = 40


@dataclass(frozen=True)
class Track:
    """One object through all the frames."""

    key: str = FIRST
    """Its part of a label file's name."""
    name: str = ""
    colour: str = ""
    """`#rrggbb`, or empty for the theme's choice."""

    @property
    def title(self) -> str:
        """Never empty."""
        return self.name or self.key or "object 1"


@dataclass(frozen=True)
class Project:
    scheme: Scheme | None = None
    """None until there is a label, or a scheme is chosen."""
    point_ids: tuple[int, ...] = ()
    """Each point keeps its id when points are added, removed or reordered."""
    tracks: tuple[Track, ...] = (Track(),)
    settings: Mapping[str, Any] = field(default_factory=dict)
    """By name, anything that JSON holds."""

    def __post_init__(self) -> None:
        if len(set(self.point_ids)) != len(self.point_ids) or len(self.point_ids) != (self.scheme or Scheme()).size:
            raise ShapeError("Each point of a scheme needs an id of its own.")
        keys = [track.key for track in self.tracks]
        if keys[:1] != [FIRST] or not all(map(is_track_key, keys[1:])) or len(set(map(folded, keys))) < len(keys):
            raise ShapeError("Each track but the first needs its own part of a file name, which starts with a letter.")
        if len(keys) > MOST_TRACKS:
            raise ShapeError(f"A set can have {MOST_TRACKS:,} tracks.")

    def find_track(self, word: str) -> Track | None:
        """The track that has this key or name, whatever the letter case."""
        wanted = folded(word)
        by_key = (track for track in self.tracks if folded(track.key) == wanted)
        return next(by_key, None) or next((track for track in self.tracks if folded(track.title) == wanted), None)

    def new_track(self, name: str, taken: Iterable[str] = ()) -> Track:
        """A track to add, with a key that is made from its name, and is neither a track's nor `taken`."""
        used = {folded(key) for key in (*taken, *(track.key for track in self.tracks), key_for(self.tracks[0].title))}
        key = base = key_for(name)
        for number in range(2, len(used) + 2):
            key = f"{base}-{number}" if folded(key) in used else key
        return Track(key, name)

    def with_tracks(self, keys: Iterable[str], others: Iterable[Project] = ()) -> Project:
        """With a track for each of these keys that has none: as one of the `others` has it, or else named so."""
        known = {folded(track.key) for track in self.tracks}
        named = {track.key: track for other in others for track in other.tracks}
        new = [
            named.get(key, Track(key, key))
            for plain, key in {folded(key): key for key in keys}.items()
            if plain not in known
        ]
        return replace(self, tracks=(*self.tracks, *new)) if new else self

    def renumbered(self, shape: Shape, point_ids: Sequence[int]) -> Shape:
        """A shape whose points have these ids, in this scheme's order. The same shape where the ids say nothing."""
        if self.scheme is None or point_ids == self.point_ids or len(point_ids) != shape.scheme.size:
            return shape
        places = {point_id: place for place, point_id in enumerate(point_ids)}
        sources = [places.get(point_id, -1) for point_id in self.point_ids]
        return shape.take(sources, self.scheme) if max(sources, default=-1) >= 0 else shape


class Generation(NamedTuple):
    """One of the numberings that a set's points have had. A proposal is converted from its own when it is read.

    That is why a change of scheme costs the same however many proposals there are.
    """

    number: int
    """Random, so that it is not mistaken for one that was undone."""
    point_ids: tuple[int, ...]
    change: SchemeChange | None = None
    """How it came from the one before."""

    @classmethod
    def new(cls, point_ids: tuple[int, ...], change: SchemeChange | None = None) -> Generation:
        return cls(1 + secrets.randbits(62), point_ids, change)

    def followed_by(self, change: SchemeChange) -> Generation:
        fresh = iter(new_point_ids(len(change.added)))
        return self.new(
            tuple(next(fresh) if source < 0 else self.point_ids[source] for source in change.sources), change
        )


def changes_since(generations: Sequence[Generation], number: object) -> list[SchemeChange] | None:
    """None if that generation was undone or replaced."""
    for place, generation in enumerate(generations):
        if generation.number == number:
            return [later.change for later in generations[place + 1 :] if later.change]
    return None


def new_point_ids(count: int) -> tuple[int, ...]:
    """Consecutive, so that a header names them in a few bytes. The start is random, so that studies share none."""
    start = 10**9 + secrets.randbelow(8 * 10**9)
    return tuple(range(start, start + count))


def key_for(name: str) -> str:
    """A track's name as part of a file name."""
    key = re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFC", name)).strip("_")[:_LONGEST_KEY]
    return key if is_track_key(key) else f"track_{key}".rstrip("_")


def folded(word: str) -> str:
    """As file systems compare names."""
    return unicodedata.normalize("NFC", word).casefold()
