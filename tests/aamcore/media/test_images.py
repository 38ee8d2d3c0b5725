import io
import shutil
import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import pydicom
import pytest
from PIL.TiffImagePlugin import AppendingTiffWriter

from aamcore.media import draw_shape, image_size, open_frames, pixel_spacing, read_image, to_display, write_image
from aamcore.shapes import LandmarkPath, Scheme, Shape
from aamcore.support.errors import LimitError, MediaError, StorageError
from tests.aamcore.media.makers import STORED, save, write_dicom

RAMP = np.arange(30 * 33, dtype=np.uint16).reshape(30, 33) * 4


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_exif_orientation_comes_out_upright(tmp_path, orientation, suffix):
    upright = np.zeros((40, 64), np.uint8)
    upright[9, 50] = 255
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    path = save(tmp_path / f"dot{suffix}", np.ascontiguousarray(STORED[orientation](upright)), exif=exif)
    image = read_image(path).reshape(40, 64, -1)[..., 0]
    assert np.unravel_index(image.argmax(), image.shape) == (9, 50)
    assert image_size(path) == (64, 40)


@pytest.mark.parametrize(("name", "dtype"), [("a.png", "<u2"), ("a.tif", "<u2"), ("big.tif", ">u2"), ("a.pgm", "<u2")])
def test_twelve_bit_data_keeps_its_values_and_is_windowed_for_display(tmp_path, name, dtype):
    image = read_image(save(tmp_path / name, RAMP.astype(dtype)))
    assert image.dtype == np.uint16
    np.testing.assert_array_equal(image, RAMP)
    assert (to_display(image).min(), to_display(image).max()) == (0, 255)


