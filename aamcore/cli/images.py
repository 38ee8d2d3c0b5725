"""Images that a command makes for a person to keep and label. Unlike results, they are never replaced."""

from __future__ import annotations

import filecmp
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from aamcore import media
from aamcore.cli.console import UsageError
from aamcore.support.arrays import Image
from aamcore.support.errors import OccupiedError

_DEEP = {".png": ("uint16",), ".tif": ("uint16", "float32"), ".tiff": ("uint16", "float32")}
_WRITTEN = (".png", ".bmp", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".pgm", ".ppm", ".pnm")


def check_writable(suffix: str) -> None:
    if suffix.lower() not in _WRITTEN:
        raise UsageError(f"The name of an image to write must end in one of {', '.join(_WRITTEN)}")


def write_new_image(path: Path, image: Image, window: tuple[float, float] | None = None) -> None:
    """With the image's own values where the format can hold them. The very same file may be there already."""
    kinds = _DEEP.get(path.suffix.lower(), ()) if image.ndim == 2 else ()
    if image.dtype.name not in ("uint8", *kinds):
        image = image.astype("float32") if "float32" in kinds else media.to_display(image, window)
    if not os.path.lexists(path):
        media.write_image(path, image)
        return
    with TemporaryDirectory() as scratch:
        media.write_image(again := Path(scratch, path.name), image)
        if not (path.is_file() and filecmp.cmp(again, path, shallow=False)):
            raise OccupiedError(path, "already exists, so it is left alone. Move it, or use --out.")
