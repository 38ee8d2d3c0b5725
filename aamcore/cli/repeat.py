"""Find how well labels repeat.

With one folder, start a blind repeat: a new folder that opens in the window as the same images, with no labels and no
proposals. With two, compare the first labels with that repeat, or with a second person's folder.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aamcore import morphometry
from aamcore.cli.console import Console, table
from aamcore.cli.options import add_json, add_out, positive
from aamcore.labelset import LabelSet

EXAMPLE = "aamc repeat heart --sample 5\naamc repeat heart heart"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("set", type=Path, metavar="DIR", help="the first labels, which are never changed")
    parser.add_argument("second", type=Path, nargs="?", metavar="SECOND", help="the labels to compare with them")
    parser.add_argument("--sample", type=positive, default=10, metavar="N", help="how many to label again (default 10)")
    add_out(parser, "write each point's figures here, as CSV", metavar="FILE")
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    with LabelSet.open(args.set, read_only=True) as first:
        if args.second is None:
            folder = morphometry.start_repeat(first, args.sample)
            console.report(
                {"folder": folder}, f"Open {folder} in the window, label what it offers, and then give it as SECOND."
            )
            return
        with morphometry.open_second_labels(first, args.second) as second:
            found = morphometry.compare_labels(first, second)
    if args.out:
        found.write(console.outputs.claim(args.out))
    rows = [[f"{cell:.3g}" if isinstance(cell, float) else cell or "" for cell in row] for row in found.rows()]
    figures = {name: getattr(found, name) for name in ("names", "unit", "error", "variation", "shape", "size")}
    console.report(figures, f"{table(rows)}\n{found.summary()}")
