"""Make a frame a node of the graph: link it, place its points, and keep it if the object is recognised."""

from __future__ import annotations

import numpy as np

from aamcore.fitting import Fit
from aamcore.geometry import Similarity
from aamcore.support.arrays import Floats, Image, Points
from aamcore.tracking.clip_inputs import TrackInputs
from aamcore.tracking.graph import Graph
from aamcore.tracking.identity import is_taken
from aamcore.tracking.links import FlowLink, Node
from aamcore.tracking.occlusion import OcclusionDetector
from aamcore.tracking.pass_state import FASTEST, PassState, Visit, is_near
from aamcore.tracking.roi import DIAGONAL, Roi
from aamcore.tracking.smoothing import FlowStep

_LINKS_A_NODE = 4
_LINKS_A_FRAME = 0.8
WITNESS_AGE = 4

# How firmly a point is held, as a variance: placed; occluded or estimated; missing; fitted by the model alone.
_SPREADS = DIAGONAL * np.array([0.002, 0.02, 0.2, 0.03])
_LABEL_VARIANCE, _GUESS_VARIANCE, _MISSING_VARIANCE, _FIT_VARIANCE = _SPREADS**2

# Health: under the first a frame is not worth more links, and it takes more to find an object than to keep it.
_HOPELESS, KEPT, FOUND_AGAIN, UNDOUBTED = 0.002, 0.5, 0.8, 0.95
_STRANGE, _STRANGE_IF_UNDOUBTED = 0.45, 0.58
"""The unlikeness to every known frame at which a lost object is not taken up."""
_UNSEEN = 0.3
"""The `seen` of a point that is occluded in its label, or past the frame's edge."""
_PARTLY_SEEN = 0.25
_MOSTLY_WITHIN = 0.6


class NodeEntry:
    def __init__(self, inputs: TrackInputs, graph: Graph) -> None:
        self._inputs, self._graph, self._cropper = inputs, graph, graph.cropper
        self.occlusion = OcclusionDetector(graph.cropper.template)
        self._credit = 0.0
        """Links that may still be made. It grows with each frame, so the work for a frame is bounded."""

    def count_frame(self) -> None:
        self._credit = min(self._credit + _LINKS_A_FRAME, 4 * _LINKS_A_NODE)

    @property
    def has_credit(self) -> bool:
        """For all the links of a node."""
        return self._credit >= _LINKS_A_NODE

    def keyframe(self, index: int, image: Image) -> Node:
        """The keyframe's node, which is added to the graph if it is not there."""
        if known := self._graph.node_at(index):
            return known
        shape, points = self._inputs.keyframes[index], self._inputs.points(index)
        view = self._cropper.view(image, points)
        variance = np.where(shape.placed, _LABEL_VARIANCE, np.where(shape.present, _GUESS_VARIANCE, _MISSING_VARIANCE))
        node = self.node(index, view, view.placement(points), variance)
        node.is_keyframe, node.anchor_variance, node.seen = True, variance.copy(), np.where(shape.placed, 1.0, _UNSEEN)
        self._graph.add(node, [])
        return node

    def adopt(self, trace: PassState, index: int, view: Roi, found: Fit) -> Visit:
        """Begin again from the model's fit, which stands in for a keyframe."""
        variance = np.full(len(found.points), _FIT_VARIANCE)
        node = self.node(index, view, view.placement(found.points), variance)
        node.is_keyframe, node.anchor_variance = not self._inputs.keyframes, variance.copy()
        trace.checked = index
        return self.enter(trace, node, self.links(node, None), 1.0, None)

    def attempt(
        self, trace: PassState, node: Node, link: FlowLink | None, needed: float, motion: Points | None
    ) -> Visit | None:
        """Place the node by all its links, and keep it if the object is recognised there."""
        links = self.links(node, link)
        health = self._place(node, links)
        if _HOPELESS < health < needed:  # credit may have been short, and a frame is not lost to save time
            links += self._more_links(node, links, _LINKS_A_NODE + 1)
            health = self._place(node, links)
        strange = _STRANGE_IF_UNDOUBTED if health > UNDOUBTED else _STRANGE
        if needed == FOUND_AGAIN and min(each.unlikeness for each in links) > strange:
            health = 0  # among all the places that are tried, some will match here and there by chance
        if is_taken(node.in_frame, trace.taken):
            return None
        if health >= needed:
            return self.enter(trace, node, links, health, motion)
        if trace.node and is_near(node.in_frame, trace.points, FASTEST) and node.seen.mean() > _PARTLY_SEEN:
            rigid = Similarity.between(trace.node.in_frame, node.in_frame, node.seen**2)(trace.node.in_frame)
            trace.is_covered = True
            trace.points = rigid + node.seen[:, None] * (node.in_frame - rigid)
        return None

    def _place(self, node: Node, links: list[FlowLink]) -> float:
        """Put the node's points where its links agree, note which are seen, and give its health."""
        carried, added = (np.array(column) for column in zip(*map(self._graph.carry, links), strict=True))
        variances = added + [each.source.variance for each in links]
        weights = 1 / (variances * added)
        node.points = (weights[..., None] * carried).sum(axis=0) / weights.sum(axis=0)[:, None]
        node.variance = variances.min(axis=0)

        # Something that slides in front looks much as it did a frame ago, so only older frames can vouch.
        older = [e for e in links if e.source.is_keyframe or abs(e.source.index - node.index) >= WITNESS_AGE] or links
        within = node.view.within_frame(node.points)
        similarity = np.max([each.recognition * each.source.seen for each in older], axis=0) * within
        evidence = np.max([each.source.seen for each in older], axis=0)
        if within.mean() > _MOSTLY_WITHIN:  # a part that is past the frame's edge does not make the object lost
            evidence *= within
        health, seen = self.occlusion.judge(similarity, evidence)
        node.seen = seen * np.where(within, 1, _UNSEEN)
        return health

    def node(self, index: int, view: Roi, points: Points, variance: Floats) -> Node:
        free, seen = np.full(len(points), np.inf), np.ones(len(points))
        return Node(index, view, points, variance, self._cropper.thumbnails(view, points), points.copy(), free, seen)

    def links(self, node: Node, link: FlowLink | None) -> list[FlowLink]:
        count = int(np.clip(self._credit, 1, _LINKS_A_NODE))
        self._credit = max(self._credit - count - 0.5, 0)
        links = [self._graph.complete(link, node)] if link else []
        return links + self._more_links(node, links, count)

    def _more_links(self, node: Node, links: list[FlowLink], count: int) -> list[FlowLink]:
        linked = [link.source for link in links]
        others = [other for other in self._graph.similar_nodes(node, count) if other not in linked]
        return [self._graph.complete(self._graph.link(other, node.view), node) for other in others]

    def enter(self, trace: PassState, node: Node, links: list[FlowLink], health: float, motion: Points | None) -> Visit:
        for point, pin in self._inputs.pins.get(node.index, {}).items():
            node.points[point] = node.anchor[point] = node.view.placement(pin)
            node.variance[point] = node.anchor_variance[point] = _LABEL_VARIANCE
        for step in trace.since_node:
            step.onward = None if motion is None else (node, motion)
        node.health = health
        self._graph.add(node, links)
        trace.node, trace.points, trace.lost_for, trace.since_node = node, node.in_frame, 0, []
        return FlowStep(node.index, node, 0 * node.points, 0 * node.variance, health), node.view
