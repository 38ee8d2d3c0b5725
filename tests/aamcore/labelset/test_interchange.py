import csv
import json
import re
import shutil
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest

from aamcore.cli import main
from aamcore.formats import read_annotations
from aamcore.labelset import Edit, LabelSet, Marks, Proposal, export_labels, import_labels
from aamcore.media import open_frames, read_image
from aamcore.shapes import LandmarkPath, Origin, PointState, Scheme, Shape
from aamcore.support.errors import AamError, Cancelled, StorageError
from aamcore.support.progress import Progress
from tests.aamcore.formats.shapes import NAMES, POINTS, SCHEME, SHAPE
from tests.aamcore.media.makers import PATIENT, number_on, numbered, save, write_clip, write_dicom

BOTH_WAYS = [
    "pts",
    "tps",
    "dlib",
    "coco",
    "dlc",
    "ljson",
    "csv",
    "asf",
    "tem",
    "cvat",
    "labelme",
    "yolo",
    "sleap",
    "sleap-csv",
    "wide",
]
IMAGES = ["=é 图 & #1.png", "a/1.jpg", "a/1.png", "b/1.png"]


@pytest.fixture
def make(tmp_path):
    """Opens a new set of these images, or of a clip, with labels."""
    opened = []

    def make(name, images=IMAGES, labels=None):
        (tmp_path / name).mkdir(exist_ok=True)
        for image in images:
            path = tmp_path / name / image
            write_clip(path, (numbered(number, 64) for number in range(12))) if image.endswith(".mp4") else save(path)
        opened.append(LabelSet.open(tmp_path / name))
        opened[-1].apply(Edit(labels=labels or {}))
        return opened[-1]

    yield make
    for labels in opened:
        labels.close()


def moved(by):
    return SHAPE.with_points(POINTS + by)


@pytest.mark.parametrize("images", [IMAGES, ["clip.mp4"]], ids=["images", "video"])
@pytest.mark.parametrize("format", BOTH_WAYS)
def test_a_round_trip_through_a_folder(make, tmp_path, format, images):
    shapes = {index: moved(index).with_state([7], PointState.MISSING) for index in range(4)}
    export_labels(make("from", images, shapes), tmp_path / "out", format)
    imported = import_labels(target := make("to", images), tmp_path / "out")
    assert (imported.format, imported.count, imported.left_out) == (format, 4, {})
    for index, shape in shapes.items():
        np.testing.assert_allclose(target.label(index).points, shape.points, atol=0.5 if format == "dlib" else 0.001)
    if format not in ("pts", "tps", "dlib", "tem"):
        assert tuple(landmark.name for landmark in target.scheme.landmarks) == NAMES
    if format in ("coco", "ljson", "csv", "asf", "labelme", "sleap"):
        assert target.scheme.paths == SCHEME.paths


@pytest.mark.parametrize(
    ("format", "occluded", "estimated"),
    [
        ("csv", PointState.OCCLUDED, PointState.ESTIMATED),
        ("coco", PointState.OCCLUDED, PointState.MISSING),
        ("dlc", PointState.MISSING, PointState.MISSING),
        *[(format, PointState.PLACED, PointState.MISSING) for format in ("pts", "tps", "dlib", "ljson")],
    ],
)
def test_states_get_the_nearest_meaning(make, tmp_path, format, occluded, estimated):
    shape = SHAPE.with_state([0], PointState.OCCLUDED).with_state([1], PointState.ESTIMATED)
    export_labels(make("set", labels={0: shape}), tmp_path / "out", format)
    assert read_annotations(tmp_path / "out").found[0].shape.states[:3].tolist() == [occluded, estimated, 0]


@pytest.mark.parametrize("format", [format for format in BOTH_WAYS if format not in ("pts", "tem", "yolo")])
def test_proposals_leave_only_when_asked_for_and_come_back_as_proposals(make, tmp_path, format):
    labels = make("set", labels={0: SHAPE, 3: SHAPE})
    proposal, lost = (
        Proposal(replace(SHAPE, origin=origin, confidence=0.5)) for origin in (Origin.PROPOSAL, Origin.LOST)
    )
    labels.apply(Edit(proposals={1: proposal, 2: lost}, marks={3: Marks(excluded=True)}))
    assert export_labels(labels, tmp_path / "out", format).left_out == {"marked as excluded": ["b/1.png"]}
    assert len({found.image for found in read_annotations(tmp_path / "out").found}) == 1
    export_labels(labels, tmp_path / "out", format, proposals=True)
    import_labels(target := make("to"), tmp_path / "out")
    assert (target.labelled, target.proposal(1).lost) == ([0], False)
    assert target.proposal(2).lost if format in ("csv", "asf") else target.proposal(2) is None


