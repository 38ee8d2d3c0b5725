"""A video with a shape on each frame: what behaviour is learnt from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from aamcore.labelset import LabelSet, Status, TrackLabels
from aamcore.media import Frames
from aamcore.model import Model
from aamcore.shapes import Origin, Scheme, Shape
from aamcore.support.arrays import Floats, Mask
from aamcore.support.errors import FormatError, LimitError, ModelError
from aamcore.support.progress import Progress
from aamcore.tracking import propagate, shows_motion

FEWEST_FRAMES = 20
MOST_FRAMES = 50_000


@dataclass(frozen=True, eq=False)
class Take:
    """A tracked video: its frames, and the points in each."""

    frames: Frames
    scheme: Scheme
    points: Floats
    """(frames, n, 2): NaN where the object's place is not known."""

    @classmethod
    def of(cls, frames: Frames, shapes: Mapping[int, Shape]) -> Take:
        """Frames that have no shape, or a lost or incomplete one, are left out."""
        check_video(frames)
        if not shapes:
            raise ModelError(f"{frames.path.name} has no tracked frames.")
        scheme = next(iter(shapes.values())).scheme
        points = np.full((len(frames), scheme.size, 2), np.nan)
        for index, shape in shapes.items():
            if shape.scheme.layout != scheme.layout:
                raise ModelError(f"The shape of frame {index} has other points or paths than the rest.")
            if shape.origin is not Origin.LOST:
                points[index] = shape.points
        return cls(frames, scheme, points)

    @classmethod
    def tracked(
        cls, labels: LabelSet | TrackLabels, model: Model | None = None, progress: Progress | None = None
    ) -> Take:
        """The set's labels, and between them its proposals if they cover it, or else what propagation finds."""
        labels = labels if isinstance(labels, TrackLabels) else labels.track()
        frames, scheme = labels.frames, labels.scheme
        check_video(frames)
        keyframes = labels.keyframes()
        shapes = {index: found.shape for index in range(len(frames)) if (found := labels.proposal(index))}
        accepted = {
            index: label
            for index in labels.labelled
            if (label := labels.label(index)) and labels.snapshot.conforms(label) and not labels.marks(index).held_back
        }
        whole = {index: label for index, label in accepted.items() if label.present.all()}
        if scheme and keyframes and (len(whole) < len(accepted) or (labels.status == Status.EMPTY).any()):
            fits = dict(propagate(frames, keyframes, model, pins=labels.pins, progress=progress))
            shapes = {index: fit.as_shape(scheme) for index, fit in fits.items()}
        if not (shapes or whole):
            raise FormatError(frames.path, "has no labels to learn from. Label a few of its frames first.")
        return cls.of(frames, whole | {index: shape for index, shape in shapes.items() if index not in whole})

    @property
    def known(self) -> Mask:
        """(frames,)"""
        return np.asarray(np.isfinite(self.points).all(axis=(1, 2)) & np.ptp(self.points, axis=1).any(axis=1))


def check_video(*videos: Frames) -> None:
    """Refuse what cannot be learnt from, before any time goes on tracking it."""
    for frames in videos:
        if len(frames) > MOST_FRAMES:
            raise LimitError(frames.path, f"has more than the {MOST_FRAMES:,} frames that behaviour is learnt from.")
        if len(frames) < FEWEST_FRAMES or not shows_motion(frames):
            raise FormatError(frames.path, f"is not a video of {FEWEST_FRAMES} frames or more, which behaviour needs.")
    if len({len(frames) for frames in videos}) > 1:
        lengths = " and ".join(f"{frames.path.name} has {len(frames):,}" for frames in videos)
        raise ModelError(f"Videos that are learnt together need the same number of frames, but {lengths}.")
