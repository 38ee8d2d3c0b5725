"""What is known of one clip, and of one track in it."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from aamcore.backbone import BUILT_IN, available_backbone
from aamcore.fitting import Fit, fit_near, follow
from aamcore.geometry import Similarity
from aamcore.model import Model
from aamcore.shapes import PointState
from aamcore.support.arrays import Image, Points
from aamcore.tracking.frame_source import is_blank
from aamcore.tracking.inputs import RunInputs
from aamcore.tracking.keyframe_heatmaps import Keyframe, KeyframeHeatmaps
from aamcore.tracking.result import TrackedFit

_IN_SIGHT = PointState.PLACED, PointState.ESTIMATED


class ClipInputs:
    """The two things that cannot drift: heatmaps of the clip's own keyframes, and a model of other labels too."""

    def __init__(self, run: RunInputs, frames: range) -> None:
        self.run, self.frames = run, frames
        self._labels = [(track, index) for track, own in run.keyframes.items() for index in own if index in frames]

    @cached_property
    def wider_model(self) -> Model | None:
        """The run's model, if it has learnt from labels besides this clip's."""
        run = self.run
        known = run.supplied.label_count if run.supplied else sum(map(len, run.keyframes.values()))
        return run.model_if_any if known > len(self._labels) else None

    @cached_property
    def heatmaps(self) -> KeyframeHeatmaps | None:
        run = self.run
        keyframes = [
            Keyframe(partial(run.image, index), run.points(track, index), placed)
            for track, index in self._labels
            if (placed := np.isin(run.keyframes[track][index].states, _IN_SIGHT)).any()
            and not is_blank(run.image(index))
        ]
        if not keyframes:
            return None
        wanted = BUILT_IN if run.supplied and run.supplied.settings.features == BUILT_IN else "light"
        return KeyframeHeatmaps(keyframes, run.scheme, available_backbone(wanted, run.progress), run.progress)

    def find_near(self, image: Image, points: Points, *, is_close: bool) -> Fit | None:
        """The object at about these points, if all of it is in plain sight. Unless they are close, at any heading."""
        if self.heatmaps is None:
            found = fit_near(self.wider_model, image, points) if self.wider_model else None
            return None if found is None or found.lost else found
        found = self.heatmaps.find_near(image, points, crops=1 if is_close else 3)
        if found and not is_close:  # an animal may be taken for itself turned round, if nothing better is tried
            centre = found.points.mean(axis=0)
            turned = (Similarity.about(centre, angle=angle)(found.points) for angle in np.radians([90, 180, 270]))
            others = (self.heatmaps.find_near(image, each) for each in turned)
            return max([found, *filter(None, others)], key=lambda each: each.confidence)
        return found


class TrackInputs:
    """One track's keyframes and pins within one clip."""

    def __init__(self, clip: ClipInputs, track: str) -> None:
        self.clip, self.track = clip, track
        self.run = run = clip.run
        self.keyframes = {index: shape for index, shape in run.keyframes[track].items() if index in clip.frames}
        self.pins = {index: places for index, places in run.pins[track].items() if index in clip.frames}

    def points(self, index: int) -> Points:
        return self.run.points(self.track, index)

    def keyframe_fit(self, index: int) -> TrackedFit:
        present = self.keyframes[index].present
        return TrackedFit(self.points(index).copy(), 1.0, np.zeros(len(present)), False, present.astype(float), present)

    def pinned(self, index: int, found: TrackedFit) -> TrackedFit:
        """The fit with the frame's pins in place, and the other points following them."""
        if index not in self.pins:
            return found
        pins, model = self.pins[index], self.run.model_if_any
        points = follow(model, found.points, pins) if model else found.points.copy()
        points[list(pins)] = list(pins.values())
        held = np.isin(np.arange(len(points)), list(pins))
        scores = None if found.scores is None else np.maximum(found.scores, held)
        return replace(found, points=points, scores=scores, visible=found.shown | held)
