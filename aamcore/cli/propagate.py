"""Carry the labels beside a video, or beside a folder of clips, to all the other frames, for every track.

It writes STEM.NNNN.asf for every frame, marked as a keyframe, a proposal or lost. None of them counts as a label,
and no label is replaced. With --format csv it writes one table instead. Clips share one model and are tracked apart,
on all cores. Run the same command again to resume: finished clips are not tracked twice.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

import aamcore
from aamcore import formats, tracking, wavelets
from aamcore.cli.console import Console, UsageError
from aamcore.cli.inputs import open_model
from aamcore.cli.options import add_json, add_out, made
from aamcore.cli.searching import add_search, add_wavelets, chosen_search
from aamcore.labelset import Key, Snapshot, survey
from aamcore.labelset.exchange.own_project import project_files
from aamcore.media import Frames
from aamcore.support import atomic
from aamcore.support.errors import FileError, FormatError, MediaError, OccupiedError
from aamcore.support.wording import counted

EXAMPLE = "aamc propagate talking/talking.mp4 --out tracked\naamc propagate study --out tracked --format csv"

_MOST_LISTED = 8
_KEPT = ".aam-clips"
"""In the output folder: the results of the clips that are finished."""
_Keyframes = Mapping[str, Mapping[int, aamcore.Shape]]


def add_arguments(parser: ArgumentParser) -> None:
    writable = [name for name, row in formats.FORMATS.items() if row.write]
    parser.add_argument("video", type=Path, metavar="VIDEO", help="a video, a stack, or a folder of them or of images")
    parser.add_argument("--model", type=Path, help="a model from other images, which the keyframes extend")
    parser.add_argument(
        "--learn-from", type=Path, action="append", default=[], metavar="DIR", help="other labelled images or videos"
    )
    add_out(parser, "where to write", required=True)
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=writable,
        metavar="NAME",
        help="write as `aamc export` does, not ASF results",
    )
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
        report_problems(labels, console)
        snapshot, frames = labels.snapshot, labels.frames
        keyframes, clips = tracking.keyframes_by_track(snapshot), tracking.clips_of(frames)
        pins, model = tracking.pins_by_track(snapshot, keyframes), _model(labels, len(clips), args, console)
        scheme = model.scheme if model else labels.scheme
        if scheme is None or not (model or any(keyframes.values())):
            raise FormatError(args.video, "has no labels to propagate. Label a frame first, or give --model.")
        made(args.out)
        if model and len(clips) > 1:
            batch = tracking.Batch(args.video, keyframes, pins, model, args.out / _KEPT, tracker, args.stop_at_failure)
            if finished := batch.finished(frames):
                console.say(f"{len(finished):,} of {counted(len(clips), 'clip')} were tracked already.")
            results: Iterable[tuple[str, int, tracking.TrackedFit]]
            results = (each for clip in console.passing(batch.run(frames), "Clips", len(clips)) for each in clip)
        else:
            results = tracking.propagate_tracks(
                frames,
                keyframes,
                model,
                pins=pins,
                stop_at_failure=args.stop_at_failure,
                tracker=tracker,
                progress=progress,
            )
        fits = dict(sorted({Key(index, track): fit for track, index, fit in results}.items()))
        if args.format:
            shapes = {key: fit.as_shape(scheme) for key, fit in fits.items()}
            done = aamcore.export_labels(labels, args.out, args.format, results=shapes, images=False, progress=progress)
            console.say("\n".join(done.lines()))
        else:
            _write(fits, args.out, frames, keyframes, scheme, console)
            _write_project(snapshot, args.out, console)
        _report(fits, args.out, frames, keyframes, console)


def _model(labels: aamcore.LabelSet, clips: int, args: Namespace, console: Console) -> aamcore.Model | None:
    """None where one clip's own keyframes are all there is, which propagation learns from by itself."""
    base, others = (
        open_model(args.model) if args.model else None,
        [*tracking.teaching_folders(labels), *args.learn_from],
    )
    examples = tracking.study_examples(labels.snapshot, tracking.study_folder(labels), others)
    if examples and (base or clips > 1 or len(examples) > len(labels.snapshot.usable_labels)):
        return aamcore.train(examples, base=base, progress=console.progress, finder=not args.wavelets)
    return base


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
    """For one track's results."""
    fits = {Key(index): tracking.TrackedFit.of(fit) for index, fit in sorted(dict(results).items())}
    _write(fits, out, frames, {"": keyframes}, scheme, console)
    _report(fits, out, frames, {"": keyframes}, console)


def _write(
    fits: Mapping[Key, aamcore.Fit],
    out: Path,
    frames: Frames,
    keyframes: _Keyframes,
    scheme: aamcore.Scheme,
    console: Console,
) -> None:
    for index, track in console.progress.over(fits, "Writing"):
        label = keyframes[track].get(index)
        try:
            kept = formats.write_results(
                out, frames, [(index, label or fits[Key(index, track)].as_shape(scheme))], track
            )
        except MediaError as error:
            console.fail(error)
            continue
        if kept and not label:
            console.warn(FileError(kept[0], "is a label, so it is left alone."))


def _write_project(snapshot: Snapshot, out: Path, console: Console) -> None:
    """The names of the points and tracks, which ASF files cannot hold. A project file of the user's stays."""
    if snapshot.scheme and out.resolve() != snapshot.files.folder.resolve():
        for name, content in project_files(snapshot.project).items():
            with suppress(OccupiedError):
                atomic.write_bytes(console.outputs.claim(out / name), content, durable=False)


def _report(
    fits: Mapping[Key, tracking.TrackedFit], out: Path, frames: Frames, keyframes: _Keyframes, console: Console
) -> None:
    doubts = {track: tracking.Doubts.none(len(frames)) for track in keyframes}
    for (index, track), fit in fits.items():
        if index not in keyframes[track]:
            doubts[track].note(index, fit)
    advice = list(dict.fromkeys(index for _, index in tracking.worst_first(doubts, tracking.clips_of(frames))))
    lost = np.flatnonzero(np.any([each.lost for each in doubts.values()], axis=0)).tolist()
    mixed = np.flatnonzero(np.any([each.identity for each in doubts.values()], axis=0)).tolist()
    count, labelled = len({index for index, _ in fits}), sorted({index for own in keyframes.values() for index in own})
    figures = {"out": out, "frames": count, "keyframes": labelled, "lost": lost, "next": advice[:_MOST_LISTED]}
    tracks = f" of {len(keyframes)} tracks" * (len(keyframes) > 1)
    lines = [f"Wrote {counted(count, 'frame')}{tracks} to {out}, from {counted(len(labelled), 'keyframe')}."]
    name = str if frames.is_sequence or len(tracking.clips_of(frames)) == 1 else frames.name
    for what, found in ("Lost", lost), ("Identity in doubt", mixed):
        if found:
            lines.append(f"{what} on {counted(len(found), 'frame')}: {_spelt(tracking.stretches(found), name)}.")
    if advice:
        lines.append(f"Best to label next: {', '.join(map(name, advice[:_MOST_LISTED]))}.")
    console.report(figures | {"identity_in_doubt": mixed}, "\n".join(lines))


def _spelt(stretches: Sequence[range], name: Callable[[int], str]) -> str:
    words = [f"{name(run[0])}-{name(run[-1])}" if len(run) > 1 else name(run[0]) for run in stretches[:_MOST_LISTED]]
    return ", ".join(words + ["..."] * (len(stretches) > _MOST_LISTED))
