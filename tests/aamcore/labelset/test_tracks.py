import shutil

import pytest

from aamcore.formats import read_shape, write_shape
from aamcore.labelset import (
    Edit,
    Key,
    LabelSet,
    Marks,
    Review,
    Status,
    accept_range,
    add_track,
    change_scheme,
    delete_track,
    rename_track,
    swap_tracks,
)
from aamcore.media import write_image
from aamcore.shapes import editing
from aamcore.support.errors import ShapeError
from tests.aamcore.labelset.sets import SIZE, files_in, make_clip, picture, proposed, same_place, shifted, truth


@pytest.fixture
def pair(tmp_path):
    """A clip with `female` labelled on 0 and 2, and `male` on 0, with a pinned proposal on 3 and a draft on 4."""
    with LabelSet.open(make_clip(tmp_path, 6, labelled=[0, 2])) as labels:
        labels.apply(rename_track(labels, "", "female"))
        male = {
            "labels": {(0, "male"): truth(9)},
            "proposals": {(3, "male"): proposed(3)},
            "drafts": {(4, "male"): truth(4)},
        }
        labels.apply(Edit(**male, pins={(3, "male"): {1: (2, 3)}}, reviews={(0, "male"): Review(unusual=True)}))
        yield labels


def contents(labels, track):
    instances = [labels.instance((index, track)) for index in range(len(labels))]
    return [(each.status, each.shape.points.round(3).tolist(), each.pins, each.review) for each in instances]


def reopened(labels):
    return LabelSet.open(labels.frames.path, read_only=True)


def test_each_track_has_its_own_files_and_all_train_one_model(pair, tmp_path):
    assert set(files_in(tmp_path, "*.asf")) == {"clip.0000.asf", "clip.0002.asf", "clip.0000.male.asf"}
    assert same_place(read_shape(tmp_path / "clip.0000.male.asf"), truth(9))
    assert pair.label(0) == pair.label((0, "female")) != pair.label((0, "Male"))
    with reopened(pair) as again:
        assert [track.name for track in again.tracks] == ["female", "male"]
        assert contents(again, "male") == contents(pair, "male")
        assert [each.track for each in again.frame(0).instances] == ["", "male"]
        names = [(example.name, example.source) for example in again.examples()]
        assert names == [("clip.mp4:0000",) * 2, ("clip.mp4:0000 · male", "clip.mp4:0000"), ("clip.mp4:0002",) * 2]


def test_the_label_files_alone_give_the_tracks(pair, tmp_path):
    pair.close()
    shutil.rmtree(tmp_path / ".aam")
    (tmp_path / "aam-project.json").unlink()
    write_shape(tmp_path / "clip.0001.pup.asf", truth(1), "clip.mp4", SIZE)
    with reopened(pair) as again:
        assert {track.key: list(again.keyframes(track.key)) for track in again.tracks} == {
            "": [0, 2],
            "male": [0],
            "pup": [1],
        }


def test_a_snapshot_never_changes(pair):
    snapshot, before = pair.snapshot, contents(pair, "male")
    for step in range(3):
        pair.apply(Edit(proposals={(3, "male"): proposed(step), (5, "male"): proposed(5)}, labels={(0, "male"): None}))
    pair.apply(change_scheme(pair, editing.delete_points(truth(0), [0])))
    assert contents(snapshot, "male") == before != contents(pair, "male")
    with pytest.raises(ValueError, match="read-only"):
        snapshot.summaries["male"].status[0] = 0


def test_a_frames_marks_go_with_each_of_its_labels(pair, tmp_path):
    pair.apply(Edit(marks={0: Marks(excluded=True)}))
    pair.apply(Edit(labels={(0, "pup"): truth(5)}))
    assert all(b"excluded=1" in content for content in files_in(tmp_path, "clip.0000*").values())
    assert [example.name for example in pair.examples()] == ["clip.mp4:0002"]


def test_swapping_moves_all_that_the_instances_hold_and_undo_restores_the_bytes(pair, tmp_path):
    files, female, male = files_in(tmp_path, "*.asf"), contents(pair, "female"), contents(pair, "male")
    inverse = pair.apply(swap_tracks(pair, "female", "male", [0, 2, 3]))
    with reopened(pair) as again:
        assert contents(again, "female") == male[:4] + female[4:]
        assert contents(again, "male") == female[:4] + male[4:]
    pair.apply(inverse)
    assert (files_in(tmp_path, "*.asf"), contents(pair, "male")) == (files, male)


@pytest.mark.parametrize(
    ("name", "key"), [("Mr/Big 2", "Mr_Big_2"), ("7", "track_7"), ("png", "track_png"), ("雄", "雄")]
)
def test_renaming_takes_the_files_the_work_and_the_history_along(pair, tmp_path, name, key):
    pair.apply(Edit(labels={(0, "male"): shifted(truth(9))}))
    male = contents(pair, "male")
    inverse = pair.apply(rename_track(pair, "male", name))
    assert set(files_in(tmp_path, "clip.0000.*")) == {"clip.0000.asf", f"clip.0000.{key}.asf"}
    with reopened(pair) as again:
        assert (contents(again, name), len(again.versions((0, name)))) == (male, 1)
    pair.apply(inverse)
    assert (contents(pair, "male"), len(pair.versions((0, "male")))) == (male, 1)
    with pytest.raises(ShapeError, match="already"):
        rename_track(pair, "male", "Female")


def test_deleting_the_first_track_makes_the_second_the_first(pair, tmp_path):
    male = contents(pair, "male")
    pair.apply(delete_track(pair, "female"))
    assert set(files_in(tmp_path, "*.asf")) == {"clip.0000.asf"}
    with reopened(pair) as again:
        assert ([track.name for track in again.tracks], contents(again, "")) == (["male"], male)


def test_ranges_and_changes_of_scheme_reach_every_track(pair):
    pair.apply(accept_range(pair, pair.snapshot.keys_on(range(6))))
    pair.apply(change_scheme(pair, editing.delete_points(truth(0), [0])))
    assert pair.instance((3, "male")).status is Status.ACCEPTED
    assert {instance.shape.scheme.size for index in range(6) for instance in pair.frame(index).instances} == {8}


def test_a_name_that_only_looks_like_a_tracks_is_not_one(folder):
    write_image(folder / "0.left.png", picture(0))
    for old, new in ("0.asf", "0.old.asf"), ("1.asf", "1.mine.asf"):
        (folder / new).write_bytes((folder / old).read_bytes().replace(b"Workbench 2", b"Workbench 1"))
    (folder / "1.asf").unlink()
    with LabelSet.open(folder) as labels:
        left, one = (labels.snapshot.names.index_of(name) for name in ("0.left.png", "1.png"))
        labels.apply(add_track(labels, "old"))
        labels.apply(Edit(labels={left: truth(5), one: truth(6), (0, "left"): truth(7)}))
    with LabelSet.open(folder) as labels:
        assert ([track.name for track in labels.tracks], [path.name for path in labels.snapshot.strays]) == (
            ["", "old", "left"],
            ["0.old.asf"],
        )
        assert [labels.label_path(key).name for key in (left, one, Key(0, "left"))] == [
            "0.left.asf",
            "1.mine.asf",
            "0.png.left.asf",
        ]
        assert all(same_place(labels.label(key), truth(at)) for key, at in ((left, 5), (one, 6), (Key(0, "left"), 7)))
