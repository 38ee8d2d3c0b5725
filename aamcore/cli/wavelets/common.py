"""What the commands that fit a wavelet network share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import aamcore
from aamcore import wavelets
from aamcore.cli.console import UsageError
from aamcore.support.errors import FormatError
from aamcore.support.wording import counted


def add_start(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--box", type=float, nargs=4, metavar=("LEFT", "TOP", "WIDTH", "HEIGHT"), help="in pixels, in place of a label"
    )
    parser.add_argument("--frame", type=int, metavar="I", help="the frame of the label or box, counting from 0")


def chosen_start(args: Namespace, labels: aamcore.LabelSet) -> tuple[int, aamcore.Shape]:
    """The frame and its shape: by default the first label, or the box on the first frame."""
    if args.frame is not None and not 0 <= args.frame < len(labels):
        raise UsageError(f"There is no frame {args.frame}: {labels.frames.path} has {counted(len(labels), 'frame')}")
    if args.box:
        return args.frame or 0, wavelets.box(*args.box)
    keyframes = {index: shape for index, shape in labels.keyframes().items() if shape.present.any()}
    index = min(keyframes, default=0) if args.frame is None else args.frame
    if index not in keyframes:
        where = "" if args.frame is None else f" on frame {index}"
        why = labels.snapshot.problem(index) or next(
            iter(labels.snapshot.strays.values()), "Label a frame first, or give --box."
        )
        raise FormatError(labels.frames.path, f"has no label{where} to start from. {why}")
    return index, keyframes[index]
