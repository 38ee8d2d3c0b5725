import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from aamcore.formats import find_host, format_asf, parse_asf, peek_asf, read_asf, read_shape, write_results, write_shape
from aamcore.media import open_frames
from aamcore.shapes import Origin, PointState
from aamcore.support.errors import FormatError, LimitError, MediaError
from tests.aamcore.formats.shapes import POINTS, SCHEME, SHAPE, shapes
from tests.aamcore.media.makers import numbered, save, write_clip

SIZE = (80, 60)
TEXT = format_asf(SHAPE, SIZE, "a.png").decode()


def point_rows(content):
    rows = (line.split() for line in content.decode().splitlines() if not line.startswith("#"))
    return np.array([row for row in rows if len(row) >= 7], float)


@given(shapes())
def test_a_round_trip_keeps_everything(shape):
    content = format_asf(shape, (6000, 4000), "é 图 #1.png")
    asf = parse_asf(content, "a.asf")
    back = asf.shape((6000, 4000))
    np.testing.assert_allclose(back.points, shape.points, atol=1e-4)
    assert replace(back, points=shape.points) == shape
    assert peek_asf(content)[:5] == (
        "é 图 #1.png",
        2,
        shape.origin,
        shape.confidence,
        PointState.ESTIMATED in shape.states,
    )
    assert format_asf(back, (6000, 4000), asf.host) == content


def test_the_layout_that_other_readers_count_on():
    lines = format_asf(SHAPE.with_state([1, 2], PointState.OCCLUDED), SIZE, "a.png").decode().split("\n")
    assert lines[0] == lines[4] == "#" * 70
    assert lines[2] == "#    AAM Shape File  -  written: AAM Workbench 2; origin=label; occluded=1-2"
    assert lines[9] == "8"
    assert lines[16] == "0 \t0 \t0.12500000 \t0.16666667 \t0 \t3 \t1"
    assert lines[23:] == ["2 \t4 \t0.00000000 \t0.00000000 \t7 \t7 \t7", "", "#", "# host image", "#", "a.png", ""]


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("#", "%").encode(),
        TEXT.replace(" \t", " ").rstrip().encode(),
        TEXT.replace("0.", "0,").encode(),
        TEXT.replace("\n", "  \n\n").encode(),
    ],
    ids=["crlf", "cr", "bom", "utf-16", "percent", "spaces", "decimal commas", "blank lines"],
)
def test_files_as_they_are_found(content):
    asf = parse_asf(content, "a.asf")
    np.testing.assert_allclose(asf.shape(SIZE).points, POINTS, atol=1e-5)
    assert (asf.host, asf.relative.scheme.paths) == ("a.png", SCHEME.paths)


def test_a_host_name_that_the_original_program_wrote_on_windows():
    content = TEXT.replace("a.png", "Søren’s.bmp").encode("cp1252")
    assert parse_asf(content, "a.asf").host == peek_asf(content)[0] == "Søren’s.bmp"


def test_type_bits_and_user_columns_survive_an_edit():
    content = b"3\n0 1 0.1 0.1 0 2 1 1.5 0 -2\n0 19 0.2 0.1 1 0 2\n0 5 0.2 0.2 2 1 0 0 0 1e-9\n"
    shape = parse_asf(content, "a.asf").shape(SIZE)
    rows = point_rows(format_asf(shape.with_points(shape.points + 1), SIZE, "a.png"))
    assert rows[:, 1].tolist() == [1, 19, 5]
    assert rows[:, 7:].tolist() == [[1.5, 0, -2], [0, 0, 0], [0, 0, 1e-9]]


@pytest.mark.parametrize("line", ["{0} 4 0.{0} 0.5 {0} 0 1", "0 0 0.{0} 0.5 0 0 0"], ids=["nViso", "zeros"])
def test_links_that_say_nothing_draw_nothing(line):
    asf = parse_asf("\n".join(["4", *map(line.format, range(4))]).encode(), "a.asf")
    assert (asf.host, asf.relative.scheme.size, len(asf.relative.scheme.segments)) == ("", 4, 0)


def test_loose_points_have_a_link_that_menpo_takes_for_an_edge():
    shape = replace(SHAPE, scheme=SCHEME.isolated(8))
    content = format_asf(shape, SIZE, "a.png")
    assert content.decode().split("\n")[16].endswith("\t0 \t0 \t00")
    assert parse_asf(content, "a.asf").relative.scheme == shape.scheme


def test_far_points_are_kept_and_absurd_ones_are_missing():
    shape = parse_asf(b"3\n0 4 -0.625 -0.5 0 0 0\n1 4 1e9 1e9 1 1 1\n2 4 nan nan 2 2 2\n", "a.asf").shape((80, 100))
    assert shape.points[0].tolist() == [-50, -50]
    assert shape.placed.tolist() == [True, False, False]


