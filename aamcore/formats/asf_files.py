"""ASF files on disk: their names and their host images."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from aamcore.formats.asf import MOST_ASF_BYTES, AsfFile, FilePath, format_asf, parse_asf
from aamcore.media import VIDEO_SUFFIXES, Frames, host_size, is_image, split_frame, stem_of, suffix_of
from aamcore.shapes import Shape
from aamcore.support.atomic import write_bytes
from aamcore.support.errors import FormatError, MediaError, StorageError

_TRACK_KEY = re.compile(r"[^\W\d_][\w-]{0,63}")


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


def label_name(frames: Frames, index: int, track: str = "") -> Path:
    """Where a new label for the frame goes, from `frames.root`. `track` is the track's key, empty for the first."""
    return Path(f"{frames.stem(index)}{'.' * bool(track)}{track}.asf")


def is_track_key(word: str) -> bool:
    """Whether a track's part of a file name can be this. It must not pass for a frame's number or an image's suffix."""
    return bool(_TRACK_KEY.fullmatch(word)) and stem_of(f"name.{word}") != "name"


def split_track(stem: str) -> tuple[str, str]:
    """`clip.0012.male` may be the track `male` on `clip.0012`. Any other stem comes back whole, with no track."""
    before, _, last = stem.rpartition(".")
    return (before, last) if before and is_track_key(last) else (stem, "")


def frame_number_of(asf_path: FilePath) -> int | None:
    """The frame of a video or stack that the file's name says it describes."""
    return split_frame(split_track(Path(asf_path).stem)[0])[1]


def own_stems(stem: str) -> list[str]:
    """What the host of an ASF file of this stem may be called, less its suffix, with the most exact first."""
    untracked = split_track(stem)[0]
    return list(dict.fromkeys([stem, split_frame(stem)[0], untracked, split_frame(untracked)[0]]))


def find_host(asf_path: FilePath, host: str) -> Path:
    """The image or video that an ASF file describes: beside it, where its host line says, or in the parent folder.

    A file of the ASF's own name wins over a host line that names another, since copying and renaming leave that
    line stale. Letter case and the suffix may differ.
    """
    asf = Path(os.path.abspath(asf_path))  # noqa: PTH100
    given = PureWindowsPath(host)
    own = {stem.casefold() for stem in own_stems(asf.stem)}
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
        for stem in (*own_stems(asf.stem), given.name, stem_of(given.name)):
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
