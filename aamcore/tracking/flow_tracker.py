"""Follow the object by flow from one frame to the next, and tie some of the frames into the graph."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from aamcore.fitting import Fit, detect, fit
from aamcore.geometry import Similarity
from aamcore.support.arrays import Floats, Image, Points
from aamcore.tracking.clip_inputs import TrackInputs
from aamcore.tracking.frame_source import is_blank
from aamcore.tracking.graph import Graph
from aamcore.tracking.identity import is_taken, separation
from aamcore.tracking.links import FlowLink, Node
from aamcore.tracking.occlusion import OcclusionDetector
from aamcore.tracking.roi import DIAGONAL, Roi, extent, thumbnail_similarity
from aamcore.tracking.smoothing import FlowStep

_LINKS_A_NODE = 4
_LINKS_A_FRAME = 0.8
_LONGEST_GAP = 10
_CHANGE = 0.04
"""A frame becomes a node when it is this unlike the last, and there is credit for its links."""
_WITNESS_AGE = 4

# How firmly a point is held, as a variance: placed; occluded or estimated; missing; fitted by the model alone.
_SPREADS = DIAGONAL * np.array([0.002, 0.02, 0.2, 0.03])
_LABEL_VARIANCE, _GUESS_VARIANCE, _MISSING_VARIANCE, _FIT_VARIANCE = _SPREADS**2

# Health: under the first a frame is not worth more links, and it takes more to find an object than to keep it.
_HOPELESS, _KEPT, _FOUND_AGAIN, _UNDOUBTED = 0.002, 0.5, 0.8, 0.95
_STRANGE, _STRANGE_IF_UNDOUBTED = 0.45, 0.58
"""The unlikeness to every known frame at which a lost object is not taken up."""
_CLEARLY_BETTER = 0.1
_PATIENCE = 32
"""After so many lost frames the object may have changed for good, and a model with `_SURE` confidence is believed."""
_SURE = 0.9
_EARLY_SEARCHES = 2, 5, 8, 12, 24
"""The lost frames on which the model looks for the object, before it does so only every `_PATIENCE` frames."""

# Shifts, in diagonals. One that is greater than the second in one frame is a cut.
_ELSEWHERE, _FASTEST = 0.25, 0.5
_CHECK_EVERY, _ASTRAY = 6, 0.12
"""Frames between checks, and the separation from the heatmaps' object, in diagonals, at which flow is set right."""
_SHARPEST_TURN = 0.7
"""In radians a frame."""

_COURSE_RATE, _COASTING = 0.15, 0.95
"""The share of the course that a frame renews, and the share that is left after a lost one."""
_SPIN_RATE = 0.5
_UNSEEN = 0.3
"""The `seen` of a point that is occluded in its label, or past the frame's edge."""
_PARTLY_SEEN, _MOSTLY_SEEN = 0.25, 0.75
_MOSTLY_WITHIN = 0.6

Visit = tuple[FlowStep, Roi]


@dataclass
class PassState:
    """Where one pass through the frames has got to."""

    points: Points
    """In the latest frame. While the object is lost, they are a guess."""
    velocity: Points = field(default_factory=lambda: np.zeros(2))
    node: Node | None = None
    picture: Image | None = None
    """The latest frame in which the object was found."""
    lost_for: int = 0
    is_covered: bool = False
    """Part of the object was recognised in the latest frame, and the rest was not."""
    since_node: list[FlowStep] = field(default_factory=list)
    course: Points = field(default_factory=lambda: np.zeros(2))
    """The velocity over the last several frames, which a hidden object is assumed to keep."""
    coasted: Points = field(default_factory=lambda: np.zeros(2))
    """How far that has taken it from `points`."""
    taken: Sequence[Points] = ()
    """The other tracks' objects in the latest frame."""
    had_choice: bool = False
    """It was last found in a picture with several objects that might have been its own."""

    checked: int = 0
    """The frame on which the heatmaps last looked at it."""
    spin: float = 0
    """In radians a frame."""

    def motion(self, points: Points) -> Points:
        """The points a frame on, if the object goes on moving and turning as it has."""
        return Similarity.about(points.mean(axis=0), angle=self.spin)(points) + self.velocity

    @property
    def expected(self) -> Points:
        return self.points + self.coasted