def test_a_missing_point_that_another_tool_has_placed_is_placed():
    content = format_asf(SHAPE.with_state([0], PointState.MISSING), SIZE, "a.png")
    assert parse_asf(content.replace(b"-1.00000000", b"0.5"), "a.asf").relative.placed.all()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"# hello\nworld\n", "line 2: is not an ASF"),
        (b"112\n" + b"1.0 " * 40, "line 2: .* 40"),
        (b"2\n0 4 0.1 0.1 0 0 0\n", "ends after 1 of its 2"),
        (b"2\n0 4 0.1 0.1 0 0 0\na.png\n", "line 3: .*a.png"),
        (b"1\n0 4 0.1 0.1 0 0 0\n0 4 0.1 0.1 0 0 0\n", "line 3: goes on"),
        (b"1\n0.5 4 0.1 0.1 0 0 0\n", "line 2: .*whole numbers"),
        (bytes.fromhex("3026b2758e66cf11a6d900aa0062ce6c"), "Microsoft"),
        (TEXT.replace("Workbench 2", "Workbench 3").encode(), "line 3: .*newer"),
        (TEXT.replace("=label", "=what").encode(), "line 3: .*damaged"),
    ],
)
def test_what_is_not_asf_is_refused_with_file_line_and_cause(content, message):
    with pytest.raises(FormatError, match=rf"a\.asf.*{message}"):
        parse_asf(content, "a.asf")


@pytest.mark.parametrize("content", [b"10001\n", b" " * 5_000_000], ids=["points", "bytes"])
def test_limits(content):
    with pytest.raises(LimitError):
        parse_asf(content, "a.asf")


@pytest.mark.parametrize(
    ("label", "host", "images", "expected"),
    [
        ("a.asf", "", ["a.png"], "a.png"),
        ("a.asf", "a.bmp", ["a.jpg"], "a.jpg"),
        ("a.asf", "A.PNG", ["a.jpg", "a.png"], "a.png"),
        ("a.asf", "b.png", ["a.png", "b.png"], "a.png"),
        ("notes.asf", "b.png", ["a.png", "b.png"], "b.png"),
        ("notes.asf", "C:\\faces\\b.png", ["b.png"], "b.png"),
        ("notes.asf", "images\\b.png", ["images/b.png"], "images/b.png"),
        ("labels/a.asf", "a.png", ["a.png"], "a.png"),
        ("a.png.asf", "a.jpg", ["a.jpg", "a.png"], "a.png"),
    ],
)
def test_the_host_is_found(tmp_path, label, host, images, expected):
    for name in images:
        save(tmp_path / name)
    (tmp_path / label).parent.mkdir(exist_ok=True)
    write_shape(tmp_path / label, SHAPE, host, SIZE)
    assert find_host(tmp_path / label, host) == tmp_path / expected
    np.testing.assert_allclose(read_shape(tmp_path / label).points, POINTS, atol=1e-5)


def test_a_video_gives_the_size(tmp_path):
    write_clip(tmp_path / "clip.mp4", [numbered(0)] * 2)
    write_shape(tmp_path / "clip.0001.asf", SHAPE, "renamed.mp4", (128, 32))
    np.testing.assert_allclose(read_shape(tmp_path / "clip.0001.asf").points, POINTS, atol=1e-5)


def test_no_host(tmp_path):
    write_shape(tmp_path / "a.asf", SHAPE, "gone.png", SIZE)
    with pytest.raises(MediaError, match=r"gone\.png"):
        read_shape(tmp_path / "a.asf")


def test_awkward_names_under_the_c_locale(tmp_path):
    for name in "ü #1.png", "#2.png":
        save(tmp_path / "é 图" / name)
    script = """if True:
        import sys, aamcore, aamcore.formats as formats
        frames = aamcore.open_frames(sys.argv[1])
        for index in range(2):
            path = frames.root / formats.label_name(frames, index)
            shape = aamcore.Shape([[1, 2]], aamcore.Scheme.isolated(1))
            aamcore.write_shape(path, shape, frames.host(index).name, (80, 60))
            assert aamcore.read_shape(path).points.round().tolist() == [[1, 2]]
    """
    subprocess.run(
        [sys.executable, "-c", script, tmp_path], env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}, check=True
    )
    assert [read_asf(tmp_path / "é 图" / name).host for name in ("ü #1.asf", "#2.asf")] == ["ü #1.png", "./#2.png"]


def test_results_never_replace_a_label_or_a_file_that_might_be_one(tmp_path):
    for name in "abcd":
        save(tmp_path / f"{name}.png")
    write_shape(tmp_path / "a.asf", SHAPE, "a.png", SIZE)
    (tmp_path / "b.asf").write_text("damaged")
    write_shape(tmp_path / "c.asf", replace(SHAPE, origin=Origin.LOST), "c.png", SIZE)
    kept = write_results(tmp_path, open_frames(tmp_path), [(index, SHAPE) for index in range(4)])
    assert [path.name for path in kept] == ["a.asf", "b.asf"]
    assert [read_asf(tmp_path / f"{name}.asf").origin for name in "acd"] == [Origin.LABEL, *[Origin.KEYFRAME] * 2]
    assert (tmp_path / "b.asf").read_text() == "damaged"


def test_real_files_keep_every_number(real_data):
    paths = [path for path in (real_data / "formats" / "asf").glob("*/*.asf") if path.name != "shapes.asf"]
    assert len(paths) >= 9
    for path in paths:
        asf = read_asf(path)
        written = format_asf(asf.shape((640, 480)), (640, 480), asf.host)
        np.testing.assert_allclose(point_rows(written), point_rows(path.read_bytes()), atol=1e-8)
