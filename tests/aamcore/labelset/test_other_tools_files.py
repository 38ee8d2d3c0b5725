"""Files as other tools and scripts write them, imported into a set."""

import json
import os
import pickle

import h5py
import numpy as np
import pytest
import tifffile

from aamcore.formats import annotations_beside, read_annotations
from aamcore.formats.exchange import hdf5
from aamcore.formats.exchange.pandas_hdf import Table, write_table
from aamcore.formats.exchange.records import Source
from aamcore.labelset import NOT_PIXELS, Edit, export_labels, import_labels, set_scale
from aamcore.shapes import Landmark, LandmarkPath, Origin, PointState, Scheme, Shape
from aamcore.support.errors import FormatError
from tests.aamcore.labelset.test_interchange import make  # noqa: F401
from tests.aamcore.media.makers import save, write_dicom

# ruff: noqa: F811

POINTS = [[10, 20], [30, 25], [50, 10]]
NAMED = Shape(POINTS, Scheme((LandmarkPath(1),) * 3, tuple(map(Landmark, ["nose", "left_ear", "tail"]))))


@pytest.fixture
def bring(make, tmp_path):
    """Imports files into a new set, or into `into`. Returns the set, and what the import said."""

    def bring(files, images=("a.png", "b.png"), into=None, **options):
        for name, text in files.items():
            (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "in" / name).write_text(text if isinstance(text, str) else json.dumps(text), "utf-8")
        labels = into or make("set", images)
        return labels, import_labels(labels, tmp_path / "in", **options)

    return bring


def rows(template, points=POINTS):
    return "".join(template.format(n=place + 1, x=x, y=y) + "\n" for place, (x, y) in enumerate(points))


def labelme(*shapes):
    drawn = [dict(zip(("label", "shape_type", "points", "group_id"), shape, strict=False)) for shape in shapes]
    return {"shapes": drawn, "imagePath": "..\\pictures\\a.png"}


def cvat(body, meta=""):
    return f"<annotations><version>1.1</version><meta>{meta}</meta>{body}</annotations>"


CORNERS = (np.array(POINTS) + 0.5).tolist()
CVAT_POINTS = ";".join(f"{x},{y}" for x, y in CORNERS)
FRACTIONS = (np.array(CORNERS) / (80, 60)).tolist()
SAME_POINTS = {
    "ImageJ's XY coordinates": {"a.txt": rows("{x}\t{y}")},
    "numpy's savetxt": {"a.txt": "# x y\n" + rows("{x:.18e} {y:.18e}")},
    "commas, and a count": {"a.csv": "3\n" + rows("{x},{y}")},
    "names": {"a.png.txt": rows("point {n}\t{x},0\t{y},0")},
    "quotes": {"a.txt": rows('"p{n}" "{x}" "{y}"')},
    "R's write.csv": {"a.csv": '"","X","Y"\n' + rows('"{n}",{x},{y}')},
    "a slice that is not ImageJ's": {"t.csv": "image,slice,x,y\n" + rows("a.png,0,{x},{y}")},
    "units in the header": {"t.csv": "File Name,X (px),Y (px)\n" + rows("a.png,{x},{y}")},
    "a path that is the file's": {"t.csv": "path,x,y\n" + rows("data/a.png,{x},{y}")},
    "all x, then all y": {"t.csv": "id,x_10,x_1,x_2,y_10,y_1,y_2\na,50,10,30,10,20,25\n"},
    "geomorph's two.d.array": {"t.csv": '"","1.X","1.Y","2.X","2.Y","3.X","3.Y"\n"a",10,20,30,25,50,10\n'},
    "camel case": {"t.csv": "index;photo;noseX;noseY;earX;earY;tailX;tailY\n7;a;10;20;30;25;50;10\n"},
    "ImageJ's counters": {"Results.csv": " ,Label,X,Y,Counter\n" + rows("{n},a.png:0010-0020,{x},{y},{n}")},
    "ImageJ's summary": {"Results.xls": " \tLabel\tX\tY\n" + rows("{n}\ta.png\t{x}\t{y}") + "4\tMean\t30\t18\n"},
    "ImageJ's table, saved again": {"R.csv": '"y","x","mean","area","label"\n' + rows('"{y}","{x}",9,0,"a.png:1"')},
    "LabelMe's line": {"a.json": labelme(("lip", "linestrip", CORNERS))},
    "LabelMe's numbers": {"a.json": labelme(*((str(at + 9), "point", [CORNERS[at]]) for at in (2, 0, 1)))},
    "CVAT's points": {"t.xml": cvat(f'<image name="a.png"><points label="f" points="{CVAT_POINTS}"/></image>')},
    "YOLO without visibility": {
        "data.yaml": "kpt_shape: [3, 2]",
        "train/labels/a.txt": "0 0.5 0.5 0.5 0.5 " + rows("{x} {y}", FRACTIONS).replace("\n", " "),
    },
    "Roboflow's names": {f"train/a_png.rf.{'0f' * 16}.txt": rows("{x} {y}")},
    "Label Studio's names": {"t.csv": "image,x,y\n" + rows("/data/upload/3/9f3c2a1b-a.png,{x},{y}")},
    "a TPS file for each image": {"a.tps": "LM=3\n10 39\n30 34\n50 49\nID=0\nRADII=2\n1 2\n"},
}


