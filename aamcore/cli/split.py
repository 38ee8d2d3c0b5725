"""Write each frame of a movie as an image, STEM.NNNN.EXT, counted from 0 as the labels of its frames are."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aamcore import media
from aamcore.cli.console import Console
from aamcore.cli.images import check_writable, write_new_image
from aamcore.cli.inputs import image_type
from aamcore.cli.options import add_json, add_out, made
from aamcore.support.arrays import Image
from aamcore.support.errors import MediaError
from aamcore.support.parallel import all_in_parallel
from aamcore.support.wording import counted

EXAMPLE = "aamc split talking/talking.mp4 png --out frames\naamc sm shape01.avi bmp"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("movie", type=Path, metavar="MOVIE", help="a video or a stack")
    parser.add_argument("suffix", nargs="?", default="bmp", type=image_type, metavar="EXT", help="bmp by default")
    add_out(parser, "where to write; by default, beside the movie")
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    check_writable(args.suffix)
    with media.open_frames(args.movie) as frames:
        if not frames.is_sequence:
            raise MediaError(args.movie, "is not a video or a stack.")
        out, stem = made(args.out or frames.root), media.stem_of(frames.path.name)
        window = media.display_window(frames[0])  # one for all the frames, or they would flicker

        def write(frame: tuple[int, Image]) -> None:
            write_new_image(out / f"{stem}.{frame[0]:04d}{args.suffix}", frame[1], window)

        list(all_in_parallel(write, console.progress.over(enumerate(frames), "Splitting", len(frames))))
        console.report({"frames": len(frames), "out": out}, f"Wrote {counted(len(frames), 'frame')} in {out}.")
