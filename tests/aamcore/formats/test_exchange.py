"""Each format as other tools write it."""

import json
import re

import numpy as np
import pytest

from aamcore.formats import read_annotations
from aamcore.shapes import Origin, PointState
from aamcore.support.errors import FormatError, LimitError

NAN = np.nan


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_annotations(tmp_path / name, **options).found

    return read


@pytest.mark.parametrize("name", ["c脸.png", "1cbгccб1.png", "é.png"])  # noqa: RUF001
def test_a_short_utf_8_file_is_not_taken_for_windows_1252(read, name):
    assert read("a.tps", f"LM=1\n1 2\nIMAGE={name}\n")[0].image == name


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ["čelo", "špička křídla", "żuchwa", "ogon część", "łapa"]),
        ("cp1251", ["кончик носа", "левый глаз", "хвост"]),
        ("cp1252", ["lèvre", "œil", "Größe"]),
        ("cp1253", ["μύτη", "αυτί", "ουρά"]),
        ("cp932", ["鼻", "左耳", "しっぽ①"]),
        ("cp949", ["코", "왼쪽 귀", "꼬리"]),
        ("gbk", ["鼻尖", "左耳", "尾巴根部"]),
        ("big5", ["鼻尖", "左耳", "尾巴根部"]),
    ],
)
def test_names_in_a_windows_code_page(read, encoding, names):
    text = "image,point,x,y\n" + "".join(f"{image}.png,{name},1,2\n" for image in "ab" for name in names)
    assert [landmark.name for landmark in read("a.csv", text.encode(encoding))[0].shape.scheme.landmarks] == names


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1254", "baş"), ("cp1251", "глаз"), ("gbk", "尾巴"), ("cp1252", "tête")]
)
def test_a_name_too_short_to_tell_its_code_page_is_refused(read, encoding, name):
    with pytest.raises(FormatError, match=r"line 3: .*encoding.*UTF-8"):
        read("a.csv", f"image,point,x,y\na.png,nose,1,2\na.png,{name},3,4\n".encode(encoding))


def test_a_short_name_in_the_systems_own_code_page_is_read(read, monkeypatch):
    monkeypatch.setattr("locale.getencoding", lambda: "cp1250")
    [found] = read("a.csv", "image,point,x,y\na.png,čelo,1,2\na.png,żuchwa,3,4\n".encode("cp1250"))
    assert [landmark.name for landmark in found.shape.scheme.landmarks] == ["čelo", "żuchwa"]


def test_a_comment_in_a_doubtful_code_page_does_no_harm(read):
    [found] = read("a.pts", "// глаз\nn_points: 1\n{\n2 3\n}\n".encode("cp1251"))
    assert found.shape.points.tolist() == [[1, 2]]


@pytest.mark.parametrize(
    "table",
    [
        "name,x,y\nMax,1,2\nSD,3,4\nTotal,4,6\n",
        "name,x,y\n,(px),(px)\nMax,1,2\nSD,3,4\n\nMean:,2,3\nSD,1.4,1.4\nMax,3,4\n",
        "name;x;y\n;-;-\nMax;1;2\nSD;\uff13\uff0e\uff10;4\nSumme;4;6\n",
        "image,name,x,y\na.png,Max,1,2\na.png,SD,3,4\n,Grand Total,4,6\n",
        "image,Max_x,Max_y,SD_x,SD_y\na.png,1,2,3,4\nAverage,1,2,3,4\n",
        "bodyparts,Max,Max,SD,SD\ncoords,x,y,x,y\na.png,1,2,3,4\nTotal,1,2,3,4\n",
    ],
)
def test_rows_of_units_and_totals_are_not_points(read, table):
    [found] = read("a.csv", table)
    assert [landmark.name for landmark in found.shape.scheme.landmarks] == ["Max", "SD"]
    assert found.shape.points.tolist() == [[1, 2], [3, 4]]


def test_a_row_that_is_called_total_among_the_others_is_a_point(read):
    assert read("a.csv", "name,x,y\ntotal,1,2\ntail,3,4\n")[0].shape.points.tolist() == [[1, 2], [3, 4]]


def test_pts_counts_from_one_unless_told_otherwise(read):
    text = "version: 1\nn_points: 2\n{\n1 1\n3,5\t4,25\n}\n"
    assert read("a.pts", text)[0].shape.points.tolist() == [[0, 0], [2.5, 3.25]]
    assert read("a.pts", text, format="pts0")[0].shape.points[0].tolist() == [1, 1]
    assert read("a.pts", f"// AAM-API\nimage_size_x: 9\n{text}")[0].shape.points[0].tolist() == [1, 1]
    assert [found.image for found in read("a.jpg.pts", "1\n5, 6")] == ["a.jpg"]


