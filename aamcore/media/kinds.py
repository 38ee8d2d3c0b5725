"""Which files are images and which are videos."""

import os
import re
from contextlib import suppress

DICOM_SUFFIXES = frozenset({".dcm", ".dicom", ".ima"})
TIFF_SUFFIXES = frozenset({".tif", ".tiff", ".btf", ".tf8"})
IMAGE_SUFFIXES = (
    frozenset({".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".pgm", ".ppm", ".pbm", ".pnm", ".webp"})
    | TIFF_SUFFIXES
    | DICOM_SUFFIXES
)
VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".ts", ".mts", ".m2ts", ".wmv", ".flv"}
    | {".ogv", ".3gp", ".mxf", ".vob", ".dv", ".y4m", ".h264", ".mjpeg", ".gif"}
)
MICROSOFT_ASF_SIGNATURE = bytes.fromhex("3026b2758e66cf11")

_NUMBERED = re.compile(r"(.+)\.(\d{4,9})")


def suffix_of(name: str) -> str:
    """In lower case. On plain strings, since a folder may hold a great many names."""
    return name[name.rfind(".") :].lower() if "." in name else ""


def stem_of(name: str) -> str:
    """Only a media suffix comes off: the dots of a DICOM file named `1.2.840.17` are part of its name."""
    suffix = suffix_of(name)
    is_media = suffix in IMAGE_SUFFIXES or suffix in VIDEO_SUFFIXES or suffix == ".asf"
    return name[: -len(suffix)] if is_media else name


def split_frame(stem: str) -> tuple[str, int | None]:
    """`clip.0012` is frame 12 of `clip`. Any other stem comes back whole, with no number."""
    return (match[1], int(match[2])) if (match := _NUMBERED.fullmatch(stem)) else (stem, None)


def is_dicom(path: str | os.PathLike[str]) -> bool:
    """By its signature, or for old files that have none, by its suffix and the group of its first tag."""
    return _holds(path, 128, b"DICM") or (suffix_of(os.fspath(path)) in DICOM_SUFFIXES and _holds(path, 0, b"\x08\x00"))


def is_tiff(path: str | os.PathLike[str]) -> bool:
    return _holds(path, 0, b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def is_microsoft_video(path: str | os.PathLike[str]) -> bool:
    return _holds(path, 0, MICROSOFT_ASF_SIGNATURE)


def is_image(path: str | os.PathLike[str]) -> bool:
    """Scanners give DICOM files no suffix, or a number for one, so those are told by their content."""
    name = os.path.basename(path)  # noqa: PTH119
    suffix = suffix_of(name)
    return suffix in IMAGE_SUFFIXES or (not suffix[1:].isalpha() and name != "DICOMDIR" and is_dicom(path))


def _holds(path: str | os.PathLike[str], offset: int, *signatures: bytes) -> bool:
    with suppress(OSError), open(path, "rb", buffering=0) as file:  # noqa: PTH123
        return file.read(offset + len(signatures[0]))[offset:] in signatures
    return False