def test_the_table_has_frame_time_origin_and_inert_names(make, tmp_path):
    (path,) = export_labels(make("set", ["clip.mp4"], {5: SHAPE}), tmp_path / "out", "csv").files
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert [rows[0][column] for column in ("frame", "time", "name", "x", "origin")] == [
        "5",
        "0.200000",
        "'=1+1",
        "10.0000",
        "label",
    ]


def test_pts_writes_the_top_left_pixel_as_one_one(make, tmp_path):
    labels = make("set", ["a.png"], {0: SHAPE})
    assert export_labels(labels, tmp_path / "one", "pts").files[0].read_text().endswith("\n1 1\n}\n")
    assert export_labels(labels, tmp_path / "zero", "pts0").files[0].read_text().endswith("\n0 0\n}\n")


@pytest.mark.parametrize("count", [12, 101])
def test_dlib_names_sort_as_text(make, tmp_path, count):
    shape = Shape(np.arange(2 * count).reshape(-1, 2), Scheme.isolated(count))
    (path,) = export_labels(make("set", labels={0: shape}), tmp_path / "out", "dlib").files
    assert "&" not in path.read_text("utf-8")
    assert list(map(int, sorted(re.findall(r"part name='(\d+)'", path.read_text("utf-8"))))) == list(range(count))


def test_tps_scale_and_curves_survive_reopening(make, tmp_path):
    text = (
        "LM=1\n-1.00000 -1.00000\nCURVES=1\nPOINTS=2\n3.00000 4.00000\n5.00000 6.00000\nIMAGE=a.png\nID=7\nSCALE=0.25\n"
    )
    (tmp_path / "in.tps").write_text(text)
    import_labels(labels := make("set", ["a.png"]), tmp_path / "in.tps")
    labels.close()
    assert export_labels(make("set", []), tmp_path / "out", "tpsdig").files[0].read_text() == text


@pytest.mark.parametrize("format", ["pts", "dlib", "coco", "dlc"])
def test_exported_images_are_upright_for_readers_that_ignore_exif(make, tmp_path, format):
    upright, exif = np.zeros((60, 80), np.uint8), PIL.Image.Exif()
    upright[10, 10], exif[0x0112] = 255, 6
    save(tmp_path / "set" / "a.jpg", np.rot90(upright), exif=exif, quality=98)
    export_labels(make("set", [], {0: SHAPE}), tmp_path / "out", format)
    x, y = read_annotations(tmp_path / "out").found[0].shape.points[0].round().astype(int)
    with PIL.Image.open(next((tmp_path / "out").rglob("a.jpg"))) as raw:
        assert raw.getpixel((x, y)) > 200
        assert not raw.getexif()


def test_a_videos_frames_go_with_their_labels(make, tmp_path):
    export_labels(make("set", ["clip.mp4"], {9: SHAPE}), tmp_path / "out", "coco")
    assert number_on(read_image(tmp_path / "out" / read_annotations(tmp_path / "out").found[0].image)) == 9


def test_dicom_gives_millimetres_and_no_patient_tag(make, tmp_path):
    (tmp_path / "set").mkdir()
    write_dicom(tmp_path / "set" / "a.dcm", np.zeros((60, 80), np.uint16), PixelSpacing=[0.5, 0.5])
    save(tmp_path / "set" / "b.jpg", comment=PATIENT)
    labels = make("set", [], {0: SHAPE, 1: SHAPE})
    for format in [*BOTH_WAYS, "mask", "overlay"]:
        export_labels(labels, tmp_path / format, format)
    written = [path for path in tmp_path.rglob("*") if path.is_file() and path not in map(labels.frames.host, (0, 1))]
    assert not [path for path in written if PATIENT.encode() in path.read_bytes()]
    assert "SCALE=0.5" in (tmp_path / "tps" / "landmarks.tps").read_text()
    assert ",5.0000,5.0000\n" in (tmp_path / "csv" / "landmarks.csv").read_text("utf-8")


def test_masks_have_the_true_area_and_respect_holes(make, tmp_path):
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    scheme = Scheme((LandmarkPath(4, True, hole=True), LandmarkPath(4, True), LandmarkPath(4, True)))
    labels = make(
        "set", ["a.png"], {0: Shape(np.vstack([5 * square + 10.5, 4 * square + 20.5, 40 * square - 9.5]), scheme)}
    )
    mask, regions = (read_image(export_labels(labels, tmp_path / kind, kind).files[0]) for kind in ("mask", "regions"))
    assert (mask.shape, (mask == 255).sum(), mask[12, 12], mask[30, 30], mask[31, 30]) == (
        (60, 80),
        31 * 31 - 25,
        0,
        255,
        0,
    )
    assert np.bincount(regions.ravel())[1:].tolist() == [0, 16, 31 * 31 - 25 - 16]


