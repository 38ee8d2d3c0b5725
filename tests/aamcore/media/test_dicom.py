"""DICOM, against the standard."""

import numpy as np
import pytest
from pydicom import Dataset

from aamcore.media import display_window, open_frames, read_image
from tests.aamcore.media.makers import write_dicom

RAMP = np.arange(30 * 40, dtype=np.uint16).reshape(30, 40)
CINE = np.stack([RAMP] * 4)


def item(**tags):
    dataset = Dataset()
    dataset.update(tags)
    return dataset


def region(left, right, centimetres, y_unit=3):
    box = {"RegionLocationMinX0": left, "RegionLocationMaxX1": right, "RegionLocationMinY0": 0}
    units = {"PhysicalUnitsXDirection": 3, "PhysicalUnitsYDirection": y_unit}
    return item(**box, **units, RegionLocationMaxY1=29, PhysicalDeltaX=centimetres, PhysicalDeltaY=centimetres)


def moments(*seconds):
    contents = (item(FrameReferenceDateTime=f"202001011200{second:09.6f}") for second in seconds)
    return [item(FrameContentSequence=[content]) for content in contents]


@pytest.mark.parametrize(
    ("tags", "times"),
    [
        ({"FrameTimeVector": [0, 10, 5, 15]}, [0, 0.01, 0.015, 0.03]),
        ({"FrameTime": 10}, [0, 0.01, 0.02, 0.03]),
        ({"CineRate": 10}, [0, 0.1, 0.2, 0.3]),
        ({"PerFrameFunctionalGroupsSequence": moments(1, 1.5, 1.75, 3)}, [0, 0.5, 0.75, 2]),
        ({"FrameTimeVector": [0, 10]}, []),
        ({}, []),
    ],
)
def test_frame_times_are_the_files_or_are_not_claimed(tmp_path, tags, times):
    frames = open_frames(write_dicom(tmp_path / "a.dcm", CINE, **tags))
    assert [frames.time(index) for index in range(4) if frames.is_timed(index)] == pytest.approx(times)


def test_the_spacing_is_that_of_the_region_in_which_the_points_lie(tmp_path):
    regions = [region(0, 19, 0.3), region(20, 34, 0.1), region(2, 6, 0.05), region(35, 39, 0.2, y_unit=4)]
    frames = open_frames(write_dicom(tmp_path / "a.dcm", RAMP, SequenceOfUltrasoundRegions=regions))
    spans = (8, 15), (22, 30), (3, 5), (36, 38), (8, 30)
    spacings = [frames.spacing(0, np.array([[left, 5], [np.nan, np.nan], [right, 9]])) for left, right in spans]
    assert spacings == [(3, 3), (1, 1), (0.5, 0.5), None, None]
    assert frames.spacing(0) is None
    alone = write_dicom(tmp_path / "b.dcm", RAMP, SequenceOfUltrasoundRegions=regions[1::2])
    assert open_frames(alone).spacing(0) == (1, 1)


def test_each_frame_has_its_own_spacing(tmp_path):
    groups = [item(PixelMeasuresSequence=[item(PixelSpacing=[size, size])]) for size in (1, 2, 3, 4)]
    frames = open_frames(write_dicom(tmp_path / "a.dcm", CINE, PerFrameFunctionalGroupsSequence=groups))
    assert [frames.spacing(index)[0] for index in range(4)] == [1, 2, 3, 4]


@pytest.mark.parametrize(("photometric", "padding"), [("MONOCHROME2", -30000), ("MONOCHROME1", 30000)])
def test_padding_is_black_and_leaves_the_window_to_the_picture(tmp_path, photometric, padding):
    pixels = RAMP.astype(np.int16)
    pixels[:, :10] = padding
    image = read_image(write_dicom(tmp_path / "a.dcm", pixels, photometric, 16, PixelPaddingValue=padding))
    assert np.ptp(display_window(image)) == pytest.approx(1190, abs=5)
    assert (image[:, :10] == image.min()).all()


def test_monochrome1_is_inverted_after_the_modality_lut(tmp_path):
    table = (np.arange(4096) ** 2 // 300).astype("<u2")
    lut = item(LUTDescriptor=[4096, 0, 16], ModalityLUTType="US")
    lut["LUTDescriptor"].VR = "US"
    lut.add_new("LUTData", "OW", table.tobytes())
    image = read_image(write_dicom(tmp_path / "a.dcm", RAMP, "MONOCHROME1", ModalityLUTSequence=[lut]))
    np.testing.assert_array_equal(image, 65535 - table[RAMP])
