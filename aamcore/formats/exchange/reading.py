"""From a file or folder of unknown format to its annotations."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from aamcore.formats.exchange.dlc import is_superseded
from aamcore.formats.exchange.records import Annotation, Findings, Format, Quirk, Source
from aamcore.formats.exchange.registry import FORMATS, format_named
from aamcore.media import Frames, list_files, natural_key, stem_of, suffix_of
from aamcore.support.errors import FileError, FormatError, LimitError
from aamcore.support.progress import Progress

_SPARE_POINTS = 1_000_000
"""A few bytes can name point 9,999. Beyond this, a text file must spend at least a byte on each point."""
_SHARED_SUFFIXES = {".csv": "csv", ".tsv": "csv", ".xls": "csv", ".txt": "", ".json": "coco", ".xml": "dlib"}
"""These say nothing of what a file is for, so its text must. Each has the format that is supposed if it does not."""
_SETTINGS_SUFFIXES = ".yaml", ".yml"
"""A project's settings stand for the folder that they are in."""
_SLICER_SUFFIXES = ".mrk.json", ".fcsv"
_READERS = [row for row in FORMATS.values() if row.read]
_SUFFIXES = dict.fromkeys([*(suffix for row in _READERS for suffix in row.suffixes), *_SHARED_SUFFIXES, ".fcsv"])
ANNOTATION_SUFFIXES = (*_SUFFIXES, *_SETTINGS_SUFFIXES)
_MOST_LOOKED_AT = 50


@dataclass
class Annotations:
    format: Format
    folder: Path
    """That was read, or that holds the file."""
    found: list[Annotation] = field(default_factory=list)
    """Each with an `image`."""
    failures: list[FileError] = field(default_factory=list)
    """The files of a folder that could not be read."""
    findings: Findings = field(default_factory=Findings)


def read_annotations(
    source: str | os.PathLike[str], format: str | None = None, progress: Progress | None = None
) -> Annotations:
    """Everything in a file, or in the files below a folder. `format` is needed only where they are of several."""
    path, progress = Path(source), progress or Progress()
    wanted = format_named(format) if format else None
    if wanted and not wanted.read:
        raise FormatError(path, f"cannot be imported as {wanted.name}, which is only exported.")
    if path.is_dir() or (suffix_of(path.name) in _SETTINGS_SUFFIXES and path.is_file()):
        return _read_folder(path if path.is_dir() else path.parent, wanted, progress)
    file = _source(path, path.name, Findings())
    if not (kind := _recognise(file, wanted) or wanted or _suggested(path.name)):
        raise FormatError(path, f"is not in a format that can be imported ({', '.join(r.name for r in _READERS)}).")
    if not (found := _parse(wanted or kind, file, progress)):
        raise FormatError(path, "holds no landmarks.")
    return Annotations(wanted or kind, path.parent, found, findings=file.findings)


def annotations_beside(frames: Frames) -> tuple[Path, Format] | None:
    """What to import, if another tool's labels lie in the set's folder or beside its video. Few files are opened."""
    is_folder, stem = frames.path.is_dir(), stem_of(frames.path.name)
    with suppress(FileError, OSError):
        names = list_files(frames.root) if is_folder else [entry.name for entry in frames.root.iterdir()]
        names = [name for name in _candidates(names) if is_folder or stem in name or suffix_of(name) == ".slp"]
        for name in islice((name for name in names if suffix_of(name) != ".asf"), _MOST_LOOKED_AT):
            with suppress(FileError):
                if kind := _recognise(_source(frames.root / name, name, Findings())):
                    return frames.root if is_folder else frames.root / name, kind
    return None


def _candidates(names: list[str]) -> Iterator[str]:
    present = set(names)
    for name in sorted((name for name in names if suffix_of(name) in _SUFFIXES), key=natural_key):
        if not (name.rpartition("/")[2].startswith("aam-") or is_superseded(name, present)):
            yield name


def _read_folder(folder: Path, wanted: Format | None, progress: Progress) -> Annotations:
    names = list(_candidates(list_files(folder)))
    # ASF files beside another tool's are the set's own labels, or the results of an earlier import.
    others, labels = ([name for name in names if (suffix_of(name) == ".asf") == own] for own in (False, True))
    readings = _read_files(folder, others, wanted, progress) or _read_files(folder, labels, wanted, progress)
    if not readings:
        raise FormatError(folder, f"holds no {wanted.name if wanted else 'annotation'} files.")
    readings = [reading for reading in readings if reading.found] or [max(readings, key=lambda one: len(one.failures))]
    if len(readings) > 1:
        kinds = " and ".join(reading.format.name for reading in readings)
        raise FormatError(folder, f"holds {kinds} files. Choose one format, or one file.")
    if not readings[0].found:
        raise next(iter(readings[0].failures), FormatError(folder, "holds no landmarks."))
    return readings[0]


