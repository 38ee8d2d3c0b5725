"""Build view-based models from labels that each have a person and an angle.

The table has the columns file,person,angle. The file is an image or its ASF, named from the table's folder.
The angle is in degrees from the front.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aamcore import views
from aamcore.cli.console import Console, table
from aamcore.cli.options import add_json, made
from aamcore.support.wording import counted

EXAMPLE = "aamc views build heads/angles.csv heads.views"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("table", type=Path, metavar="ANGLES.csv")
    parser.add_argument("out", type=Path, metavar="OUT", help="the file to write")
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    views.check_replaceable(args.out)
    with views.open_listed(args.table, console.progress) as listed:
        for skipped in listed.skipped:
            console.warn(skipped)
        for failure in listed.failures:
            console.fail(failure)
        built = views.build_views(listed.labels, progress=console.progress)
    for caveat in views.caveats(built, listed.labels):
        console.warn(caveat)
    made(args.out.parent)
    views.save_views(built, args.out)
    columns = "view", "from", "to", "points", "labels"
    rows = [(view.name, *view.span, len(view.shown), len(view.source.angles)) for view in built]
    figures = {
        "out": args.out,
        "labels": len(listed.labels),
        "models": len(built.models),
        "views": [dict(zip(columns, row, strict=True)) for row in rows],
    }
    summary = f"{counted(len(built), 'view')} of {counted(len(built.models), 'model')}"
    console.report(
        figures,
        f"{table([columns, *rows])}\nWrote {summary}, from {counted(len(listed.labels), 'label')}, to {args.out}.",
    )
