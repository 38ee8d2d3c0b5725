"""Test the classic search's update matrices: move the model off each label, and see what move they predict.

It writes the moves as fdx.m, fdy.m, fds.m, fdtheta.m and fdxy_rel.m; the coarsest level's predictions, a column an
image, as fdrx.m, fdry.m, fdrs.m and fdrtheta.m; and plots of all the levels as predictions.svg.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from aamcore import evaluation
from aamcore.cli.console import Console, table
from aamcore.cli.inputs import add_model_and_labels, open_model
from aamcore.cli.labelled import open_labelled
from aamcore.cli.options import add_json, add_out

EXAMPLE = "aamc predict faces.amf heads --out predictions\naamc r hand.amf hands jpg"


def add_arguments(parser: ArgumentParser) -> None:
    add_model_and_labels(parser)
    add_out(parser, "where to write; by default, in DIR")
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    model = open_model(args.model)
    with open_labelled(args.folder, args.suffix, console) as labelled:
        examples, out = labelled.examples(), args.out or labelled.frames.root
        plots = console.outputs.claim(out / "predictions.svg")
        result = evaluation.prediction_test(model, examples, progress=console.progress)
    for problem in result.problems:
        console.fail(problem)
    evaluation.write_predictions(lambda name: console.outputs.claim(out / name), result)
    evaluation.write_plots(plots, result.plots())
    means = {part: levels[0].mean(axis=1) for part, levels in result.predicted.items()}
    columns = [
        [title, *values]
        for part in means
        for title, values in ((part, result.applied[part]), ("predicted", means[part]))
    ]
    figures = {"applied": result.applied, "mean_predicted": means, "out": out}
    console.report(figures, f"{table(zip(*columns, strict=True))}\n\nWrote {plots}.")
