"""ASF files on disk: their names and their host images."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from aamcore.formats.asf import MOST_ASF_BYTES, AsfFile, FilePath, format_asf, parse_asf
from aamcore.media import VIDEO_SUFFIXES, Frames, host_size, is_image, split_frame, stem_of, suffix_of
from aamcore.shapes import Shape
from aamcore.support.atomic import write_bytes
from aamcore.support.errors import FormatError, MediaError, StorageError


def read_asf(path: FilePath) -> AsfFile:
    try:
        with Path(path).open("rb") as file:
            return parse_asf(file.read(min(os.fstat(file.fileno()).st_size, MOST_ASF_BYTES + 1)), path)
    except OSError as error:
        raise FormatError(path, f"cannot be read: {error.strerror}.") from error


def read_shape(path: FilePath, size: tuple[int, int] | None = None) -> Shape:
    """An ASF file's shape in pixels. Without a (width, height), the host image or video gives it."""
    asf = read_asf(path)
    return asf.shape(size or host_size(find_host(path, asf.host)))


def write_shape(path: FilePath, shape: Shape, host: str, size: tuple[int, int], durable: bool = True) -> None:
    """`host` is the name of the image or video, and `size` its (width, height)."""
    write_bytes(path, format_asf(shape, size, host), durable=durable)


def label_name(frames: Frames, index: int) -> Path:
    """Where a new label for the frame goes, from `frames.root`."""
    return Path(f"{frames.stem(index)}.asf")


def frame_number_of(asf_path: FilePath) -> int | None:
    """The frame of a video or stack that the file's name says it describes."""
    return split_frame(Path(asf_path).stem)[1]


def find_host(asf_path: FilePath, host: str) -> Path:
    """The image or video that an ASF file describes: beside it, where its host line says, or in the parent folder.

    A file of the ASF's own name wins over a host line that names another, since copying and renaming leave that
    line stale. Letter case and the suffix may differ.
    """
    asf = Path(os.path.abspath(asf_path))  # noqa: PTH100
    given = PureWindowsPath(host)
    own = {asf.stem.casefold(), split_frame(asf.stem)[0].casefold()}
    if own & {given.name.casefold(), stem_of(given.name).casefold()} and _is_file(asf.parent / given.name):
        return asf.parent / given.name
    for candidate in _candidates(asf, given):
        if _is_file(candidate):
            return candidate
    named = f"its image {given.name}" if given.name else "an image of the same name"
    raise MediaError(asf_path, f"{named} is not in this folder or the one above. It is needed for its size.")


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(folder, f"could not be made a folder: {error.strerror}") from error


def _candidates(asf: Path, given: PureWindowsPath) -> Iterator[Path]:
    name = given.name.casefold()
    for folder in (asf.parent, asf.parent.parent):
        entries: list[str] = []
        with suppress(OSError):
            entries = sorted(os.listdir(folder), key=lambda entry: (entry.casefold() != name, entry))  # noqa: PTH208
        for stem in (asf.stem, split_frame(asf.stem)[0], given.name, stem_of(given.name)):
            for entry in entries:
                if stem.casefold() in (entry.casefold(), stem_of(entry).casefold()) and (
                    suffix_of(entry) in VIDEO_SUFFIXES or is_image(folder / entry) or entry == given.name != asf.name
                ):
                    yield folder / entry
        # A path with a drive is never followed: on Windows it could name a machine on the network.
        if folder == asf.parent and len(given.parts) > 1 and not given.drive:
            yield folder / given.as_posix()


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on a name that is too long)
