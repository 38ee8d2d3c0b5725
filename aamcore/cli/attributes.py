"""Give images attributes such as species or person, and list those that they have.

They are kept in aam-images.csv, which a spreadsheet can edit too.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import replace
from pathlib import Path

from aamcore import morphometry
from aamcore.cli.console import Console, UsageError
from aamcore.cli.editing import add_images, chosen_frames, open_for_editing
from aamcore.cli.options import add_json
from aamcore.labelset import GROUP_BY, Edit, LabelSet, set_attributes
from aamcore.support.wording import listed

EXAMPLE = "aamc attributes heads --name-part person 1 --group-by person"

_MARKS = {"excluded": "excluded", "half-done": "half_done", "no-training": "no_training"}
_LISTED = 8


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("set", type=Path, metavar="DIR", help="the folder, or the video")
    parser.add_argument("--table", type=Path, metavar="FILE", help="from a CSV or Excel file with a row for each image")
    parser.add_argument(
        "--subfolder", nargs="+", metavar=("NAME", "LEVEL"), help="from the subfolder, by default the first"
    )
    parser.add_argument(
        "--name-part", nargs=2, metavar=("NAME", "N"), help="from that word of the file name; -1 is the last"
    )
    parser.add_argument(
        "--set", nargs=2, action="append", default=[], dest="values", metavar=("NAME", "VALUE"), help="'' removes it"
    )
    parser.add_argument("--mark", choices=_MARKS, help="no-training keeps labels out of the model, but not of exports")
    parser.add_argument("--unmark", choices=_MARKS)
    add_images(parser)
    parser.add_argument("--group-by", metavar="NAME", help="keep each of its groups together in held-out folds")
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    is_edit = any((args.table, args.subfolder, args.name_part, args.values, args.mark, args.unmark, args.group_by))
    if args.images and (args.table or args.subfolder or args.name_part):
        raise UsageError("--images goes with --set, --mark and --unmark")
    with open_for_editing(args.set) if is_edit else LabelSet.open(args.set, read_only=True) as labels:
        if is_edit:
            labels.apply(_edit(labels, args, console))
        rows = list(map(labels.snapshot.attributes, range(len(labels))))
        counts = {name: Counter(row[name] for row in rows if name in row) for name in labels.snapshot.attribute_names}
    lines = [
        f"{name}: " + listed((f"{value} ({count:,})" for value, count in values.most_common()), _LISTED)
        for name, values in counts.items()
    ]
    console.report(counts, "\n".join(lines) or "No image has an attribute.")


def _edit(labels: LabelSet, args: Namespace, console: Console) -> Edit:
    described = [morphometry.attributes_from_table(labels, args.table)] if args.table else []
    if args.subfolder:
        described.append(
            morphometry.attributes_from_subfolders(labels, args.subfolder[0], _place(*args.subfolder[1:2]))
        )
    if args.name_part:
        described.append(morphometry.attributes_from_names(labels, args.name_part[0], _place(args.name_part[1])))
    for remark in (remark for each in described for remark in each.remarks):
        console.say(remark)
    frames = chosen_frames(labels, args.images)
    marks = {_MARKS[word]: wanted for word, wanted in ((args.mark, True), (args.unmark, False)) if word}
    edit = Edit.joined([*(each.edit for each in described), set_attributes(labels, frames, dict(args.values))])
    names = {*labels.snapshot.attribute_names, *(name for row in edit.cells.values() for name in row)}
    if args.group_by and args.group_by not in names:
        raise UsageError(f"No image has the attribute {args.group_by!r}")
    marked = {index: replace(labels.marks(index), **marks) for index in frames if marks}  # type: ignore[arg-type]
    return replace(edit, marks=marked, settings={GROUP_BY: args.group_by} if args.group_by else {})


def _place(word: str = "1") -> int:
    if not word.removeprefix("-").isdecimal() or not int(word):
        raise UsageError(f"{word!r} is not a place: count from 1, or from -1 at the end")
    return int(word)
