"""Print a CSV table with a row for each instance: its centroid size, measurements and attributes.

Points are given by name, or by index from 0. Lengths are in mm where the image has a scale, and otherwise in px. A cell
is empty where its measurement needs a point that is missing, or the object was lost.
"""

from __future__ import annotations

from argparse import Action, ArgumentParser, Namespace
from pathlib import Path

from aamcore import formats, morphometry
from aamcore.cli.console import Console, UsageError
from aamcore.cli.editing import open_for_editing
from aamcore.cli.options import add_out
from aamcore.labelset import LabelSet, Project
from aamcore.morphometry import Measure, Measurement
from aamcore.shapes import Scheme
from aamcore.support.errors import FormatError

EXAMPLE = "aamc measure faces --distance length 0 4 --angle bend 0 2 4"

_HELP = {
    Measure.DISTANCE: "between two points",
    Measure.ANGLE: "in degrees: at the second of three points, or between the lines of two pairs",
    Measure.LENGTH: "through the points, or along the path of that name",
    Measure.AREA: "within the points, or within the path of that name",
    Measure.RATIO: "the distance A-B over B-C, or over C-D",
    Measure.CENTROID_SIZE: "of some of the points",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("set", type=Path, metavar="DIR", help="the folder, or the video")
    for kind, text in _HELP.items():
        parser.add_argument(
            f"--{kind.value.replace(' ', '-')}",
            nargs="+",
            action=_Collect,
            const=kind,
            dest="wanted",
            default=[],
            metavar=("NAME", "POINT"),
            help=text,
        )
    parser.add_argument("--proposals", action="store_true", help="measure proposals too, with a column that says which")
    parser.add_argument("--save", action="store_true", help="keep these measurements in the project")
    parser.add_argument("--forget", nargs="+", default=[], metavar="NAME", help="remove saved measurements")
    add_out(parser, "write the table here", metavar="FILE")


def run(args: Namespace, console: Console) -> None:
    with open_for_editing(args.set) if args.save or args.forget else LabelSet.open(args.set, read_only=True) as labels:
        if labels.scheme is None:
            raise FormatError(args.set, "has no labels to measure.")
        wanted = [_measurement(labels.snapshot.project, kind, words) for kind, words in args.wanted]
        if args.save or args.forget:
            saved = morphometry.saved_measurements(labels)
            if unknown := set(args.forget) - {each.name for each in saved}:
                raise UsageError(f"No saved measurement is called {min(unknown)!r}")
            kept = [each for each in saved if each.name not in args.forget]
            labels.apply(morphometry.save_measurements(kept + wanted * args.save))
        table = morphometry.measure(labels, wanted, proposals=args.proposals, progress=console.progress)
        if args.out:
            formats.write_table(console.outputs.claim(args.out), table.rows())
        else:
            for row in table.rows():
                console.say(formats.table_line(row))
        for remark in *labels.notices, *table.remarks:
            console.warn(remark.replace("only proposed.", "only proposed. --proposals includes them."))


class _Collect(Action):
    """Keeps the measurements in the order given, whatever their kinds."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, words: object, option: str | None = None) -> None:
        namespace.wanted = [*namespace.wanted, (self.const, words)]


def _measurement(project: Project, kind: Measure, words: list[str]) -> Measurement:
    scheme, (name, *points) = project.scheme or Scheme(), words
    paths = [
        span for path, span in zip(scheme.paths, scheme.spans, strict=True) if [path.name] == points and path.size > 1
    ]
    return Measurement.of(
        project, name, kind, paths[0] if paths else [morphometry.point_index(scheme, word) for word in points]
    )
