"""Learn how the object in a video moves. It uses the labels beside the video, and propagates them to the other frames.

Frames on which the object is lost are left out. With --with, it learns two videos of the same length jointly.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

import numpy as np

import aamcore
from aamcore import behaviour
from aamcore.cli.console import Console
from aamcore.cli.options import add_json, made, positive
from aamcore.cli.propagate import report_problems
from aamcore.support.wording import counted

EXAMPLE = (
    "aamc behaviour learn talking/talking.mp4 talking.behaviour\n"
    "aamc behaviour learn speaker.mp4 talk.behaviour --with listener.mp4"
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("video", type=Path, metavar="VIDEO", help="a video, a stack, or a folder of frames")
    parser.add_argument("out", type=Path, metavar="OUT", help="the file to write")
    parser.add_argument("--with", dest="other", type=Path, metavar="VIDEO", help="a second video, filmed in step")
    parser.add_argument("--groups", type=positive, metavar="N", help="of sub-trajectories (default: by the length)")
    parser.add_argument(
        "--depth", type=positive, default=behaviour.DEPTH, metavar="N", help="the longest context (default %(default)s)"
    )
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    behaviour.check_options(args.groups, args.depth)
    behaviour.check_replaceable(args.out)
    with ExitStack() as stack:
        videos = filter(None, (args.video, args.other))
        sets = [stack.enter_context(aamcore.LabelSet.open(video, read_only=True)) for video in videos]
        behaviour.check_video(*(labels.frames for labels in sets))
        takes = [behaviour.Take.tracked(labels, progress=console.progress) for labels in sets]
        for labels in sets:
            report_problems(labels, console)
        learnt = behaviour.learn(*takes, groups=args.groups, depth=args.depth, progress=console.progress)
    made(args.out.parent)
    behaviour.save_behaviour(learnt, args.out)
    known = learnt.trajectory.known
    figures = {
        "out": args.out,
        "frames": int(known.sum()),
        "left_out": np.flatnonzero(~known),
        "nodes": len(learnt.nodes),
        "sub_trajectories": len(learnt.spans),
        "groups": len(learnt.tree.counts[()]),
        "contexts": len(learnt.tree.counts) - 1,
        "depth": learnt.tree.depth,
    }
    if not known.all():
        console.say(f"Left out {counted(int((~known).sum()), 'frame')} on which the object was lost.")
    console.report(figures, f"{learnt.summary}.\nWrote {args.out}.")
