"""Write a set's confirmed labels in another tool's format, as masks, or drawn over the frames.

Formats whose readers expect image files get an upright 8-bit image of each frame beside them.
An export replaces only what an earlier export wrote.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aamcore.cli.console import Console
from aamcore.cli.options import add_json
from aamcore.formats import FORMATS
from aamcore.labelset import LabelSet, export_labels

EXAMPLE = "aamc export heads heads-coco --format coco"


def add_arguments(parser: ArgumentParser) -> None:
    writable = [name for name, row in FORMATS.items() if row.write]
    parser.add_argument("set", type=Path, metavar="DIR", help="the folder or video that has the labels")
    parser.add_argument("out", type=Path, metavar="OUT", help="the folder to write to")
    parser.add_argument(
        "--format", required=True, type=str.lower, choices=writable, metavar="NAME", help=", ".join(writable)
    )
    parser.add_argument(
        "--proposals", action="store_true", help="include the proposals of instances that have no label"
    )
    parser.add_argument("--no-images", action="store_true", help="write the annotation files alone")
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    with LabelSet.open(args.set, read_only=True) as labels:
        # A folder of results has nothing else to export.
        is_results = not labels.snapshot.label_count and labels.snapshot.files.folder != labels.frames.root
        done = export_labels(
            labels,
            args.out,
            args.format,
            proposals=args.proposals or is_results,
            images=not args.no_images,
            progress=console.progress,
        )
        for path, cause in labels.snapshot.strays.items():
            console.warn(f"{path} was left out: {cause}")
    figures = {"labels": done.labels, "proposals": done.proposals, "files": done.files, "left_out": done.left_out}
    figures["remarks"] = done.remarks
    console.report(figures, "\n".join(done.lines()))