def test_an_overlay_video_has_every_frame(make, tmp_path):
    shape = Shape([[0, 24], [127, 24]], Scheme((LandmarkPath(2),)))
    frames = open_frames(export_labels(make("set", ["clip.mp4"], {3: shape}), tmp_path / "out", "overlay").files[0])
    assert [number_on(image) for image in frames] == list(range(12))
    assert [index for index, image in enumerate(frames) if image[24, 100, 1] > 80] == [3]


def test_an_export_replaces_its_own_files_and_no_others(make, tmp_path):
    labels, out = make("set", ["a.png", "b.png"], {0: SHAPE, 1: SHAPE}), tmp_path / "out"
    export_labels(labels, out, "pts")
    labels.apply(Edit(labels={1: None}))
    export_labels(labels, out, "pts")
    assert [path.name for path in out.glob("*.pts")] == ["a.pts"]
    (out / "a.pts").write_text("edited")
    for format in "pts", "mask":
        with pytest.raises(StorageError, match="in the way"):
            export_labels(labels, out, format)
    assert (out / "a.pts").read_text() == "edited"


def test_an_export_never_joins_the_set_or_harms_its_images(make, tmp_path):
    labels = make("set", labels={2: SHAPE})
    for place in tmp_path / "set", tmp_path / "set" / "a":
        with pytest.raises(StorageError):
            export_labels(labels, place, "mask")
    export_labels(labels, tmp_path / "set" / "masks", "mask")
    export_labels(labels, tmp_path / "set", "pts")
    assert len(open_frames(tmp_path / "set")) == len(IMAGES)


def test_a_stopped_export_leaves_nothing(make, tmp_path):
    progress = Progress(
        lambda done, total, activity: progress.cancel() if (done, activity) == (1, "Exporting") else None
    )
    with pytest.raises(Cancelled):
        export_labels(make("set", labels={0: SHAPE, 1: SHAPE}), tmp_path / "out", "pts", progress=progress)
    assert not list((tmp_path / "out").iterdir())


def test_nothing_to_export(make, tmp_path):
    with pytest.raises(AamError, match="no labels"):
        export_labels(make("set"), tmp_path / "out", "csv")


def table(tmp_path, *images):
    (tmp_path / "in.csv").write_text(
        "image,x,y\n" + "".join(f"{image},{x},1\n" for x, image in enumerate(images)), "utf-8"
    )
    return tmp_path / "in.csv"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("C:\\data\\B\\1.PNG", "b/1.png"),
        ("b/1.bmp", "b/1.png"),
        ("b/1", "b/1.png"),
        ("a/1.jpg", "a/1.jpg"),
        ("1.jpg", "a/1.jpg"),
        ("=e\u0301 图 & #1.png", IMAGES[0]),
        ("1.png", None),
        ("a/1", None),
        ("c/1.jpg", None),
        ("../../etc/passwd", None),
    ],
)
def test_names_find_their_image_or_are_left_out(make, tmp_path, name, expected):
    imported = import_labels(labels := make("set"), table(tmp_path, name))
    assert [labels.frames.name(index) for index in labels.labelled] == [expected] * bool(expected)
    assert bool(imported.left_out) == (expected is None)


def test_only_the_closest_of_several_names_for_an_image_is_believed(make, tmp_path):
    import_labels(labels := make("m2", ["1.png"]), table(tmp_path, "data/m1/1.png", "data/m2/1.png", "data/m3/1.png"))
    assert labels.label(0).points[0, 0] == pytest.approx(1)
    assert not import_labels(make("other", ["1.png"]), tmp_path / "in.csv").count


def test_deeplabcuts_pictures_are_frames_of_their_video(make, tmp_path):
    names = "labeled-data/clip/img007.png", "labeled-data/clip/img099.png", "labeled-data/other/img003.png"
    imported = import_labels(labels := make("set", ["clip.mp4"]), table(tmp_path, *names))
    assert (labels.labelled, len(imported.left_out)) == ([7], 2)


def test_frame_numbers_go_to_the_video_unless_they_name_another(make, tmp_path):
    labels = make("set", ["clip.mp4"])
    for text in "frame,x,y\n2,1,1\n", "image,frame,x,y\nclip,4,1,1\nother,6,1,1\n":
        (tmp_path / "in.csv").write_text(text)
        import_labels(labels, tmp_path / "in.csv")
    assert labels.labelled == [2, 4]


def test_imported_proposals_spare_pinned_frames(make, tmp_path):
    labels = make("set", ["a.png", "b.png"])
    labels.apply(Edit(proposals={0: Proposal(Shape([[7, 7]], Scheme.isolated(1)))}, pins={0: {0: (7, 7)}}))
    assert list(import_labels(labels, table(tmp_path, "a", "b"), proposals=True).edit.proposals) == [(1, "")]


