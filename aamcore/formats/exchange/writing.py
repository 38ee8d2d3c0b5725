"""Writing an export: the format's files and the pictures that go with them, first into a scratch folder."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from aamcore.formats.asf_files import make_folder
from aamcore.formats.exchange.publishing import ExportedFile, publish, scratch_folder
from aamcore.formats.exchange.records import Export, ExportEntry, Format, Keeps
from aamcore.media import IGNORE_MARK, Frames, is_plain, list_files, suffix_of, to_display, write_image
from aamcore.support.arrays import Image
from aamcore.support.errors import AamError, StorageError
from aamcore.support.parallel import all_in_parallel
from aamcore.support.progress import Progress
from aamcore.support.wording import counted


class Written(NamedTuple):
    files: list[Path]
    """Not counting the images that go with them."""
    remarks: list[str]
    """What the format could not hold."""


def write_annotations(
    frames: Frames,
    entries: Iterable[ExportEntry],
    out: Path,
    format: Format,
    *,
    images: bool = True,
    companions: Mapping[str, bytes] | None = None,
    is_withdrawn: Callable[[str], bool] = lambda name: False,
    progress: Progress | None = None,
) -> Written:
    """Put the entries into the folder `out`, whole or not at all.

    `companions` are further files, by name.
    `is_withdrawn` says of a frame's name that the frame is excluded or gone, so that older files of it go too.
    """
    if not format.write:
        raise AamError(f"{format.title} can be imported, but not exported.")
    images = not _is_own_folder(frames, out, format) and images and format.with_images
    escapes = {ord(character): f"%{ord(character):02X}" for character in format.forbidden if images}

    def image_name(index: int) -> str:
        if images:
            return format.picture_name(frames, index).translate(escapes)
        return frames.host_name(index) if frames.frame_number(index) is None else f"{frames.stem(index)}.png"

    entries = sorted(entries, key=lambda entry: (entry.index, entry.track_number))
    entries = [replace(entry, image=image_name(entry.index)) for entry in entries]
    make_folder(out)
    try:
        with scratch_folder(out, format.name) as scratch:
            export = Export(frames, entries, scratch, out.absolute(), images, progress or Progress())
            format.write(export)
            for name, content in (companions or {}).items():
                export.path(name).write_bytes(content)
            written = sorted(list_files(scratch))
            pictures = {entry.image: entry.index for entry in entries if images and entry.image}
            _write_images(export, pictures)
            names = {name: frames.name(index) for name, index in export.frame_of.items()}
            files = {
                name: ExportedFile(format.name, name in pictures, frames.path.name, names.get(name, ""))
                for name in (*written, *pictures)
            }
            joins_a_set = images or format.makes_pictures or format.native
            if joins_a_set and out.resolve().is_relative_to(frames.root.resolve()):
                (out / IGNORE_MARK).touch()
            exported = {frames.name(entry.index) for entry in entries}

            def is_stale(file: ExportedFile) -> bool:
                if file.format == format.name:  # pictures stay for an export without any, as long as they are of use
                    return images or not file.is_picture or file.frame not in exported
                return file.set == frames.path.name and bool(file.frame) and is_withdrawn(file.frame)

            publish(scratch, out, files, is_stale)
    except OSError as error:
        raise StorageError(out, f"could not be written: {error.strerror or error}") from error
    return Written([out / name for name in written], [*_not_kept(export, format), *export.remarks])


def _not_kept(export: Export, format: Format) -> list[str]:
    schemes = {id(entry.shape.scheme): entry.shape.scheme for entry in export.entries}.values()
    edges = max(len(scheme.edges) for scheme in schemes)
    has_scores = any(entry.is_proposal and entry.shape.scores is not None for entry in export.entries)
    present = {
        Keeps.NAMES: any(point.name for scheme in schemes for point in scheme.landmarks) and "the points' names",
        Keeps.EDGES: edges and f"the skeleton's {counted(edges, 'edge')}",
        Keeps.TRACKS: len(export.tracks) > 1 and "which object is on which track",
        Keeps.SCORES: has_scores and "the points' scores",
    }
    lost = [str(phrase) for part, phrase in present.items() if phrase and part not in format.keeps]
    return [f"Left out, since the format has no place for them: {'; '.join(lost)}."] if lost else []


def _is_own_folder(frames: Frames, out: Path, format: Format) -> bool:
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


def _write_images(export: Export, pictures: dict[str, int]) -> None:
    """Each frame as the person saw it: upright, in 8 bits, and with no tags."""
    frames = export.frames

    def to_encode() -> Iterator[tuple[Path, Image]]:
        for name, index in export.progress.over(pictures.items(), "Writing images"):
            host, path = frames.host(index), export.path(name, index)
            if frames.frame_number(index) is None and suffix_of(name) == suffix_of(host.name) and is_plain(host):
                shutil.copyfile(host, path)
            else:
                yield path, to_display(frames[index])

    list(all_in_parallel(lambda job: write_image(*job), to_encode()))
