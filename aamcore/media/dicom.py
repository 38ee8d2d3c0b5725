"""DICOM. Only pixels, spacing and timing are read, so no patient tag can reach a file that is written."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut
from pydicom.pixels.utils import pixel_array
from pydicom.uid import DeflatedExplicitVRLittleEndian, ExplicitVRLittleEndian, ImplicitVRLittleEndian, JPEGBaseline8Bit
from pydicom.valuerep import DT

from aamcore.media.image_file import ImageFile, decoding
from aamcore.media.limits import check_length, check_size
from aamcore.support.arrays import Floats, Image, Mask, Points
from aamcore.support.errors import MediaError

_CENTIMETRES = 3


class DicomFile(ImageFile):
    def __init__(self, path: Path) -> None:
        self._path = path
        with decoding(path, "DICOM"):
            self._tags = _tags(path)

    def read(self, frame: int) -> Image:
        """The scanner's values (such as Hounsfield units), with the polarity in which higher is brighter."""
        tags = self._tags
        with decoding(self._path, "DICOM"):
            stored = self._stored(frame)
            if tags.PhotometricInterpretation == "PALETTE COLOR":
                colours = apply_color_lut(stored, tags)[..., :3]
                return (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)
            stored = np.ascontiguousarray(stored, stored.dtype.newbyteorder("="))
            if stored.ndim == 3:
                return stored
            values, padding = _modality_values(stored, tags, frame), _padding(stored, tags)
            # Padding is not part of the picture, and its value would take up most of the window.
            return np.where(padding, values[~padding].min(), values) if 0 < padding.mean() < 1 else values

    def size(self, frame: int) -> tuple[int, int]:
        return self._tags.Columns, self._tags.Rows

    def count_frames(self) -> int:
        return _pages(self._tags)

    def times(self) -> Floats | None:
        with suppress(AttributeError, TypeError, ValueError):  # the pictures are still of use
            times = _times(self._tags)
            if times is not None and len(times) == _pages(self._tags) and times[-1] > 0 and min(np.diff(times)) >= 0:
                return times
        return None

    def spacing(self, frame: int, points: Points | None = None) -> tuple[float, float] | None:
        tags = self._tags
        with decoding(self._path, "DICOM"):
            regions = tags.get("SequenceOfUltrasoundRegions", [])
            if any(region.get("PhysicalUnitsXDirection") == _CENTIMETRES for region in regions):
                return _region_spacing(regions, points)
            for between_rows_then_columns in (
                _functional_group(tags, "PixelMeasuresSequence", frame).get("PixelSpacing"),
                _functional_group(tags, "FramePixelDataPropertiesSequence", frame).get("ImagerPixelSpacing"),
            ):
                if isinstance(between_rows_then_columns, pydicom.multival.MultiValue):
                    y, x, *_ = (float(value or 0) for value in between_rows_then_columns)
                    if x > 0 and y > 0:
                        return x, y
        return None

    def _stored(self, page: int) -> Image:
        syntax = self._tags.file_meta.TransferSyntaxUID
        # From a path, pydicom reads just the one frame, but only from files of the usual kinds.
        usual = self._tags.preamble is not None and syntax != DeflatedExplicitVRLittleEndian
        source = self._path if usual and self.count_frames() > 1 else _tags(self._path, pixels=True)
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


def _modality_values(stored: Image, tags: pydicom.Dataset, frame: int) -> Image:
    """MONOCHROME1 is mirrored within the range that the Modality LUT can give, after that LUT (PS3.3, C.11.1)."""
    scale = _functional_group(tags, "PixelValueTransformationSequence", frame)
    inverted = tags.PhotometricInterpretation == "MONOCHROME1"
    if tables := scale.get("ModalityLUTSequence"):
        values = np.asarray(apply_modality_lut(stored.astype(np.int32), scale))
        return 2 ** tables[0].LUTDescriptor[2] - 1 - values if inverted else values
    if inverted:  # a rescale is linear, so the order makes no difference
        stored = (-1 if tags.PixelRepresentation else 2**tags.BitsStored - 1) - stored
    slope, intercept = float(scale.get("RescaleSlope") or 1), float(scale.get("RescaleIntercept") or 0)
    return stored if (slope, intercept) == (1, 0) else stored.astype(np.float32) * slope + intercept


def _padding(stored: Image, tags: pydicom.Dataset) -> Mask:
    ends = [tags.get(name) for name in ("PixelPaddingValue", "PixelPaddingRangeLimit")]
    numbers = [int.from_bytes(end, "little") if isinstance(end, bytes) else end for end in ends if end is not None]
    if not numbers:
        return np.zeros(1, np.bool_)
    limits = np.array(numbers).astype(stored.dtype)  # scanners write -2000 as unsigned, too
    return np.asarray((limits.min() <= stored) & (stored <= limits.max()))


def _times(tags: pydicom.Dataset) -> Floats | None:
    """From the Cine module (PS3.3, C.7.6.5), or from each frame's own tags in an enhanced file."""
    count = _pages(tags)
    if steps := tags.get("FrameTimeVector"):
        return np.cumsum([0, *(float(step) / 1000 for step in steps[1:count])])
    if milliseconds := tags.get("FrameTime"):
        return np.arange(count) * float(milliseconds) / 1000
    for name in "FrameReferenceDateTime", "FrameAcquisitionDateTime":
        if _functional_group(tags, "FrameContentSequence").get(name):
            moments = [DT(_functional_group(tags, "FrameContentSequence", frame).get(name)) for frame in range(count)]
            return np.array([(moment - moments[0]).total_seconds() for moment in moments])
    rate = tags.get("CineRate") or tags.get("RecommendedDisplayFrameRate")
    return np.arange(count) / float(rate) if rate else None


def _region_spacing(regions: list[pydicom.Dataset], points: Points | None) -> tuple[float, float] | None:
    """Where regions lie one inside another, as a magnified inset does, the smallest is on top (PS3.3, C.8.5.5)."""
    if points is not None and len(known := points[~np.isnan(points).any(axis=1)]):
        boxes = np.array([_box(region) for region in regions])
        holds = ((boxes[:, 0] - 0.5 <= known.min(axis=0)) & (known.max(axis=0) <= boxes[:, 1] + 0.5)).all(axis=1)
        areas = np.where(holds, (boxes[:, 1] - boxes[:, 0]).prod(axis=1), np.inf)
        regions = [region for region, area in zip(regions, areas, strict=True) if area == areas.min() < np.inf]
    spacings = {
        (10 * abs(region.PhysicalDeltaX), 10 * abs(region.PhysicalDeltaY))
        for region in regions
        if region.get("PhysicalUnitsXDirection") == region.get("PhysicalUnitsYDirection") == _CENTIMETRES
        and region.get("PhysicalDeltaX")
        and region.get("PhysicalDeltaY")
    }
    return spacings.pop() if len(spacings) == 1 else None


def _box(region: pydicom.Dataset) -> list[list[int]]:
    """The first and last pixel. A region that does not say is the whole image."""
    return [
        [region.get(f"RegionLocationMin{axis}0") or 0 for axis in "XY"],
        [region.get(f"RegionLocationMax{axis}1") or 2**16 for axis in "XY"],
    ]
