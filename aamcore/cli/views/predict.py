"""Show the person in one image from other angles.

An image file gets the views side by side. An MP4, AVI or GIF file gets one a frame.
With no --angle, they run from one end of the models' range to the other.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

import aamcore
from aamcore import views
from aamcore.cli.console import Console, UsageError
from aamcore.cli.options import add_json, add_out
from aamcore.cli.views.common import add_views, found_in
from aamcore.support.wording import counted

EXAMPLE = (
    "aamc views predict heads.views heads/person17-01.jpg --angle -60 0 90 --out views.png\n"
    "aamc views predict heads.views heads/person17-01.jpg --out turn.mp4"
)


def add_arguments(parser: ArgumentParser) -> None:
    add_views(parser)
    parser.add_argument("image", type=Path, metavar="IMAGE")
    parser.add_argument("--angle", type=float, nargs="+", action="extend", metavar="DEGREES", help="the views to show")
    add_out(parser, "the picture or movie to write", metavar="FILE", required=True)
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    if args.out.exists() and args.out.samefile(args.image):
        raise UsageError("The result would replace the image that it is made from")
    models = views.load_views(args.views)
    found = found_in(models, aamcore.read_image(args.image), args.image)
    console.outputs.claim(args.out)
    angles = views.write_new_views(args.out, views.Predictor(models, found), args.angle, console.progress)
    console.report(
        {"out": args.out, "angle": found.angle, "view": found.view.name, "angles": angles},
        f"{args.image} is at {found.angle:.1f}°. Wrote {counted(len(angles), 'view')} to {args.out}.",
    )
