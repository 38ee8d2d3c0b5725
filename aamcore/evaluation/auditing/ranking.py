"""The audit: every label judged by the others, and ranked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from aamcore.evaluation.auditing.accepted_ranges import accepted_keys, range_findings
from aamcore.evaluation.auditing.findings import SUSPECT, Fault, FaultScore, Finding
from aamcore.evaluation.auditing.image_evidence import image_evidence
from aamcore.evaluation.auditing.shape_evidence import shape_evidence
from aamcore.geometry import diagonal
from aamcore.labelset import HasSnapshot
from aamcore.model import Model
from aamcore.shapes import Example, Origin, Scheme, Shape
from aamcore.stats import grouped_folds
from aamcore.support.arrays import Image
from aamcore.support.errors import FileError, ModelError
from aamcore.support.progress import Progress
from aamcore.training import suggest_mirror_pairs, train

FEWEST_LABELS = 3
"""Of two labels that disagree, nothing says which is right."""

_UNUSABLE = 100.0
_WORTH_A_REASON = 0.6
_UNDISCOUNTED = 2
_SMALL_SLIP = 0.04  # the mean move of the points, as a share of the diagonal


def audit(
    examples: Iterable[Example], *, model: Model | None = None, progress: Progress | None = None
) -> list[Finding]:
    """A finding for each example, worst first. Nothing is changed.

    A small model reproduces its own mistakes, so each label is judged only by the others, and not by its own group.
    The set's current `model` lends its settings and inherited exemplars, and saves reading the images again.
    """
    examples, progress = list(examples), progress or Progress()
    if len(examples) < FEWEST_LABELS:
        raise ModelError(f"An audit compares labels, and needs at least {FEWEST_LABELS}. This set has {len(examples)}.")
    layout = Counter(example.shape.scheme.layout for example in examples).most_common(1)[0][0]
    scheme = next(example.shape.scheme for example in examples if example.shape.scheme.layout == layout)
    verdicts = {index: found for index, e in enumerate(examples) if (found := _unusable(e, scheme))}
    while usable := [index for index in range(len(examples)) if index not in verdicts]:
        try:
            judged = _judge([_as_checked_label(examples[index], index) for index in usable], scheme, model, progress)
            verdicts.update(zip(usable, judged, strict=True))
        except _UnreadableError as failure:
            for index in progress.over([i for i in usable if i >= failure.index], "Checking the images"):
                try:
                    examples[index].pixels()
                except FileError as error:
                    verdicts[index] = FaultScore(_UNUSABLE, Fault.UNUSABLE, f"Its image cannot be read: {error.cause}")
            verdicts.setdefault(failure.index, FaultScore(_UNUSABLE, Fault.UNUSABLE, "Its image cannot be read."))
    findings = [Finding(**vars(v), index=index, name=examples[index].name) for index, v in sorted(verdicts.items())]
    return _worst_first(_discount_repeats(_worst_first(findings)))


def audit_set(labels: HasSnapshot, *, model: Model | None = None, progress: Progress | None = None) -> list[Finding]:
    """Audit the labels and the frames accepted as a range, and list those that cannot be used. `index` is a frame."""
    snapshot = labels.snapshot
    keys = list(snapshot.usable_labels)
    has_ranges = bool(accepted_keys(snapshot))
    too_few = has_ranges and len(keys) < FEWEST_LABELS
    judged = [] if too_few else audit(snapshot.examples(), model=model, progress=progress)
    findings = [replace(found, index=keys[found.index].frame, track=keys[found.index].track) for found in judged]
    if has_ranges:
        with suppress(ModelError, FileError):  # without a model, the other checks still serve
            model = model or train(snapshot.examples(), progress=progress, finder=False)
        findings += range_findings(snapshot, model, progress or Progress())
    for key in sorted({*snapshot.troubled, *snapshot.keyframe_keys} - set(keys)):
        if (
            (reason := snapshot.problem(key))
            and snapshot.label_path(key).exists()
            and not snapshot.marks(key.frame).excluded
        ):
            findings.append(
                Finding(_UNUSABLE, Fault.UNUSABLE, reason, index=key.frame, track=key.track, name=snapshot.name_of(key))
            )
    return _worst_first(findings)


def _worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: -finding.score)


def _discount_repeats(findings: Sequence[Finding]) -> Iterator[Finding]:
    """Many labels with the very same fault are one habit, which should not bury the other faults.

    Its worst cases keep their scores. The rest sink, though never so far that they cease to be suspect.
    """
    repeatable = [f for f in findings if f.suspect and f.points]
    totals, seen = Counter((f.fault, f.points) for f in repeatable), Counter[tuple[Fault, tuple[int, ...]]]()
    for finding in findings:
        key = finding.fault, finding.points
        if finding.suspect and totals[key] > _UNDISCOUNTED:
            seen[key] += 1
            score = finding.score ** min(1, _UNDISCOUNTED / seen[key])
            yield replace(finding, score=score, reason=f"{finding.reason} {totals[key] - 1} other labels share this.")
        else:
            yield finding


class _UnreadableError(Exception):
    def __init__(self, index: int) -> None:
        self.index = index


def _as_checked_label(example: Example, index: int) -> Example:
    """As a label, whoever made it, and with an image that says whose it is if it cannot be read."""

    def read() -> Image:
        try:
            return example.pixels()
        except FileError as error:
            raise _UnreadableError(index) from error

    return replace(example, image=read, shape=replace(example.shape, origin=Origin.LABEL))


def _unusable(example: Example, scheme: Scheme) -> FaultScore | None:
    shape = example.shape
    if shape.scheme.size != scheme.size:
        reason = f"It has {shape.scheme.size} points, where most labels have {scheme.size}."
    elif shape.scheme.layout != scheme.layout:
        reason = "Its points are joined differently from those of most labels."
    elif shape.placed.sum() < 2:
        return FaultScore(0.0, Fault.NONE, "It has too few confirmed points to check.")
    elif diagonal(shape.points[shape.placed]) < 1:
        reason = "All of its points are in one place."
    else:
        return None
    return FaultScore(_UNUSABLE, Fault.UNUSABLE, reason)


def _judge(examples: Sequence[Example], scheme: Scheme, current: Model | None, progress: Progress) -> list[FaultScore]:
    model = train(
        examples, settings=current.settings if current else None, reuse=current, progress=progress, finder=False
    )
    if current and current.scheme.layout == scheme.layout:
        model = model.retrained([*(e for e in current.exemplars if e.inherited), *model.exemplars])
    if not scheme.mirror_pairs:
        scheme = replace(scheme, mirror_pairs=suggest_mirror_pairs(model))
    by_shape = shape_evidence(
        [example.shape for example in examples], scheme, grouped_folds(examples, 12, split_lone_group=True), progress
    )
    scores = np.array([evidence.score for evidence in by_shape])
    by_image = image_evidence(
        examples,
        model,
        grouped_folds(examples, 8 if len(examples) < 60 else 4, split_lone_group=True),
        scores,
        progress,
    )
    return [_combine(e.shape, *pair) for e, *pair in zip(examples, by_shape, by_image, strict=True)]


def _combine(label: Shape, by_shape: FaultScore, by_image: FaultScore) -> FaultScore:
    """A wrong order also sets a label against its image, so a fault of shape that has a remedy gives the reason."""
    score = max(by_shape.score, by_image.score)
    if score < _WORTH_A_REASON * SUSPECT:
        return FaultScore(score, Fault.NONE, "Nothing unusual.", (), by_image.suggestion)
    explains = by_shape.fault is not Fault.UNUSUAL and by_shape.suspect
    if explains and by_image.fault in (Fault.SHIFTED, Fault.OTHER_IMAGE) and (mended := by_shape.suggestion):
        # A small slip cannot explain a label that is wholly in the wrong place.
        slip = np.nanmean(np.linalg.norm(mended.points - label.points, axis=1)) / diagonal(mended.points)
        explains = slip > _SMALL_SLIP or by_image.score < 2 * by_shape.score
    best = by_shape if explains or (by_shape.score > by_image.score and not by_image.suspect) else by_image
    best = replace(best, score=score, suggestion=best.suggestion or by_image.suggestion)
    return best if best.suspect else replace(best, fault=Fault.NONE, reason=f"Probably right. {best.reason}")
