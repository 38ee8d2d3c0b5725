"""Do the whole job on the synthetic sample clip, with no window.

It trains on the clip's keyframes, propagates them, and prints the error against the known truth. Into DIR go the clip,
an ASF file for each frame, a video with the shapes drawn on it, and a picture of the model's modes.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from aamcore.cli.console import Console
from aamcore.cli.options import add_json, made
from aamcore.support.wording import counted
from sample_sets.demo import run_demo

EXAMPLE = "aamc demo results"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default="aam-demo", metavar="DIR", help="for the results (default: %(default)s)"
    )
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    demo = run_demo(made(args.folder), console.outputs.claim, console.progress)
    if demo.labels_kept:
        console.warn(f"Left alone: {counted(len(demo.labels_kept), 'label')} that {args.folder} already held.")
    error, lost_under_hand = demo.error, len(set(demo.lost) & set(demo.covered))
    lines = (
        f"Trained on {counted(len(demo.keyframes), 'keyframe')} of the sample clip in {demo.training_seconds:.2f} s.",
        f"Propagated them to {counted(demo.frames, 'frame')} in {demo.tracking_seconds:.2f} s.",
        f"Error against the truth: {error.mean_pixels:.2f} px, or {error.mean_percent:.2f}% of the face's diagonal.",
        f"  That is over the {error.frames} frames that are neither keyframes nor covered."
        f" The worst has {error.worst_frame_pixels:.2f} px.",
        f"Marked as lost: {lost_under_hand} of the {len(demo.covered)} frames in which a hand covers part of the face,"
        f" and {counted(len(demo.lost) - lost_under_hand, 'other')}.",
        f"Shapes:   {demo.clip.with_suffix('.NNNN.asf')}",
        f"Overlay:  {demo.overlay}",
        f"Modes:    {demo.modes}",
    )
    console.report(asdict(demo), "\n".join(lines))
