import numpy as np
import pytest
import tifffile

from aamcore.media import open_frames, read_image
from aamcore.support.errors import LimitError, MediaError
from tests.aamcore.media.makers import save

RANDOM = np.random.default_rng(0)
STACK = RANDOM.integers(60_000, size=(3, 2, 20, 33), dtype=np.uint16)
"""Time, channel, y, x."""
RED_GREEN = np.concatenate([np.moveaxis(STACK, 1, -1), np.zeros((3, 20, 33, 1), np.uint16)], axis=-1)


@pytest.fixture
def written(tmp_path):
    def written(pixels, **options):
        tifffile.imwrite(tmp_path / "a.tif", pixels, **options)
        return open_frames(tmp_path / "a.tif")

    return written


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8"])
@pytest.mark.parametrize(
    "options", [{"bigtiff": True}, {"compression": "zlib", "tile": (16, 16)}, {"compression": "lzw", "metadata": None}]
)
def test_big_endian_grey_keeps_its_values(written, dtype, options):
    pages = (STACK[:, 0] % 200 - (100 if dtype[0] != "u" else 0) * np.ones(1, int)).astype(dtype)
    np.testing.assert_array_equal(list(written(pages, byteorder=">", photometric="minisblack", **options)), pages)


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
@pytest.mark.parametrize("planar", [False, True])
def test_colour_in_tiles_or_planes(written, dtype, planar):
    colour = np.moveaxis(STACK[:, 0], 0, -1).astype(dtype)
    stored = np.moveaxis(colour, -1, 0) if planar else colour
    frames = written(stored, photometric="rgb", planarconfig="separate" if planar else "contig", tile=(16, 16))
    np.testing.assert_array_equal(list(frames), [colour])


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (STACK, {"imagej": True, "metadata": {"axes": "TCYX"}}),
        (STACK, {"imagej": True, "metadata": {"axes": "ZCYX"}, "truncate": True, "byteorder": ">"}),
        (STACK.swapaxes(0, 1), {"ome": True, "metadata": {"axes": "CTYX"}, "photometric": "minisblack"}),
    ],
    ids=["imagej", "one directory", "channels outermost"],
)
def test_the_channels_of_a_time_point_are_one_frame(written, tmp_path, pixels, options):
    np.testing.assert_array_equal(list(written(pixels, **options)), RED_GREEN)
    save(tmp_path / "b.png")
    assert len(open_frames(tmp_path)) == 4


def test_channels_take_the_colours_that_imagej_gave_them(written):
    blue, green = (np.outer(colour, np.arange(256)).astype(np.uint8) for colour in ((0, 0, 1), (0, 1, 0)))
    frames = written(STACK, imagej=True, metadata={"axes": "TCYX", "LUTs": [blue, green], "finterval": 0.5})
    np.testing.assert_array_equal(frames[1], RED_GREEN[1, ..., ::-1])
    assert (frames.is_timed(2), frames.time(2), frames.fps) == (True, 1, 2)


def test_a_stack_that_a_script_saved_as_channels_is_a_stack(written):
    frames = written(STACK.reshape(6, 20, 33), imagej=True)
    assert (len(frames), frames.is_timed(0), frames.renumbering(0)) == (6, False, None)


def test_the_frame_that_each_page_has_become_is_known(written):
    assert written(STACK, imagej=True, metadata={"axes": "TCYX"}).renumbering(0).today.tolist() == [0, 0, 1, 1, 2, 2]
    assert written(STACK[:, 0], imagej=True, metadata={"axes": "TYX"}, truncate=True).renumbering(0).today == [0]


def test_jpeg_inside_tiff_and_few_bits(written):
    colour = np.full((32, 32, 3), (200, 100, 50), np.uint8)
    np.testing.assert_allclose(written(colour, compression="jpeg")[0], colour, atol=3)
    np.testing.assert_array_equal(written(np.eye(9, dtype=bool), photometric="miniswhite")[0], 255 - 255 * np.eye(9))


def test_imagejs_calibration(written):
    frames = written(STACK[0, 0], imagej=True, resolution=(4, 2), metadata={"unit": "um"})
    assert (frames.imagej_scale(0), frames.spacing(0)) == ((0.25, 0.5), None)
    assert written(STACK[0, 0]).imagej_scale(0) is None


def test_a_cut_off_or_enormous_file_is_refused(written, tmp_path):
    path = written(STACK[0, 0]).path
    whole = path.read_bytes()
    for length in 6, 40, 600:
        path.write_bytes(whole[:length])
        with pytest.raises(MediaError, match="TIFF"):
            read_image(path)
    tifffile.imwrite(path, iter([b"x"]), shape=(16384, 16384), dtype="u1", tile=(16384, 16384), compression="zlib")
    with pytest.raises(LimitError, match="megapixels"):
        read_image(path)
