import json
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aamcore
import sample_sets
from aamcore import fitting, formats, views
from aamcore.labelset import Edit, Marks, set_attributes
from aamcore.model import SIZES
from aamcore.support.errors import FormatError, StorageError
from tests.aamcore.views import heads

HEADS = sample_sets.folder("heads")


@pytest.fixture
def folder(tmp_path):
    for file in HEADS.glob("person01-0[1-4].*"):
        shutil.copyfile(file, tmp_path / file.name)
    return tmp_path


def table(folder, text, encoding="utf-8"):
    (folder / "angles.csv").write_bytes(text.encode(encoding))
    return folder / "angles.csv"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("file,person,angle\na/é.jpg,Zoë,-12.5\n", "utf-8"),
        ("file,person,angle\n,,deg\na/é.jpg,Zoë,-12.5\nTotal,,-12.5\n", "utf-8"),
        ("File;Person;Angle\r\na\\é.jpg;Zoë;-12,5\r\n;;\r\n", "cp1252"),
        ("angle (°)\tnote\tperson\tfile\n−12.5°\tx\tZoë\ta/é.jpg\n", "utf-16"),
        ('Heads, March\n\nfile, person, angle\n "a/é.jpg", Zoë , "347,5 deg"', "utf-8-sig"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    [row] = formats.read_angles(table(tmp_path, text, encoding))
    assert row[:3] == (tmp_path / "a" / "é.jpg", "Zoë", -12.5)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a.jpg,p,left", "line 2.*number belongs here"),
        ("a.jpg,p,12,5", "line 2.*decimal mark"),
        ("a.jpg,p,180", "line 2.*from the front"),
        ("a.jpg,p,inf", "line 2.*from the front"),
        (",p,5", "line 2.*names no file"),
        ("person01-01.jpg,p,5\nperson01-01.asf,p,6", "line 3.*on line 2"),
    ],
)
def test_a_doubtful_row_is_named(folder, rows, cause):
    with pytest.raises(FormatError, match=cause), views.open_listed(table(folder, f"file,person,angle\n{rows}\n")):
        pass


@given(st.text("ab=+,;\"' é", min_size=1).map(str.strip), st.none() | st.floats(-120, 120))
def test_a_table_comes_back_as_it_was_written(tmp_path_factory, person, angle):
    folder = tmp_path_factory.getbasetemp()
    row = formats.AngleRow(folder / "in" / "=a b.png", person, angle, 2)
    formats.write_angles(folder / "angles.csv", [row])
    assert formats.read_angles(folder / "angles.csv") == [row]


def test_rows_name_images_or_labels_and_bad_rows_spare_the_rest(folder):
    (folder / "person01-04.jpg").write_bytes((folder / "person01-04.jpg").read_bytes()[:900])
    rows = "PERSON01-01.JPG,a,1\nperson01-02.jpg,a,2\nperson01-03.asf,a,3\nperson01-04.jpg,a,4\ngone.jpg,a,5\nx.jpg,a,"
    with views.open_listed(table(folder, f"file,person,angle\n{rows}")) as listed:
        assert [label.angle for label in listed.labels] == [1, 3]
        assert listed.labels[1].shape == aamcore.read_shape(folder / "person01-03.asf")
        assert [error.line for error in listed.skipped] == [3, 7]
        assert [error.line for error in listed.failures] == [5, 6]


def test_machine_output_is_not_a_label(folder):
    asf = folder / "person01-01.asf"
    aamcore.write_shape(
        asf, replace(aamcore.read_shape(asf), origin=aamcore.Origin.PROPOSAL), "person01-01.jpg", (288, 288)
    )
    with views.open_listed(table(folder, "file,person,angle\nperson01-01.jpg,a,1")) as listed:
        assert not listed.labels
        assert "nobody has confirmed" in str(listed.skipped[0])


def test_the_frames_of_a_video_are_named_by_their_labels(tmp_path):
    clip = sample_sets.copy("turn", tmp_path / "turn")
    path = table(clip.parent, "file,person,angle\nturn.0045.asf,a,0\nturn.mp4,a,1")
    with views.open_listed(path) as listed, aamcore.LabelSet.open(clip, read_only=True) as labels:
        assert np.array_equal(listed.labels[0].example.pixels(), labels.frames[45])
        assert "turn.0012.asf" in str(listed.failures[0])
        assert [label.example.name for label in views.angled_examples(labels)] == [labels.frames.name(45)]
        assert views.row_of(labels.track(), 45, {}).file.name == "turn.0045.asf"


def test_a_set_keeps_its_own_angles_over_those_of_its_table(folder):
    table(folder, "file,person,angle\nperson01-01.jpg,a,1\nperson01-03.asf,a,3\nperson01-04.jpg,a,4")
    with aamcore.LabelSet.open(folder) as labels:
        labels.apply(Edit(marks={3: Marks(excluded=True)}))
        labels.apply(set_attributes(labels, [0], {"angle": "0"}))
        labels.apply(set_attributes(labels, [2], {"person": "b"}))
    with aamcore.LabelSet.open(folder) as labels:
        assert [(label.person, label.angle) for label in views.angled_examples(labels)] == [("a", 0), ("b", 3)]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    models, path = views.build_views(heads.of_people(1)), tmp_path_factory.mktemp("views") / "heads"
    views.save_views(models, path)
    return models, path


def test_models_come_back_from_their_file(saved):
    picture = heads.stranger(-50)
    before, after = (
        views.Predictor(models, views.ViewFit.of_label(models, picture.image, picture.shape))
        for models in (saved[0], views.load_views(saved[1]))
    )
    assert after.view_fit.shape == before.view_fit.shape
    assert np.array_equal(after.at(80).render((64, 64)), before.at(80).render((64, 64)))


def test_loaded_views_search_as_before_without_the_sums_that_only_training_needs(saved):
    for before, after in zip(saved[0].models, views.load_views(saved[1]).models, strict=True):
        label = before.model.exemplars[0]
        for image in label.image, label.image[..., 1]:
            one, other = (fitting.refine(view.model, image, label.points + 2) for view in (before, after))
            assert np.allclose(one.points, other.points)
        assert after.model.known(("moments", SIZES)) is None


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda index: index.update(version=99), "version 99"),
        (lambda index: index.update(models=[]), "damaged"),
        (lambda index: index["models"][0].update(shown=[1, 999]), "damaged"),
        (lambda index: index["models"][0].update(regressions=None), "damaged"),
        (lambda index: index["models"][0].update(high=1e9), "out of range"),
        (lambda index: index["models"][1].update(counterparts=[0] * 65), "do not match"),
    ],
)
def test_a_damaged_file_is_refused(saved, tmp_path, change, cause):
    with zipfile.ZipFile(saved[1]) as old, zipfile.ZipFile(tmp_path / "bad", "w") as new:
        index = json.loads(old.read("index.json"))
        change(index)
        for name in old.namelist():
            new.writestr(name, json.dumps(index) if name == "index.json" else old.read(name))
    with pytest.raises(FormatError, match=cause):
        views.load_views(tmp_path / "bad")


def test_only_a_file_of_views_is_replaced(saved, folder):
    label = folder / "person01-01.asf"
    content = label.read_bytes()
    with pytest.raises(StorageError, match="another kind"):
        views.save_views(saved[0], label)
    with pytest.raises(FormatError, match="aamc views build"):
        views.load_views(label)
    assert label.read_bytes() == content
    views.save_views(saved[0], saved[1])
