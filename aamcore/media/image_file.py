"""What the readers of image files have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aamcore.media.frames import Renumbering
from aamcore.support.arrays import Floats, Image, Points
from aamcore.support.errors import AamError, MediaError


class ImageFile(ABC):
    """A file whose header has been read, for one thread at a time. The defaults describe a single picture."""

    @abstractmethod
    def read(self, frame: int) -> Image: ...

    @abstractmethod
    def size(self, frame: int) -> tuple[int, int]: ...

    def preview(self, side: int) -> Image:
        """See `Frames.previews`."""
        return self.read(0)

    def count_frames(self) -> int:
        return 1

    def times(self) -> Floats | None:
        """Each frame's seconds from the first, where the file says."""
        return None

    def spacing(self, frame: int, points: Points | None = None) -> tuple[float, float] | None:
        """See `Frames.spacing`."""
        return None

    def imagej_scale(self) -> tuple[float, float] | None:
        """See `Frames.imagej_scale`."""
        return self.spacing(0)

    def renumbering(self) -> Renumbering | None:
        return None

    def is_plain(self) -> bool:
        return False

    def close(self) -> None:  # noqa: B027
        """Let go of the file, if it is held open."""


@contextmanager
def decoding(path: Path, kind: str) -> Iterator[None]:
    """Decoders raise errors of many classes on a damaged file."""
    try:
        yield
    except AamError:
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise MediaError(path, f"cannot be read as {kind}: {cause}") from error
