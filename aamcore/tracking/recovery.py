"""Find the object where flow has lost it or slid off it, and keep off its look-alikes."""

from __future__ import annotations

import numpy as np

from aamcore.fitting import Fit, detect, fit
from aamcore.geometry import Similarity
from aamcore.support.arrays import Image, Points
from aamcore.tracking.clip_inputs import TrackInputs
from aamcore.tracking.graph import Graph
from aamcore.tracking.identity import is_taken, separation
from aamcore.tracking.node_entry import FOUND_AGAIN, WITNESS_AGE, NodeEntry
from aamcore.tracking.pass_state import ELSEWHERE, FASTEST, PassState, Visit, is_near
from aamcore.tracking.roi import Roi, extent, thumbnail_similarity

_PATIENCE = 32
"""After so many lost frames the object may have changed for good, and a model with `_SURE` confidence is believed."""
_SURE = 0.9
_EARLY_SEARCHES = 2, 5, 8, 12, 24
"""The lost frames on which the model looks for the object, before it does so only every `_PATIENCE` frames."""

_CHECK_EVERY, _ASTRAY = 6, 0.12
"""Frames between checks, and the separation from the heatmaps' object, in diagonals, at which flow is set right."""
_STILL = 0.03
"""Of the diagonal. Until some point has moved this far, the last check holds."""
_SHARPEST_TURN = 0.7
"""In radians a frame."""


class Recovery:
    def __init__(self, inputs: TrackInputs, graph: Graph, entry: NodeEntry) -> None:
        self._inputs, self._graph, self._cropper, self._entry = inputs, graph, graph.cropper, entry
        self._has_limbs = bool(inputs.run.loose.any())

    def checked(self, trace: PassState, visited: Visit, image: Image) -> Visit | None:
        """Flow can slide off a body with moving limbs and never know, so such a track is checked now and then."""
        index, clip = visited[0].index, self._inputs.clip
        if not self._has_limbs or trace.node is None or trace.node.index != index:
            return visited
        if abs(index - trace.checked) < _CHECK_EVERY or not (heatmaps := clip.heatmaps):
            return visited
        moved = np.inf if trace.checked_at is None else np.abs(trace.points - trace.checked_at).max()
        if moved < _STILL * extent(trace.points):
            return visited
        trace.checked, trace.checked_at = index, trace.points
        if (found := heatmaps.find_near(image, trace.points)) is None:
            return visited if heatmaps.shows(image, trace.points) else None
        if separation(found.points, trace.points) < _ASTRAY or is_taken(found.points, trace.taken):
            return visited
        return self._entry.adopt(trace, index, self._cropper.view(image, found.points), found)

    def search(self, trace: PassState, index: int, image: Image) -> Visit | None:
        """Look where the object was last, then for a picture that is known, and now and then with the model."""
        lost_for, known = trace.lost_for, [node for node in self._graph.nodes if node.is_keyframe or node is trace.node]
        guesses = [trace.points] if known and (lost_for < _PATIENCE or lost_for % 8 == 0) else []
        if guesses and not is_near(trace.expected, trace.points, ELSEWHERE / 2):
            guesses.insert(0, trace.expected)
        if known and lost_for % 4 == 1:
            like = known[-1 - lost_for // 4 % len(known)]
            guesses.append(like.in_frame + self._cropper.find(image, like.view))
        for guess in guesses:
            if visited := self._try_at(trace, index, image, guess):
                return visited
        if guesses and trace.node and (visited := self.recognise(trace, index, image, guesses[0])):
            return visited
        is_due = lost_for in _EARLY_SEARCHES or lost_for % (_PATIENCE // 2 if known else 4) == 0
        is_due &= not self._is_under_cover(trace)  # a search everywhere is slow
        if not (is_due or index in self._inputs.pins):
            return None
        candidates = self._candidates(trace, index, image)
        trace.had_choice = len(candidates) > 1
        for found in candidates:
            if known and (visited := self._try_at(trace, index, image, found.points)):
                return visited
            if self._inputs.keyframes and (visited := self.recognise(trace, index, image, found.points)):
                return visited
            view = self._cropper.view(image, found.points)
            is_sure = found.confidence > _SURE and not trace.is_covered  # a model is content with half an object
            is_sure = is_sure and not self.is_another(trace, view, found.points)
            if is_sure or index in self._inputs.pins or not trace.node:
                return self._entry.adopt(trace, index, view, found)
        return None

    def recognise(self, trace: PassState, index: int, image: Image, guess: Points) -> Visit | None:
        """Flow fails on an object that turns fast or moves its limbs, though it is plain to see."""
        found = self._inputs.clip.find_near(image, guess, is_close=trace.lost_for <= WITNESS_AGE)
        if found is None or not is_near(found.points, guess, FASTEST):
            return None
        if trace.lost_for and (visited := self._try_at(trace, index, image, found.points)):
            return visited  # flow from the frames that it resembles is more exact
        if self._is_under_cover(trace) and found.confidence < _SURE:
            return None  # weak features take a hand for the chin behind it
        if not trace.lost_for and abs(Similarity.between(guess, found.points).angle) > _SHARPEST_TURN:
            return None
        view = self._cropper.view(image, found.points)
        return None if self.is_another(trace, view, found.points) else self._entry.adopt(trace, index, view, found)

    def _is_under_cover(self, trace: PassState) -> bool:
        """Whether it was lately lost behind something, and likely still is. To flow, a limb's move looks so too."""
        return trace.was_covered and trace.lost_for < _PATIENCE and not self._has_limbs

    def _candidates(self, trace: PassState, index: int, image: Image) -> list[Fit]:
        """The objects that the model finds and no other track has, the likeliest to be this one first."""
        run, pins = self._inputs.run, self._inputs.pins.get(index)
        if not (model := run.model_if_any):
            return []
        start = None if trace.node else run.earlier(index).get(self._inputs.track)
        if pins or start is not None:
            found = fit(model, image, start, pins)
            if not found.lost:
                return [found]
        free = [found for found in detect(model, image) if not is_taken(found.points, trace.taken)]
        if trace.node:
            return sorted(free, key=lambda found: float(np.hypot(*(found.points - trace.expected).mean(axis=0))))
        if not free:
            trace.points = fit(model, image).points
        return free

    def _try_at(self, trace: PassState, index: int, image: Image, guess: Points) -> Visit | None:
        view = self._cropper.view(image, guess)
        node = self._entry.node(index, view, view.placement(guess), np.zeros(len(guess)))
        if self.is_another(trace, view, guess):
            return None
        link = self._graph.link(trace.node, view) if trace.node else None
        return self._entry.attempt(trace, node, link, FOUND_AGAIN, None)

    def is_another(self, trace: PassState, view: Roi, there: Points) -> bool:
        """Whether this is a look-alike: another track's, or one that was there while the object was somewhere else."""
        if is_taken(there, trace.taken) or (trace.lost_for and any(is_near(there, o, ELSEWHERE) for o in trace.taken)):
            return True
        if trace.node is None or trace.picture is None or is_near(there, trace.node.in_frame, ELSEWHERE):
            return False
        now, before = (
            self._cropper.thumbnails(each, each.placement(there))
            for each in (view, self._cropper.view(trace.picture, there))
        )
        scores = thumbnail_similarity(now[None], np.array([before, *(node.thumbnail for node in self._graph.nodes)]))
        return bool(scores.argmax() == 0)
