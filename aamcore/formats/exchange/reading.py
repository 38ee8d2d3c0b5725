"""From a file or folder of unknown format to its annotations."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from aamcore.formats.exchange.records import Annotation, Format
from aamcore.formats.exchange.registry import FORMATS, format_named
from aamcore.formats.text_file import read_text
from aamcore.media import list_files, natural_key, suffix_of
from aamcore.support.errors import FileError, FormatError, LimitError
from aamcore.support.progress import Progress

_SPARE_POINTS = 1_000_000
"""A few bytes can name point 9,999. Beyond this, a file must spend at least a byte on each point."""
_SHARED_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".xml")
"""These say nothing of what a file is for, so its text must."""
_READERS = [row for row in FORMATS.values() if row.read]
ANNOTATION_SUFFIXES = tuple(dict.fromkeys([*(row.suffix for row in _READERS), *_SHARED_SUFFIXES]))


@dataclass
class Annotations:
    format: Format
    found: list[Annotation] = field(default_factory=list)
    """Each with an `image`."""
    failures: list[FileError] = field(default_factory=list)
    """The files of a folder that could not be read."""


def read_annotations(
    source: str | os.PathLike[str], format: str | None = None, progress: Progress | None = None
) -> Annotations:
    """Everything in a file, or in the files below a folder. `format` is needed only where they are of several."""
    source, progress = Path(source), progress or Progress()
    wanted = format_named(format) if format else None
    if wanted and not wanted.read:
        raise FormatError(source, f"cannot be imported as {wanted.name}, which is only exported.")
    if source.is_dir():
        return _read_folder(source, wanted, progress)
    if not (text := _text_of(source)) or text.isspace():
        raise FormatError(source, "is empty.")
    if not (kind := wanted or _recognise(source.name, text) or _suggested(source.name)):
        raise FormatError(source, f"is not in a format that can be imported ({', '.join(r.name for r in _READERS)}).")
    return Annotations(kind, _parse(kind, text, source, source.name, progress))


def _read_folder(folder: Path, wanted: Format | None, progress: Progress) -> Annotations:
    names = sorted((name for name in list_files(folder) if suffix_of(name) in ANNOTATION_SUFFIXES), key=natural_key)
    # ASF files beside another tool's are the set's own labels, or the results of an earlier import.
    others, labels = ([name for name in names if (suffix_of(name) == ".asf") == own] for own in (False, True))
    readings = _read_files(folder, others, wanted, progress) or _read_files(folder, labels, wanted, progress)
    if not readings:
        raise FormatError(folder, f"holds no {wanted.name if wanted else 'annotation'} files.")
    readings = [reading for reading in readings if reading.found] or readings[:1]
    if len(readings) > 1:
        kinds = " and ".join(reading.format.name for reading in readings)
        raise FormatError(folder, f"holds {kinds} files. Choose one format, or one file.")
    if not readings[0].found:
        raise readings[0].failures[0]
    return readings[0]


def _read_files(folder: Path, names: list[str], wanted: Format | None, progress: Progress) -> list[Annotations]:
    found: defaultdict[Format, list[Annotation]] = defaultdict(list)
    failures: defaultdict[Format, list[FileError]] = defaultdict(list)
    for name in progress.over(names, "Reading"):
        kind = _suggested(name)
        try:
            text = _text_of(folder / name)
            kind = _recognise(name, text)
            kind = wanted if wanted and kind and kind.signature == wanted.signature else kind
            if kind and wanted in (None, kind):
                found[kind] += _parse(kind, text, folder / name, name, progress)
        except FileError as error:
            if kind and wanted in (None, kind):
                failures[kind].append(error)
    return [Annotations(kind, found[kind], failures[kind]) for kind in {**found, **failures}]


def _parse(kind: Format, text: str, path: Path, name: str, progress: Progress) -> list[Annotation]:
    assert kind.read
    found, allowance = [], len(text) + _SPARE_POINTS
    for annotation in kind.read(text, path):
        progress.check()
        allowance -= annotation.shape.scheme.size
        if allowance < 0:
            raise LimitError(path, "numbers its points so that nearly all of them, over a million, would be missing.")
        if annotation.image is None:
            annotation = replace(annotation, image=name.rpartition(".")[0] or name, named_by_file=True)
        found.append(annotation)
    if not found:
        raise FormatError(path, "holds no landmarks.")
    return found


def _suggested(name: str) -> Format | None:
    """The format that the suffix alone suggests. Its reader can say best what is wrong with a damaged file."""
    return next((row for row in _READERS if row.suffix == suffix_of(name)), None)


def _recognise(name: str, text: str) -> Format | None:
    suffix = suffix_of(name)
    rows = sorted(_READERS, key=lambda row: row.suffix != suffix)
    if rows[0].suffix == suffix and suffix not in _SHARED_SUFFIXES:
        return rows[0]
    # JSON keeps its keys in any order. The others show what they are near the top.
    sample = text if text[:99].lstrip().startswith(("{", "[")) else text[:100_000]
    return next((row for row in rows if re.search(row.signature, sample, re.IGNORECASE | re.MULTILINE)), None)


def _text_of(path: Path) -> str:
    return read_text(path, (_suggested(path.name) or FORMATS["csv"]).most_megabytes)
