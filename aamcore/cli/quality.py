"""Measure a model against the number of its modes, and write the plots as quality.svg.

compactness     the percentage of the variance that the modes explain
generalisation  how far a shape that was left out is from its reconstruction, in percent of the diagonal
specificity     how far a random shape of the model is from the nearest label, likewise
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from itertools import count
from pathlib import Path

from aamcore import evaluation
from aamcore.cli.console import Console, table
from aamcore.cli.inputs import open_model
from aamcore.cli.options import add_json, add_out

EXAMPLE = "aamc quality faces.amf"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    add_out(parser, "where to write; by default, the current folder")
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    result = evaluation.model_quality(open_model(args.model), progress=console.progress)
    path = console.outputs.claim(Path(args.out or "", "quality.svg"))
    evaluation.write_plots(path, result.plots())
    distances = {"generalisation": result.generalisation[0], "specificity": result.specificity[0]}
    rows = zip(count(), [0.0, *result.compactness["shape"]], *distances.values())
    text = table([("Shape modes", "Compactness", "Generalisation", "Specificity"), *rows])
    console.report({"compactness": result.compactness, **distances, "plots": path}, f"{text}\n\nWrote {path}.")
