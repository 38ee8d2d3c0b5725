"""ASF files from or for somewhere else: another labeller's folder, or a command's results."""

from __future__ import annotations

from collections.abc import Iterator

from aamcore.formats.asf import format_asf, parse_asf
from aamcore.formats.asf_files import label_name
from aamcore.formats.exchange.records import Annotation, Export, Format, Keeps, Source


def read(source: Source) -> Iterator[Annotation]:
    asf = parse_asf(source.text.encode(), source.path)
    yield Annotation(asf.relative, to_pixels=lambda points, size: points * size, note=asf.note)


def write(export: Export) -> None:
    frames = export.frames
    for entry in export:
        content = format_asf(entry.shape, frames.size(entry.index), frames.host(entry.index).name, entry.note)
        name = label_name(frames, entry.index, entry.track_key if entry.track_number else "")
        export.path(name.as_posix(), entry.index).write_bytes(content)


FORMAT = Format(
    "asf",
    "ASF (AAM-API)",
    write,
    read,
    (".asf",),
    r"AAM Shape File",
    Keeps.ALL,
    most_megabytes=4,
    with_images=False,
    native=True,
    tells_lost=True,
)
