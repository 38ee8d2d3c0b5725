"""Track the object through a turn: choose the best view for the first frame, and change views as the angle changes.

It writes STEM.NNNN.asf for each frame, marked as machine output, and STEM.views.csv with each frame's angle and view.
No label is replaced.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from itertools import pairwise
from pathlib import Path

import aamcore
from aamcore import formats, media, views
from aamcore.cli.console import Console
from aamcore.cli.options import add_json, add_out
from aamcore.cli.views.common import add_views
from aamcore.support.wording import counted

EXAMPLE = "aamc views track heads.views talking/talking.mp4 --out tracked"

_COLUMNS = "frame", "angle", "view", "confidence"


def add_arguments(parser: ArgumentParser) -> None:
    add_views(parser)
    parser.add_argument("video", type=Path, metavar="VIDEO", help="a video, a stack, or a folder of frames")
    add_out(parser, "where to write", required=True)
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    models = views.load_views(args.views)
    rows: list[tuple[int, float | None, str | None, float]] = []
    with aamcore.open_frames(args.video) as frames:
        table = console.outputs.claim(args.out / f"{media.stem_of(frames.path.name)}.views.csv")
        fits = console.progress.over(views.track_views(models, frames), "Tracking", len(frames))
        for index, found in enumerate(fits):
            for label in formats.write_results(args.out, frames, [(index, found.shape)]):
                console.warn(f"{label}: is a label, so it is left alone.")
            angle, view = (None, None) if found.fit.lost else (round(found.angle, 1), found.view.name)
            rows.append((index, angle, view, round(found.fit.confidence, 3)))
    formats.write_table(table, [_COLUMNS, *rows])
    lost = [index for index, angle, *_ in rows if angle is None]
    switches = sum(one != other for one, other in pairwise(view for _, _, view, _ in rows if view))
    results = [dict(zip(_COLUMNS, row, strict=True)) for row in rows]
    console.report(
        {"out": args.out, "frames": len(rows), "lost": lost, "switches": switches, "results": results},
        f"Tracked {counted(len(rows), 'frame')}, {len(lost):,} of them lost, with {counted(switches, 'change')} "
        f"of view. Wrote {args.out}.",
    )