@pytest.mark.parametrize("way", SAME_POINTS)
def test_the_same_points_however_they_are_written(bring, way):
    labels, done = bring(SAME_POINTS[way], ["a.png", "b.png", "0.png"])
    assert (done.count, done.failures) == (1, [])
    np.testing.assert_allclose(labels.label(1).points, POINTS, atol=0.001)


@pytest.mark.parametrize("placeholder", ["-1,-1", "-999,-999", "9999,9999", "0,0", "NA,NA"])
def test_a_placeholder_is_a_missing_point(bring, placeholder):
    labels, _ = bring({"t.csv": f"image,x1,y1,x2,y2,x3,y3\na,10,20,{placeholder},50,10\n"})
    assert labels.label(0).present.tolist() == [True, False, True]


@pytest.mark.parametrize(
    "points",
    [FRACTIONS, np.array(POINTS) * 0.07, np.array(POINTS) - 30, np.array(POINTS) * 20],
    ids=["fractions", "mm", "centred", "µm"],
)
def test_other_units_do_not_become_labels(bring, points):
    labels, done = bring({"t.csv": "image,x,y\n" + rows("a,{x},{y}", points)})
    assert (done.count, list(done.left_out)) == (0, [NOT_PIXELS])
    assert bring({}, into=labels, as_pixels=True)[1].count == 1


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.csv", "image,x (mm),y (mm)\na,1,2", "only pixels"),
        ("t.csv", "image,x,y,unit\na,1,2,mm", "only pixels"),
        ("t.csv", "image,x1,y1,z1\na,1,2,3", "3-D"),
        ("a.txt", "1 2 3\n4 5 6", "2-D"),
        ("a.txt", "0 0.1 0.1 0.2 0.2 0.3 0.3 0.4 0.1", "kpt_shape"),
        ("a.fcsv", "# Markups fiducial file", "3-D"),
        ("a.tem", "2\n1 2\n3 4\n1\n0\n2\n0", "ends before"),
        ("a.json", labelme(*[(name, "point", [[1, 1]]) for name in "abab"]), "group ID"),
        ("R.csv", " ,X,Y,Slice,Frame\n1,1,2,1,1", "both slices and frames"),
        ("a.slp", "not HDF5", "SLEAP"),
    ],
)
def test_refusals(bring, name, text, cause):
    with pytest.raises(FormatError, match=cause):
        bring({name: text})


@pytest.mark.parametrize("measured_in_pixels", [False, True])
def test_imagejs_calibrated_units_are_converted(bring, tmp_path, measured_in_pixels):
    (tmp_path / "set").mkdir()
    options = {"imagej": True, "resolution": (4, 4), "metadata": {"unit": "um", "axes": "ZYX"}}
    tifffile.imwrite(tmp_path / "set" / "cell.tif", np.zeros((3, 60, 80), np.uint8), **options)
    points = np.array(POINTS) / (1 if measured_in_pixels else 4)
    labels, _ = bring({"Results.csv": " ,Label,X,Y\n" + rows("{n},cell.tif:3,{x},{y}", points)}, [])
    np.testing.assert_allclose(labels.label(2).points, POINTS, atol=0.001)


@pytest.mark.parametrize(
    ("frames", "first", "labelled"), [((1, 12), None, [0, 11]), ((1, 5), None, [1, 5]), ((1, 5), 1, [0, 4])]
)
def test_a_table_whose_frames_count_from_one(bring, frames, first, labelled):
    table = "frame,x,y\n" + "".join(f"{frame},9,9\n" for frame in frames)
    labels, done = bring({"t.csv": table}, ["clip.mp4"], first_frame=first)
    assert (labels.labelled, "counts frames" in done.notes[0]) == (labelled, True)


