"""One track in the first pass. Each frame gets a quick result as it is read, and another when the graph is solved."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise

import numpy as np

from aamcore.support.arrays import Floats, Image, Points
from aamcore.tracking.clip_inputs import TrackInputs
from aamcore.tracking.familiarity import Familiarity, note_cover, usual_strangeness, warning_signs
from aamcore.tracking.flow_tracker import FlowTracker
from aamcore.tracking.frame_source import is_blank, stream
from aamcore.tracking.fusion import Fusion
from aamcore.tracking.graph import Graph
from aamcore.tracking.identity import same_object, separation
from aamcore.tracking.node_entry import NodeEntry
from aamcore.tracking.pass_state import PassState
from aamcore.tracking.path_support import PathSupport
from aamcore.tracking.result import TrackedFit
from aamcore.tracking.roi import Roi, RoiCropper, extent
from aamcore.tracking.smoothing import FlowStep, eased, smoothed
from aamcore.tracking.spacing import respaced
from aamcore.tracking.spans import stretches

_MOST_PRELOADED = 24
"""Keyframes that are read ahead of their turn, so that frames which look like them can link to them."""
_MOST_NODES = 240
_MOST_FRAMES = 1000
"""With as many nodes or frames as this in hand, they are solved and let go, so memory stays flat."""
_DOUBTED_FRAMES = 10
"""After the object is found again among others, or on each side of a change of object."""
_UNCHANGED = 0.7, 0.9
"""The similarity with a keyframe, one frame away, from which a point begins to be held to it, and is so fully."""
_FAMILIAR = 0.75
"""The share of the flow's stated error that is left where a point looks just as it does in a keyframe."""
_STRANGE_ERROR = 0.055
"""Of the diagonal: what a point that looks nothing like any keyframe's adds to its expected error."""

Results = Iterator[tuple[int, TrackedFit]]


