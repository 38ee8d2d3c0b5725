"""Models, images and labelled folders, as the thesis's command lines name them."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import aamcore
from aamcore import media
from aamcore.cli.console import Console
from aamcore.errors import AamError, FileError, FormatError, MediaError

MODEL_SUFFIX = ".amf"
_HIPS = "The layout of HIPS images is not known: convert them to PNG, TIFF or BMP with the program that wrote them."
_MATLAB = (
    "The layout of the AAM-API's MATLAB annotations (.m) is not known: save the points as ASF, or see `aamc import`."
)
_SAME_TYPE = ({".jpg", ".jpeg", ".jpe", ".jfif"}, {".tif", ".tiff"})


def open_model(path: Path) -> aamcore.Model:
    """`hand` stands for hand.amf, as it does when the model is built."""
    full = with_model_suffix(path)
    return aamcore.load_model(full if full.is_file() and not path.is_file() else path)


def with_model_suffix(path: Path) -> Path:
    return path if path.suffix.lower() == MODEL_SUFFIX else Path(f"{path}{MODEL_SUFFIX}")


def extension(word: str) -> str | None:
    """The suffix that `jpg`, `.JPG` or `*.jpg` stands for; None for a word that names no image type."""
    suffix = f".{word.lower().removeprefix('*').removeprefix('.')}"
    if suffix == ".hips":
        raise AamError(_HIPS)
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
        raise MediaError(path, _HIPS)
    return path


def no_label(place: Path, has_matlab: bool, cause: str) -> FileError:
    return FormatError(place, f"{cause} {_MATLAB}" if has_matlab else cause)


class Labelled:
    """A set's labels, less those of other image types. Each file that cannot be used is reported once."""

    def __init__(self, labels: aamcore.LabelSet, suffix: str | None, console: Console) -> None:
        self.frames, self._labels, self._console = labels.frames, labels, console
        self._suffix = suffix
        self._reported: set[int] = set()

    def index(self, example: aamcore.Example) -> int:
        index = self._labels.index_of(example.name)
        assert index is not None
        return index

    def examples(self) -> list[aamcore.Example]:
        for index in self._labels.survey(self._console.progress):
            if index not in self._reported and self._wanted(index) and self._labels.label_path(index).exists():
                self._reported.add(index)
                self._console.fail(self._labels.problem(index))
        examples = [example for example in self._labels.examples() if self._wanted(self.index(example))]
        if not examples:
            kind = f" of {self._suffix} images" if self._suffix else ""
            annotated = any(self.frames.host(i).with_suffix(".m").exists() for i in range(len(self.frames)))
            raise no_label(self.frames.path, annotated, f"has no labels{kind} that can be used.")
        return examples

    def readable_examples(self) -> list[aamcore.Example]:
        """As `examples`, after decoding every image: a file that is cut short has a sound header."""
        from aamcore.parallel import in_parallel

        examples = self.examples()
        for _ in self._console.progress.over(in_parallel(aamcore.Example.pixels, examples), "Reading", len(examples)):
            pass
        return self.examples()

    def _wanted(self, index: int) -> bool:
        suffix = media.suffix_of(self.frames.host_name(index))
        return self._suffix in (None, suffix) or any({self._suffix, suffix} <= kind for kind in _SAME_TYPE)


@contextmanager
def open_labelled(path: Path, suffix: str | None, console: Console) -> Iterator[Labelled]:
    try:
        labels = aamcore.LabelSet.open(image_file(path), read_only=True)
    except MediaError as error:
        if any(path.glob("*.[hH][iI][pP][sS]")):
            raise MediaError(path, _HIPS) from error
        raise
    with labels:
        for why in labels.strays.values():
            console.fail(why)
        yield Labelled(labels, suffix, console)
