"""The one family of errors that aamcore raises. Each message is a sentence for the user."""

from os import PathLike, fspath


class AamError(Exception):
    """Something that the user can understand and put right."""


class FileError(AamError):
    """A problem with one file, at a line where that is known."""

    def __init__(self, path: str | PathLike[str], cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = fspath(path), cause, line

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}, line {self.line}"
        return f"{place}: {self.cause}"


class FormatError(FileError):
    """An annotation, settings or model file cannot be read."""


class NewerFormatError(FormatError):
    """A later release wrote the file."""


class MediaError(FileError):
    """An image or video cannot be found or decoded."""


class StorageError(FileError):
    """A file cannot be written. What was there before is intact."""


class OccupiedError(StorageError):
    """A file is not written, because something of the user's has its name."""


class LimitError(FileError):
    """A file is past a stated limit."""


class ShapeError(AamError, ValueError):
    """Points or a scheme that do not make sense, or do not match each other."""


class ModelError(AamError, ValueError):
    """A model cannot be built from these examples, or cannot do what was asked."""


class Cancelled(AamError):
    """The user stopped the job."""
