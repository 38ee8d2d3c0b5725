"""Search labelled images with a model, and score what it finds against the labels.

It writes results.txt, lower_bounds.txt, a table and plots, and for start K of each image NAME_expK.asf and its
parameters as MATLAB files.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aamcore import evaluation
from aamcore.cli.console import Console
from aamcore.cli.inputs import open_model, take_extension
from aamcore.cli.labelled import open_labelled
from aamcore.cli.options import add_out, made_apart
from aamcore.cli.scoring import Report, add_scoring, read_words, write_searches
from aamcore.cli.searching import chosen_search

EXAMPLE = "aamc evaluate faces.amf heads --out scores\naamc e hand.amf hands jpg still pseudo 2 0"


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s MODEL DIR [EXT] [still|movie|both|none] [pseudo|auto] [SM] [FT] [options]"
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("folder", type=Path, metavar="DIR", help="the images and their ASF files")
    parser.add_argument(
        "words", nargs="*", metavar="EXT ...", help="use only images of this type; then the words above"
    )
    add_out(parser, "where to write; by default, in DIR")
    add_scoring(parser)


def run(args: Namespace, console: Console) -> None:
    suffix, words = take_extension(args.words)
    read_words(words, args)
    model, search = open_model(args.model), chosen_search(args)
    with open_labelled(args.folder, suffix, console) as labelled:
        examples, out = labelled.examples(), made_apart(args.out or labelled.frames.root)
        report = Report(out, "results", "lower_bounds.txt", console)
        result = evaluation.evaluate(model, examples, starts=args.starts, search=search, progress=console.progress)
        write_searches(out, result, labelled, args.pictures, console)
    report.write(result)
