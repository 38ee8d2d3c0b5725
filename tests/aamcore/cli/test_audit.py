import json
from pathlib import Path

import pytest

import sample_sets
from aamcore import LabelSet
from aamcore.cli import main
from aamcore.labelset import Edit, Review


@pytest.fixture
def hearts(tmp_path):
    """The third label has two points swapped."""
    folder = sample_sets.copy("heart", tmp_path / "heart")
    with LabelSet.open(folder) as labels:
        index = labels.labelled[2]
        points = labels.label(index).points.copy()
        points[[3, 9]] = points[[9, 3]]
        labels.apply(Edit(labels={index: labels.label(index).with_points(points)}))
        return folder, index, labels.label_path(index)


def listed(folder, capsys):
    assert main(["audit", str(folder), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_lists_the_worst_first_and_changes_nothing(hearts, capsys):
    folder, _, file = hearts
    before = contents(folder)
    worst, *rest = listed(folder, capsys)
    assert (Path(worst["file"]), worst["points"], worst["suspect"]) == (file, [3, 9], True)
    assert "swapped" in worst["reason"] and worst["score"] > max(entry["score"] for entry in rest)
    assert contents(folder) == before


def test_a_damaged_file_is_listed_and_an_approved_label_is_not(hearts, capsys):
    folder, index, file = hearts
    with LabelSet.open(folder) as labels:
        labels.apply(Edit(reviews={index: Review(unusual=True)}))
        damaged = labels.label_path(labels.labelled[0])
    damaged.write_text("12\n0 0 0.5")
    entries = listed(folder, capsys)
    assert (Path(entries[0]["file"]), entries[0]["fault"]) == (damaged, "cannot be checked")
    assert str(file) not in [entry["file"] for entry in entries]


def test_too_few_labels_is_one_line(hearts, capsys):
    for file in sorted(hearts[0].glob("*.asf"))[2:]:
        file.unlink()
    assert main(["audit", str(hearts[0])]) == 1
    assert "at least 3" in capsys.readouterr().err
