"""Generated motion as movies and ASF files. Frames are made as they are written, so any length fits in memory."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from aamcore import formats, media
from aamcore.arrays import Floats
from aamcore.behaviour.generation import movements
from aamcore.behaviour.learnt import Behaviour
from aamcore.errors import MediaError, StorageError
from aamcore.labelset import LabelSet
from aamcore.progress import Progress
from aamcore.shapes import Origin, Shape


def write_movies(
    behaviour: Behaviour,
    path: str | os.PathLike[str],
    frames: int,
    seed: int = 0,
    *,
    shapes_to: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> tuple[list[Path], list[Path]]:
    """A movie for each video that was learnt from: `new.mp4`, then `new-2.mp4`. `shapes_to` is a folder for ASF files.

    Returns the movies, and the files in that folder that were left alone because they are labels.
    """
    first, progress = Path(path), progress or Progress()
    movies = [first, *(first.with_stem(f"{first.stem}-{n}") for n in range(2, len(behaviour.actors) + 1))]
    for movie in movies:
        _check_replaceable(movie, behaviour)
    kept = []
    for number, (movie, actor) in enumerate(zip(movies, behaviour.actors, strict=True)):
        rows = progress.over(_rows(behaviour, number, frames, seed), "Rendering", frames)
        media.write_video(movie, map(actor.render, rows), behaviour.fps)
        if shapes_to is not None:
            rows = progress.over(_rows(behaviour, number, frames, seed), "Writing the shapes", frames)
            shapes = (Shape(actor.points(row), actor.model.scheme, origin=Origin.PROPOSAL) for row in rows)
            with media.open_frames(movie) as written:
                kept += formats.write_results(shapes_to, written, enumerate(shapes))
    return movies, kept


def _rows(behaviour: Behaviour, actor: int, frames: int, seed: int) -> Iterator[Floats]:
    trajectory = behaviour.trajectory
    for _, places in movements(behaviour, frames, seed):
        yield from trajectory.parts(trajectory.rows_at(places))[actor][1]


def _check_replaceable(movie: Path, behaviour: Behaviour) -> None:
    """A slip must not cost real footage."""
    if movie.is_file():
        with suppress(MediaError), LabelSet.open(movie, read_only=True) as labels:
            if labels.labelled:
                raise StorageError(movie, "has labels, and is not replaced. Choose another name.")
            named = any(actor.name == movie.name for actor in behaviour.actors)
            if named and len(labels) == len(behaviour.trajectory.rows):
                raise StorageError(
                    movie, "is the video that was learnt from, and is not replaced. Choose another name."
                )
