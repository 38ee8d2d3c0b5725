"""Convert an image to the format that OUTPUT's suffix names, upright, and reduced if asked.

PNG and TIFF keep 16 bits, and TIFF keeps floating point. Any other deep image is windowed to 8 bits.
OUTPUT must be a new file.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aamcore import imaging, media
from aamcore.cli.console import Console, UsageError
from aamcore.cli.images import check_writable, write_new_image
from aamcore.cli.inputs import image_file
from aamcore.cli.options import add_out, add_reduction, made

EXAMPLE = "aamc convert scan.dcm scan.png\naamc c meta.tif meta.bmp 2"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT")
    parser.add_argument("output", type=Path, metavar="OUTPUT")
    add_reduction(parser)
    add_out(parser, "the folder that OUTPUT is in")


def run(args: Namespace, console: Console) -> None:
    image, path = media.read_image(image_file(args.input)), image_file((args.out or Path()) / args.output)
    if path.exists() and path.samefile(args.input):
        raise UsageError("The output would replace the input")
    check_writable(path.suffix)
    made(path.parent)
    small, _ = imaging.shrink(image, 1 / args.reduction)
    write_new_image(path, small)
    console.say(f"Wrote {path}: {small.shape[1]} x {small.shape[0]} pixels.")
