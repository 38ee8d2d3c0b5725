"""Every object, its identity and the whole skeleton, out to other tools and back."""

import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aamcore.formats import FORMATS
from aamcore.labelset import Edit, LabelSet, Marks, Proposal, Track, export_labels, import_labels
from aamcore.media import list_files, read_image
from aamcore.shapes import Landmark, LandmarkPath, Origin, PointState, Scheme, Shape
from tests.aamcore.labelset.test_interchange import BOTH_WAYS, make  # noqa: F401
from tests.aamcore.media.makers import save

# ruff: noqa: F811

EDGES = ((1, 0), (1, 2), (1, 3), (3, 0))
FLY = Scheme((LandmarkPath(1),) * 4, tuple(map(Landmark, ["head", "thorax", "wing L", "wing R"])), ((2, 3),), EDGES)
POINTS = np.array([[10.25, 10], [20, 12.5], [25, 5], [26, 20]])
TRACKS = Track("", "female"), Track("male", "male"), Track("larva_é", "larva é")
WHERE = [(0, ""), (0, "male"), (1, "male"), (1, "larva_é"), (2, "")]
SHAPES = {key: Shape(np.add(POINTS, (8 * place, place)), FLY) for place, key in enumerate(WHERE)}
STILLS = ["a.png", "b.png", "sub/a.png"]
NO_SKELETON = ["pts", "tps", "dlib", "sleap-csv", "wide"]


@pytest.fixture
def flies(make):
    def flies(images=STILLS):
        labels = make("flies", images)
        labels.apply(Edit(labels=SHAPES, tracks=TRACKS, scheme=FLY))
        return labels

    return flies


def by_title(labels):
    snapshot = labels.snapshot
    return {(key.frame, snapshot.track(key.track).title): shape for key, shape in snapshot.usable_labels.items()}


@pytest.mark.parametrize("images", [STILLS, ["clip.mp4"]], ids=["images", "video"])
@pytest.mark.parametrize("format", BOTH_WAYS)
def test_all_objects_come_back_or_the_export_says_what_is_lost(flies, make, tmp_path, format, images):
    remarks = " ".join(export_labels(source := flies(images), tmp_path / "out", format).remarks)
    target = make("to", images)
    assert import_labels(target, tmp_path / "out").count == len(SHAPES)
    assert ("skeleton's 4 edges" in remarks, "track" in remarks) == (format in NO_SKELETON, format == "yolo")
    assert set(target.scheme.edges) == (set() if format in NO_SKELETON else set(EDGES))
    if format != "yolo":
        found = {(index, title.replace("_", " ")): shape for (index, title), shape in by_title(target).items()}
        assert found.keys() == by_title(source).keys()
        for key, shape in by_title(source).items():
            np.testing.assert_allclose(found[key].points, shape.points, atol=0.5 if format == "dlib" else 0.001)
    assert import_labels(source, tmp_path / "out", overwrite=True).replaced == 5 or format == "yolo"
    assert (source.tracks, source.scheme) == (TRACKS, FLY)


@pytest.mark.parametrize("format", ["coco", "dlc", "csv", "sleap", "sleap-csv", "wide", "asf"])
def test_a_proposals_scores_go_with_its_points(flies, make, tmp_path, format):
    shape = Shape(POINTS, FLY, origin=Origin.PROPOSAL, confidence=0.5, scores=np.array([0.1, 0.9, 0.3, 0.7]))
    (source := flies()).apply(Edit(proposals={(2, "male"): Proposal(shape)}))
    export_labels(source, tmp_path / "out", format, proposals=True)
    target = make("to", STILLS)
    assert import_labels(target, tmp_path / "out").left_out == {}
    assert len(by_title(target)) == 5
    np.testing.assert_allclose(target.proposal((2, "male")).shape.scores, shape.scores, atol=0.01)


def test_objects_go_by_name_into_a_set_that_has_tracks(flies, make, tmp_path):
    export_labels(flies(), tmp_path / "out", "dlc")
    (target := make("to", STILLS)).apply(Edit(tracks=(Track("", "Male"), Track("f", "she"))))
    assert import_labels(target, tmp_path / "out", choice="female").unmatched["objects"] == (
        ["female"],
        ["Male", "she"],
    )
    import_labels(target, tmp_path / "out", renames={"female": "she", "larva é": "larva"})
    assert {title for index, title in by_title(target) if index == 1} == {"Male", "larva"}
    np.testing.assert_allclose(target.label((2, "she")).points, SHAPES[2, ""].points, atol=0.001)


def test_each_track_has_its_mask_and_all_are_drawn(flies, tmp_path):
    labels = flies()
    assert len(export_labels(labels, tmp_path / "masks", "mask").files) == 5
    drawn = read_image(export_labels(labels, tmp_path / "drawn", "overlay").files[0])
    assert drawn[12, 20, 1] > 150 < drawn[14, 28, 1]


def test_an_asf_label_that_was_held_back_stays_so(flies, make):
    (source := flies()).apply(Edit(marks={2: Marks("withdrew", excluded=True)}))
    import_labels(target := make("to", STILLS), source.frames.root)
    assert (target.marks(2), target.scheme, len(by_title(target))) == (source.marks(2), FLY, 4)


