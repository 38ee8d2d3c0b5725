"""Giving imported shapes the set's scheme. Points go by their names, and by their places only where they have none."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from aamcore.formats import Unmatched, plain, point_names
from aamcore.labelset.exchange.options import NameLists
from aamcore.labelset.snapshot import Snapshot
from aamcore.shapes import MOST_POINTS, Landmark, LandmarkPath, Scheme, Shape

OTHER_NAMES = "the points have other names than the set's"

_SEPARATORS = re.compile(r"[\s_.-]+")


class Conformer:
    """`renames` gives the set's name for what the import calls a point. `remarks` is added to."""

    def __init__(
        self, snapshot: Snapshot, shapes: Iterable[Shape], renames: Mapping[str, str], remarks: dict[str, None]
    ) -> None:
        self._renames, self._remarks = renames, remarks
        self._orders: dict[int, list[int] | str | None] = {}
        self._unknown, self._spare = dict[str, None](), dict[str, None]()
        self._numbers: dict[Scheme, int] = {}
        self._by_id: dict[int, tuple[Scheme, int]] = {}
        counts = Counter(self._number(shape.scheme) for shape in shapes)
        schemes = list(self._numbers)
        self.scheme = self._scheme_after(snapshot, self._joined([schemes[at] for at, _ in counts.most_common()]))
        """The set keeps its own, and takes from the import only what it lacks."""

    @property
    def unmatched(self) -> NameLists:
        return NameLists(list(self._unknown), list(self._spare))

    def conformed(self, shape: Shape) -> Shape | None:
        """In `scheme`. None if it has other points and no names to tell which. Other names raise `Unmatched`."""
        if (number := self._number(shape.scheme)) not in self._orders:
            try:
                self._orders[number] = self._order(shape.scheme, self.scheme or Scheme())
            except Unmatched as cause:
                self._orders[number] = str(cause)
        if isinstance(order := self._orders[number], str):
            raise Unmatched(order)
        return None if order is None or self.scheme is None else shape.take(order, self.scheme)

    def _number(self, scheme: Scheme) -> int:
        """The same for equal schemes. Hashing one is slow, and most shapes share theirs, so it is done once."""
        if id(scheme) not in self._by_id:
            self._by_id[id(scheme)] = scheme, self._numbers.setdefault(scheme, len(self._numbers))
        return self._by_id[id(scheme)][1]

    def _names(self, scheme: Scheme, renamed: bool) -> dict[str, int]:
        """Each point by its name, in a spelling that ignores case and separators unless they tell points apart."""
        names = [plain(self._renames.get(name, name) if renamed else name) for name in point_names(scheme)]
        keys = [_SEPARATORS.sub("", name).casefold() for name in names]
        counts = Counter(keys)
        return {key if counts[key] == 1 else name: at for at, (key, name) in enumerate(zip(keys, names, strict=True))}

    def _joined(self, schemes: list[Scheme]) -> Scheme | None:
        """The commonest, with the loose points that its like have besides, as when a body part was added late."""
        if not schemes or len(schemes[0].segments) or not any(point.name for point in schemes[0].landmarks):
            return next(iter(schemes), None)
        joined, known = schemes[0], set(self._names(schemes[0], True))
        for other in sorted(schemes[1:], key=lambda scheme: -scheme.size):
            names = self._names(other, True)
            is_named = all(point.name for point in other.landmarks)
            if not is_named or len(other.segments) or names.keys() <= known or len(known | set(names)) > MOST_POINTS:
                continue
            if known <= names.keys():
                joined, known = other, set(names)
            elif (other.size < joined.size and 2 * len(known & set(names)) >= other.size) or _are_subsets(schemes):
                added = tuple(other.landmarks[at] for name, at in names.items() if name not in known)
                paths = joined.paths + (LandmarkPath(1),) * len(added)
                joined, known = replace(joined, paths=paths, landmarks=joined.landmarks + added), known | set(names)
        return joined

    def _scheme_after(self, snapshot: Snapshot, theirs: Scheme | None) -> Scheme | None:
        ours = snapshot.scheme
        if theirs is None:
            return ours
        names = [self._renames.get(point.name, point.name) for point in theirs.landmarks]
        names = ["" if name == str(index) else name for index, name in enumerate(names)]
        is_unused = not any(summary.status.any() for summary in snapshot.summaries.values())
        if ours is None or (ours.size != theirs.size and is_unused and not has_words(ours)):
            return replace(theirs, landmarks=tuple(map(_named, theirs.landmarks, names)))
        if ours.size == theirs.size and not any(point.name for point in ours.landmarks) and not self._renames:
            order = _by_number(names)
            ours = replace(ours, landmarks=tuple(map(_named, ours.landmarks, (names[at] for at in order))))
        try:
            places = {source: place for place, source in enumerate(self._order(theirs, ours) or ()) if source >= 0}
        except Unmatched:
            return ours

        def carried(pairs: Iterable[Iterable[int]]) -> tuple[tuple[int, int], ...]:
            return tuple((places[one], places[other]) for one, other in pairs if one in places and other in places)

        edges = carried(theirs.edges if len(ours.segments) else theirs.lines.tolist())
        if ours.edges and not set(map(frozenset, edges)) <= set(map(frozenset, ours.lines.tolist())):
            self._remarks["The set keeps its own skeleton, which lacks some edges of the import's."] = None
        return replace(ours, edges=ours.edges or edges, mirror_pairs=ours.mirror_pairs or carried(theirs.mirror_pairs))

    def _order(self, theirs: Scheme, ours: Scheme) -> list[int] | None:
        """For each point of ours, its index among theirs or -1. None if they are other points."""
        their_names, our_names = self._names(theirs, True), self._names(ours, False)
        if len(their_names) < theirs.size:
            raise Unmatched("two points have been given the same name")
        unknown = [at for name, at in their_names.items() if name not in our_names]
        spare = [at for name, at in our_names.items() if name not in their_names]
        is_named = any(point.name for point in theirs.landmarks) or bool(self._renames.keys() & point_names(theirs))
        # Numbers from 1 are not the indices of points that have no names.
        is_shifted = "0" in our_names and "0" not in their_names and not has_words(theirs) and not self._renames
        if is_named and not unknown and not is_shifted:
            return [their_names.get(name, -1) for name in our_names]
        if not (has_words(theirs) and has_words(ours)):
            return _by_number(point_names(theirs)) if theirs.size == ours.size else None
        unknown_names = [point_names(theirs)[at] for at in unknown]
        if spare:
            self._unknown |= dict.fromkeys(unknown_names)
            self._spare |= dict.fromkeys(point_names(ours)[at] for at in spare)
            # With a rename among them, the user has seen the lists, and paired what they would.
            if not self._renames.keys() & point_names(theirs):
                raise Unmatched(OTHER_NAMES)
        self._remarks[f"Points that the set does not have are left out: {', '.join(unknown_names[:20])}."] = None
        return [their_names.get(name, -1) for name in our_names]


def _are_subsets(schemes: list[Scheme]) -> bool:
    """Where each file lists only the points that are placed, there are many schemes, and perhaps none with all."""
    names = [{point.name for point in scheme.landmarks} for scheme in schemes[:50]]
    return len(schemes) > 2 and all(names[0] & other for other in names)


def has_words(scheme: Scheme) -> bool:
    return any(point.name and not point.name.isdecimal() for point in scheme.landmarks)


def _by_number(names: list[str]) -> list[int]:
    """The points' own order, unless they are named by numbers."""
    is_numbered = all(name.isdecimal() for name in names)
    return sorted(range(len(names)), key=lambda at: names[at].zfill(20) if is_numbered else "")


def _named(landmark: Landmark, name: str) -> Landmark:
    return replace(landmark, name=name)
