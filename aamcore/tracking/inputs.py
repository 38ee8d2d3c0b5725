"""What the person has given a run: keyframes, pins and perhaps a model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from aamcore.fitting import Fit, follow
from aamcore.geometry import diagonal
from aamcore.imaging import to_grey
from aamcore.model import Model, checked_image, completed
from aamcore.shapes import Example, Origin, Shape
from aamcore.support.arrays import Image, Points
from aamcore.support.errors import ModelError, ShapeError
from aamcore.support.progress import Progress
from aamcore.tracking.frame_source import FrameSource
from aamcore.training import train

FramePins = Mapping[int, Mapping[int, ArrayLike]]
"""For each frame, the (x, y) of each pinned point."""

_MOST_CACHED_BYTES = 64 << 20


class PropagationInputs:
    """The checked frames, keyframes, pins and model of one run."""

    def __init__(
        self,
        frames: FrameSource,
        keyframes: Mapping[int, Shape],
        model: Model | None,
        pins: FramePins,
        progress: Progress,
    ) -> None:
        self.frames, self.progress = frames, progress
        self.keyframes = {
            index: replace(shape, origin=Origin.LABEL)  # whatever made them, the caller vouches for them
            for index, shape in sorted(keyframes.items())
            if shape.present.any()
        }
        if not (model or self.keyframes):
            raise ModelError("Propagation needs a labelled frame or a model.")
        self.scheme = model.scheme if model else next(iter(self.keyframes.values())).scheme
        self.pins = {
            index: {point: np.asarray(place, float) for point, place in places.items()}
            for index, places in pins.items()
            if places and index not in self.keyframes
        }
        self._supplied = model
        self._images: dict[int, Image] = {}
        self._check()

    def _check(self) -> None:
        for index in (*self.keyframes, *self.pins):
            if not (isinstance(index, Integral) and 0 <= index < len(self.frames)):
                raise ShapeError(f"There is no frame {index!r} to hold a label or pin: there are {len(self.frames)}.")
        for index, shape in self.keyframes.items():
            if shape.scheme.size != self.scheme.size:
                other = "the model" if self._supplied else "the first keyframe"
                raise ShapeError(f"Frame {index} has {shape.scheme.size} points, but {other} has {self.scheme.size}.")
        for index, places in self.pins.items():
            for point, place in places.items():
                is_point = isinstance(point, Integral) and 0 <= point < self.scheme.size
                if not (is_point and place.shape == (2,) and np.isfinite(place).all()):
                    raise ShapeError(f"The pin on point {point} of frame {index} is not a point at a place.")

    @cached_property
    def model(self) -> Model:
        """Trained when it is first needed, so that the first results do not wait for it."""
        examples = (Example(partial(self.image, index), shape, str(index)) for index, shape in self.keyframes.items())
        return self._supplied or train(examples, progress=self.progress, finder=False)

    @cached_property
    def model_if_any(self) -> Model | None:
        """None where the keyframes cannot train one, as with a single point. Flow alone can still follow them."""
        try:
            return self.model
        except ModelError:
            return None

    def image(self, index: int) -> Image:
        """A keyframe's picture, in grey. Both flow and training want it, and seeking is slow, so a few are kept."""
        if index in self._images:
            return self._images[index]
        image = to_grey(checked_image(self.frames[index]))
        if (len(self._images) + 1) * image.nbytes < _MOST_CACHED_BYTES:
            self._images[index] = image
        return image

    def points(self, index: int) -> Points:
        """A keyframe's points, with an estimate from the other labels for any that are missing."""
        shape = self.keyframes[index]
        if shape.present.all():
            return shape.points
        return self._completed[index]

    @cached_property
    def _completed(self) -> dict[int, Points]:
        inherited = [exemplar.shape for exemplar in self._supplied.exemplars] if self._supplied else []
        shapes = [Shape(shape.points, self.scheme) for shape in self.keyframes.values()]  # all that is there counts
        if not any(diagonal(shape.points) > 0 for shape in shapes + inherited):
            return {
                i: np.where(s.present[:, None], s.points, s.points[s.present][0]) for i, s in self.keyframes.items()
            }
        return dict(zip(self.keyframes, completed(shapes + inherited, self.scheme), strict=False))

    def keyframe_fit(self, index: int) -> Fit:
        return Fit(self.points(index).copy(), 1.0, np.zeros(self.scheme.size))

    def pinned(self, index: int, found: Fit) -> Fit:
        """The fit with the frame's pins in place, and the other points following them."""
        if index not in self.pins:
            return found
        pins, model = self.pins[index], self.model_if_any
        points = follow(model, found.points, pins) if model else found.points.copy()
        points[list(pins)] = list(pins.values())
        return replace(found, points=points)
