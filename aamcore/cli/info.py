"""Describe a model: its examples, its settings, and the variance of its modes."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aamcore import evaluation
from aamcore.cli.console import Console
from aamcore.cli.inputs import open_model
from aamcore.cli.options import add_json

EXAMPLE = "aamc info faces.amf --json"

_MODES_SHOWN = 10


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    model = open_model(args.model)
    console.report(evaluation.describe_model(model), "\n".join(evaluation.model_report(model, _MODES_SHOWN)))
