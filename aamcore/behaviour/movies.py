"""Generated motion as movies and ASF files. Frames are made as they are written, so any length fits in memory."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from aamcore import formats, media
from aamcore.behaviour.generation import movements
from aamcore.behaviour.learnt import Behaviour
from aamcore.behaviour.video_model import anonymous
from aamcore.labelset import LabelSet
from aamcore.shapes import Origin, Shape
from aamcore.support.arrays import Floats
from aamcore.support.errors import FileError, MediaError, StorageError
from aamcore.support.progress import Progress


def movie_paths(behaviour: Behaviour, path: str | os.PathLike[str]) -> list[Path]:
    """One for each video that was learnt from: `new.mp4`, then `new-2.mp4`."""
    first = Path(path)
    return [
        first,
        *(first.parent / f"{first.stem}-{n}{first.suffix}" for n in range(2, len(behaviour.video_models) + 1)),
    ]


def write_movies(
    behaviour: Behaviour,
    path: str | os.PathLike[str],
    frames: int,
    seed: int = 0,
    *,
    shapes_to: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> list[Path]:
    """Render to `movie_paths`. `shapes_to` is a folder for ASF files: returns those there that were kept as labels."""
    movies, progress = movie_paths(behaviour, path), progress or Progress()
    for movie in movies:
        _check_replaceable(movie, behaviour)
        if shapes_to is not None:
            _check_no_namesake(movie, Path(shapes_to))
        if movie.exists() and not movies[0].exists():
            raise StorageError(movie, "is where the second movie would go, and is not replaced. Choose another name.")
    kept = []
    for number, (movie, video_model) in enumerate(zip(movies, behaviour.video_models, strict=True)):
        rows = progress.over(_rows(behaviour, number, frames, seed), "Rendering", frames)
        media.write_video(movie, map(video_model.render, rows), behaviour.fps)
        if shapes_to is not None:
            rows = progress.over(_rows(behaviour, number, frames, seed), "Writing the shapes", frames)
            shapes = (Shape(video_model.points(row), video_model.model.scheme, origin=Origin.PROPOSAL) for row in rows)
            with media.open_frames(movie) as written:
                kept += formats.write_results(shapes_to, written, enumerate(shapes))
            _drop_later_shapes(movie, frames, Path(shapes_to))
    return kept


def _rows(behaviour: Behaviour, video_model: int, frames: int, seed: int) -> Iterator[Floats]:
    trajectory = behaviour.trajectory
    for _, places in movements(behaviour, frames, seed):
        yield from trajectory.parts(trajectory.rows_at(places))[video_model][1]


def _check_replaceable(movie: Path, behaviour: Behaviour) -> None:
    """A slip must not cost real footage."""
    if movie.is_file():
        with suppress(MediaError), LabelSet.open(movie, read_only=True) as labels:
            if labels.labelled:
                raise StorageError(movie, "has labels, and is not replaced. Choose another name.")
            named = any(
                video_model.name in (movie.name, anonymous(movie.name)) for video_model in behaviour.video_models
            )
            if named and len(labels) == len(behaviour.trajectory.rows):
                raise StorageError(
                    movie, "is the video that was learnt from, and is not replaced. Choose another name."
                )


def _check_no_namesake(movie: Path, folder: Path) -> None:
    """ASF files go by their name, so another video of the movie's stem would take the generated shapes for its own."""
    for other in folder.glob("*"):
        alike = other.stem.casefold() == movie.stem.casefold() and other.suffix.lower() in media.VIDEO_SUFFIXES
        if alike and other.resolve() != movie.resolve():
            raise StorageError(other, f"would share its ASF files with {movie}. Choose another name or folder.")


def _drop_later_shapes(movie: Path, frames: int, folder: Path) -> None:
    """Those of a longer movie that this one has replaced. They would pass for the rest of the new motion."""
    for index in count(frames):
        path = folder / f"{movie.stem}.{index:04d}.asf"
        if not path.is_file():
            return
        with suppress(FileError, OSError):
            asf = formats.read_asf(path)
            if asf.origin.is_machine_output and formats.find_host(path, asf.host).samefile(movie):
                path.unlink()
