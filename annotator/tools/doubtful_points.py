"""The points of a proposal that the model doubts or judges absent, and the commands that deal with them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from aamcore.labelset import Edit, Instance, Key, Status, count_correction
from aamcore.shapes import PointState, Shape, completed
from aamcore.support.wording import counted
from annotator.document import Document, edits

_LEAST_BELIEVED, _LEAST_BELIEVED_SHARE = 3, 0.2


def is_on_its_object(instance: Instance) -> bool:
    """A shape can be marked as lost for a pose that no label shows, while its firm points are where they belong."""
    if instance.status is not Status.LOST:
        return True
    from aamcore.tracking import DOUBTFUL_SCORE

    scores = instance.shape.scores
    believed = 0 if scores is None else np.count_nonzero(scores[instance.shape.present] >= DOUBTFUL_SCORE)
    return int(believed) >= max(_LEAST_BELIEVED, _LEAST_BELIEVED_SHARE * instance.shape.scheme.size)


def least_sure_first(instance: Instance) -> list[int]:
    """The points that have a score, and that no person has placed."""
    shape = instance.shape
    if shape.scores is None or instance.status in (Status.DRAFT, Status.LABELLED) or not is_on_its_object(instance):
        return []
    free = shape.placed
    free[list(instance.pins)] = False
    order = np.argsort(shape.scores, kind="stable")
    return list(order[free[order]].tolist())


def doubtful_points(instance: Instance) -> list[int]:
    """Those that more likely than not need a drag, worst first."""
    if not (order := least_sure_first(instance)) or instance.shape.scores is None:
        return []
    from aamcore.tracking import DOUBTFUL_SCORE

    return order[: np.count_nonzero(instance.shape.scores[order] < DOUBTFUL_SCORE)]


def absent_points(instance: Instance) -> list[int]:
    """The missing points of a proposal for which the model has a place."""
    guess = instance.proposal.guess if instance.proposal and instance.status.is_proposal else None
    if guess is None:
        return []
    return list(np.flatnonzero(~instance.shape.present & np.isfinite(guess).all(axis=1)).tolist())


class DoubtCommands:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._visited: tuple[Key, tuple[int, ...]] | None = None
        self._not_there: dict[tuple[int, int], set[int]] = {}
        """By frame and by the track's place, since its key changes with its name."""
        for signal in document.renumbered, document.undone:
            signal.connect(lambda *_: self._not_there.clear())

    def not_there(self, key: Key) -> set[int]:
        """The points that the person has marked as missing, which a draft cannot tell from those still to be placed."""
        place = list(self._document.snapshot.track_summaries).index(key.track)
        return self._not_there.setdefault((key.frame, place), set())

    def next_doubtful(self) -> None:
        """Select the frame's worst point, then the next, then the absent ones. With no doubts, go through all."""
        document = self._document

        def ranked(points_of: Callable[[Instance], list[int]]) -> list[tuple[float, str, int]]:
            scored = ((each, point) for each in document.instances for point in points_of(each))
            return sorted((0 if e.shape.scores is None else e.shape.scores[p], e.track, p) for e, p in scored)

        doubtful, absent = ranked(doubtful_points), ranked(absent_points)
        if not (order := doubtful + absent or ranked(least_sure_first)):
            document.say("No point here has a score: only the model's proposals do.")
            return
        places: list[tuple[Key, tuple[int, ...]]] = [
            (Key(document.index, track), (point,)) for _, track, point in order
        ]
        goes_on = self._visited == (document.key, document.selection) and self._visited in places
        place = (places.index((document.key, document.selection)) + 1) % len(order) if goes_on else 0
        score, track, point = order[place]
        document.go_to(document.index, track)
        document.select([point])
        self._visited = places[place]
        name = f"Point {document.snapshot.instance(document.key).shape.scheme.point_name(point)}"
        if order[place] in absent:
            document.say(f"{name} is proposed as absent.")
        else:
            rank = f"Doubt {place + 1} of {len(doubtful)}" if doubtful else "No point is in doubt"
            document.say(f"{rank}. {name}: {score:.0%} likely to be right.")

    def bring_back(self) -> None:
        """Put the selected missing points, or else all of them, where the model would have them."""
        document = self._document
        document.finish_gesture()
        if (shown := document.shown) is None:
            return
        shape, missing = shown.shape, np.flatnonzero(~shown.shape.present).tolist()
        chosen = [point for point in document.selection if point in missing] or missing
        if shown.proposal and shown.proposal.guess is not None and set(chosen) <= set(absent_points(shown)):
            guess = shown.proposal.guess
        elif document.model and document.snapshot.conforms(shape) and shape.present.sum() > 1:
            guess = completed(shape, document.model.mean)
        else:
            document.say("The model has no guess yet. Select the point, and click where it belongs.")
            return
        points = np.array(shape.points)
        points[chosen] = guess[chosen]
        # On a label the guess must not teach the model before someone has confirmed it.
        state = PointState.PLACED if shown.status.is_proposal else PointState.ESTIMATED
        text = f"Bring back {counted(len(chosen), 'point')}"
        if chosen and self._set(shown, shape.with_points(points).with_state(chosen, state), text):
            document.select(chosen[:1])

    def mark_missing(self) -> None:
        document = self._document
        document.finish_gesture()
        self.not_there(document.key).update(document.selection)
        if (shown := document.shown) and shown.shape.present[list(document.selection)].any():
            self._set(shown, shown.shape.with_state(document.selection, PointState.MISSING), "Mark as missing")

    def _set(self, shown: Instance, shape: Shape, text: str) -> bool:
        """A proposal keeps its scores and guesses, since none of its other points has moved."""
        document, key = self._document, self._document.key
        if not (shown.proposal and shown.status.is_proposal):
            return edits.set_shape(document, shape, text)
        before, guess = shown.shape, shown.proposal.guess
        guess = before.points if guess is None else np.where(before.present[:, None], before.points, guess)
        edit = Edit(
            proposals={key: replace(shown.proposal, shape=shape, guess=guess, provisional=False)},
            pins={key: {point: at for point, at in shown.pins.items() if shape.present[point]}},
        )
        return document.apply(count_correction(document.snapshot, key, edit), text, at=key)
