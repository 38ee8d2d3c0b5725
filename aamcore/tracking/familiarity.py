"""How much each point's surroundings look as they do in the keyframes. A blink is unfamiliar until one is labelled."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from aamcore.geometry import Similarity
from aamcore.imaging import patch_similarity
from aamcore.support.arrays import Array, Floats, Mask, Points
from aamcore.tracking.graph import Graph
from aamcore.tracking.links import Node
from aamcore.tracking.roi import Roi, thumbnail_similarity
from aamcore.tracking.smoothing import FlowStep

_ZOOM = 2
"""Of the coarse picture, so that a patch is about a twelfth of the object."""
_COMPARED = 3
"""Keyframes: those that look most like the frame as a whole."""
_COVER_FRAMES = 8
"""That a cover may take to come or go."""
_COVERED = 0.45
"""A point is covered where its familiarity is this much under what it is just before or after."""
_BRIEF_SHARE, _BRIEF_FRAMES = 0.1, 8
"""A look that a point has for no more of a stretch than this share, or so many frames, is out of the ordinary."""
_BRIEF_GAIN = 1.3


class Familiarity:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._node: Node | None = None
        self._keyframes: dict[Node, tuple[Array, Points]] = {}

    def of(self, view: Roi, points: Points, node: Node) -> Floats | float:
        """(n,), up to 1, for the `points` of a frame at or just after `node`."""
        if node is not self._node:
            keyframes = [each for each in self._graph.nodes if each.is_keyframe]
            if not keyframes:
                return 1.0
            alike = thumbnail_similarity(node.thumbnail[None], np.array([each.thumbnail for each in keyframes]))[0]
            chosen = (keyframes[place] for place in np.argsort(-alike)[:_COMPARED])
            self._keyframes = {key: self._keyframes.get(key) or self._seen(key.view, key.in_frame) for key in chosen}
            self._node = node
        seen = self._seen(view, points)
        return np.asarray(np.max([patch_similarity(*key, *seen) for key in self._keyframes.values()], axis=0)).clip(0)

    def _seen(self, view: Roi, points: Points) -> tuple[Array, Points]:
        scale = _ZOOM / self._graph.cropper.zoom.scale
        picture = cv2.resize(view.fine, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
        into = Similarity(scale, (scale - 1) / 2 * (1 + 1j)) @ self._graph.cropper.zoom @ view.placement
        return cv2.blur(picture, (3, 3)), into(points)


def usual_strangeness(steps: Sequence[FlowStep]) -> Floats:
    """(n,): how unfamiliar each point often is, as a jaw is before a changing background, without being wrong."""
    familiarity = np.sort([np.broadcast_to(step.familiarity, len(step.points)) for step in steps], axis=0)
    return np.asarray(1 - familiarity[min(max(int(_BRIEF_SHARE * len(steps)), _BRIEF_FRAMES), len(steps) // 2)])


def warning_signs(strange: Floats, usual: Floats, loose: Mask) -> Floats:
    """(n,), from 0 to about 1: how far each point's look says that it is astray.

    Its neighbours hold a point on a contour in place. It is suspect if the whole object looks new, or if it alone
    does so for a moment: a blink is too small and quick for the flow. A `loose` point has only its own look.
    """
    unusual = strange - np.where(loose, 0, usual)
    brief = _BRIEF_GAIN * (unusual - max(np.median(unusual), 0))
    return np.asarray(np.maximum(np.where(loose, strange, np.median(strange)) ** 2, brief))


def note_cover(steps: Sequence[FlowStep]) -> None:
    """Mark the points that are covered already, or still, on the frames that lead away from a lost stretch."""
    clear = steps[_COVER_FRAMES // 2 : 2 * _COVER_FRAMES]
    if len(clear) < _COVER_FRAMES // 2:
        return
    usual = np.median(np.broadcast_arrays(*(step.familiarity for step in clear)), axis=0)
    covered = np.ones_like(usual, bool)
    for step in steps[:_COVER_FRAMES]:  # a cover that is going hides no new point
        step.covered = covered = covered & (step.familiarity < usual - _COVERED)
