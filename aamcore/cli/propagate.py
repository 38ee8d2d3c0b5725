"""Carry the labels beside a video to all its other frames.

It writes STEM.NNNN.asf for every frame, marked as a keyframe, a proposal or lost. None of them counts as a label,
and no label is replaced.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

import aamcore
from aamcore import formats, tracking, wavelets
from aamcore.cli.console import Console, UsageError
from aamcore.cli.inputs import open_model
from aamcore.cli.options import add_json, add_out, made
from aamcore.cli.searching import add_search, add_wavelets, chosen_search
from aamcore.labelset import survey
from aamcore.media import Frames
from aamcore.support.errors import FileError, FormatError, MediaError
from aamcore.support.wording import counted

EXAMPLE = "aamc propagate talking/talking.mp4 --out tracked\naamc propagate talk.mp4 --model faces.amf --out tracked"

_MOST_LISTED = 8


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("video", type=Path, metavar="VIDEO", help="a video, a stack, or a folder of images")
    parser.add_argument("--model", type=Path, help="a model from other images, which the keyframes extend")
    add_out(parser, "where to write the ASF files", required=True)
    parser.add_argument("--stop-at-failure", action="store_true", help="stop at the first frame that is lost")
    add_wavelets(parser, "move each label as one piece, by a network of N wavelets: quick, but only affine", None)
    add_json(parser)
    add_search(parser)


def run(args: Namespace, console: Console) -> None:
    search, progress = chosen_search(args), console.progress
    tracker: tracking.Tracker | None = tracking.SearchTracker(search) if search else None
    if args.wavelets:
        if search:
            raise UsageError("--wavelets uses no search, so give one or the other")
        tracker = wavelets.WaveletTracker(args.wavelets)
    with aamcore.LabelSet.open(args.video, read_only=True) as labels:
        frames, keyframes = labels.frames, labels.keyframes()
        report_problems(labels, console)
        model = open_model(args.model) if args.model else None
        if model and keyframes:
            model = aamcore.train(labels.examples(), base=model, progress=progress)
        scheme = model.scheme if model else labels.scheme
        if scheme is None or not (model or keyframes):
            raise FormatError(args.video, "has no labels to propagate. Label a frame first, or give --model.")
        made(args.out)
        results = tracking.propagate(
            frames,
            keyframes,
            model,
            pins=labels.track().pins,
            stop_at_failure=args.stop_at_failure,
            tracker=tracker,
            progress=progress,
        )
        write_and_report(results, args.out, frames, keyframes, scheme, console)


def report_problems(labels: aamcore.LabelSet, console: Console) -> None:
    for why in labels.snapshot.strays.values():
        console.fail(why)
    labels.note_problems(survey(labels))
    for key in labels.snapshot.troubled:
        console.fail(labels.snapshot.problem(key))


def write_and_report(
    results: Iterable[tuple[int, aamcore.Fit]],
    out: Path,
    frames: Frames,
    keyframes: Mapping[int, aamcore.Shape],
    scheme: aamcore.Scheme,
    console: Console,
) -> None:
    fits = dict(sorted(dict(results).items()))
    for index in console.progress.over(fits, "Writing"):
        shape = keyframes.get(index) or fits[index].as_shape(scheme)
        try:
            kept = formats.write_results(out, frames, [(index, shape)])
        except MediaError as error:
            console.fail(error)
            continue
        if kept and index not in keyframes:
            console.warn(FileError(kept[0], "is a label, so it is left alone."))
    confidence, lost = np.full(len(frames), np.nan), np.zeros(len(frames), bool)
    for index, fit in fits.items():
        confidence[index], lost[index] = fit.confidence, fit.lost
    advice = tracking.next_to_label(confidence, lost, keyframes)[:_MOST_LISTED]
    lost_frames = np.flatnonzero(lost).tolist()
    figures = {"out": out, "frames": len(fits), "keyframes": list(keyframes), "lost": lost_frames, "next": advice}
    lines = [f"Wrote {counted(len(fits), 'frame')} to {out}, from {counted(len(keyframes), 'keyframe')}."]
    if lost_frames:
        lines.append(f"Lost on {counted(len(lost_frames), 'frame')}: {_spelt(tracking.stretches(lost_frames))}.")
    if advice:
        lines.append(f"Best to label next: {', '.join(map(str, advice))}.")
    console.report(figures, "\n".join(lines))


def _spelt(stretches: Sequence[range]) -> str:
    words = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in stretches[:_MOST_LISTED]]
    return ", ".join(words + ["..."] * (len(stretches) > _MOST_LISTED))
