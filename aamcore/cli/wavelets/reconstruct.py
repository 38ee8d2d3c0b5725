"""Fit a Gabor wavelet network to a label or a box, and draw its reconstruction from 1, 2, 4 ... N wavelets.

The region itself comes last in the picture. It prints the share of the region's variance that each explains.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

import aamcore
from aamcore import media, wavelets
from aamcore.cli.console import Console, UsageError, table
from aamcore.cli.options import add_json, add_out
from aamcore.cli.searching import add_wavelets
from aamcore.cli.wavelets.common import add_start, chosen_start

EXAMPLE = "aamc wavelets reconstruct talking/talking.mp4 --out growth.png --wavelets 64"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="SOURCE", help="an image, a video, a stack or a folder")
    add_out(parser, "the image to write", metavar="PICTURE", required=True)
    add_wavelets(parser, "how many to fit", 64)
    add_start(parser)
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    with aamcore.LabelSet.open(args.source, read_only=True) as labels:
        hosts = {labels.frames.host(index) for index in range(len(labels))}
        if args.out.exists() and any(args.out.samefile(host) for host in hosts):
            raise UsageError(f"{args.out} is an input, and would be lost. Give the picture another name")
        index, shape = chosen_start(args, labels)
        console.outputs.claim(args.out)
        network = wavelets.build_network(labels.frames[index], shape.points, args.wavelets, progress=console.progress)
    counts = sorted({*(2**power for power in range(len(network).bit_length())), len(network)})
    media.write_image(args.out, wavelets.NetworkPictures(network).strip(counts))
    explained = network.explained()
    rows = [(count, float(100 * explained[count - 1])) for count in counts]
    console.report(
        {"out": args.out, "frame": index, "explained": explained},
        f"{table([('wavelets', 'explained (%)'), *rows])}\nWrote {args.out}.",
    )