class FlowTracker:
    """Tracks the points by optical flow, and adds nodes to the graph."""

    def __init__(self, inputs: TrackInputs, graph: Graph) -> None:
        self._inputs, self._graph, self._cropper = inputs, graph, graph.cropper
        self._occlusion = OcclusionDetector(graph.cropper.template)
        self._has_limbs = bool(inputs.run.loose.mean() > 0.5)
        self._credit = 0.0
        """Links that may still be made. It grows with each frame, so the work for a frame is bounded."""

    def keyframe(self, index: int, image: Image) -> Node:
        """The keyframe's node, which is added to the graph if it is not there."""
        if known := self._graph.node_at(index):
            return known
        shape, points = self._inputs.keyframes[index], self._inputs.points(index)
        view = self._cropper.view(image, points)
        variance = np.where(shape.placed, _LABEL_VARIANCE, np.where(shape.present, _GUESS_VARIANCE, _MISSING_VARIANCE))
        node = self._node(index, view, view.placement(points), variance)
        node.is_keyframe, node.anchor_variance, node.seen = True, variance.copy(), np.where(shape.placed, 1.0, _UNSEEN)
        self._graph.add(node, [])
        return node

    def visit(self, trace: PassState, index: int, image: Image, taken: Sequence[Points]) -> Visit | None:
        """Take the trace on to the next frame. None if the object is lost there. It keeps off `taken` objects."""
        self._credit = min(self._credit + _LINKS_A_FRAME, 4 * _LINKS_A_NODE)
        before, was_followed = trace.points, trace.node is not None and not trace.lost_for
        trace.is_covered, trace.taken = False, taken
        visited: Visit | None
        if is_blank(image):  # even a label says nothing of what the object looks like here
            visited = None
        elif index in self._inputs.keyframes:
            visited = self._meet(trace, self.keyframe(index, image))
        elif trace.node is None or trace.lost_for:
            visited = self._search(trace, index, image)
        else:
            visited = self._follow(trace, trace.node, index, image)
            visited = visited or self._recognise(trace, index, image, trace.motion(before))
            visited = visited and self._checked(trace, visited, image)
        is_smooth = visited and was_followed and _is_near(trace.points, before, _FASTEST)
        turn = Similarity.between(before, trace.points).angle if is_smooth else 0
        trace.spin += _SPIN_RATE * (turn - trace.spin)
        trace.velocity = (trace.points - before).mean(axis=0) if is_smooth else np.zeros(2)
        if visited is None:
            trace.lost_for, trace.since_node = trace.lost_for + 1, []
            trace.course = _COASTING * trace.course
            trace.coasted = trace.coasted + trace.course - (trace.points - before).mean(axis=0)
        else:
            trace.picture, trace.coasted = image, np.zeros(2)
            trace.course = trace.course + _COURSE_RATE * (trace.velocity - trace.course)
        return visited

    def _checked(self, trace: PassState, visited: Visit, image: Image) -> Visit | None:
        """Flow can slide off a body with moving limbs and never know, so such a track is checked now and then."""
        index, clip = visited[0].index, self._inputs.clip
        if not self._has_limbs or trace.node is None or trace.node.index != index:
            return visited
        if abs(index - trace.checked) < _CHECK_EVERY or not (heatmaps := clip.heatmaps):
            return visited
        trace.checked = index
        if (found := heatmaps.find_near(image, trace.points)) is None:
            return visited if heatmaps.shows(image, trace.points) else None
        if separation(found.points, trace.points) < _ASTRAY or is_taken(found.points, trace.taken):
            return visited
        return self._adopt(trace, index, self._cropper.view(image, found.points), found)

    def _meet(self, trace: PassState, keyframe: Node) -> Visit:
        link = None
        if trace.node and trace.node is not keyframe and not trace.lost_for:
            link = self._graph.link(trace.node, keyframe.view)
            is_same = _is_near(trace.points + trace.velocity, keyframe.in_frame, _ELSEWHERE)
            if not is_same or self._occlusion.judge(link.similarity).health < _KEPT:
                link = None  # the keyframe is the first of another shot, or the track was on a look-alike
        motion = keyframe.view.placement.inverse(self._graph.carry(link)[0]) - link.source.in_frame if link else None
        return self._enter(trace, keyframe, self._links(keyframe, link), 1.0, motion)

    def _follow(self, trace: PassState, base: Node, index: int, image: Image) -> Visit | None:
        view = self._cropper.view(image, trace.points + trace.velocity)
        link = self._graph.link(base, view)
        if self._occlusion.judge(link.similarity).seen.mean() < _MOSTLY_SEEN:  # it may have moved too far for the flow
            around = np.vstack([trace.points + side * extent(trace.points) for side in (-_FASTEST, _FASTEST)])
            guess = base.in_frame + self._cropper.find(image, base.view, around)
            sought = self._cropper.view(image, guess)
            second = self._graph.link(base, sought)
            is_better = second.similarity.mean() > link.similarity.mean() + _CLEARLY_BETTER
            if is_better and not self._is_another(trace, sought, guess):
                view, link = sought, second
        if abs(index - base.index) == 1:
            self._occlusion.learn(link.similarity)
        points, added = self._graph.carry(link)
        motion = view.placement.inverse(points) - base.in_frame
        if is_taken(base.in_frame + motion, trace.taken):
            return None
        health = self._occlusion.judge(link.similarity).health
        changed = 1 - link.similarity.mean() > _CHANGE and self._credit >= _LINKS_A_NODE
        if changed or health < _UNDOUBTED or abs(index - base.index) >= _LONGEST_GAP or index in self._inputs.pins:
            return self._try(trace, self._node(index, view, points, base.variance + added), link, _KEPT, motion)
        trace.points = base.in_frame + motion
        trace.since_node.append(FlowStep(index, base, motion, added, min(health, base.health)))
        return trace.since_node[-1], view

    def _search(self, trace: PassState, index: int, image: Image) -> Visit | None:
        """Look where the object was last, then for a picture that is known, and now and then with the model."""
        lost_for, known = trace.lost_for, [node for node in self._graph.nodes if node.is_keyframe or node is trace.node]
        guesses = [trace.points] if known and (lost_for < _PATIENCE or lost_for % 8 == 0) else []
        if guesses and not _is_near(trace.expected, trace.points, _ELSEWHERE / 2):
            guesses.insert(0, trace.expected)
        if known and lost_for % 4 == 1:
            like = known[-1 - lost_for // 4 % len(known)]
            guesses.append(like.in_frame + self._cropper.find(image, like.view))
        for guess in guesses:
            if visited := self._try_at(trace, index, image, guess):
                return visited
        if guesses and trace.node and (visited := self._recognise(trace, index, image, guesses[0])):
            return visited
        is_due = lost_for in _EARLY_SEARCHES or lost_for % (_PATIENCE // 2 if known else 4) == 0
        if not (is_due or index in self._inputs.pins):
            return None
        candidates = self._candidates(trace, index, image)
        trace.had_choice = len(candidates) > 1
        for found in candidates:
            if known and (visited := self._try_at(trace, index, image, found.points)):
                return visited
            if self._inputs.keyframes and (visited := self._recognise(trace, index, image, found.points)):
                return visited
            view = self._cropper.view(image, found.points)
            is_sure = found.confidence > _SURE and not trace.is_covered  # a model is content with half an object
            is_sure = is_sure and not self._is_another(trace, view, found.points)
            if is_sure or index in self._inputs.pins or not trace.node:
                return self._adopt(trace, index, view, found)
        return None

    def _recognise(self, trace: PassState, index: int, image: Image, guess: Points) -> Visit | None:
        """Flow fails on an object that turns fast or moves its limbs, though it is plain to see."""
        found = self._inputs.clip.find_near(image, guess, is_close=trace.lost_for <= _WITNESS_AGE)
        if found is None or not _is_near(found.points, guess, _FASTEST):
            return None
        if trace.lost_for and (visited := self._try_at(trace, index, image, found.points)):
            return visited  # flow from the frames that it resembles is more exact
        if not trace.lost_for and abs(Similarity.between(guess, found.points).angle) > _SHARPEST_TURN:
            return None
        view = self._cropper.view(image, found.points)
        return None if self._is_another(trace, view, found.points) else self._adopt(trace, index, view, found)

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
        node = self._node(index, view, view.placement(guess), np.zeros(len(guess)))
        if self._is_another(trace, view, guess):
            return None
        return self._try(trace, node, self._graph.link(trace.node, view) if trace.node else None, _FOUND_AGAIN, None)

    def _is_another(self, trace: PassState, view: Roi, there: Points) -> bool:
        """Whether this is a look-alike: another track's, or one that was there while the object was somewhere else."""
        if is_taken(there, trace.taken) or (
            trace.lost_for and any(_is_near(there, o, _ELSEWHERE) for o in trace.taken)
        ):
            return True
        if trace.node is None or trace.picture is None or _is_near(there, trace.node.in_frame, _ELSEWHERE):
            return False
        now, before = (
            self._cropper.thumbnails(each, each.placement(there))
            for each in (view, self._cropper.view(trace.picture, there))
        )
        scores = thumbnail_similarity(now[None], np.array([before, *(node.thumbnail for node in self._graph.nodes)]))
        return bool(scores.argmax() == 0)

    def _adopt(self, trace: PassState, index: int, view: Roi, found: Fit) -> Visit:
        """Begin again from the model's fit, which stands in for a keyframe."""
        variance = np.full(len(found.points), _FIT_VARIANCE)
        node = self._node(index, view, view.placement(found.points), variance)
        node.is_keyframe, node.anchor_variance = not self._inputs.keyframes, variance.copy()
        trace.checked = index
        return self._enter(trace, node, self._links(node, None), 1.0, None)

    def _try(
        self, trace: PassState, node: Node, link: FlowLink | None, needed: float, motion: Points | None
    ) -> Visit | None:
        """Place the node by all its links, and keep it if the object is recognised there."""
        links = self._links(node, link)
        health = self._place(node, links)
        if _HOPELESS < health < needed:  # credit may have been short, and a frame is not lost to save time
            links += self._more_links(node, links, _LINKS_A_NODE + 1)
            health = self._place(node, links)
        strange = _STRANGE_IF_UNDOUBTED if health > _UNDOUBTED else _STRANGE
        if needed == _FOUND_AGAIN and min(each.unlikeness for each in links) > strange:
            health = 0  # among all the places that are tried, some will match here and there by chance
        if is_taken(node.in_frame, trace.taken):
            return None
        if health >= needed:
            return self._enter(trace, node, links, health, motion)
        if trace.node and _is_near(node.in_frame, trace.points, _FASTEST) and node.seen.mean() > _PARTLY_SEEN:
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
        older = [e for e in links if e.source.is_keyframe or abs(e.source.index - node.index) >= _WITNESS_AGE] or links
        within = node.view.within_frame(node.points)
        similarity = np.max([each.recognition * each.source.seen for each in older], axis=0) * within
        evidence = np.max([each.source.seen for each in older], axis=0)
        if within.mean() > _MOSTLY_WITHIN:  # a part that is past the frame's edge does not make the object lost
            evidence *= within
        health, seen = self._occlusion.judge(similarity, evidence)
        node.seen = seen * np.where(within, 1, _UNSEEN)
        return health

    def _node(self, index: int, view: Roi, points: Points, variance: Floats) -> Node:
        free, seen = np.full(len(points), np.inf), np.ones(len(points))
        return Node(index, view, points, variance, self._cropper.thumbnails(view, points), points.copy(), free, seen)

    def _links(self, node: Node, link: FlowLink | None) -> list[FlowLink]:
        count = int(np.clip(self._credit, 1, _LINKS_A_NODE))
        self._credit = max(self._credit - count - 0.5, 0)
        links = [self._graph.complete(link, node)] if link else []
        return links + self._more_links(node, links, count)

    def _more_links(self, node: Node, links: list[FlowLink], count: int) -> list[FlowLink]:
        linked = [link.source for link in links]
        others = [other for other in self._graph.similar_nodes(node, count) if other not in linked]
        return [self._graph.complete(self._graph.link(other, node.view), node) for other in others]

    def _enter(
        self, trace: PassState, node: Node, links: list[FlowLink], health: float, motion: Points | None
    ) -> Visit:
        for point, pin in self._inputs.pins.get(node.index, {}).items():
            node.points[point] = node.anchor[point] = node.view.placement(pin)
            node.variance[point] = node.anchor_variance[point] = _LABEL_VARIANCE
        for step in trace.since_node:
            step.onward = None if motion is None else (node, motion)
        node.health = health
        self._graph.add(node, links)
        trace.node, trace.points, trace.lost_for, trace.since_node = node, node.in_frame, 0, []
        return FlowStep(node.index, node, 0 * node.points, 0 * node.variance, health), node.view


def _is_near(points: Points, others: Points, diagonals: float) -> bool:
    return bool(np.hypot(*(points - others).mean(axis=0)) < diagonals * extent(others))
