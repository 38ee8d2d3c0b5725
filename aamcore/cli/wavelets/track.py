"""Fit a Gabor wavelet network to the first label beside a video, or to a box, and follow its affine motion both ways.

It writes STEM.NNNN.asf for every frame, marked as machine output. No label is replaced. To start afresh at each
label, use `aamc propagate --wavelets N`.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

import aamcore
from aamcore import wavelets
from aamcore.cli.console import Console
from aamcore.cli.options import add_json, add_out, made
from aamcore.cli.propagate import report_problems, write_and_report
from aamcore.cli.searching import add_wavelets
from aamcore.cli.wavelets.common import add_start, chosen_start

EXAMPLE = (
    "aamc wavelets track talking/talking.mp4 --wavelets 16 --out tracked\n"
    "aamc wavelets track talking/talking.mp4 --box 180 140 120 120 --out boxes"
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("video", type=Path, metavar="VIDEO", help="a video, a stack, or a folder of frames")
    add_wavelets(parser, "how many: more are more precise", wavelets.USUAL_WAVELETS)
    add_start(parser)
    add_out(parser, "where to write the ASF files", required=True)
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    with aamcore.LabelSet.open(args.video, read_only=True) as labels:
        index, shape = chosen_start(args, labels)
        if not args.box:
            report_problems(labels, console)
        tracker = wavelets.WaveletTracker(args.wavelets)
        results = aamcore.propagate(labels.frames, {index: shape}, tracker=tracker, progress=console.progress)
        write_and_report(results, made(args.out), labels.frames, {index: shape}, shape.scheme, console)
