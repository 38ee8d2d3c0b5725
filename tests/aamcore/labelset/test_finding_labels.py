import os
import shutil

import pytest

from aamcore.formats import read_shape, write_shape
from aamcore.labelset import Edit, Flag, LabelSet, Marks, Status
from aamcore.media import MICROSOFT_ASF_SIGNATURE, write_image
from aamcore.support.errors import MediaError, StorageError
from tests.aamcore.labelset.sets import (
    SIZE,
    files_in,
    make_clip,
    make_folder,
    picture,
    proposed,
    same_place,
    troubled,
    truth,
)


def images(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_image(folder / name, picture(0))
    return folder


def test_images_of_one_name_have_separate_labels(tmp_path):
    images(tmp_path, "a/1.png", "b/1.png", "a/1.jpg")
    with LabelSet.open(tmp_path) as labels:
        labels.apply(Edit(labels={index: truth(5 * index) for index in range(3)}))
    assert set(files_in(tmp_path, "*.asf")) == {"a/1.jpg.asf", "a/1.png.asf", "b/1.asf"}
    with LabelSet.open(tmp_path) as labels:
        assert all(same_place(labels.label(index), truth(5 * index)) for index in range(3))


def test_labels_and_notes_stay_with_their_files_when_others_arrive_and_the_folder_moves(tmp_path):
    odd = os.fsdecode(b"f\xff.png")
    folder = images(tmp_path / "é 图", "f1.png", "f10.png", "ü #1.png", odd)
    with LabelSet.open(folder) as labels:
        for name in "f10.png", "ü #1.png", odd:
            index = labels.snapshot.names.index_of(name)
            labels.apply(Edit(labels={index: truth(len(name))}, marks={index: Marks(name)}))
    images(folder, "f3.png", "f10.jpg")
    with LabelSet.open(folder.rename(tmp_path / "moved")) as labels:
        assert len(labels.labelled) == 3
        for index in labels.labelled:
            assert labels.marks(index).note == labels.frames.name(index)
            assert same_place(labels.label(index), truth(len(labels.frames.name(index))))


@pytest.mark.parametrize(
    ("name", "host"),
    [
        ("b.asf", ""),
        ("b.asf", "a.png"),
        ("b.asf", "b.bmp"),
        ("B.ASF", "B.PNG"),
        ("other.asf", r"C:\faces\b.png"),
        ("labels/b.asf", "b.png"),
        ("labels/deep/x.asf", "../../b.png"),
    ],
)
def test_a_label_finds_the_image_that_read_shape_finds_and_is_edited_in_place(tmp_path, name, host):
    images(tmp_path, "a.png", "b.png")
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    write_shape(tmp_path / name, truth(0), host, SIZE)
    with LabelSet.open(tmp_path) as labels:
        assert labels.labelled == [1]
        labels.apply(Edit(labels={1: truth(9)}))
    assert list(files_in(tmp_path, "*.[aA][sS][fF]")) == [name]
    assert same_place(read_shape(tmp_path / name), truth(9))


def test_a_folder_of_labels_opens_with_the_images_above_it(tmp_path):
    images(tmp_path, "a.png", "b.png")
    (tmp_path / "labels").mkdir()
    with pytest.raises(MediaError, match="no images"):
        LabelSet.open(tmp_path / "labels")
    write_shape(tmp_path / "labels/b.asf", truth(0), "b.png", SIZE)
    with LabelSet.open(tmp_path / "labels") as labels:
        assert labels.labelled == [1]
        assert labels.label_path(0) == tmp_path / "labels/a.asf"


def test_bad_files_among_good_ones_are_marked_and_their_labels_kept(folder, tmp_path):
    clip = make_clip(folder, 10, labelled=[3])
    with LabelSet.open(folder) as labels:
        labels.apply(Edit(marks={2: Marks("come back")}, proposals={4: proposed(4)}))
    clip.write_bytes(clip.read_bytes()[:30])
    (folder / "1.png").write_bytes(b"")
    (folder / "2.png").rename(tmp_path / "2.png")
    (folder / "3.asf").write_text("not a label\n")
    before = files_in(folder, "*.asf")
    with LabelSet.open(folder) as labels:
        assert [labels.frames.name(index) for index in troubled(labels)] == ["1.png", "3.png", "clip.mp4"]
        assert "3.asf, line 1" in labels.snapshot.problem(labels.snapshot.names.index_of("3.png"))
        assert {path.name for path in labels.snapshot.strays} == {"2.asf", "clip.0003.asf"}
        assert (labels.labelled, len(labels.examples())) == ([0], 1)
        labels.apply(Edit(marks={3: Marks("fine")}))
    assert files_in(folder, "*.asf") == before
    (tmp_path / "2.png").rename(folder / "2.png")
    with LabelSet.open(folder) as labels:
        assert (labels.marks(2).note, labels.track().status[2], labels.track().flags[2]) == (
            "come back",
            Status.LABELLED,
            Flag.NOTE,
        )


def test_a_second_label_of_one_image_is_named_and_kept(folder):
    shutil.copy(folder / "0.asf", folder / "0 - Copy.asf")
    with LabelSet.open(folder) as labels:
        assert labels.label_path(0).name == "0.asf"
        assert list(labels.snapshot.strays.values()) == ["0 - Copy.asf: 0.asf is the label of 0.png."]


def test_a_microsoft_video_of_the_labels_name_is_never_replaced(tmp_path):
    folder = make_folder(tmp_path, 2, labelled=[0])
    for name in "1.asf", "1.png.asf":
        (folder / name).write_bytes(MICROSOFT_ASF_SIGNATURE + bytes(99))
    with LabelSet.open(folder) as labels, pytest.raises(StorageError, match="not this image's label"):
        labels.apply(Edit(labels={1: truth(1)}))
    (folder / "1.png.asf").unlink()
    with LabelSet.open(folder) as labels:
        labels.apply(Edit(labels={1: truth(1)}))
    with LabelSet.open(folder) as labels:
        assert labels.label_path(1).name == "1.png.asf"
    assert (folder / "1.asf").read_bytes().startswith(MICROSOFT_ASF_SIGNATURE)


def test_videos_in_one_folder_are_separate_sets(tmp_path):
    clip = make_clip(tmp_path, 6, labelled=[1])
    namesake = shutil.copy(clip, tmp_path / "clip.mov")
    with LabelSet.open(clip) as first, LabelSet.open(namesake) as second:
        assert (first.labelled, second.labelled, second.snapshot.strays) == ([1], [], {})
        second.apply(Edit(labels={1: truth(5)}))
        assert second.label_path(1).name == "clip.mov.0001.asf"
        assert first.reread(first.changed_outside()) == []
    assert same_place(read_shape(tmp_path / "clip.0001.asf"), truth(1))
