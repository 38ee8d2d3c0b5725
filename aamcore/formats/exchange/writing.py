"""Putting an export into a folder, whole or not at all, without harm to what else is there."""

from __future__ import annotations

import json
import os
import shutil
import uuid
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from aamcore.formats.asf_files import make_folder
from aamcore.formats.exchange.records import Entry, Export, Format
from aamcore.media import (
    IGNORE_MARK,
    PLAIN_SUFFIXES,
    Frames,
    is_plain,
    list_files,
    suffix_of,
    to_display,
    write_image,
)
from aamcore.shapes import Shape
from aamcore.support.atomic import SCRATCH_PREFIX, write_bytes
from aamcore.support.errors import StorageError
from aamcore.support.progress import Progress

_RECORD = ".aam-export"
"""Lists what exports have put in the folder. Only those files are ever replaced or removed."""
_VERSION = 1
_IMAGES = "images"
_BATCH = 8


def write_annotations(
    frames: Frames,
    shapes: Mapping[int, Shape],
    out: Path,
    format: Format,
    *,
    images: bool = True,
    extras: Mapping[str, Mapping[str, str]] | None = None,
    progress: Progress | None = None,
) -> list[Path]:
    """Returns the files written, but for the images. `extras` are by frame name, from `Annotation.extras`."""
    beside_images = _check_place(frames, out, format)
    images = images and format.with_images and not beside_images
    escapes = {ord(character): f"%{ord(character):02X}" for character in format.forbidden if images}
    entries = [
        Entry(
            index,
            shapes[index],
            _image_name(frames, index, images).translate(escapes),
            (extras or {}).get(frames.name(index), {}),
        )
        for index in sorted(shapes)
    ]
    make_folder(out)
    # Not a temporary folder: on Windows, files made in one stay closed to colleagues after they are moved out.
    export = Export(frames, entries, out / f"{SCRATCH_PREFIX}{uuid.uuid4().hex[:12]}", progress or Progress())
    adds_to_a_set = images or format.makes_pictures or format.native
    try:
        export.folder.mkdir()
        format.write(export)
        written = sorted(list_files(export.folder))
        kinds = dict.fromkeys(written, format.name)
        if images:
            _write_images(export)
            kinds |= dict.fromkeys((entry.image for entry in entries), _IMAGES)
        hide = adds_to_a_set and out.resolve().is_relative_to(frames.root.resolve())
        _publish(export.folder, out, kinds, format.name, hide)
    except OSError as error:
        raise StorageError(out, f"could not be written: {error.strerror or error}") from error
    finally:
        shutil.rmtree(export.folder, ignore_errors=True)
    return [out / name for name in written]


def _check_place(frames: Frames, out: Path, format: Format) -> bool:
    """Whether `out` is the set's own folder, where annotation files are welcome but more pictures are not."""
    out, root = out.resolve(), frames.root.resolve()
    if out == root and (format.makes_pictures or format.native):
        raise StorageError(
            out, "is the set's own folder, where this export would become part of the set. Choose another."
        )
    if out != root and out.is_relative_to(root):
        prefix = f"{out.relative_to(root).as_posix()}/"
        if any(frames.host_name(index).startswith(prefix) for index in range(len(frames))):
            raise StorageError(out, "holds images of the set. Choose another folder.")
    return out == root


def _image_name(frames: Frames, index: int, converted: bool) -> str:
    host = frames.host_name(index)
    keeps_name = frames.frame_number(index) is None and (not converted or suffix_of(host) in PLAIN_SUFFIXES)
    return host if keeps_name else f"{frames.stem(index)}.png"


def _write_images(export: Export) -> None:
    """Each frame as the person saw it: upright, in 8 bits, and with no tags."""
    frames = export.frames
    with ThreadPoolExecutor() as encoders:
        pending = []
        for entry in export.progress.over(export.entries, "Writing images"):
            host, path = frames.host(entry.index), export.path(entry.image)
            if (
                frames.frame_number(entry.index) is None
                and suffix_of(entry.image) == suffix_of(host.name)
                and is_plain(host)
            ):
                shutil.copyfile(host, path)
            else:
                pending.append(encoders.submit(write_image, path, to_display(frames[entry.index])))
            if len(pending) > _BATCH:
                pending.pop(0).result()
        for job in pending:
            job.result()


def _publish(scratch: Path, out: Path, kinds: dict[str, str], format: str, hide: bool) -> None:
    ours = _unchanged_exports(out)
    for name, kind in kinds.items():
        if os.path.lexists(out / name) and ours.get(name) != kind:
            raise StorageError(
                out / name, "is in the way, and an export replaces only its own files. Choose another folder."
            )
    if hide:
        (out / IGNORE_MARK).touch()  # or its pictures and ASF files would join the set
    try:
        # What an earlier export wrote for a label that has since gone would otherwise be read with the rest.
        for name in [name for name, kind in ours.items() if kind == format and name not in kinds]:
            (out / name).unlink()
            del ours[name]
        for folder in {name.rpartition("/")[0] for name in kinds}:
            make_folder(out / folder)
        for name, kind in kinds.items():
            (scratch / name).replace(out / name)
            ours[name] = kind
    finally:
        files = {name: [kind, _stamp(out / name)] for name, kind in ours.items()}
        write_bytes(out / _RECORD, json.dumps({"version": _VERSION, "files": files}).encode(), durable=False)


def _unchanged_exports(out: Path) -> dict[str, str]:
    """The format of each file in `out` that is as an export left it."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        files, inside = json.loads((out / _RECORD).read_bytes())["files"], out.resolve()
        present = (name for name in list_files(out) if name in files and files[name][1] == _stamp(out / name))
        return {name: files[name][0] for name in present if (out / name).resolve().is_relative_to(inside)}
    return {}


def _stamp(path: Path) -> str:
    status = path.lstat()
    return f"{status.st_size}-{status.st_mtime_ns}"
