"""Find the object in an image, or in every image of a folder, with no help.

Beside each image NAME it writes NAME_opt.asf, and the start and the result drawn on the image as NAME_init.bmp and
NAME_opt.bmp. The ASF file is marked as machine output: the workbench shows it as a proposal.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import Any

import aamcore
from aamcore import formats, media, tracking
from aamcore.cli.console import Console, UsageError
from aamcore.cli.inputs import extension, image_file, open_model
from aamcore.cli.options import add_json, add_out, made_apart
from aamcore.cli.search_pictures import SearchPictures
from aamcore.cli.searching import add_search, chosen_search
from aamcore.support.parallel import in_parallel
from aamcore.support.workers import offloaded

EXAMPLE = "aamc search faces.amf heads --out found\naamc s hand.amf hand07.bmp search.avi --search classic"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("images", type=Path, metavar="IMAGE", help="an image, or a folder of them")
    parser.add_argument(
        "movie",
        nargs="?",
        metavar="MOVIE",
        help="a movie of the search to write; the word `movie` names each NAME_search.avi",
    )
    parser.add_argument("--no-stills", action="store_true", help="write the ASF files alone")
    add_out(parser, "where to write; by default, beside the images")
    add_json(parser)
    add_search(parser)


def run(args: Namespace, console: Console) -> None:
    model, search = open_model(args.model), chosen_search(args)
    with (
        aamcore.open_frames(image_file(args.images)) as frames,
        offloaded(partial(tracking.search_from, model, search=search), len(frames)) as search_in,
    ):
        movie = _movie_path(args, len(frames))
        out = made_apart(args.out or frames.root)
        if movie:
            console.outputs.claim(movie)

        def find(index: int) -> dict[str, Any]:
            image = frames[index]
            fit, steps = search_in(image)
            is_still = frames.frame_number(index) is None
            base = out / (frames.name(index) if is_still else frames.stem(index))
            asf = Path(f"{base}_opt.asf")
            formats.write_result(asf, fit.as_shape(model.scheme), frames.host(index), frames.size(index))
            pictures = SearchPictures(image, model.scheme, steps, base, console.outputs)
            if not args.no_stills:
                pictures.write_stills()
            if args.movie:
                pictures.write_movie(movie)
            figures = {"confidence": fit.confidence, "lost": fit.lost, "iterations": len(steps), "points": fit.points}
            return {"image": frames.name(index), "asf": asf, **figures}

        found = list(console.passing(in_parallel(find, range(len(frames))), "Searching", len(frames)))
    lines = (
        f"{row['asf']}: {'not found' if row['lost'] else 'found'}, confidence {row['confidence']:.2f}" for row in found
    )
    if found or console.json:
        console.report({"searches": found}, "\n".join(lines))


def _movie_path(args: Namespace, images: int) -> Path | None:
    if args.movie is None or args.movie.lower() == "movie":
        return None
    path, suffixes = Path(args.out or "", args.movie), media.MOVIE_SUFFIXES
    if extension(args.movie) or path.is_dir() or path.suffix.lower() not in ("", *suffixes):
        raise UsageError(f"It takes one image or one folder, and then the name of a movie: {', '.join(suffixes)}")
    if images > 1:
        raise UsageError("One movie cannot show many searches: give the word `movie` for one movie each")
    return path if path.suffix else path.with_suffix(".avi")
