"""DICOM. Only pixels, spacing and timing are read, so no patient tag can reach a file that is written."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut
from pydicom.pixels.utils import pixel_array
from pydicom.uid import DeflatedExplicitVRLittleEndian, ExplicitVRLittleEndian, ImplicitVRLittleEndian, JPEGBaseline8Bit

from aamcore.media.limits import check_length, check_size
from aamcore.support.arrays import Image
from aamcore.support.errors import AamError, MediaError

_CENTIMETRES = 3


class DicomFile:
    """A file whose header has been read, for one thread at a time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with _reading(path):
            self._tags = tags = _tags(path)
            milliseconds = float(tags.get("FrameTime") or 0)
            self.fps = 1000 / milliseconds if milliseconds > 0 else max(float(tags.get("CineRate") or 0), 0) or None
            self.spacing = _spacing(tags)

    def read(self, page: int) -> Image:
        """The scanner's values (such as Hounsfield units), with the polarity in which higher is brighter."""
        tags = self._tags
        with _reading(self._path):
            stored = self._stored(page)
            if tags.PhotometricInterpretation == "PALETTE COLOR":
                colours = apply_color_lut(stored, tags)[..., :3]
                return (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)
            if tags.PhotometricInterpretation == "MONOCHROME1":
                # Mirrored within the stored range, so that it equals the same picture stored as MONOCHROME2.
                stored = (-1 if tags.PixelRepresentation else 2**tags.BitsStored - 1) - stored
            scale = _functional_group(tags, "PixelValueTransformationSequence", page)
            slope, intercept = float(scale.get("RescaleSlope") or 1), float(scale.get("RescaleIntercept") or 0)
            if stored.ndim == 2 and scale.get("ModalityLUTSequence"):
                return np.asarray(apply_modality_lut(stored, scale))
            if stored.ndim == 2 and (slope, intercept) != (1, 0):
                return stored.astype(np.float32) * slope + intercept
            return np.ascontiguousarray(stored, stored.dtype.newbyteorder("="))

    def size(self, page: int) -> tuple[int, int]:
        return self._tags.Columns, self._tags.Rows

    def count_pages(self) -> int:
        return _pages(self._tags)

    def is_plain(self) -> bool:
        return False

    def close(self) -> None:
        """No file is held open."""

    def _stored(self, page: int) -> Image:
        syntax = self._tags.file_meta.TransferSyntaxUID
        # From a path, pydicom reads just the one frame, but only from files of the usual kinds.
        usual = self._tags.preamble is not None and syntax != DeflatedExplicitVRLittleEndian
        source = self._path if usual and self.count_pages() > 1 else _tags(self._path, pixels=True)
        return pixel_array(source, index=page, decoding_plugin="pillow" if syntax == JPEGBaseline8Bit else "")


def _tags(path: Path, pixels: bool = False) -> pydicom.FileDataset:
    tags = pydicom.dcmread(path, stop_before_pixels=not pixels, force=True)
    if "TransferSyntaxUID" not in tags.file_meta:  # an old scanner's file, with no header
        tags.file_meta.TransferSyntaxUID = (
            ImplicitVRLittleEndian if tags.original_encoding[0] else ExplicitVRLittleEndian
        )
    if not tags.get("Rows") or not tags.get("Columns"):
        raise MediaError(path, "is a DICOM file with no image in it.")
    check_size(path, tags.Columns, tags.Rows)
    check_length(path, _pages(tags))
    return tags


def _pages(tags: pydicom.Dataset) -> int:
    return max(int(tags.get("NumberOfFrames") or 1), 1)


def _functional_group(tags: pydicom.Dataset, name: str, page: int = 0) -> Any:
    """Enhanced multi-frame files keep in these groups the tags that others have at the top."""
    own = tags.get("PerFrameFunctionalGroupsSequence", [])[page : page + 1]
    groups = [*own, *tags.get("SharedFunctionalGroupsSequence", [])]
    return next((group.get(name)[0] for group in groups if group.get(name)), tags)


def _spacing(tags: pydicom.Dataset) -> tuple[float, float] | None:
    candidates = [
        tuple(between_rows_then_columns)[::-1]
        for between_rows_then_columns in (
            _functional_group(tags, "PixelMeasuresSequence").get("PixelSpacing"),
            tags.get("ImagerPixelSpacing"),
        )
        if isinstance(between_rows_then_columns, pydicom.multival.MultiValue)
    ] + [
        (10 * abs(region.PhysicalDeltaX), 10 * abs(region.PhysicalDeltaY))
        for region in tags.get("SequenceOfUltrasoundRegions", [])
        if region.get("PhysicalUnitsXDirection") == region.get("PhysicalUnitsYDirection") == _CENTIMETRES
    ]
    return next(((float(x), float(y)) for x, y, *_ in candidates if x and y and x > 0 and y > 0), None)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except AamError:
        raise
    except Exception as error:  # pydicom and its decoders raise errors of many classes on a damaged file
        raise MediaError(path, f"cannot be read as DICOM: {' '.join(str(error).split())}") from error
