"""What the person has given a run: keyframes, pins and perhaps a model."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from aamcore.geometry import diagonal
from aamcore.model import Model, Settings, completed
from aamcore.shapes import Example, Origin, Shape
from aamcore.support.arrays import Image, Mask, Points
from aamcore.support.errors import ModelError, ShapeError
from aamcore.support.progress import Progress
from aamcore.tracking.frame_source import FrameSource, grey_frame, is_blank
from aamcore.tracking.result import TOLERANCE
from aamcore.training import train

FramePins = Mapping[int, Mapping[int, ArrayLike]]
"""For each frame, the (x, y) of each pinned point."""
EarlierResults = Callable[[int], Mapping[str, Points]]
"""For a frame, the (n, 2) points of each track that was found on it before this run."""

_MOST_CACHED_BYTES = 64 << 20


class RunInputs:
    """The checked frames, keyframes, pins and model of one run, for all its tracks and clips."""

    def __init__(
        self,
        frames: FrameSource,
        keyframes: Mapping[str, Mapping[int, Shape]],
        model: Model | None,
        pins: Mapping[str, FramePins],
        earlier: EarlierResults | None,
        progress: Progress,
    ) -> None:
        self.frames, self.progress, self.supplied = frames, progress, model
        self.earlier: EarlierResults = earlier or (lambda _: {})
        self.keyframes = {
            # Whatever made them, the caller vouches for them.
            track: {i: replace(shape, origin=Origin.LABEL) for i, shape in sorted(own.items()) if shape.present.any()}
            for track, own in keyframes.items()
        }
        self._labels = {(track, index): shape for track, own in self.keyframes.items() for index, shape in own.items()}
        if not (model or self._labels):
            raise ModelError("Propagation needs a labelled frame or a model.")
        if unknown := [track for track in pins if track not in keyframes]:
            raise ShapeError(f"There are pins for the track {unknown[0]!r}, which is not among the keyframes' tracks.")
        self.scheme = model.scheme if model else next(iter(self._labels.values())).scheme
        self.tolerance = (model and model.settings.tolerance) or TOLERANCE
        self.pins = {
            track: {
                index: {point: np.asarray(place, float) for point, place in places.items()}
                for index, places in pins.get(track, {}).items()
                if places and index not in own
            }
            for track, own in self.keyframes.items()
        }
        self._images: dict[int, Image] = {}
        self._check()

    def _check(self) -> None:
        pinned = [(index, places) for own in self.pins.values() for index, places in own.items()]
        for index in (*(index for _, index in self._labels), *(index for index, _ in pinned)):
            if not (isinstance(index, Integral) and 0 <= index < len(self.frames)):
                raise ShapeError(f"There is no frame {index!r} to hold a label or pin: there are {len(self.frames)}.")
        for (_, index), shape in self._labels.items():
            if shape.scheme.size != self.scheme.size:
                other = "the model" if self.supplied else "the first keyframe"
                raise ShapeError(f"Frame {index} has {shape.scheme.size} points, but {other} has {self.scheme.size}.")
        for index, places in pinned:
            for point, place in places.items():
                is_point = isinstance(point, Integral) and 0 <= point < self.scheme.size
                if not (is_point and place.shape == (2,) and np.isfinite(place).all()):
                    raise ShapeError(f"The pin on point {point} of frame {index} is not a point at a place.")

    @cached_property
    def model(self) -> Model:
        """Trained when it is first needed, so that the first results do not wait for it."""
        examples = (
            Example(partial(self.image, index), shape, f"{index} {track}", source=str(index))
            for (track, index), shape in self._labels.items()
            if not is_blank(self.image(index))
        )
        return self.supplied or train(
            examples, settings=Settings(features="light"), progress=self.progress, finder=False
        )

    @cached_property
    def model_if_any(self) -> Model | None:
        """None where the keyframes cannot train one, as with a single point. Flow alone can still follow them."""
        try:
            return self.model
        except ModelError:
            return None

    @cached_property
    def taught(self) -> Mask:
        """(n,): the points that some label has. The others' places are only guesses."""
        rows = [shape.present for shape in self._labels.values()]
        return np.asarray(np.any([*rows, self.supplied.taught_points] if self.supplied else rows, axis=0))

    @cached_property
    def loose(self) -> Mask:
        """(n,): the points that are on no contour, such as the joints of a skeleton.

        A few such points among contours do not count: they lie on the same surface, which flow follows better.
        """
        alone = np.array([not path.connected or path.size == 1 for path in self.scheme.paths])[self.scheme.path_of]
        return np.asarray(alone & (alone.mean() > 0.5))

    def image(self, index: int) -> Image:
        """A keyframe's picture, in grey. Several parts want it, and seeking is slow, so a few are kept."""
        if index in self._images:
            return self._images[index]
        image = grey_frame(self.frames, index)
        if (len(self._images) + 1) * image.nbytes < _MOST_CACHED_BYTES:
            self._images[index] = image
        return image

    def points(self, track: str, index: int) -> Points:
        """A keyframe's points, with an estimate from the other labels for any that are missing."""
        shape = self._labels[track, index]
        return shape.points if shape.present.all() else self._completed[track, index]

    @cached_property
    def _completed(self) -> dict[tuple[str, int], Points]:
        inherited = [exemplar.shape for exemplar in self.supplied.exemplars] if self.supplied else []
        shapes = [Shape(shape.points, self.scheme) for shape in self._labels.values()]  # all that is there counts
        if not any(diagonal(shape.points) > 0 for shape in shapes + inherited):
            return {k: np.where(s.present[:, None], s.points, s.points[s.present][0]) for k, s in self._labels.items()}
        return dict(zip(self._labels, completed(shapes + inherited, self.scheme), strict=False))
