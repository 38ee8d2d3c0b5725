"""Bring another tool's landmarks into a set, as ASF files beside its images.

The format is recognised from the files. Labels that the set already has are kept, unless --replace is given.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aamcore.cli.console import Console
from aamcore.cli.options import add_json, positive
from aamcore.formats import FORMATS
from aamcore.labelset import HAS_LABEL, LARGEST, LabelSet, import_labels
from aamcore.support.errors import StorageError

EXAMPLE = "aamc import heads-coco heads --replace"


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
        help=f"where an image has several objects: a number from 1, a name, or '{LARGEST}'",
    )
    parser.add_argument("--proposals", action="store_true", help="bring the shapes in as proposals, to be checked")
    parser.add_argument("--replace", action="store_true", help="replace labels that are there; their history is kept")
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    with LabelSet.open(args.set) as labels:
        if not labels.writable:
            raise StorageError(args.set, f"cannot be imported into. {labels.access.value}")
        done = import_labels(
            labels,
            args.source,
            format=args.format,
            choice=args.object,
            proposals=args.proposals,
            overwrite=args.replace,
            progress=console.progress,
        )
    lines = [f"Imported {done.amount} from {FORMATS[done.format].title}.", *done.remarks()]
    if done.objects and args.object is None:
        lines.append(f"Choose with --object: {', '.join([*done.objects[:20], LARGEST])}.")
    if HAS_LABEL in done.left_out:
        lines.append("To replace labels, give --replace.")
    counts = {"labels": len(done.edit.labels), "proposals": len(done.edit.proposals), "replaced": done.replaced}
    console.report(
        {"format": done.format, **counts, "left_out": done.left_out, "objects": done.objects}, "\n".join(lines)
    )
    for failure in done.failures:
        console.fail(failure)
    if not done.count:
        console.fail(f"{args.source}: nothing was imported: {'; '.join(done.left_out)}.")
