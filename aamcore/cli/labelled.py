"""The labels that a command learns from or scores against."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import aamcore
from aamcore import media
from aamcore.cli.console import Console
from aamcore.cli.inputs import HIPS, image_file
from aamcore.labelset import Key, Problems, UnreadableFrame, survey
from aamcore.support.errors import FileError, FormatError, MediaError
from aamcore.support.parallel import in_parallel

_MATLAB = (
    "The layout of the AAM-API's MATLAB annotations (.m) is not known: save the points as ASF, or see `aamc import`."
)
_SAME_TYPE = ({".jpg", ".jpeg", ".jpe", ".jfif"}, {".tif", ".tiff"})
_OLD_RESULT = re.compile(r".*_(opt|exp\d+)\.asf", re.IGNORECASE)
"""What the AAM-API's own searches left beside the labels. It does not mark them as machine output."""


def no_label(place: Path, has_matlab: bool, cause: str) -> FileError:
    return FormatError(place, f"{cause} {_MATLAB}" if has_matlab else cause)


class LabelledImages:
    """A set's labels, less those of other image types. Each file that cannot be used is reported once."""

    def __init__(self, labels: aamcore.LabelSet, suffix: str | None, console: Console) -> None:
        self.frames, self._labels, self._console = labels.frames, labels, console
        self._suffix = suffix
        self._reported: set[Key] = set()

    def index(self, example: aamcore.Example) -> int:
        key = self._labels.snapshot.key_of(example.name)
        assert key is not None
        return key.frame

    def examples(self) -> list[aamcore.Example]:
        self._labels.note_problems(survey(self._labels, self._console.progress))
        snapshot = self._labels.snapshot
        for key in snapshot.troubled:
            if key not in self._reported and self._wanted(key.frame) and snapshot.label_path(key).exists():
                self._reported.add(key)
                self._console.fail(snapshot.problem(key))
        examples = [example for example in self._labels.examples() if self._wanted(self.index(example))]
        if not examples:
            kind = f" of {self._suffix} images" if self._suffix else ""
            annotated = any(self.frames.host(i).with_suffix(".m").exists() for i in range(len(self.frames)))
            raise no_label(self.frames.path, annotated, f"has no labels{kind} that can be used.")
        return examples

    def readable_examples(self) -> list[aamcore.Example]:
        """As `examples`, after decoding every image: a file that is cut short has a sound header."""
        examples = self.examples()
        images = self._console.progress.over(in_parallel(aamcore.Example.pixels, examples), "Reading", len(examples))
        self._labels.note_problems(
            Problems({each.index: str(each) for each in images if isinstance(each, UnreadableFrame)})
        )
        return self.examples()

    def _wanted(self, index: int) -> bool:
        suffix = media.suffix_of(self.frames.host_name(index))
        return self._suffix in (None, suffix) or any({self._suffix, suffix} <= kind for kind in _SAME_TYPE)


@contextmanager
def open_labelled(path: Path, suffix: str | None, console: Console) -> Iterator[LabelledImages]:
    try:
        labels = aamcore.LabelSet.open(image_file(path), read_only=True)
    except MediaError as error:
        if any(path.glob("*.[hH][iI][pP][sS]")):
            raise MediaError(path, HIPS) from error
        raise
    with labels:
        for stray, why in labels.snapshot.strays.items():
            if not _OLD_RESULT.fullmatch(stray.name):
                console.fail(why)
        yield LabelledImages(labels, suffix, console)
