"""Track the object through a movie: find it in the first frame, and start each later frame from the one before.

In the folder STEM.track it writes STEM.NNNN.asf for each frame, STEM.track.avi, init.bmp and tracking_results.txt.
Where some frames have labels, `aamc propagate` does better.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

import aamcore
from aamcore import evaluation, fitting, formats, media, tracking
from aamcore.cli.console import Console
from aamcore.cli.inputs import open_model
from aamcore.cli.options import add_json, add_out, made_apart
from aamcore.cli.searching import add_search, chosen_search
from aamcore.support.arrays import Image
from aamcore.support.errors import FileError
from aamcore.support.wording import counted

EXAMPLE = "aamc track faces.amf talking/talking.mp4\naamc t hand.amf hand.avi --search classic"

_COLUMNS = ("frame", "iterations", "error", "centroid_x", "centroid_y", "mahalanobis")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("movie", type=Path, metavar="MOVIE", help="a video, a stack, or a folder of frames")
    add_out(parser, "where to write; by default, STEM.track beside the movie")
    add_json(parser)
    add_search(parser)


def run(args: Namespace, console: Console) -> None:
    model, search = open_model(args.model), chosen_search(args)
    rows: list[tuple[float, ...]] = []
    lost: list[int] = []
    with aamcore.open_frames(args.movie) as frames:
        stem = media.stem_of(frames.path.name)
        out = made_apart(args.out or frames.path.with_name(f"{stem}.track"))
        results, start, movie = (
            console.outputs.claim(out / name) for name in ("tracking_results.txt", "init.bmp", f"{stem}.track.avi")
        )

        def pictures() -> Iterator[Image]:
            follow = tracking.StepwiseSearch(model, search=search)
            for index, image in console.progress.over(_readable(frames, console), "Tracking", len(frames)):
                fit, steps = follow(image)
                shape = fit.as_shape(model.scheme)
                for label in formats.write_results(out, frames, [(index, shape)]):
                    console.warn(f"{label}: is a label, so it is left alone.")
                if not rows:
                    media.write_image(start, media.draw_shape(image, shape.with_points(steps[0])))
                found = fitting.measure_appearance(model.appearance, image, fit.points, fitting.measure_of(search))
                rows.append((index, len(steps), found.error, *fit.points.mean(axis=0).tolist(), found.mahalanobis))
                lost.extend([index] * fit.lost)
                yield media.draw_shape(image, shape)

        media.write_video(movie, pictures(), frames.fps)
    evaluation.write_report(results, "tracking", [f"# {evaluation.tabbed(_COLUMNS)}", *map(evaluation.tabbed, rows)])
    figures = {
        "out": out,
        "frames": len(rows),
        "lost": lost,
        "results": [dict(zip(_COLUMNS, row, strict=True)) for row in rows],
    }
    console.report(figures, f"Tracked {counted(len(rows), 'frame')}, {len(lost):,} of them lost. Wrote {out}.")


def _readable(frames: media.Frames, console: Console) -> Iterator[tuple[int, Image]]:
    """A bad image of a folder is passed over. A damaged video ends at the damage."""
    for run in [range(len(frames))] if frames.is_sequence else (range(i, i + 1) for i in range(len(frames))):
        try:
            yield from frames.stream(run)
        except FileError as error:
            console.fail(error)
