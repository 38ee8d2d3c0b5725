"""The audit of frames that were accepted as a range, of which nobody may have looked at any.

There may be thousands, each much like its neighbours, so they cannot judge each other as labels do. Each is checked
against the frames around it and by the scores that it was accepted with. A spread of them is checked by the model.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from aamcore.evaluation.auditing.findings import Fault, FaultScore, Finding, name_points
from aamcore.fitting import fit
from aamcore.geometry import diagonal
from aamcore.labelset import Flag, Key, Snapshot, Status
from aamcore.model import Model
from aamcore.shapes import Shape
from aamcore.support.errors import FileError
from aamcore.support.progress import Progress

_JUMP = 0.08
"""Of the diagonal: how far a point may be outside the box that its neighbours in time span."""
_NEIGHBOURS = 2
_LOW_SCORE = 0.25
_DISAGREEMENT = 0.08
"""The mean distance from the model's fit, as a share of the diagonal."""
_MOST_FITTED = 48
_SAME_STRETCH = 5
"""Suspect frames this near each other get one finding."""


def accepted_keys(snapshot: Snapshot) -> list[Key]:
    summaries, spared = snapshot.track_summaries.items(), Flag.HELD_BACK | Flag.PROBLEM
    return snapshot.keys_where({t: (s.label_status == Status.ACCEPTED) & (s.flags & spared == 0) for t, s in summaries})


def range_findings(snapshot: Snapshot, model: Model | None, progress: Progress) -> Iterator[Finding]:
    """One for each stretch of suspect frames, at its worst."""
    keys = accepted_keys(snapshot)
    read = ((key, snapshot.label(key)) for key in progress.over(keys, "Reading accepted frames"))
    accepted = {key: shape for key, shape in read if shape and snapshot.conforms(shape) and shape.present.sum() > 1}
    shapes = {**snapshot.usable_labels, **accepted}
    scores = {key: max(_by_score(shapes[key]), _by_jump(snapshot, key, shapes), key=_score) for key in accepted}
    fitted = list(accepted)[:: -(-len(accepted) // _MOST_FITTED) or 1]
    for key in progress.over(fitted, "Checking accepted frames") if model else ():
        with suppress(FileError):
            assert model is not None
            scores[key] = max(scores[key], _by_model(snapshot, key, accepted[key], model), key=_score)
    stretches: list[list[Key]] = []
    for key in sorted((key for key in scores if scores[key].suspect), key=lambda key: key[::-1]):
        last = stretches[-1][-1] if stretches else None
        if not (last and last.track == key.track and key.frame - last.frame <= _SAME_STRETCH):
            stretches.append([])
        stretches[-1].append(key)
    for stretch in stretches:
        key = max(stretch, key=lambda key: scores[key].score)
        others = f" So are {len(stretch) - 1:,} more near it." if stretch[1:] else ""
        worst = replace(scores[key], reason=f"{scores[key].reason} It was accepted in a range.{others}")
        yield Finding(**vars(worst), index=key.frame, track=key.track, name=snapshot.name_of(key))


def _score(evidence: FaultScore) -> float:
    return evidence.score


def _by_score(shape: Shape) -> FaultScore:
    scores = np.where(shape.present, 1 if shape.scores is None else shape.scores, 1)
    point = int(scores.argmin())
    reason = f"{name_points(shape.scheme, (point,))} was tracked with a score of only {scores[point]:.0%}."
    return FaultScore(float(1 - scores[point]) / (1 - _LOW_SCORE), Fault.OFF_IMAGE, reason, (point,))


def _by_jump(snapshot: Snapshot, key: Key, shapes: Mapping[Key, Shape]) -> FaultScore:
    shape, host = shapes[key], snapshot.frames.host_name
    near = [Key(key.frame + step, key.track) for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1) if step]
    near = [other for other in near if other in shapes and host(other.frame) == host(key.frame)]
    if not (near and near[0].frame < key.frame < near[-1].frame):
        return FaultScore(0, Fault.NONE, "")
    around = np.array([shapes[other].points for other in near])
    expected = np.clip(shape.points, np.fmin.reduce(around), np.fmax.reduce(around))
    jumps = np.nan_to_num(np.hypot(*(shape.points - expected).T))
    limit = _JUMP * max(diagonal(shape.points), 1)
    points = tuple(np.flatnonzero(jumps >= min(limit, jumps.max())).tolist())
    reason = f"{name_points(shape.scheme, points)} jumped by {jumps.max():.0f} px from the frames on both sides."
    mended = replace(shape, points=np.where((jumps > limit)[:, None], expected, shape.points))
    return FaultScore(float(jumps.max() / limit), Fault.STRAY, reason, points, mended)


def _by_model(snapshot: Snapshot, key: Key, shape: Shape, model: Model) -> FaultScore:
    found = fit(model, snapshot.frames[key.frame], shape.points)
    miss = float(np.nanmean(np.hypot(*(found.points - shape.points).T))) / max(diagonal(shape.points), 1)
    if found.lost:
        return FaultScore(1 + miss, Fault.OTHER_IMAGE, "The model does not see the object there.")
    reason = f"The model puts its points {miss:.0%} of the shape's size away."
    return FaultScore(miss / _DISAGREEMENT, Fault.OFF_IMAGE, reason, (), shape.with_points(found.points))
