"""ASF files of machine output. They replace only earlier machine output."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from aamcore.formats.asf import FilePath
from aamcore.formats.asf_files import label_name, make_folder, read_asf, write_shape
from aamcore.media import Frames
from aamcore.shapes import Origin, Shape
from aamcore.support.errors import FileError, OccupiedError


def write_result(path: Path, shape: Shape, host: Path | None, size: tuple[int, int]) -> None:
    """The host line leads from the file to the image, wherever that is.

    A label is marked as a keyframe, so that it too is read back only as a proposal.
    """
    if path.exists() and not _is_machine_output(path):
        raise OccupiedError(path, "is a label, so it is left alone.")
    if not shape.origin.is_machine_output:
        shape = replace(shape, origin=Origin.KEYFRAME)
    make_folder(path.parent)
    write_shape(path, shape, _route(path.parent.resolve(), host) if host else "none", size, durable=False)


def write_results(
    out_dir: FilePath, frames: Frames, results: Iterable[tuple[int, Shape]], track: str = ""
) -> list[Path]:
    """One ASF file a frame, for the track of this key. Returns the files that were left alone as labels."""
    kept = []
    for index, shape in results:
        path = Path(out_dir) / label_name(frames, index, track)
        try:
            write_result(path, shape, frames.host(index), frames.size(index))
        except OccupiedError:
            kept.append(path)
    return list(dict.fromkeys(kept))


def _is_machine_output(path: Path) -> bool:
    with suppress(FileError):
        return read_asf(path).origin.is_machine_output
    return False


def _route(folder: Path, host: Path) -> str:
    there = host.parent.resolve()
    if there == folder.parent or there.drive != folder.drive or (folder / host.name).exists():
        return host.name
    return Path(os.path.relpath(there, folder), host.name).as_posix()
