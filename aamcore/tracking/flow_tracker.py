"""Follow the object by flow from one frame to the next, and tie some of the frames into the graph."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from aamcore.geometry import Similarity
from aamcore.support.arrays import Image, Points
from aamcore.tracking.clip_inputs import TrackInputs
from aamcore.tracking.frame_source import is_blank
from aamcore.tracking.graph import Graph
from aamcore.tracking.identity import is_taken
from aamcore.tracking.links import Node
from aamcore.tracking.node_entry import KEPT, UNDOUBTED, NodeEntry
from aamcore.tracking.pass_state import ELSEWHERE, FASTEST, PassState, Visit, is_near
from aamcore.tracking.recovery import Recovery
from aamcore.tracking.roi import extent
from aamcore.tracking.smoothing import FlowStep

_LONGEST_GAP = 10
_CHANGE = 0.04
"""A frame becomes a node when it is this unlike the last, and there is credit for its links."""
_CLEARLY_BETTER = 0.1
_MOSTLY_SEEN = 0.75
_COURSE_RATE, _COASTING = 0.15, 0.95
"""The share of the course that a frame renews, and the share that is left after a lost one."""
_SPIN_RATE = 0.5


class FlowTracker:
    """Tracks the points by optical flow, and adds nodes to the graph."""

    def __init__(self, inputs: TrackInputs, graph: Graph, entry: NodeEntry) -> None:
        self._inputs, self._graph, self._cropper, self._entry = inputs, graph, graph.cropper, entry
        self._recovery = Recovery(inputs, graph, entry)

    def visit(self, trace: PassState, index: int, image: Image, taken: Sequence[Points]) -> Visit | None:
        """Take the trace on to the next frame. None if the object is lost there. It keeps off `taken` objects."""
        self._entry.count_frame()
        before, was_followed = trace.points, trace.node is not None and not trace.lost_for
        trace.is_covered, trace.taken = False, taken
        visited: Visit | None
        if is_blank(image):  # even a label says nothing of what the object looks like here
            visited = None
        elif index in self._inputs.keyframes:
            visited = self._meet(trace, self._entry.keyframe(index, image))
        elif trace.node is None or trace.lost_for:
            visited = self._recovery.search(trace, index, image)
        else:
            visited = self._follow(trace, trace.node, index, image)
            visited = visited or self._recovery.recognise(trace, index, image, trace.motion(before))
            visited = visited and self._recovery.checked(trace, visited, image)
        is_smooth = visited and was_followed and is_near(trace.points, before, FASTEST)
        turn = Similarity.between(before, trace.points).angle if is_smooth else 0
        trace.spin += _SPIN_RATE * (turn - trace.spin)
        trace.velocity = (trace.points - before).mean(axis=0) if is_smooth else np.zeros(2)
        trace.was_covered = visited is None and (trace.was_covered or trace.is_covered)
        if visited is None:
            trace.lost_for, trace.since_node = trace.lost_for + 1, []
            trace.course = _COASTING * trace.course
            trace.coasted = trace.coasted + trace.course - (trace.points - before).mean(axis=0)
        else:
            trace.picture, trace.coasted = image, np.zeros(2)
            trace.course = trace.course + _COURSE_RATE * (trace.velocity - trace.course)
        return visited

    def _meet(self, trace: PassState, keyframe: Node) -> Visit:
        link = None
        if trace.node and trace.node is not keyframe and not trace.lost_for:
            link = self._graph.link(trace.node, keyframe.view)
            is_same = is_near(trace.points + trace.velocity, keyframe.in_frame, ELSEWHERE)
            if not is_same or self._entry.occlusion.judge(link.similarity).health < KEPT:
                link = None  # the keyframe is the first of another shot, or the track was on a look-alike
        motion = keyframe.view.placement.inverse(self._graph.carry(link)[0]) - link.source.in_frame if link else None
        return self._entry.enter(trace, keyframe, self._entry.links(keyframe, link), 1.0, motion)

    def _follow(self, trace: PassState, base: Node, index: int, image: Image) -> Visit | None:
        view = self._cropper.view(image, trace.points + trace.velocity)
        link = self._graph.link(base, view)
        seen = self._entry.occlusion.judge(link.similarity).seen
        if seen.mean() < _MOSTLY_SEEN:  # it may have moved too far for the flow
            around = np.vstack([trace.points + side * extent(trace.points) for side in (-FASTEST, FASTEST)])
            guess = base.in_frame + self._cropper.find(image, base.view, around)
            sought = self._cropper.view(image, guess)
            second = self._graph.link(base, sought)
            is_better = second.similarity.mean() > link.similarity.mean() + _CLEARLY_BETTER
            if is_better and not self._recovery.is_another(trace, sought, guess):
                view, link = sought, second
        if abs(index - base.index) == 1:
            self._entry.occlusion.learn(link.similarity)
        points, added = self._graph.carry(link)
        motion = view.placement.inverse(points) - base.in_frame
        if is_taken(base.in_frame + motion, trace.taken):
            return None
        health = self._entry.occlusion.judge(link.similarity).health
        changed = 1 - link.similarity.mean() > _CHANGE and self._entry.has_credit
        if changed or health < UNDOUBTED or abs(index - base.index) >= _LONGEST_GAP or index in self._inputs.pins:
            node = self._entry.node(index, view, points, base.variance + added)
            return self._entry.attempt(trace, node, link, KEPT, motion)
        trace.points = base.in_frame + motion
        trace.since_node.append(FlowStep(index, base, motion, added, min(health, base.health)))
        return trace.since_node[-1], view