def test_tps_runs_upwards_and_has_missing_points_curves_and_a_scale(read):
    text = "Frogs\r\nlm=2\r\n10,5 0\r\n-1 -1\r\nCURVES=1\r\nPOINTS=2\r\n0 59\r\n1 58\r\n"
    text += "Image=é.jpg\r\nSCALE=0,25\r\nLM=0\r\nID=1"
    (found,) = read("frogs.TPS", text.encode("cp1252"))
    np.testing.assert_array_equal(found.shape_on((80, 60)).points, [[10.5, 59], [NAN, NAN], [0, 0], [1, 1]])
    assert (found.image, found.scale, found.shape.scheme.segments.tolist()) == ("é.jpg", 0.25, [[2, 3]])


def test_dlib_parts_go_by_number_and_absent_ones_are_missing(read):
    parts = "".join(f"<part name='{name}' x='{name}' y='0'/>" for name in (10, 1, 2))
    (found,) = read("a.xml", f"<dataset><images><image file='a&b'><box>{parts}</box><box/></image></images></dataset>")
    np.testing.assert_array_equal(found.shape.points[:, 0], [1, 2, *[NAN] * 7, 10])


def coco(*keypoints, **fields):
    annotations = [{"image_id": 1, "category_id": 1, "keypoints": row, **fields} for row in keypoints]
    category = {"id": 1, "name": "cat", "keypoints": ["nose", "ear", "tail"], "skeleton": [[1, 2]]}
    return json.dumps(
        {"images": [{"id": 1, "file_name": "a.png"}], "categories": [category], "annotations": annotations}
    )


def test_coco_visibility(read):
    (found,) = read("a.json", coco([1, 2, 2, 3, 4, 1, 0, 0, 0], [0] * 9))
    assert found.shape.states.tolist() == [PointState.PLACED, PointState.OCCLUDED, PointState.MISSING]
    assert (found.shape.scheme.point_name(2), found.shape.scheme.segments.tolist()) == ("tail", [[0, 1]])
    assert read("a.json", coco([1, 2, 1] * 3))[0].shape.placed.all()


def test_scored_shapes_are_proposals(read):
    predictions = "scorer,n,n,n\nbodyparts,a,a,a\ncoords,x,y,likelihood\n7,1,2,0.25\n"
    for (found,) in read("a.json", coco([1, 2, 2] * 3, score=0.25)), read("clipDLC_resnet50.csv", predictions):
        assert (found.shape.origin, found.shape.confidence) == (Origin.PROPOSAL, 0.25)
    assert (found.image, found.frame) == ("clip", 7)


def test_deeplabcut_with_several_animals_and_the_path_in_three_columns(read):
    text = "scorer,,,s,s,s,s\nindividuals,,,tom,tom,jerry,jerry\nbodyparts,,,a,a,a,a\n"
    text += "coords,,,x,y,x,y\ndata,v,1.png,1,2,3,4\n"
    found = [(one.image, one.name, one.shape.points.tolist()) for one in read("a.csv", text)]
    assert found == [("data/v/1.png", "tom", [[1, 2]]), ("data/v/1.png", "jerry", [[3, 4]])]


TABLES = [
    "image,point,x,y\né.png,0,1.5,2\né.png,1,1234.25,\n",
    "scorer,s,s,s,s\nbodyparts,0,0,1,1\ncoords,x,y,x,y\né.png,1.5,2,1234.25,\n",
]
SAVED_AS = {
    "semicolons and decimal commas": lambda text: re.sub(r"(\d)\.(\d)", r"\1,\2", text.replace(",", ";")).encode(),
    "tabs in UTF-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "Windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
    "title and empty rows": lambda text: ("My labels,,\n\n" + text.replace("\n", "\n,,,\n")).encode("utf-8-sig"),
    "capitals": lambda text: text.upper().replace("É.PNG", "é.png").encode(),
    "thousands and NA": lambda text: text.replace("1234.25,", '"1,234.25",NA').encode(),
    "a row of units": lambda text: text.replace("y\n", "y\n-,-,-,-\n", 1).encode(),
    "decomposed accent": lambda text: text.replace("é", "e\u0301", text.count("é") - 1).encode(),
    "spaces": lambda text: text.replace(",", ", ").encode(),
}


@pytest.mark.parametrize("table", TABLES, ids=["tidy", "dlc"])
@pytest.mark.parametrize("way", SAVED_AS)
def test_tables_as_spreadsheets_save_them(read, table, way):
    (found,) = read("a.csv", SAVED_AS[way](table))
    assert found.image == "é.png"
    np.testing.assert_array_equal(found.shape.points, [[1.5, 2], [NAN, NAN]])


def test_a_table_that_was_sorted_or_counts_from_one(read):
    assert read("a.csv", "y,x,point\n4,3,2\n2,1,1\n")[0].shape.points.tolist() == [[1, 2], [3, 4]]


