"""What a command says: results on standard output; progress and trouble on standard error."""

from __future__ import annotations

import json
import math
import re
import sys
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from aamcore.cli.outputs import Outputs
from aamcore.support.errors import AamError
from aamcore.support.progress import Progress

Outcome = TypeVar("Outcome")

_STEERING = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class UsageError(AamError):
    """The command line does not make sense."""


class Console:
    def __init__(self) -> None:
        self.json = False
        self.failed = False
        self.progress = Progress(self._draw if sys.stderr.isatty() else None)
        """Give this to long calls. It draws a bar on a terminal."""
        self.outputs = Outputs()
        """Gives leave to write a file, unless that would replace one of the user's."""
        self._bar: Any = None

    def __enter__(self) -> Console:
        return self

    def __exit__(self, *_: object) -> None:
        self._clear()
        self.progress.cancel()  # workers stop when the command has
        self.outputs.record()

    def say(self, text: str) -> None:
        """A line for a person, left out under `--json`."""
        if not self.json:
            self._clear()
            print(_printable(text))

    def report(self, figures: Mapping[str, Any] | Sequence[Any], text: str) -> None:
        """The command's result: `figures` under `--json`, and otherwise `text`. Arrays and paths are welcome."""
        self._clear()
        print(json.dumps(_plain(figures), indent=2) if self.json else _printable(text))

    def passing(self, outcomes: Iterable[Outcome | AamError], activity: str, total: int) -> Iterator[Outcome]:
        """The results of `in_parallel`, under a progress bar. Each error among them is reported, and the rest go on."""
        try:
            for outcome in self.progress.over(outcomes, activity, total):
                if isinstance(outcome, AamError):
                    self.fail(outcome)
                else:
                    yield outcome
        finally:  # after Ctrl+C, what the workers are writing is finished before it is recorded
            if isinstance(outcomes, Generator):
                outcomes.close()

    def warn(self, message: object) -> None:
        self._clear()
        if isinstance(message, OSError) and message.filename:
            message = f"{message.filename}: {message.strerror}"
        print("aamc:", _printable(" ".join(str(message).splitlines())), file=sys.stderr)

    def fail(self, message: object) -> None:
        """Say what went wrong, in one line. The command may go on, but its exit status will not be 0."""
        self.warn(message)
        self.failed = True

    def _draw(self, done: int, total: int, activity: str) -> None:
        from tqdm import tqdm

        if self._bar is None or (self._bar.desc, self._bar.total) != (activity, total or None):
            self._clear()
            self._bar = tqdm(desc=activity, total=total or None, leave=False, delay=0.3, unit="")
        self._bar.update(done - self._bar.n)

    def _clear(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


def table(rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns: the first to the left, the others to the right, with floats to two decimals."""
    cells = [[f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in cells
    )


def _printable(text: str) -> str:
    """A file's name must not steer the terminal."""
    return _STEERING.sub(lambda found: ascii(found[0])[1:-1], text)


def _plain(value: Any) -> Any:
    """The value in JSON's own types. JSON has no NaN, so that becomes null."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)
