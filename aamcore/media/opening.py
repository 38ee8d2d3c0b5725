"""From a path to its frames."""

from __future__ import annotations

import os
import re
import struct
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from aamcore.media.folder import Folder, list_files, natural_key
from aamcore.media.frames import Frames
from aamcore.media.images import image_size
from aamcore.media.kinds import (
    DICOM_SUFFIXES,
    IMAGE_SUFFIXES,
    TIFF_SUFFIXES,
    VIDEO_SUFFIXES,
    is_dicom,
    is_image,
    is_microsoft_video,
    split_frame,
    stem_of,
    suffix_of,
)
from aamcore.media.stack import Stack
from aamcore.support.errors import FileError, MediaError

_RESULT = re.compile(r"(.+?)((_exp\d+)?_(init|opt)|\.ann)\.bmp")
_MODEL_PICTURE = re.compile(r"(.*/)?(modelvar|(eigen|Rc|Rt)_image\d+)\.bmp")
_HEAD = 12_000
_NUMBER_OF_FRAMES, _ROWS = bytes.fromhex("28000800"), bytes.fromhex("28001000")
"""The tags, which DICOM keeps in this order."""
_JUST_ONE = b"IS\x02\x001 ", b"\x02\x00\x00\x001 "


def open_frames(path: str | os.PathLike[str]) -> Frames:
    """A video, a stack, one image, or a folder with its subfolders.

    A folder's videos are part of it if they have labels, or if it has no images. A folder that holds nothing but one
    video or stack opens as that.
    """
    path = Path(os.path.abspath(path))  # noqa: PTH100 (labels go beside a link, not beside its target)
    if path.is_dir():
        return _open_folder(path)
    if not path.is_file():
        raise MediaError(path, "does not exist.")
    if suffix_of(path.name) == ".asf" and not is_microsoft_video(path):
        raise MediaError(path, "is not an image or a video. To see a label, open the folder that it is in.")
    if is_image(path) or is_dicom(path):
        return Stack(path)
    from aamcore.media.video import Video

    return Video(path)


def host_size(path: Path) -> tuple[int, int]:
    """The upright (width, height) of an image or video, without indexing the video."""
    if is_image(path) or is_dicom(path):
        return image_size(path)
    from aamcore.media.video import Look, first_picture

    return Look(first_picture(path)).size


def _open_folder(folder: Path) -> Frames:
    names = list_files(folder)
    by_suffix: defaultdict[str, list[str]] = defaultdict(list)
    for name in names:
        by_suffix[suffix_of(name)].append(name)

    def ending_in(suffixes: Iterable[str]) -> list[str]:
        return [name for suffix in suffixes for name in by_suffix.get(suffix, ())]

    labels, videos = ending_in([".asf"]), ending_in(VIDEO_SUFFIXES)
    others = ending_in(by_suffix.keys() - IMAGE_SUFFIXES - {".asf"})
    unnamed = [name for name in others if is_image(f"{folder}/{name}")]
    images = ending_in(IMAGE_SUFFIXES) + unnamed
    if ".bmp" in by_suffix:
        images = _without_results(images)
    if images and videos:
        labelled = {host for host, number in (split_frame(stem_of(name)) for name in labels) if number is not None}
        videos = [name for name in videos if name in labelled or stem_of(name) in labelled]
    elif not images:
        stems = {*videos, *map(stem_of, videos)}
        unexplained = (name for name in labels if (split := split_frame(name[:-4]))[1] is None or split[0] not in stems)
        videos += [name for name in unexplained if is_microsoft_video(folder / name)]
    if not images and not videos:
        usual = Counter(suffix for suffix in map(suffix_of, names) if suffix != ".asf").most_common(1)
        remark = f" Files that end in {usual[0][0]} are not read." if usual and usual[0][0] else ""
        raise MediaError(folder, f"holds no images or videos.{remark}")
    if not images and len(videos) == 1:
        return open_frames(folder / videos[0])

    sequences: dict[str, Frames | MediaError] = {}
    paged = ending_in(TIFF_SUFFIXES | DICOM_SUFFIXES) + unnamed
    for name in videos + [name for name in paged if _may_be_stack(f"{folder}/{name}")]:
        try:
            if (frames := open_frames(folder / name)).is_sequence:
                sequences[name] = frames
        except FileError as error:
            sequences[name] = MediaError(error.path, error.cause)
    hosts = sorted(images + videos, key=natural_key)
    only = sequences.get(hosts[0]) if len(hosts) == 1 else None
    return only if isinstance(only, Frames) else Folder(folder, names, hosts, sequences)


def _without_results(images: list[str]) -> list[str]:
    """The AAM-API's modes draw their results into pictures beside the images. Those are not more images to label."""
    results = {name: match[1] for name in images if name.endswith(".bmp") and (match := _RESULT.fullmatch(name))}
    sources = {*images, *map(stem_of, images)} if results else set()
    return [name for name in images if results.get(name) not in sources and not _MODEL_PICTURE.fullmatch(name)]


def _may_be_stack(path: str) -> bool:
    """A look at a few bytes, which spares parsing the header of each of 10,000 single images."""
    with suppress(OSError, struct.error), open(path, "rb") as file:  # noqa: PTH123
        head = file.read(_HEAD)
        if suffix_of(path) not in TIFF_SUFFIXES:
            _, tag, value = head.partition(_NUMBER_OF_FRAMES)
            return not value.startswith(_JUST_ONE) if tag else _ROWS not in head
        if b"\nimages=" in head or b'"truncated"' in head:  # ImageJ and tifffile may give a stack one directory
            return True
        order = "<" if head.startswith(b"II") else ">"
        version, directory = struct.unpack_from(f"{order}HI", head, 2)
        if version == 42:  # else BigTIFF
            file.seek(directory)
            file.seek(12 * struct.unpack(f"{order}H", file.read(2))[0], os.SEEK_CUR)
            return any(file.read(4))  # where the next page is
    return True
