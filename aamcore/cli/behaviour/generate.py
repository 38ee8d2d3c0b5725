"""Generate new motion from a learnt behaviour, and render it as an MP4, AVI or GIF movie.

The same seed gives the same motion. A behaviour of two videos gives two movies: new.mp4 and new-2.mp4.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aamcore import behaviour
from aamcore.cli.console import Console
from aamcore.cli.options import add_json, add_out, made, positive
from aamcore.support.errors import FileError
from aamcore.support.wording import counted

EXAMPLE = "aamc behaviour generate talking.behaviour new.mp4 --frames 500 --seed 1 --out shapes"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("behaviour", type=Path, metavar="BEHAVIOUR", help="a file from `aamc behaviour learn`")
    parser.add_argument("movie", type=Path, metavar="MOVIE", help="the movie to write")
    parser.add_argument("--frames", type=positive, default=250, metavar="N", help="its length (default %(default)s)")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="0 or more (default %(default)s)")
    add_out(parser, "also write an ASF file for each frame there")
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    learnt = behaviour.load_behaviour(args.behaviour)
    movies = [console.outputs.claim(movie) for movie in behaviour.movie_paths(learnt, args.movie)]
    kept = behaviour.write_movies(
        learnt, args.movie, args.frames, args.seed, shapes_to=args.out and made(args.out), progress=console.progress
    )
    for label in kept:
        console.warn(FileError(label, "is a label, so it is left alone."))
    shapes = f", and their shapes to {args.out}" if args.out else ""
    console.report(
        {"movies": movies, "frames": args.frames, "seed": args.seed, "out": args.out},
        f"Wrote {counted(args.frames, 'frame')} to {' and '.join(map(str, movies))}{shapes}.",
    )