class GraphTracker:
    """Combines flow, the frame graph and the model's fits.

    `fits` are its own latest results, and `taken` gives the other tracks' objects on a frame.
    """

    def __init__(
        self, inputs: TrackInputs, start: int, fits: Mapping[int, TrackedFit], taken: Callable[[int], list[Points]]
    ) -> None:
        self.inputs, self._fits, self._taken = inputs, fits, taken
        self._unread = sorted(inputs.keyframes, key=lambda index: abs(index - start))[:_MOST_PRELOADED]
        self._shapes = [inputs.points(index) for index in self._unread] or [
            exemplar.placement.inverse(exemplar.points) for exemplar in inputs.run.model.exemplars[-_MOST_PRELOADED:]
        ]
        self._graph = Graph(RoiCropper(self._shapes), PathSupport(inputs.run.scheme, self._shapes))
        self._entry = NodeEntry(inputs, self._graph)
        self._flow = FlowTracker(inputs, self._graph, self._entry)
        self._fusion, self._familiarity = Fusion(self._graph.cropper), Familiarity(self._graph)
        self._steps: dict[int, FlowStep] = {}
        self._usual = np.ones(inputs.run.scheme.size)
        self._unconsulted: list[tuple[FlowStep, Roi]] = []
        self._joint: dict[int, Points] = {}
        """The last result of the part that was solved before, which the next part carries on from."""
        self._beside: dict[int, tuple[Points, Floats]] = {}
        """For a keyframe's neighbours: where flow takes its points, and how far each is to be held there."""
        self.begin(range(start, start + 1))

    def begin(self, run: range) -> None:
        """Get ready to visit these frames in turn."""
        self._run, self._trace = run, PassState(self._shapes[0])
        self._doubted, self._was_displaced = 0, False

    @property
    def is_full(self) -> bool:
        is_large = len(self._graph.nodes) >= _MOST_NODES or len(self._steps) >= _MOST_FRAMES
        return is_large and not self._trace.since_node

    @property
    def expected(self) -> Points:
        """Where the object should be on the next frame."""
        return self._trace.expected + self._trace.velocity

    def standing(self, index: int) -> float:
        """How good its claim to an object on the next frame is. The best chooses first."""
        if index in self.inputs.keyframes:
            return np.inf
        node = self._trace.node
        return float(node.seen.mean()) + node.health if node and not self._trace.lost_for else 0

    def give_way(self, spare: Points) -> None:
        """Its object is another track's. Its own may be the one that the other was following, at `spare`."""
        if self._trace.node:
            self._trace.points, self._trace.picture = spare, None
            self._trace.lost_for, self._was_displaced = self._trace.lost_for + 1, True

    def visit(self, index: int, image: Image) -> Results:
        """The result for the run's next frame, and new ones for any earlier frames that it sheds light on."""
        trace, is_keyframe = self._trace, index in self.inputs.keyframes
        missed, expected, had_begun = trace.lost_for, self.expected, trace.node is not None
        if not is_keyframe and not had_begun:
            self._read_keyframes(3)
        visited = self._flow.visit(trace, index, image, self._taken(index))
        self._read_keyframes(1)
        if not visited:
            yield index, self._lost(index, trace.expected)
            return
        if is_keyframe:
            self._doubted = 0
        elif (missed or not had_begun) and (trace.had_choice or len(self.inputs.run.keyframes) > 1):
            self._doubted = _DOUBTED_FRAMES
        visited[0].in_doubt, self._doubted = self._doubted > 0, max(self._doubted - 1, 0)
        yield index, self._note(*visited, image)
        behind = self._run[: self._run.index(index)][::-1]
        if self._was_displaced or (is_keyframe and (missed or not same_object(expected, trace.points))):
            yield from self._reconcile(behind[:_MOST_FRAMES])
        elif missed:
            yield from self._back(behind[:missed], visited[0].in_doubt)
        self._was_displaced = False

    def _read_keyframes(self, most: int) -> None:
        """A few at a time, nearest first: seeking is slow, and the first results should not wait for it."""
        for index in self._unread[:most]:
            if not self._graph.node_at(index) and not is_blank(image := self.inputs.run.image(index)):
                self._entry.keyframe(index, image)
        del self._unread[:most]

    def _back(self, gap: range, in_doubt: bool) -> Results:
        """The object may have come back some time before it was noticed."""
        trace = PassState(self._trace.points, node=self._trace.node)
        for index, image in stream(self.inputs.run.frames, gap, grey=True):
            self.inputs.run.progress.check()
            if not (visited := self._flow.visit(trace, index, image, self._taken(index))):
                return
            visited[0].in_doubt = in_doubt
            yield index, self._note(*visited, image)

    def _reconcile(self, behind: range) -> Results:
        """The track did not arrive at the object that a keyframe shows, so that is followed backwards.

        The two ways are joined where they come to one object, or else where a change of object is likeliest.
        """
        trace, forward = PassState(self._trace.points, node=self._trace.node), dict(self._steps)
        backward: dict[int, TrackedFit] = {}
        costs, gained = {}, 0
        for index, image in stream(self.inputs.run.frames, behind, grey=True):
            self.inputs.run.progress.check()
            if index in self.inputs.keyframes or (earlier := self._fits.get(index)) is None:
                break
            # What the other tracks say of these frames may be just as wrong.
            visited = self._flow.visit(trace, index, image, self._taken(index) if trace.lost_for else ())
            if visited and not earlier.lost and same_object(trace.points, earlier.points):
                costs[index] = -np.inf
                break
            costs[index] = gained / 50 + separation(trace.points, earlier.points) * bool(visited and not earlier.lost)
            gained += (not visited) - earlier.lost
            backward[index] = self._note(*visited, image) if visited else self._lost(index, trace.expected)
            if not visited:
                self._steps.pop(index, None)
        if all(self._fits[index].lost for index in backward):
            costs = {}
        joint = min(costs, key=costs.__getitem__, default=behind.stop)
        is_change = any(not self._fits[index].lost for index in backward)
        for index, found in backward.items():
            if (index - joint) * behind.step >= 0:
                self._steps.pop(index, None)
                self._steps |= {index: forward[index]} if index in forward else {}
                continue
            if index in self._steps:
                self._steps[index].in_doubt = is_change and abs(index - joint) <= _DOUBTED_FRAMES
            yield index, found

    def _note(self, step: FlowStep, view: Roi, image: Image) -> TrackedFit:
        step.familiarity = self._familiarity.of(view, step.points, step.node)
        step.visible = view.within_frame(view.placement(step.points))
        for key in {step.index - 1, step.index + 1} & self.inputs.keyframes.keys():
            if not is_blank(picture := self.inputs.run.image(key)):
                beside = self._graph.cropper.view(image, self.inputs.points(key))
                link = self._graph.link(self._entry.keyframe(key, picture), beside)
                hold = np.interp(link.similarity, _UNCHANGED, (0, 1)) * self.inputs.keyframes[key].placed
                self._beside[step.index] = beside.placement.inverse(self._graph.carry(link)[0]), hold
        self._steps[step.index] = step
        self._unconsulted.append((step, view))
        if not self._unread:
            self._consult()
        return self._result(step, *self._fusion.quick(step))

    def _consult(self) -> None:
        if model := self.inputs.run.model_if_any:
            for step, view in self._unconsulted:
                self._fusion.consult(model, step, view)
        self._unconsulted.clear()

    def settle(self, going_on_from: int | None = None) -> Results:
        """Solve the graph, give the frames in hand their results, and let them go."""
        self._consult()
        self._graph.solve()
        self._fusion.review()
        joint, self._joint = self._joint, {}
        for stretch in self._unbroken_stretches():
            steps = [self._steps[index] for index in stretch]
            self._usual = usual_strangeness(steps)
            track, errors = self._fusion.track(steps)
            track = smoothed(respaced(track, errors, np.array(self._shapes), self.inputs.run.scheme))
            for edge, inward in (stretch[0] - 1, steps), (stretch[-1] + 1, steps[::-1]):
                if edge in self._fits and self._fits[edge].lost:
                    note_cover(inward)
            targets = {
                at: target
                for at, index in enumerate(stretch)
                if (target := joint.get(index, self._target(index, track[at]))) is not None
            }
            for step, points, error in zip(steps, eased(track, targets), errors, strict=True):
                self.inputs.run.progress.check()
                if step.index == going_on_from:
                    self._joint[step.index] = points
                if step.index not in self.inputs.keyframes and step.index not in joint:
                    yield step.index, self._result(step, points, error)
        self._steps = {index: self._steps[index] for index in self._joint}
        self._fusion.forget(keep=self._joint)
        if going_on_from is not None and self._graph.nodes:
            self._graph.retire(self._trace.node)

    def _unbroken_stretches(self) -> Iterator[range]:
        """Runs of found frames, parted where the track jumps to another place."""
        for stretch in stretches(self._steps):
            centres = np.array([self._steps[index].points.mean(axis=0) for index in stretch])
            jumps = np.hypot(*np.diff(centres, axis=0).T) > extent(self._steps[stretch[0]].points) / 2
            ends = [0, *(np.flatnonzero(jumps) + 1).tolist(), len(stretch)]
            yield from (stretch[first:last] for first, last in pairwise(ends))

    def _target(self, index: int, points: Points) -> Points | None:
        """Where the track, now at `points`, must be on this frame."""
        if index in self.inputs.keyframes:
            return np.where(self.inputs.keyframes[index].present[:, None], self.inputs.points(index), points)
        if index in self.inputs.pins:
            return self.inputs.pinned(index, TrackedFit(points, 1.0)).points
        if index in self._beside:
            carried, hold = self._beside.pop(index)
            return points + hold[:, None] * (carried - points)
        return None

    def _result(self, step: FlowStep, points: Points, error: Floats) -> TrackedFit:
        if step.index in self.inputs.keyframes:
            return self.inputs.keyframe_fit(step.index)
        if np.any(step.covered):
            return self._lost(step.index, points)
        run = self.inputs.run
        strange = np.broadcast_to(1 - step.familiarity, len(points))
        astray = _STRANGE_ERROR * extent(points) * warning_signs(strange, self._usual, run.loose)
        error = np.hypot(error * (_FAMILIAR + strange), astray) / step.health
        fit = TrackedFit.rated(points, error, run.tolerance, run.taught & step.visible, step.in_doubt)
        return self.inputs.pinned(step.index, fit)

    def _lost(self, index: int, guess: Points) -> TrackedFit:
        if index in self.inputs.keyframes:
            return self.inputs.keyframe_fit(index)
        return self.inputs.pinned(index, TrackedFit.guessed(guess))