@pytest.mark.parametrize("format", ["coco", "dlc", "pts", "yolo", "overlay"])
@pytest.mark.parametrize("next_format", [None, "csv"])
def test_exporting_again_takes_away_whoever_was_withdrawn(make, tmp_path, format, next_format):
    images, out = ["Ann.png", "Bob/1.png", "Cat.png"], tmp_path / "out"
    labels = make("set", images, dict.fromkeys(range(3), SHAPES[0, ""]))
    export_labels(labels, out, format)
    labels.apply(Edit(marks={1: Marks(excluded=True)}))
    labels.close()
    (tmp_path / "set" / "Cat.png").unlink()
    export_labels(make("set", []), out, next_format or format)
    assert [name for name in list_files(out) if name.endswith(".png") and "Ann" not in name] == []
    assert any("Ann" in name for name in list_files(out))
    assert next_format or not list(out.rglob("Bob*"))


def test_an_export_of_release_01_is_replaced_and_loses_its_stale_pictures(flies, tmp_path):
    out, kinds = tmp_path / "out", {"landmarks.json": "coco", "a.png": "images", "gone.png": "images"}
    stats = {name: save(out / name, format="PNG").stat() for name in kinds}
    files = {name: [kinds[name], f"{stat.st_size}-{stat.st_mtime_ns}"] for name, stat in stats.items()}
    (out / ".aam-export").write_text(json.dumps({"version": 1, "files": files}))
    export_labels(flies(), out, "coco")
    assert sorted(list_files(out)) == ["a.png", "b.png", "landmarks.json", "sub/a.png"]


@pytest.mark.parametrize("moves", [0, 2, 5])
def test_an_export_that_was_killed_can_be_run_again(flies, tmp_path, monkeypatch, moves):
    labels, out, replace_file = flies(), tmp_path / "out", Path.replace
    export_labels(labels, out, "pts")

    def dying(path, target):
        nonlocal moves
        if (moves := moves - 1) < 0:
            shutil.copytree(out, tmp_path / "as it was left")
            raise KeyboardInterrupt
        return replace_file(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", dying)
        export_labels(labels, out, "pts")
    assert export_labels(labels, tmp_path / "as it was left", "pts").labels == 5
    assert not [path for path in (tmp_path / "as it was left").glob(".aam-partial*") if path.is_dir()]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.sampled_from(["coco", "csv", "ljson", "labelme", "sleap", "asf"]), st.data())
def test_any_paths_with_any_skeleton_come_back(format, data):
    sizes = data.draw(st.lists(st.integers(1, 4), min_size=2, max_size=3))
    paths = tuple(LandmarkPath(size, size > 2 and data.draw(st.booleans())) for size in sizes)
    pairs = st.lists(st.integers(0, sum(sizes) - 1), min_size=2, max_size=2, unique=True).map(tuple)
    scheme = Scheme(paths, edges=tuple(sorted(data.draw(st.lists(pairs, max_size=4)))))
    shape = Shape(np.random.default_rng(0).uniform(5, 55, (scheme.size, 2)), scheme).with_state([0], PointState.MISSING)
    with tempfile.TemporaryDirectory() as scratch:
        source, target = (save(Path(scratch, name, "a.png")).parent for name in ("from", "to"))
        with LabelSet.open(source) as labels, LabelSet.open(target) as others:
            labels.apply(Edit(labels={0: shape}))
            export_labels(labels, Path(scratch, "out"), format)
            import_labels(others, Path(scratch, "out"))
            assert others.scheme.lines.tolist() == scheme.lines.tolist()
            assert others.scheme.paths == scheme.paths
            np.testing.assert_allclose(others.label(0).points, shape.points, atol=0.001)


@pytest.mark.parametrize("format", ["coco", "dlc", "sleap"])
def test_both_real_flies_and_their_twelve_edges(real_data, tmp_path, format):
    truth = json.loads((real_data / "unaided" / "flies" / "tracks.json").read_text())
    for name in "from", "to":
        (tmp_path / name).mkdir()
        shutil.copyfile(real_data / "unaided" / "flies" / "flies.mp4", tmp_path / name / "flies.mp4")
    scheme = replace(Scheme.isolated(13), landmarks=tuple(map(Landmark, truth["names"])), edges=truth["edges"])
    shapes = {
        (int(frame), fly): Shape([point or [np.nan, np.nan] for point in points], scheme)
        for frame in list(truth["points"])[:5]
        for fly, points in truth["points"][frame].items()
    }
    with LabelSet.open(tmp_path / "from") as source, LabelSet.open(tmp_path / "to") as target:
        source.apply(Edit(labels=shapes, tracks=TRACKS[:2]))
        assert export_labels(source, tmp_path / "out", format).remarks == []
        import_labels(target, tmp_path / "out")
        assert (target.scheme, len(scheme.edges), by_title(target).keys()) == (scheme, 12, shapes.keys())
        for key, shape in by_title(target).items():
            np.testing.assert_allclose(shape.points, shapes[key].points, atol=0.001)


def test_sleaps_own_file_of_the_flies(real_data, tmp_path):
    truth = json.loads((real_data / "unaided" / "flies" / "tracks.json").read_text())
    shutil.copyfile(real_data / "unaided" / "flies" / "flies.mp4", tmp_path / "flies.mp4")
    with LabelSet.open(tmp_path) as labels:
        project = real_data / "formats" / "sleap" / "clip.slp"
        assert import_labels(labels, project).unmatched == {"images": (["clip.mp4"], ["flies.mp4"])}
        assert import_labels(labels, project, proposals=True, renames={"clip.mp4": "flies.mp4"}).count == 3000
        assert sorted(map(list, labels.scheme.edges)) == truth["edges"]
        np.testing.assert_allclose(labels.proposal((0, "male")).shape.points, truth["points"]["0"]["male"], atol=0.01)


def test_every_format_that_goes_both_ways_is_tried():
    assert {name for name, row in FORMATS.items() if row.read and row.write} - {"pts0", "tpsdig"} == set(BOTH_WAYS)
