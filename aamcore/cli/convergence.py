"""Find how far off a search may start: move the mean shape off each label by more and more, and search.

Distances are in percent of the label's diagonal. It writes the plots as convergence.svg.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from aamcore import evaluation
from aamcore.cli.console import Console, table
from aamcore.cli.inputs import add_model_and_labels, open_model
from aamcore.cli.labelled import open_labelled
from aamcore.cli.options import add_json, add_out
from aamcore.cli.searching import add_search, chosen_search

EXAMPLE = "aamc convergence faces.amf heads --search classic"


def add_arguments(parser: ArgumentParser) -> None:
    add_model_and_labels(parser)
    add_out(parser, "where to write; by default, the current folder")
    add_json(parser)
    add_search(parser)


def run(args: Namespace, console: Console) -> None:
    model, search = open_model(args.model), chosen_search(args)
    with open_labelled(args.folder, args.suffix, console) as labelled:
        examples, path = labelled.examples(), console.outputs.claim(Path(args.out or "", "convergence.svg"))
        result = evaluation.convergence(model, examples, search=search, progress=console.progress)
    for problem in result.problems:
        console.fail(problem)
    evaluation.write_plots(path, result.plots())
    columns = {
        "displacement": result.displacements,
        "converged_percent": result.converged,
        "median_error": np.median(result.errors, axis=1),
    }
    text = table([("Displacement", "Converged (%)", "Median error"), *zip(*columns.values(), strict=True)])
    console.report({**columns, "plots": path}, f"{text}\n\nWrote {path}.")
