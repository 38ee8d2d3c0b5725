"""Estimate how far the object is turned in each image, and print CSV with the columns file,angle.

The angle is left empty for an image that cannot be read, or in which no view finds the object.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import aamcore
from aamcore import formats, views
from aamcore.cli.console import Console
from aamcore.cli.options import add_json
from aamcore.cli.views.common import add_views, found_in
from aamcore.support.errors import AamError
from aamcore.support.parallel import in_parallel

EXAMPLE = "aamc views angle heads.views heads/person17-01.jpg heads/person18-02.jpg"


def add_arguments(parser: ArgumentParser) -> None:
    add_views(parser)
    parser.add_argument("images", nargs="+", metavar="IMAGE")
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    models, rows = views.load_views(args.views), []

    def measure(name: str) -> tuple[float, str, float]:
        found = found_in(models, aamcore.read_image(name), name)
        return round(found.angle, 1) + 0.0, found.view.name, found.fit.confidence

    console.say("file,angle")
    results = console.progress.over(in_parallel(measure, args.images), "Searching", len(args.images))
    for name, result in zip(args.images, results, strict=True):
        if isinstance(result, AamError):
            console.fail(result)
        angle, view, confidence = (None, None, None) if isinstance(result, AamError) else result
        rows.append({"file": name, "angle": angle, "view": view, "confidence": confidence})
        console.say(f"{formats.cell(name)},{'' if angle is None else angle}")
    if console.json:
        console.report(rows, "")
