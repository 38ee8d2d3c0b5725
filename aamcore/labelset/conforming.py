"""Giving imported shapes the set's scheme, by their points' names where they have them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from aamcore.formats import Unmatched, plain, point_names
from aamcore.labelset.instance import Proposal
from aamcore.labelset.left_out import LeftOut
from aamcore.labelset.snapshot import Snapshot
from aamcore.shapes import Scheme, Shape


def scheme_after(labels: Snapshot, shapes: Mapping[int, Shape]) -> Scheme | None:
    """The set keeps its scheme, and takes from the import only what it lacks."""
    distinct = {id(shape.scheme): shape.scheme for shape in shapes.values()}  # hashing each one would be slow
    counts = Counter[Scheme]()
    for key, count in Counter(id(shape.scheme) for shape in shapes.values()).items():
        counts[distinct[key]] += count
    usual, ours = counts.most_common(1)[0][0] if counts else None, labels.scheme
    if (
        ours
        and usual
        and ours.size != usual.size
        and not any(each.status.any() for each in labels.track_summaries.values())
    ):
        return usual  # left over from labels that have all been deleted
    if ours and usual and ours.size == usual.size and not any(landmark.name for landmark in ours.landmarks):
        named = zip(ours.landmarks, usual.landmarks, strict=True)
        return replace(ours, landmarks=tuple(replace(own, name=other.name) for own, other in named))
    return ours or usual


def conformed(
    labels: Snapshot, shapes: Mapping[int, Shape], scheme: Scheme | None, left_out: LeftOut, as_is: bool
) -> tuple[dict[int, Shape], dict[int, Proposal], int]:
    """(labels, proposals, how many labels stay odd), with the set's scheme wherever their points are the set's."""
    new_labels, new_proposals, odd = {}, {}, 0
    schemes = {id(shape.scheme): shape.scheme for shape in shapes.values()}
    order_of = cache(lambda key: _order(schemes[key], scheme or Scheme(), as_is))
    for index, shape in shapes.items():
        try:
            order = order_of(id(shape.scheme))
            if order is None and shape.origin.is_machine_output:
                raise Unmatched("a proposal must have the points of the set")
        except Unmatched as cause:
            left_out[str(cause)].append(labels.frames.name(index))
            continue
        if order is None or scheme is None:
            odd += 1
        elif not as_is:
            points = np.vstack([shape.points, [np.nan, np.nan]])[order]
            shape = Shape(points, scheme, np.append(shape.states, 0)[order], shape.origin, shape.confidence)
        if shape.origin.is_machine_output:
            new_proposals[index] = Proposal(shape)
        else:
            new_labels[index] = shape
    return new_labels, new_proposals, odd


def _order(theirs: Scheme, ours: Scheme, as_is: bool) -> list[int] | None:
    """For each point of ours, its index among theirs or -1. None if they are other points."""
    if as_is:
        return list(range(ours.size)) if theirs.layout == ours.layout else None
    their_names, our_names = (
        {plain(name).casefold(): index for index, name in enumerate(point_names(scheme))} for scheme in (theirs, ours)
    )
    named = any(landmark.name for landmark in theirs.landmarks) and len(our_names) == ours.size
    if named and len(their_names) == theirs.size and their_names.keys() <= our_names.keys():
        return [their_names.get(name, -1) for name in our_names]
    if theirs.size != ours.size:
        return None
    if named and any(
        our_names.get(name, index) != index for name, index in their_names.items() if not name.isdecimal()
    ):
        raise Unmatched("some points have the set's names but in another order, and the rest have other names")
    return list(range(ours.size))
