"""Set the scale of a set's images, which every measurement and export then uses.

Give the mm that a pixel spans, or a known length in mm and the two places that it lies between. `none` removes it.
"""

from __future__ import annotations

import math
from argparse import ArgumentParser, Namespace
from pathlib import Path

from aamcore.cli.console import Console, UsageError
from aamcore.cli.editing import add_images, chosen_frames, open_for_editing
from aamcore.labelset import set_scale
from aamcore.labelset.image_rows import parse_scale
from aamcore.support.wording import counted

EXAMPLE = "aamc scale heart 1.4\naamc scale heart 50 --between 10 20 45 20 --images 'patient0*'"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("set", type=Path, metavar="DIR", help="the folder, or the video")
    parser.add_argument("length", metavar="MM", help="of a pixel, or of the line that --between gives")
    parser.add_argument("--between", nargs=4, type=float, metavar=("X1", "Y1", "X2", "Y2"), help="in pixels")
    add_images(parser)


def run(args: Namespace, console: Console) -> None:
    length, pixels = parse_scale(args.length), math.dist(args.between[:2], args.between[2:]) if args.between else 1.0
    if (length is None and args.length != "none") or not pixels > 0:
        raise UsageError("A scale needs a length above 0, between two different places")
    with open_for_editing(args.set) as labels:
        frames = chosen_frames(labels, args.images)
        labels.apply(set_scale(labels, frames, length and length / pixels))
    console.say(
        f"{f'{length / pixels:.6g} mm per pixel' if length else 'No scale'} on {counted(len(frames), 'frame')}."
    )
