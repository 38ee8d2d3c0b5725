"""One ASF file of machine output, under a name of the caller's choosing."""

from __future__ import annotations

import os
from pathlib import Path

from aamcore.errors import OccupiedError
from aamcore.formats.asf_files import read_asf, write_shape
from aamcore.shapes import Shape


def write_result(path: Path, shape: Shape, host: Path | None, size: tuple[int, int]) -> None:
    """It replaces only earlier machine output. The host line leads from the file to the image, wherever that is."""
    if path.exists() and not read_asf(path).origin.is_machine_output:
        raise OccupiedError(path, "is a label, so it is left alone.")
    write_shape(path, shape, _route(path.parent.resolve(), host) if host else "none", size, durable=False)


def _route(folder: Path, host: Path) -> str:
    there = host.parent.resolve()
    if there in (folder, folder.parent) or there.drive != folder.drive:
        return host.name
    return Path(os.path.relpath(there, folder), host.name).as_posix()
