"""Weigh the model's fit against the flow's, point by point.

Flow follows looks that no keyframe shows, but its errors build up along the way. The model does not drift, but
when the object does something that it has not seen, it stays near the shapes that it knows.
"""

from __future__ import annotations

import numpy as np

from aamcore.arrays import Floats, Points
from aamcore.fitting import Fit, refine
from aamcore.geometry import as_complex
from aamcore.model import Model
from aamcore.tracking.lens import Lens, View

USUAL_RESPONSE = 0.85
_ASSUMED_DEFORMATION = 0.005
"""Of the shape's RMS radius. A track that deforms less than this says little of the model's response."""
_MODEL_VARIANCE = 0.03
_RESPONSE_POWER = 6
"""The model's variance counts for this much beside the flow's, divided by this power of its response."""
_FLOW_ERROR, _MODEL_ERROR = 1.8, 0.85
"""What each misses by on average, over the deviation that it states."""


def consult(model: Model, lens: Lens, view: View, start: Points) -> Fit:
    """The model's fit from `start`, in the frame's pixels."""
    into = lens.zoom @ view.placement
    found = refine(model, view.fine, into(start))
    assert found.uncertainty is not None
    return Fit(into.inverse(found.points), found.confidence, found.uncertainty / into.scale, found.lost)


def response(flowed: Floats, fitted: Floats) -> float:
    """How much of the deformation in the flow's (frames, n, 2) track is in the model's too: 1 if it keeps up."""
    tracks = as_complex(np.array([flowed, fitted]))
    tracks = tracks - tracks.mean(axis=2, keepdims=True)
    first = tracks[0, 0] / np.linalg.norm(tracks[0, 0])
    aligned = tracks * (np.vecdot(tracks, first) / (np.vecdot(tracks, tracks).real + 1e-12))[..., None]
    ours, theirs = aligned - aligned.mean(axis=1, keepdims=True)
    assumed = len(flowed) * _ASSUMED_DEFORMATION**2
    shared = np.vdot(ours, theirs).real + assumed * USUAL_RESPONSE
    return float(np.clip(shared / (np.vdot(ours, ours).real + assumed), 0.05, 1.1))


def fuse(points: Points, variance: Floats, opinion: Fit | None, response: float) -> tuple[Points, Floats]:
    """The points, and how far each is expected to be from its place."""
    error = _FLOW_ERROR * np.sqrt(variance)
    if opinion is None or opinion.uncertainty is None:
        return points, error
    share = variance / (variance + _MODEL_VARIANCE * opinion.uncertainty**2 / response**_RESPONSE_POWER)
    error += share * (_MODEL_ERROR * opinion.uncertainty - error)
    return points + share[:, None] * (opinion.points - points), error
