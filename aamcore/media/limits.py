"""What is refused before any memory is spent on it."""

from pathlib import Path

from aamcore.support.errors import LimitError

MOST_PIXELS = 170_000_000
MOST_FRAMES = 2_000_000
CACHE_BYTES = 256 * 2**20
"""Decoded pictures that an open video keeps, so that stepping backwards need not decode again."""


def check_size(path: Path, width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise LimitError(path, f"is {width} × {height} pixels, and the limit is {MOST_PIXELS // 10**6} megapixels.")


def check_length(path: Path, frames: int) -> None:
    if frames > MOST_FRAMES:
        raise LimitError(path, f"holds more than {MOST_FRAMES:,} frames, which is the limit.")
