"""A graph of frames, joined where they follow each other or look alike, and the positions that suit it best."""

from __future__ import annotations

import numpy as np

from aamcore.imaging import DenseFlow
from aamcore.support.arrays import Array, Floats, Points
from aamcore.support.parallel import serial_blas
from aamcore.tracking.links import FlowLink, Node
from aamcore.tracking.path_support import PathSupport
from aamcore.tracking.roi import Roi, RoiCropper, thumbnail_similarity

_MOST_KEPT = 80
_NEARBY = 8
"""Frames closer in time than this are joined through those between them."""
_SAME_SPELL = 16
"""Look-alikes closer to each other than this say much the same, and share their errors."""
_ROUNDS = 2
_VAGUENESS = 0.1
"""Pictures that are hard to match are hard to label, so an anchor gives by this much of a usual link's variance."""
_POINTS_AT_ONCE = 64
_FREE = 1e-6
"""A faint pull towards where a point already is, so that one that nothing anchors stays there."""


class Graph:
    def __init__(self, cropper: RoiCropper, sides: PathSupport) -> None:
        self.cropper, self.sides = cropper, sides
        self.nodes: list[Node] = []
        self._links: list[tuple[FlowLink, Node]] = []
        self._flow = DenseFlow()

    def link(self, source: Node, view: Roi) -> FlowLink:
        return FlowLink(self._flow, self.cropper, source, self.sides.supports(source.points), view)

    def carry(self, link: FlowLink) -> tuple[Points, Floats]:
        """Where the link puts its source's points, and the variance that it adds."""
        step, variance = link.measure(self.sides.supports(link.source.points))
        return link.source.points + self.sides.widened(step, link.source.points), variance

    def complete(self, link: FlowLink, target: Node) -> FlowLink:
        """Measure the link backwards too, now that it leads to a node."""
        link.backward = self._flow.between(target.view.coarse, link.source.view.coarse)
        link.unlikeness = max(
            0.0, 2 - 2 * thumbnail_similarity(link.source.thumbnail[None], target.thumbnail[None]).item()
        )
        return link

    def similar_nodes(self, node: Node, count: int) -> list[Node]:
        """The keyframe that looks most like the node, and then other frames, each from a different time."""
        others = [other for other in self.nodes if other is not node]
        if not others:
            return []
        times = np.array([other.index for other in others])
        scores = thumbnail_similarity(node.thumbnail[None], np.array([other.thumbnail for other in others]))[0]
        keyframes = np.array([other.is_keyframe for other in others])
        scores[(np.abs(times - node.index) < _NEARBY) & ~keyframes] = -np.inf
        chosen: list[Node] = []
        while len(chosen) < count and np.isfinite(scores).any():
            best = int((scores if chosen else scores + 3 * keyframes).argmax())
            chosen.append(others[best])
            scores[np.abs(times - times[best]) < _SAME_SPELL] = -np.inf
        return chosen

    def add(self, node: Node, links: list[FlowLink]) -> None:
        if node not in self.nodes:
            self.nodes.append(node)
        for link in links:
            self._links.append((link, node))
            self.sides.learn(link.forward, link.source.points)

    def node_at(self, index: int) -> Node | None:
        return next((node for node in self.nodes if node.index == index), None)

    @serial_blas
    def solve(self) -> None:
        """Move every node's points to the least-squares compromise between its anchors and all the links."""
        if not self._links:
            return
        places = {node: place for place, node in enumerate(self.nodes)}
        ends = np.array([(places[link.source], places[target]) for link, target in self._links])
        anchors = np.array([node.anchor for node in self.nodes])
        looseness = np.array([node.anchor_variance for node in self.nodes])
        points = np.array([node.points for node in self.nodes])
        for _ in range(_ROUNDS):  # the flow is read where the points are, so it changes as they move
            supports = [self.sides.supports(shape) for shape in points]
            measured = [
                link.measure(supports[a], supports[b]) for (link, _), (a, b) in zip(self._links, ends, strict=True)
            ]
            steps, variances = (np.array(column) for column in zip(*measured, strict=True))
            steps = self.sides.widened(steps, points[ends[:, 0]])
            variances /= np.array([np.maximum(target.seen, 0.02) for _, target in self._links])
            firmness = 1 / (looseness + _VAGUENESS * np.median(variances))
            pulls = firmness[..., None] * anchors
            for first in range(0, points.shape[1], _POINTS_AT_ONCE):
                some = np.s_[:, first : first + _POINTS_AT_ONCE]
                held = firmness[some] + _FREE, pulls[some] + _FREE * points[some]
                points[some] = _least_squares(ends, steps[some], 1 / variances[some], *held)
        variance = _least_variance(ends, variances, np.array([node.variance for node in self.nodes]))
        for node, shape, spread in zip(self.nodes, points, variance, strict=True):
            node.points, node.variance = shape.copy(), spread.copy()

    def retire(self, last: Node | None) -> None:
        """Forget the links, and keep only the most varied nodes, held where they are, for later frames to link to."""
        self._links.clear()
        for node in self.nodes:
            if not node.is_keyframe and not node.settled:
                node.anchor, node.anchor_variance = node.points, np.minimum(node.anchor_variance, node.variance)
            node.settled = True
        thumbnails = np.array([node.thumbnail for node in self.nodes])
        alike = thumbnail_similarity(thumbnails, thumbnails) - 9 * np.eye(len(thumbnails))
        worth = np.array([9 if node is last else 2 * node.is_keyframe for node in self.nodes], float)
        kept = np.ones(len(self.nodes), bool)
        for _ in range(len(self.nodes) - _MOST_KEPT):
            spare = int(np.where(kept, alike.max(axis=1) - worth, -np.inf).argmax())
            kept[spare], alike[:, spare] = False, -9
        self.nodes = [node for node, keep in zip(self.nodes, kept, strict=True) if keep]


def _least_squares(ends: Array, steps: Floats, weights: Floats, firmness: Floats, pulls: Floats) -> Floats:
    """(nodes, n, 2). Each point has a system of its own: the graph's Laplacian, plus its anchors."""
    count, size = firmness.shape
    source, target = ends.T
    matrices = np.zeros((count, count, size))
    np.subtract.at(matrices, (source, target), weights)
    matrices += matrices.transpose(1, 0, 2)
    matrices[range(count), range(count)] = firmness - matrices.sum(axis=1)
    sums = pulls.copy()
    np.add.at(sums, target, weights[..., None] * steps)
    np.subtract.at(sums, source, weights[..., None] * steps)
    return np.asarray(np.linalg.solve(matrices.transpose(2, 0, 1), sums.swapaxes(0, 1)), float).swapaxes(0, 1)


def _least_variance(ends: Array, added: Floats, variance: Floats) -> Floats:
    """Lower each node's variance to that of its best way from a label (Bellman-Ford)."""
    source, target = np.vstack([ends, ends[:, ::-1]]).T
    added = np.vstack([added, added])
    for _ in range(len(variance)):
        before = variance.copy()
        np.minimum.at(variance, target, before[source] + added)
        if np.array_equal(before, variance):
            break
    return variance