def test_points_follow_their_names_into_the_sets_order(make, tmp_path):
    labels = make("set", ["a.png", "b.png"], {0: SHAPE})
    (tmp_path / "in.csv").write_text("bodyparts,TIP,TIP,<b>x,<b>x\ncoords,x,y,x,y\nb.png,1,2,3,4\n")
    import_labels(labels, tmp_path / "in.csv")
    np.testing.assert_allclose(labels.label(1).points[[7, 1]], [[1, 2], [3, 4]], atol=1e-4)
    assert (labels.label(1).present.sum(), labels.scheme) == (2, SCHEME)


def test_a_name_as_a_mac_or_a_word_processor_spells_it_is_the_same_point(make, tmp_path):
    labels = make("set", ["a.png", "b.png"])
    for rows in "a.png,lèvre,1,1\na.png,l'œil,2,2", "b.png,l’œil,4,4\nb.png,le\u0300vre,3,3":
        (tmp_path / "in.csv").write_text(f"image,point,x,y\n{rows}", encoding="utf-8")
        import_labels(labels, tmp_path / "in.csv")
    np.testing.assert_allclose(labels.label(1).points, [[3, 3], [4, 4]], atol=1e-4)


def test_other_points_are_kept_as_they_are_and_not_exported_among_the_rest(make, tmp_path):
    labels = make("set", ["a.png", "b.png"], {0: SHAPE})
    assert import_labels(labels, table(tmp_path, "b.png")).odd == 1
    assert (labels.label(1).scheme.size, labels.scheme) == (1, SCHEME)
    assert list(export_labels(labels, tmp_path / "out", "coco").left_out.values()) == [["b.png"]]


def test_labels_made_on_another_size_are_left_out(make, tmp_path):
    export_labels(make("from", ["a.png"], {0: SHAPE}), tmp_path / "out", "coco")
    save(tmp_path / "to" / "a.png", np.zeros((30, 40), np.uint8))
    assert "another size" in import_labels(make("to", []), tmp_path / "out").remarks()[0]


def test_the_console_keeps_labels_until_told_to_replace_them(make, tmp_path, capsys):
    make("from", ["a.png", "b.png"], {0: moved(5), 1: moved(5)}).close()
    make("to", ["a.png", "b.png"], {0: SHAPE}).close()
    source, target, out = (str(tmp_path / name) for name in ("from", "to", "out"))
    before = (tmp_path / "to" / "a.asf").read_bytes()
    assert main(["export", source, out, "--format", "TPS"]) == 0
    assert main(["import", out, target, "--proposals", "--replace"]) == 0
    assert not (tmp_path / "to" / "b.asf").exists()
    assert main(["import", out, target]) == 0
    assert "--replace" in capsys.readouterr().out
    assert (tmp_path / "to" / "a.asf").read_bytes() == before
    assert main(["import", out, target, "--replace", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["replaced"] == 2
    with LabelSet.open(target) as labels:
        np.testing.assert_allclose(labels.label(0).points, POINTS + 5, atol=1e-3)
        assert labels.versions(0)[0].content == before


@pytest.mark.parametrize(("choice", "x"), [("1", 1), ("2", 9), ("Jerry", 9), ("largest", 9)])
def test_the_user_chooses_among_several_objects(tmp_path, capsys, choice, x):
    save(tmp_path / "a.png")
    (tmp_path / "in.csv").write_text("image,object,x,y\na,tom,1,1\na,tom,2,2\na,jerry,9,9\na,jerry,1,1\n")
    command = ["import", str(tmp_path / "in.csv"), str(tmp_path)]
    assert main([*command, "--object", choice]) == 0
    assert "1 left out (a.png #" in capsys.readouterr().out
    with LabelSet.open(tmp_path) as labels:
        assert labels.label(0).points[0, 0] == pytest.approx(x)


@pytest.mark.parametrize("format", BOTH_WAYS)
def test_real_hearts_round_trip(real_data, tmp_path, format):
    hearts = real_data / "stills" / "hearts"
    shutil.copytree(hearts, tmp_path / "bare", ignore=shutil.ignore_patterns("*.asf"))
    (tmp_path / "bare").chmod(0o755)
    with LabelSet.open(hearts, read_only=True) as source, LabelSet.open(tmp_path / "bare") as target:
        export_labels(source, tmp_path / "out", format)
        assert import_labels(target, tmp_path / "out").count == 14
        for index in source.labelled:
            np.testing.assert_allclose(
                target.label(index).points, source.label(index).points, atol=0.5 if format == "dlib" else 0.001
            )