def test_sixteen_bit_colour_keeps_its_values(tmp_path):
    colour = np.dstack([RAMP, RAMP // 2, RAMP // 3])
    for name in "a.png", "a.tif", "a.ppm":
        cv2.imwrite(str(tmp_path / name), colour[..., ::-1])
        np.testing.assert_array_equal(read_image(tmp_path / name), colour)


@pytest.mark.parametrize("compression", [1, 5], ids=["raw", "lzw"])
def test_a_sixteen_bit_colour_stack_keeps_its_values(tmp_path, compression):
    pages = [np.dstack([RAMP, RAMP // 2, RAMP // 3]) + page for page in range(3)]
    options = [cv2.IMWRITE_TIFF_COMPRESSION, compression]
    cv2.imwritemulti(str(tmp_path / "a.tif"), [page[..., ::-1] for page in pages], options)
    with open_frames(tmp_path / "a.tif") as frames:
        for page in 2, 2, 0, 1:
            np.testing.assert_array_equal(frames[page], pages[page])


@pytest.mark.parametrize("mode", ["RGBA", "LA"])
def test_a_black_drawing_on_a_transparent_ground_shows_and_what_was_erased_does_not(tmp_path, mode):
    pixels = np.array([[(0, 0, 0, 255), (0, 0, 0, 0), (255, 255, 255, 0)]], np.uint8)
    PIL.Image.fromarray(pixels).convert(mode).save(tmp_path / "a.png")
    assert read_image(tmp_path / "a.png").reshape(3, -1)[:, 0].tolist() == [0, 128, 128]


def test_nan_in_a_float_image_spoils_nothing(tmp_path):
    values = RAMP.astype(np.float32) / 7 + 5
    values[3, 4], values[5, 6] = np.nan, np.inf
    image = read_image(save(tmp_path / "a.tif", values))
    assert (image[3, 4], image[5, 6], image[20, 20]) == (5, values[-1, -1], values[20, 20])
    assert to_display(values, (5, 10))[0, :2].tolist() == [0, 29]


@pytest.mark.parametrize(
    ("mode", "name"), [("RGB", "a.bmp"), ("RGBA", "a.png"), ("P", "a.png"), ("CMYK", "a.tif"), ("CMYK", "a.jpg")]
)
def test_odd_widths_in_every_colour_mode(tmp_path, mode, name):
    colours = np.zeros((20, 33, 3), np.uint8)
    colours[:, :16, 0], colours[:, 16:, 2] = 255, 255
    PIL.Image.fromarray(colours).convert(mode).save(tmp_path / name)
    image = read_image(tmp_path / name)
    assert image.flags.c_contiguous
    np.testing.assert_allclose(image, colours, atol=3)


@pytest.mark.parametrize("mode", ["LA", "P", "1"])
def test_grey_stays_grey(tmp_path, mode):
    grey = np.zeros((20, 33), np.uint8)
    grey[:, 16:] = 255
    PIL.Image.fromarray(grey).convert(mode).save(tmp_path / "a.png")
    np.testing.assert_array_equal(read_image(tmp_path / "a.png"), grey)


def test_the_content_decides_and_not_the_suffix(tmp_path):
    np.testing.assert_array_equal(read_image(save(tmp_path / "a.jpg", RAMP, format="PNG")), RAMP)


@pytest.mark.parametrize(("cut", "cause"), [(0, "is empty"), (4, "not an image"), (90, "cannot be read")])
def test_a_broken_image_is_named_with_its_cause(tmp_path, cut, cause):
    path = save(tmp_path / "a.png", RAMP)
    path.write_bytes(path.read_bytes()[:cut])
    with pytest.raises(MediaError, match=rf"a\.png.*{cause}"):
        read_image(path)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [13_100, 100_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    content = bytearray(save(tmp_path / "a.png").read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(LimitError, match="megapixels"):
        read_image(tmp_path / "a.png")


def test_dicom_has_one_polarity(tmp_path):
    usual = read_image(write_dicom(tmp_path / "two.dcm", RAMP))
    inverted = read_image(write_dicom(tmp_path / "one.dcm", 4095 - RAMP, "MONOCHROME1"))
    sloped = read_image(write_dicom(tmp_path / "slope.dcm", 4095 - RAMP, RescaleSlope=-1, RescaleIntercept=4095))
    for image in usual, inverted, sloped:
        np.testing.assert_array_equal(image, RAMP)


def test_dicom_spacing_is_given_as_x_then_y(tmp_path):
    assert pixel_spacing(write_dicom(tmp_path / "a.dcm", RAMP, PixelSpacing=[0.5, 0.25])) == (0.25, 0.5)
    assert pixel_spacing(write_dicom(tmp_path / "b.dcm", RAMP, ImagerPixelSpacing=[0.1, 0.1])) == (0.1, 0.1)
    assert pixel_spacing(write_dicom(tmp_path / "c.dcm", RAMP)) is None
    assert pixel_spacing(save(tmp_path / "a.png", dpi=(300, 300))) is None


def test_dicom_with_no_header(tmp_path):
    dataset = pydicom.dcmread(write_dicom(tmp_path / "a.dcm", RAMP))
    del dataset.file_meta
    dataset.preamble = None
    dataset.save_as(tmp_path / "old.dcm", implicit_vr=True, little_endian=True, force_encoding=False)
    np.testing.assert_array_equal(read_image(tmp_path / "old.dcm"), RAMP)


@pytest.mark.parametrize(
    "name", ["MR_small_jpeg_ls_lossless", "MR_small_RLE", "MR_small_jp2klossless", "MR_small_bigendian"]
)
def test_compressed_dicom_equals_the_uncompressed(name):
    samples = Path(pydicom.__file__).parent / "data" / "test_files"
    np.testing.assert_array_equal(read_image(samples / f"{name}.dcm"), read_image(samples / "MR_small.dcm"))


def test_stacks_are_sequences(tmp_path):
    pages = np.stack([RAMP + page for page in range(4)])
    first, *rest = map(PIL.Image.fromarray, pages)
    first.save(tmp_path / "a.tif", save_all=True, append_images=rest)
    shutil.move(write_dicom(tmp_path / "b.dcm", pages, FrameTime=20), tmp_path / "IM0001")
    for name, fps in ("a.tif", 25), ("IM0001", 50):
        frames = open_frames(tmp_path / name)
        assert (len(frames), frames.is_sequence, frames.fps, frames.size(3)) == (4, True, fps, (33, 30))
        np.testing.assert_array_equal([frames[index] for index in (2, 2, 0, 3)], pages[[2, 2, 0, 3]])
        frames.close()
    assert [open_frames(tmp_path).stem(index) for index in (3, 4)] == ["a.0003", "IM0001.0000"]


def test_a_thumbnail_does_not_make_a_stack(tmp_path):
    with AppendingTiffWriter(content := io.BytesIO()) as file:
        for pixels, subfile_type in (RAMP, 0), (RAMP[::4, ::4], 1):
            PIL.Image.fromarray(pixels).save(file, "TIFF", tiffinfo={254: subfile_type})
            file.newFrame()
    (tmp_path / "a.tif").write_bytes(content.getvalue())
    assert [open_frames(tmp_path).name(0), len(open_frames(tmp_path))] == ["a.tif", 1]


def test_float64_and_white_is_zero_tiffs(tmp_path):
    cv2.imwrite(str(tmp_path / "a.tif"), RAMP / 8, [cv2.IMWRITE_TIFF_COMPRESSION, 1])
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif"), RAMP / 8)
    np.testing.assert_array_equal(read_image(save(tmp_path / "b.tif", ~RAMP, tiffinfo={262: 0})), RAMP)


def test_writing_an_unknown_kind_leaves_nothing(tmp_path):
    with pytest.raises(StorageError):
        write_image(tmp_path / "a.xyz", RAMP)
    assert not list(tmp_path.iterdir())


def test_a_drawn_point_is_centred_on_its_pixel_and_a_missing_one_is_not_drawn():
    shape = Shape([[20, 10], [np.nan, np.nan]], Scheme((LandmarkPath(2),)))
    rows, columns = np.nonzero(draw_shape(np.zeros((30, 40), np.uint16), shape)[..., 1] > 100)
    assert (columns.mean(), rows.mean()) == pytest.approx((20, 10), abs=0.3)
