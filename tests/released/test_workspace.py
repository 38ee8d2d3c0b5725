"""A set that release 0.1 left, with a journal that it had not finished, opens whole."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from aamcore.formats import parse_asf, read_shape
from aamcore.labelset import BASE_MODEL, MODEL_SETTINGS, Edit, LabelSet, Marks, Proposal, export_labels
from aamcore.shapes import Scheme
from annotator.workflows.base_model import BaseModel
from tests.aamcore.labelset.sets import files_in

RELEASE = Path(__file__).parent / "0.1"
STORED = json.loads((RELEASE / "workspace.json").read_text(encoding="utf-8"))


@pytest.fixture
def folder(tmp_path):
    shutil.unpack_archive(RELEASE / "workspace.zip", tmp_path / "study" / "set")
    return tmp_path / "study" / "set"


def same(shape, stored):
    if shape is None or stored is None:
        return shape is stored
    return shape.states.tolist() == stored["states"] and np.allclose(
        np.nan_to_num(shape.points, nan=-1), stored["points"], atol=1e-5
    )


def assert_decisions_are_whole(labels):
    assert labels.scheme == Scheme.from_json(STORED["scheme"])
    for index, stored in enumerate(STORED["frames"]):
        frame, marks = labels.frame(index), stored["marks"]
        assert same(labels.label(index), stored["label"])
        assert frame.marks == Marks(marks["note"], marks["excluded"], marks["half_done"])
        assert labels.instance(index).review.unusual == marks["unusual"]
        assert frame.attributes.get("person", "") == marks["person"]
        assert frame.attributes.get("angle") == (None if marks["angle"] is None else str(marks["angle"]))
    assert (labels.frame(3).scale, labels.frame(3).attributes) == ((0.02, 0.02), {"tps_id": "specimen 3"})
    assert [(example.name, example.group) for example in labels.examples()] == [("0.png", "Zoë"), ("3.png", "")]
    assert labels.snapshot.project.settings[MODEL_SETTINGS]["detail"] == 48
    assert labels.snapshot.project.settings[BASE_MODEL]["name"] == "faces.amf"
    assert BaseModel.of(labels).model(labels.snapshot).scheme == labels.scheme


def assert_whole(labels):
    assert_decisions_are_whole(labels)
    assert (labels.recall("frame"), labels.notices) == ("2.png", [])
    for index, stored in enumerate(STORED["frames"]):
        instance = labels.instance(index)
        assert same(instance.draft, stored["draft"])
        assert same(instance.proposal and instance.proposal.shape, stored["proposal"])
        assert (instance.proposal and instance.proposal.shape.confidence) == stored["confidence"]
        assert {str(point): list(at) for point, at in instance.pins.items()} == stored["pins"]
        assert asdict(instance.review).items() <= stored["marks"].items()
        assert [version.cause for version in labels.versions(index) if version.cause != "Upgrade"] == stored["versions"]


@pytest.mark.parametrize("read_only", [True, False])
def test_looking_shows_everything_and_changes_nothing(folder, read_only):
    before = files_in(folder)
    with LabelSet.open(folder, read_only) as labels:
        assert_whole(labels)
        labels.remember("frame", "5.png")
        labels.apply(Edit(proposals={8: Proposal(labels.label(0), provisional=True)}))
    assert files_in(folder) == before


def test_the_first_edit_migrates_it_finishes_the_journal_and_keeps_the_old_workspace(folder):
    with LabelSet.open(folder) as labels:
        labels.apply(labels.apply(Edit(labels={1: None})))
        assert_whole(labels)
    assert {read_shape(path).scheme.size for path in folder.glob("*.asf")} == {7}
    with closing(sqlite3.connect(folder / ".aam" / "workspace-v1.sqlite")) as old:
        assert old.execute("PRAGMA user_version").fetchall() == [(1,)]
        assert old.execute("SELECT count(*) FROM journal").fetchall() == [(5,)]
    with LabelSet.open(folder) as labels:
        assert_whole(labels)
    shutil.rmtree(folder / ".aam")
    with LabelSet.open(folder) as labels:
        assert_decisions_are_whole(labels)


def test_an_earlier_version_comes_back_with_todays_points(folder):
    with LabelSet.open(folder, read_only=True) as labels:
        first = parse_asf(labels.versions(0)[-1].content, "").shape((48, 40))
    assert np.allclose(np.delete(first.points, 1, axis=0), [[8, 6], [30, 8], [18, 24], [34, 27], [20, 30], [6, 28]])


def test_a_kill_at_any_step_of_the_migration_loses_nothing(folder, tmp_path, monkeypatch):
    copies = []

    def copying_first(call):
        def wrapped(*arguments, **options):
            copies.append(shutil.copytree(folder, tmp_path / f"crash {len(copies)}"))
            return call(*arguments, **options)

        return wrapped

    with LabelSet.open(folder) as labels, monkeypatch.context() as patch:
        for owner, name in (Path, "replace"), (Path, "unlink"), (os, "fsync"):
            patch.setattr(owner, name, copying_first(getattr(owner, name)))
        labels.apply(Edit(settings={"first": "edit"}))
    assert len(copies) > 20
    for copy in copies:
        with LabelSet.open(copy) as labels:
            assert_whole(labels)
            labels.apply(Edit(settings={"second": "edit"}))
        shutil.rmtree(copy / ".aam")
        with LabelSet.open(copy, read_only=True) as labels:
            assert_decisions_are_whole(labels)


def test_the_parent_folder_knows_what_was_decided_in_an_old_subfolder(folder, tmp_path):
    for path in folder.glob("*.asf"):  # as release 0.1 would have finished them
        with LabelSet.open(folder, read_only=True) as labels:
            path.write_bytes(labels.snapshot.files.by_name[path.name].content)
    with LabelSet.open(folder.parent) as study:
        assert study.scheme.point_name(0) == "nose"
        assert [example.name for example in study.examples()] == ["set/0.png", "set/3.png"]
        assert "marked as excluded" in export_labels(study, tmp_path / "out", "csv").left_out
        study.apply(Edit(marks={1: Marks()}))
    for path in folder.parent, folder:
        with LabelSet.open(path, read_only=True) as labels:
            assert (labels.marks(1), labels.marks(2).half_done) == (Marks(), True)
