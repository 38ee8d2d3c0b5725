"""Write a movie of each of the first modes, swept from -3σ to +3σ: shape01.avi, texture01.avi, combined01.avi ..."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aamcore import evaluation, media
from aamcore.cli.console import Console, UsageError
from aamcore.cli.inputs import open_model
from aamcore.cli.options import add_json, add_out, positive
from aamcore.support.errors import ModelError
from aamcore.support.wording import counted

EXAMPLE = "aamc modes faces.amf shape 2 30 --out movies\naamc m hand.amf all"

_TYPES = ("shape", "texture", "combined")
_SIZE = (480, 480)
_SECONDS = 2
_FEWEST_FRAMES, _MOST_FRAMES = 3, 10_000
"""A loop of one or two frames would show only the mean."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument(
        "type", nargs="?", default="all", type=str.lower, choices=("all", *_TYPES), help="all by default"
    )
    parser.add_argument("modes", nargs="?", default=3, type=positive, metavar="MODES", help="how many of each type (3)")
    parser.add_argument("frames", nargs="?", default=10, type=positive, metavar="FRAMES", help="in each movie (10)")
    parser.add_argument(
        "--format", default="avi", choices=[suffix[1:] for suffix in media.MOVIE_SUFFIXES], help="avi by default"
    )
    parser.add_argument(
        "--scores", action="store_true", help="also write TYPE_scores.csv: where each example lies, in σ"
    )
    add_out(parser, "where to write; by default, the current folder")
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    if not _FEWEST_FRAMES <= args.frames <= _MOST_FRAMES:
        raise UsageError(f"A movie of a mode has from {_FEWEST_FRAMES} to {_MOST_FRAMES:,} frames")
    model = open_model(args.model)
    kinds = [evaluation.Modes.of(model, kind) for kind in (_TYPES if args.type == "all" else [args.type])]
    wanted = [(modes, mode) for modes in kinds for mode in range(min(args.modes, len(modes)))]
    if not wanted:
        raise ModelError("The model has no such modes. They come from the differences between two or more examples.")
    out, movies = args.out or Path(), []
    paths = [console.outputs.claim(out / f"{modes.kind}{mode + 1:02d}.{args.format}") for modes, mode in wanted]
    for (modes, mode), path in zip(console.progress.over(wanted, "Writing movies"), paths, strict=True):
        media.write_video(path, modes.sweep(mode, _SIZE, args.frames), min(max(args.frames / _SECONDS, 1), 50))
        movies.append({"file": path, "type": modes.kind, "mode": mode + 1, "variance_percent": modes.percent[mode]})
    for modes in kinds if args.scores else []:
        modes.write_scores(console.outputs.claim(out / f"{modes.kind}_scores.csv"))
    console.report({"movies": movies}, f"Wrote {counted(len(movies), 'movie')} in {out.resolve()}.")
