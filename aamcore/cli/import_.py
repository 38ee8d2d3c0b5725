"""Bring another tool's landmarks into a set, as ASF files beside its images.

The format is recognised from the files, and each object gets a track. Labels that the set already has are kept,
unless --replace is given.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aamcore.cli.console import Console
from aamcore.cli.editing import open_for_editing
from aamcore.cli.options import add_json, positive
from aamcore.formats import FORMATS, MILLIMETRES
from aamcore.labelset import HAS_LABEL, LARGEST, NOT_PIXELS, import_labels
from aamcore.support.wording import listed

EXAMPLE = "aamc import heads-coco heads --replace"
_MOST_LISTED = 20


def add_arguments(parser: ArgumentParser) -> None:
    readable = [name for name, row in FORMATS.items() if row.read]
    parser.add_argument("source", type=Path, metavar="FILE_OR_DIR", help="an annotation file, or a folder of them")
    parser.add_argument("set", type=Path, metavar="DIR", help="the folder of images, or the video")
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=readable,
        metavar="NAME",
        help=f"{', '.join(readable)}; needed for pts0 (PTS that counts pixels from 0), or to choose among several",
    )
    parser.add_argument(
        "--object",
        type=lambda word: positive(word) if word.isdecimal() else word,
        metavar="WHICH",
        help=f"only one of the objects: a name, a number from 1, or '{LARGEST}'",
    )
    parser.add_argument("--proposals", action="store_true", help="bring the shapes in as proposals, to be checked")
    parser.add_argument("--replace", action="store_true", help="replace labels that are there; their history is kept")
    parser.add_argument(
        "--rename",
        nargs=2,
        action="append",
        default=[],
        metavar=("THEIRS", "OURS"),
        help="the set's name for an image, video, point or object of the import; may be repeated",
    )
    parser.add_argument("--scale-unit", choices=MILLIMETRES, default="mm", help="of TPS's SCALE (default: mm)")
    parser.add_argument("--first-frame", type=int, choices=(0, 1), help="what a table calls a video's first frame")
    parser.add_argument("--as-pixels", action="store_true", help="take the coordinates for pixels, however they look")
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    with open_for_editing(args.set) as labels:
        done = import_labels(
            labels,
            args.source,
            format=args.format,
            choice=args.object,
            proposals=args.proposals,
            overwrite=args.replace,
            renames=dict(args.rename),
            scale_unit=args.scale_unit,
            first_frame=args.first_frame,
            as_pixels=args.as_pixels,
            progress=console.progress,
        )
    lines = [f"Imported {done.amount} from {FORMATS[done.format].title}.", *done.remarks()]
    for kind, sides in done.unmatched.items():
        theirs, ours = (listed(names, _MOST_LISTED) for names in sides)
        lines.append(f"Unmatched {kind} of the import: {theirs}. Of the set: {ours}.")
    if done.unmatched:
        lines.append("To pair two names, give --rename THEIRS OURS.")
    if NOT_PIXELS in done.left_out:
        lines.append("If they are pixels after all, give --as-pixels.")
    if HAS_LABEL in done.left_out:
        lines.append("To replace labels, give --replace.")
    counts = {"labels": len(done.edit.labels), "proposals": len(done.edit.proposals), "replaced": done.replaced}
    figures = {"format": done.format, **counts, "left_out": done.left_out, "objects": done.objects}
    unmatched = {kind: names._asdict() for kind, names in done.unmatched.items()}
    console.report(figures | {"remarks": done.notes, "unmatched": unmatched}, "\n".join(lines))
    for failure in done.failures:
        console.fail(failure)
    if not done.count:
        console.fail(f"{args.source}: nothing was imported: {'; '.join(done.left_out)}.")