def test_named_rows_in_another_order_keep_their_names(read):
    found = read("a.csv", "file,landmark,x,y\na,nose,1,1\na,ear,2,2\nb,ear,2,2\nb,nose,1,1\n")
    assert [
        dict(zip(map(one.shape.scheme.point_name, (0, 1)), one.shape.points[:, 0], strict=True)) for one in found
    ] == [{"nose": 1, "ear": 2}] * 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pts", "n_points: 3\n{\n1 2\n}", "has 3 points, but has 1"),
        ("a.pts", "n_points:\x1c2\n1 2", "has 2 points, but has 1"),
        ("a.pts", "n_points: 1\n{\n1 2 3\n}", "line 3: .*2-D"),
        ("a.tps", "LM3=1\n1 2 3", "line 1: .*3-D"),
        ("a.tps", "LM=2\n1 2\nID=1", "line 1: 2 points should follow"),
        ("a.tps", "LM=1\n1 2\n3 4", "line 3: "),
        ("a.xml", "<dataset><images><image file='a'><box/></image></images></dataset>", "no landmarks"),
        ("a.xml", "<dataset>\n<images>", "line 2: is not valid XML"),
        ("a.xml", "<!DOCTYPE d [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]><dataset>&b;</dataset>", "entities"),
        ("a.json", '{"annotations": [],\n?}', "line 2: is not valid JSON"),
        ("a.json", '{"annotations": []}', "'images' is missing"),
        ("a.json", '[{"image_id": 1, "keypoints": []}]', "list of results"),
        ("a.ljson", '{"version": 2, "landmarks": {"points": [[1, 2, 3]]}}', "3-D"),
        ("a.csv", 'image,x,y\na,"1,234",5\n', "line 2: .*1,234"),
        ("a.csv", "image,x,y\na,1,5,2,5\n", "line 2: .*more values"),
        ("a.csv", "image,x,y\na,one,2\n", "line 2: .*'one'"),
        ("a.csv", "image,point,x,y\na,0,1,2\na,0,3,4\n", "twice"),
        ("a.csv", "name,age\nAda,36\n", "header"),
        ("a.doc", "hello", "not in a format"),
    ],
)
def test_refusals_name_the_file_and_the_cause(read, name, content, message):
    with pytest.raises(FormatError, match=f"{name}.*{message}"):
        read(name, content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.pts", "n_points: 999999999999"),
        ("a.tps", "LM=10001"),
        ("a.json", '{"annotations":' + "[" * 200_000),
        ("a.xml", "<dataset>" * 1000 + "</dataset>" * 1000),
        ("a.xml", "<dataset><image file='a'><box><part name='999999999' x='1' y='1'/></box></image></dataset>"),
        ("a.csv", "point,x,y\n999999999,1,1"),
        ("a.csv", "frame,point,x,y\n" + "".join(f"{frame},9999,1,1\n" for frame in range(200))),
    ],
    ids=lambda value: value[:12],
)
def test_limits(read, name, content):
    with pytest.raises(LimitError):
        read(name, content)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.json").open("wb") as file:
        file.truncate(300 * 2**20)
    with pytest.raises(LimitError, match="256 MB"):
        read_annotations(tmp_path / "a.json")


def test_a_folder_is_read_past_other_files_and_broken_ones(tmp_path):
    for name, text in {
        "a.pts": "1\n1 1",
        "b.pts": "2\n1 1",
        "notes.txt": "hello",
        "settings.json": "{}",
        "a.asf": "",
    }.items():
        (tmp_path / name).write_text(text)
    annotations = read_annotations(tmp_path)
    assert ([found.image for found in annotations.found], [error.path[-5:] for error in annotations.failures]) == (
        ["a"],
        ["b.pts"],
    )
    (tmp_path / "c.tps").write_text("LM=1\n1 1")
    with pytest.raises(FormatError, match="pts and tps"):
        read_annotations(tmp_path)
    assert [found.image for found in read_annotations(tmp_path, "tps").found] == ["c"]


def test_every_real_file_is_read_or_refused_with_its_cause(real_data):
    refused = {
        "dlib__training.xml": "no landmarks",
        "smileSummer__training.xml": "no landmarks",
        "menpo3d__bunny.ljson": "3-D",
    }
    paths = [path for path in (real_data / "formats").glob("*/*") if path.parent.name != "asf" and path.suffix != ".md"]
    assert len(paths) == 27
    for path in paths:
        if path.name in refused:
            with pytest.raises(FormatError, match=refused[path.name]):
                read_annotations(path)
        else:
            annotations = read_annotations(path)
            assert annotations.format.name in path.parent.name
            assert all(found.shape.placed.any() for found in annotations.found)
