"""ASF files from or for somewhere else: another labeller's folder, or a command's results."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from aamcore.formats.asf import format_asf, parse_asf
from aamcore.formats.exchange.records import Annotation, Export, Format


def read(text: str, path: Path) -> Iterator[Annotation]:
    yield Annotation(parse_asf(text.encode(), path).relative, to_pixels=lambda points, size: points * size)


def write(export: Export) -> None:
    for entry in export:
        content = format_asf(entry.shape, export.frames.size(entry.index), export.frames.host(entry.index).name)
        export.path(f"{export.frames.stem(entry.index)}.asf").write_bytes(content)


FORMAT = Format(
    "asf",
    "ASF (AAM-API)",
    write,
    read,
    ".asf",
    r"AAM Shape File",
    most_megabytes=4,
    with_images=False,
    native=True,
    tells_lost=True,
)