def _read_files(folder: Path, names: list[str], wanted: Format | None, progress: Progress) -> list[Annotations]:
    readings: dict[str, Annotations] = {}
    for name in progress.over(names, "Reading"):
        file, kind = _source(folder / name, name, Findings()), _suggested(name)
        try:
            kind = None if _is_empty(file) else _recognise(file, wanted)
            if kind and wanted in (None, kind):
                reading = readings.setdefault(kind.name, Annotations(kind, folder))
                file.findings = reading.findings
                reading.found += _parse(kind, file, progress)
        except FileError as error:
            if kind and wanted in (None, kind):
                readings.setdefault(kind.name, Annotations(kind, folder)).failures.append(error)
    return list(readings.values())


def _parse(kind: Format, file: Source, progress: Progress) -> list[Annotation]:
    assert kind.read
    if _is_empty(file):
        raise FormatError(file.path, "is empty.")
    found, allowance = [], float("inf") if _is_binary(file) else len(file.text) + _SPARE_POINTS
    for annotation in kind.read(file):
        progress.check()
        allowance -= annotation.shape.scheme.size
        if allowance < 0:
            cause = "numbers its points so that nearly all of them, over a million, would be missing."
            raise LimitError(file.path, cause)
        if annotation.image is None:
            annotation = replace(annotation, image=file.stem, quirks=annotation.quirks | Quirk.NAMED_BY_FILE)
        found.append(replace(annotation, file=file.name))
    if not _is_binary(file) and not (encoding := file.content.encoding).startswith("utf"):
        file.content.check(chain.from_iterable(map(_stored_words, found)), file.path)
        file.remark(f"The encoding is not stated, and was taken to be {encoding}. If names look wrong, save as UTF-8.")
    return found


def _stored_words(annotation: Annotation) -> list[str]:
    """An image's name is not among them: misread, it matches no image, and that is reported."""
    scheme = annotation.shape.scheme
    names = (part.name for parts in (scheme.landmarks, scheme.paths) for part in parts)
    return [annotation.name, *names, *annotation.attributes.values()]


def _source(path: Path, name: str, findings: Findings) -> Source:
    return Source(path, name, (_suggested(name) or FORMATS["csv"]).most_megabytes, findings)


def _is_binary(file: Source) -> bool:
    return suffix_of(file.name) in (".slp", ".h5")


def _is_empty(file: Source) -> bool:
    return not _is_binary(file) and (not file.text or file.text.isspace())


def _suggested(name: str) -> Format | None:
    """The format that the suffix alone suggests. Its reader can say best what is wrong with a damaged file."""
    suffix = ".csv" if suffix_of(name) == ".fcsv" else suffix_of(name)
    if suffix in _SHARED_SUFFIXES:
        return FORMATS.get(_SHARED_SUFFIXES[suffix])
    return next((row for row in _READERS if suffix in row.suffixes), None)


def _recognise(file: Source, wanted: Format | None = None) -> Format | None:
    """Where formats have the same files and differ only in what they mean, the `wanted` one."""
    suffix = suffix_of(file.name)
    if file.name.lower().endswith(_SLICER_SUFFIXES):
        raise FormatError(file.path, "holds 3D Slicer's 3-D positions in mm, and only 2-D pixels can be imported.")
    kind = None if suffix in _SHARED_SUFFIXES else _suggested(file.name)
    if kind is None:
        if _is_empty(file):
            raise FormatError(file.path, "is empty.")
        # JSON keeps its keys in any order. The others show what they are near the top.
        is_json = file.text[:99].lstrip().startswith(("{", "["))
        rows = [row for row in _READERS if row.signature and is_json == (".json" in row.suffixes)]
        sample = file.text if is_json else file.text[:100_000]
        kind = next((row for row in rows if re.search(row.signature, sample, re.IGNORECASE | re.MULTILINE)), None)
    return wanted if wanted and kind and kind.signature == wanted.signature != "" else kind
