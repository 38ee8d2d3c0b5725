"""The default tracker. Each frame gets a quick result as it is read, and a better one when the graph is solved."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from aamcore.fitting import Fit
from aamcore.support.arrays import Floats, Points
from aamcore.tracking.flow_tracker import FlowTracker, PassState
from aamcore.tracking.frame_source import stream
from aamcore.tracking.fusion import Fusion
from aamcore.tracking.graph import Graph
from aamcore.tracking.inputs import PropagationInputs
from aamcore.tracking.path_support import PathSupport
from aamcore.tracking.roi import DIAGONAL, Roi, RoiCropper, extent
from aamcore.tracking.smoothing import FlowStep, eased, smoothed
from aamcore.tracking.spans import frames_in, stretches

_MOST_PRELOADED = 24
"""Keyframes that are read ahead of their turn, so that frames which look like them can link to them."""
_MOST_NODES = 240
_MOST_FRAMES = 1000
"""With as many nodes or frames as this in hand, they are solved and let go, so memory stays flat."""
_TOLERABLE = 0.04
"""An expected error of this much of the diagonal takes a found frame's confidence half way down to 0.5."""
_LOST_UNCERTAINTY = 0.2


class GraphTracker:
    """Combines flow, the frame graph and the model's fits over one run."""

    def __init__(self, inputs: PropagationInputs, start: int) -> None:
        self._given = inputs
        self._unread = sorted(inputs.keyframes, key=lambda index: abs(index - start))[:_MOST_PRELOADED]
        self._shapes = [inputs.points(index) for index in self._unread] or [
            exemplar.placement.inverse(exemplar.points) for exemplar in inputs.model.exemplars[-_MOST_PRELOADED:]
        ]
        self._graph = Graph(RoiCropper(self._shapes), PathSupport(inputs.scheme, self._shapes))
        self._follower = FlowTracker(inputs, self._graph)
        self._fusion = Fusion(self._graph.cropper)
        self._steps: dict[int, FlowStep] = {}
        self._unconsulted: list[tuple[FlowStep, Roi]] = []
        self._joint: dict[int, Points] = {}
        """The last result of the part that was solved before, which the next part carries on from."""

    def over(self, runs: Sequence[range], stop_within: range) -> Iterator[tuple[int, Fit]]:
        """A run ends at its first lost frame within `stop_within`, whose result comes last."""
        done, total = count(), frames_in(runs)
        failures = []
        for run in runs:
            trace = PassState(self._shapes[0])
            for index, image in stream(self._given.frames, run, grey=True):
                self._given.progress.update(next(done), total, "Propagating")
                missed = trace.lost_for
                if index not in self._given.keyframes and not trace.node:
                    self._read_keyframes(3)
                visited = self._follower.visit(trace, index, image)
                if not visited and index in stop_within:
                    failures.append((index, self._lost(index, trace.points)))
                    break
                yield index, self._note(*visited) if visited else self._lost(index, trace.points)
                if visited and missed:
                    yield from self._back(trace, range(index - run.step, index - (missed + 1) * run.step, -run.step))
                self._read_keyframes(1)
                is_full = len(self._graph.nodes) >= _MOST_NODES or len(self._steps) >= _MOST_FRAMES
                if is_full and not trace.since_node:
                    yield from self._settle(index)
                    self._graph.retire(trace.node)
        yield from self._settle()
        yield from reversed(failures)
        self._given.progress.update(total, total, "Propagating")

    def _read_keyframes(self, most: int) -> None:
        """A few at a time, nearest first: seeking is slow, and the first results should not wait for it."""
        for index in self._unread[:most]:
            if not self._graph.node_at(index):
                self._follower.keyframe(index, self._given.image(index))
        del self._unread[:most]

    def _back(self, found: PassState, gap: range) -> Iterator[tuple[int, Fit]]:
        """The object may have come back some time before it was noticed."""
        trace = PassState(found.points, node=found.node)
        for index, image in stream(self._given.frames, gap, grey=True):
            self._given.progress.check()
            if not (visited := self._follower.visit(trace, index, image)):
                return
            yield index, self._note(*visited)

    def _note(self, step: FlowStep, view: Roi) -> Fit:
        self._steps[step.index] = step
        self._unconsulted.append((step, view))
        if not self._unread:
            self._consult()
        return self._result(step, *self._fusion.quick(step))

    def _consult(self) -> None:
        if model := self._given.model_if_any:
            for step, view in self._unconsulted:
                self._fusion.consult(model, step, view)
        self._unconsulted.clear()

    def _settle(self, going_on_from: int | None = None) -> Iterator[tuple[int, Fit]]:
        """Solve the graph, give the frames in hand their final results, and let them go."""
        self._consult()
        self._graph.solve()
        self._fusion.review()
        inputs, joint, self._joint = self._given, self._joint, {}
        for stretch in stretches(self._steps):
            steps = [self._steps[index] for index in stretch]
            track, errors = self._fusion.track(steps)
            track = smoothed(track)
            targets = {}
            for at, index in enumerate(stretch):
                if index in inputs.keyframes or index in joint:
                    targets[at] = joint[index] if index in joint else inputs.points(index)
                elif index in inputs.pins:
                    targets[at] = inputs.pinned(index, Fit(track[at], 1.0)).points
            for step, points, error in zip(steps, eased(track, targets), errors, strict=True):
                inputs.progress.check()
                if step.index == going_on_from:
                    self._joint[step.index] = points
                if step.index not in inputs.keyframes and step.index not in joint:
                    yield step.index, self._result(step, points, error)
        self._steps = {index: self._steps[index] for index in self._joint}
        self._fusion.forget(keep=self._joint)

    def _result(self, step: FlowStep, points: Points, error: Floats) -> Fit:
        if step.index in self._given.keyframes:
            return self._given.keyframe_fit(step.index)
        tolerable = _TOLERABLE * DIAGONAL / step.node.view.placement.scale
        confidence = 0.5 + max(step.health - 0.5, 0) / (1 + np.mean(error**2) / tolerable**2)
        return self._given.pinned(step.index, Fit(points.copy(), float(confidence), error))

    def _lost(self, index: int, guess: Points) -> Fit:
        uncertainty = np.full(len(guess), _LOST_UNCERTAINTY * extent(guess))
        return self._given.pinned(index, Fit(guess.copy(), 0.0, uncertainty, lost=True))
