"""Models, images and image types, as the thesis's command lines name them."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Sequence
from pathlib import Path

import aamcore
from aamcore import media
from aamcore.cli.console import UsageError
from aamcore.support.errors import AamError, MediaError

MODEL_SUFFIX = ".amf"
HIPS = "The layout of HIPS images is not known: convert them to PNG, TIFF or BMP with the program that wrote them."


def open_model(path: Path) -> aamcore.Model:
    """`hand` stands for hand.amf, as it does when the model is built."""
    if (full := with_model_suffix(path)).is_file() and not path.is_file():
        path = full
    if path.is_dir() or path.suffix.lower() in media.IMAGE_SUFFIXES | media.VIDEO_SUFFIXES | {".asf", ".acf"}:
        raise UsageError(f"A model belongs where {str(path)!r} is")
    return aamcore.load_model(path)


def with_model_suffix(path: Path) -> Path:
    return path if path.suffix.lower() == MODEL_SUFFIX else Path(f"{path}{MODEL_SUFFIX}")


def extension(word: str) -> str | None:
    """The suffix that `jpg`, `.JPG` or `*.jpg` stands for; None for a word that names no image type."""
    suffix = f".{word.lower().removeprefix('*').removeprefix('.')}"
    if suffix == ".hips":
        raise AamError(HIPS)
    return suffix if suffix in media.IMAGE_SUFFIXES else None


def image_type(word: str) -> str:
    """An argument type."""
    if (suffix := extension(word)) is None:
        raise ArgumentTypeError(f"{word!r} is not an image type that can be read")
    return suffix


def add_model_and_labels(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("folder", type=Path, metavar="DIR", help="the images and their ASF files")
    parser.add_argument("suffix", nargs="?", type=image_type, metavar="EXT", help="use only images of this type")


def take_extension(words: Sequence[str]) -> tuple[str | None, list[str]]:
    """The suffix, if the first word names an image type, and the other words."""
    suffix = extension(words[0]) if words else None
    return suffix, list(words[1:] if suffix else words)


def image_file(path: Path) -> Path:
    if path.suffix.lower() == ".hips":
        raise MediaError(path, HIPS)
    return path