def test_row_numbers_are_not_the_names_of_images(bring):
    table = '"","x1","y1"\n"1",9,9\n"2",20,20\n'
    labels, done = bring({"t.csv": table}, ["1.png", "2.png"])
    assert (done.count, done.unmatched["images"]) == (0, (["1", "2"], ["1.png", "2.png"]))
    bring({}, into=labels, renames={"1": "2.png"})
    assert (labels.labelled, labels.label(1).points.round().tolist()) == ([1], [[9, 9]])


def test_a_file_that_names_one_image_and_is_named_after_another_is_left_out(bring):
    _, done = bring({"b.json": labelme(("nose", "point", [[9, 9]]))})
    assert (done.count, "different images" in done.remarks()[0]) == (0, True)


def test_point_names_that_disagree_wait_for_the_user(bring, make):
    labels = make("set", ["a.png", "b.png"], {0: NAMED})
    _, done = bring({"t.csv": "image,point,x,y\nb,rump,50,10\nb,Left Ear,30,25\nb,snout,10,20\n"}, into=labels)
    assert (done.count, done.unmatched) == (0, {"points": (["rump", "snout"], ["nose", "tail"])})
    bring({}, into=labels, renames={"rump": "tail", "snout": "nose"})
    assert labels.label(1) == labels.label(1).with_points(labels.label(0).points)


def test_a_path_column_gives_named_paths(bring):
    labels, _ = bring({"a.csv": "path,point,x,y\n" + rows("lip,{n},{x},{y}") + "jaw,2,9,9\njaw,1,7,7\n"})
    assert labels.scheme.paths == (LandmarkPath(3, name="lip"), LandmarkPath(2, name="jaw"))
    np.testing.assert_allclose(labels.label(0).points[3:, 0], [7, 9], atol=0.001)


@pytest.mark.parametrize("grouped", [True, False])
def test_labelmes_objects_are_told_by_group_or_by_box(bring, grouped):
    boxes = [("cat", "rectangle", [[x, 0], [x + 30, 40]]) for x in (0, 40)]
    clicks = [("nose", 10.5, 1), ("tail", 60.5, 2), ("tail", 20.5, 1), ("nose", 50.5, 2)]
    points = [(name, "point", [[x, 9]], group if grouped else None) for name, x, group in clicks]
    labels, _ = bring({"a.json": labelme(*boxes, *points)})
    assert [each.shape.points[:, 0].round().tolist() for each in labels.frame(0).instances] == [[10, 20], [50, 60]]


def test_cvats_interpolated_frames_are_proposals(bring):
    point = '<points label="nose" outside="{}" occluded="1" keyframe="{}" points="9.5,9.5"/>'
    frames = [(3, 0, 1), (4, 0, 0), (5, 1, 1)]
    track = "".join(
        f'<skeleton frame="{at}" keyframe="{key}">{point.format(out, key)}</skeleton>' for at, out, key in frames
    )
    labels, done = bring({"t.xml": cvat(f'<track id="0" label="cat">{track}</track>')}, ["clip.mp4"])
    assert (done.amount, labels.label(3).states[0]) == ("1 label and 1 proposal", PointState.OCCLUDED)


def test_yolos_predictions_are_proposals_on_their_tracks(bring):
    line = "0 0.5 0.5 0.5 0.5 0.2 0.2 0.9 0.5 0.5 0.25 0.8 {}\n"
    labels, _ = bring({"data.yaml": "kpt_shape: [2, 3]", "a.txt": line.format(7) + line.format(4)})
    shape = labels.proposal((0, "4")).shape
    assert (shape.confidence, shape.scores.tolist()) == (pytest.approx(0.8), pytest.approx([0.9, 0.25], abs=0.01))


def test_deeplabcuts_cropped_frames_are_not_the_videos(bring, tmp_path):
    save(tmp_path / "in" / "clip" / "img003.png", np.zeros((20, 20), np.uint8))
    table = "bodyparts,a,a\ncoords,x,y\nlabeled-data/clip/img003.png,5,5\n"
    assert "another size" in bring({"clip/CollectedData_x.csv": table}, ["clip.mp4"])[1].remarks()[0]


def pandas_table(path, kinds):
    with h5py.File(path, "w") as file:
        file.create_group("df").attrs["pandas_type"] = "frame_table"
        file["df/table"] = np.array([(7, (1, 2, 0.5))], [("index", "i8"), ("values_block_0", "f8", (3,))])
        file["df/table"].attrs["values_block_0_kind"] = np.bytes_(pickle.dumps(kinds, 0))
    return path


def test_both_layouts_of_pandas_hdf5(tmp_path):
    columns = [("net", "né", axis) for axis in ("x", "y", "likelihood")]
    (found,) = read_annotations(pandas_table(tmp_path / "clipDLC_net.h5", columns)).found
    assert (found.image, found.frame, found.shape.origin, found.shape.scheme.point_name(0)) == (
        "clip",
        7,
        Origin.PROPOSAL,
        "né",
    )
    write_table(tmp_path / "a.h5", "df", Table([("v", "é.png")], columns[:2], np.ones((1, 2))), "abc")
    assert [found.image for found in read_annotations(tmp_path / "a.h5").found] == ["v/é.png"]


def test_nothing_in_an_hdf5_file_is_run_or_followed(tmp_path):
    class Writing:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    with pytest.raises(FormatError, match="could run code"):
        read_annotations(pandas_table(tmp_path / "a.h5", [Writing()]))
    assert not (tmp_path / "ran").exists()
    pandas_table(tmp_path / "good.h5", [("s", "a", axis) for axis in ("x", "y", "likelihood")])
    with h5py.File(tmp_path / "b.h5", "w") as file:
        file["df"] = h5py.ExternalLink(str(tmp_path / "good.h5"), "df")
    with pytest.raises(FormatError, match="has no df"):
        read_annotations(tmp_path / "b.h5")


def test_a_crash_of_the_hdf5_library_is_a_message(tmp_path):
    source = Source(pandas_table(tmp_path / "a.h5", []), "a.h5", 1)
    with pytest.raises(FormatError, match="damaged"):
        hdf5.extracted(source, "a table", lambda file: os._exit(1))
    assert hdf5.extracted(source, "a table", list) == ["df"]


def test_scales_go_into_the_table_of_images_and_kept_labels_keep_theirs(bring, make, tmp_path):
    labels = make("set", ["a.png", "b.png", "c.png"], {0: NAMED, 2: NAMED})
    labels.apply(set_scale(labels, [0], 3))
    bring(
        {"t.tps": "".join(f"LM=3\n{rows('{x} {y}')}IMAGE={name}\nID=x\nSCALE=0.5\n" for name in "ab")},
        into=labels,
        scale_unit="cm",
    )
    assert [labels.frame(index).scale for index in range(3)] == [(3, 3), (5, 5), None]
    assert labels.frame(1).attributes == {"tps_id": "x"}
    for format in "tps", "csv":
        assert "Only 2 of 3 have a scale" in " ".join(export_labels(labels, tmp_path / format, format).remarks)


def test_tps_says_when_it_cannot_hold_a_scale(make, tmp_path):
    (tmp_path / "set").mkdir()
    write_dicom(tmp_path / "set" / "a.dcm", np.zeros((60, 80), np.uint16), PixelSpacing=[0.5, 0.25])
    assert "not square" in " ".join(export_labels(make("set", [], {0: NAMED}), tmp_path / "out", "tps").remarks)


def test_tps_keywords_come_before_names_that_contain_them(make, tmp_path):
    images = ["CICHLID_01.png", "IMAGE_02.png", "SCALE_03.png"]
    (path,) = export_labels(make("set", images, dict.fromkeys(range(3), NAMED)), tmp_path / "out", "tps").files
    for specimen, name in zip(path.read_text().split("LM=")[1:], images, strict=True):
        first = {
            key: next((line for line in specimen.split() if key in line), "SCALE=1") for key in ("ID", "IMAGE", "SCALE")
        }
        assert first == {"ID": f"ID={name[:-4]}", "IMAGE": f"IMAGE={name}", "SCALE": "SCALE=1"}
    import_labels(target := make("to", images), path)
    assert target.frame(2).scale is None


def test_only_a_folder_with_another_tools_labels_has_any_to_offer(make, tmp_path):
    labels = make("set", ["a.png"])
    labels.apply(Edit(labels={0: NAMED}, cells={"a.png": {"x": "1", "y": "2"}}))
    (tmp_path / "set" / "notes.txt").write_text("Taken in 2019\n")
    assert annotations_beside(labels.frames) is None
    export_labels(labels, tmp_path / "set", "labelme")
    assert annotations_beside(labels.frames)[1].name == "labelme"
