"""Labels that release 0.1 made on files whose frames it numbered otherwise."""

import numpy as np
import pytest
import tifffile

from aamcore.labelset import Edit, LabelSet, Marks, accept, change_scheme, export_labels, misnumbered
from aamcore.labelset import move_to_their_pictures as move
from aamcore.shapes import editing

# As release 0.1 wrote a label, less the comments that only explain it.
LABEL = """#    AAM Shape File  -  written: AAM Workbench 1; origin=label
2
0 \t4 \t0.{page}0000000 \t0.50000000 \t0 \t0 \t1
0 \t4 \t0.90000000 \t0.90000000 \t1 \t0 \t1
a.tif
"""


def stack(folder, shape, axes, pages, **options):
    tifffile.imwrite(folder / "a.tif", np.zeros(shape, np.uint8), imagej=True, metadata={"axes": axes}, **options)
    for page in pages:
        (folder / ("a.asf" if page is None else f"a.{page:04d}.asf")).write_text(LABEL.format(page=page or 0))
    return folder / "a.tif"


def hyperstack_of_release_01(folder):
    """Three time points of two channels, with a label on the first page of each."""
    return stack(folder, (3, 2, 50, 100), "TCYX", [0, 2, 4])


def test_they_are_named_and_held_back_until_they_are_moved_to_their_pictures(tmp_path):
    with LabelSet.open(hyperstack_of_release_01(tmp_path)) as labels:
        assert [(each.file.name, each.drawn_on) for each in misnumbered(labels)] == [
            ("a.0002.asf", 1),
            ("a.0004.asf", 2),
        ]
        assert "drawn on frame 1" in labels.snapshot.problem(2)
        assert (len(labels.examples()), export_labels(labels, tmp_path / "out", "csv").labels) == (1, 1)
        before = {path: path.read_bytes() for path in tmp_path.glob("*.asf")}
        labels.apply(labels.apply(move(labels)))
        assert {path: path.read_bytes() for path in tmp_path.glob("*.asf")} == before
        labels.apply(move(labels))
    with LabelSet.open(tmp_path / "a.tif") as labels:
        assert [shape.points[0, 0] for shape in labels.keyframes().values()] == pytest.approx([0, 20, 40])
        assert (misnumbered(labels), labels.snapshot.strays) == ([], {})


def test_a_label_is_not_moved_onto_another(tmp_path):
    with LabelSet.open(stack(tmp_path, (3, 2, 50, 100), "TCYX", [0, 1, 2])) as labels:
        assert move(labels).is_empty


def test_only_accepting_ends_the_doubt(tmp_path):
    with LabelSet.open(hyperstack_of_release_01(tmp_path)) as labels:
        labels.apply(Edit(marks={2: Marks("blurred")}))
        assert list(labels.keyframes()) == [0]
        undo = labels.apply(change_scheme(labels, editing.reverse_path(labels.label(0), 0)))
        assert (list(labels.keyframes()), "release 0.1" in labels.marks(2).note) == ([0], True)
        assert labels.label(2).points[0, 0] == pytest.approx(90)
        labels.apply(undo)
        labels.apply(accept(labels, 2, labels.label(2)))
        assert list(labels.keyframes()) == [0, 2]


@pytest.mark.parametrize(
    ("shape", "axes", "page", "options"),
    [((3, 50, 100), "TYX", None, {"truncate": True}), ((2, 50, 100), "CYX", 1, {})],
)
def test_a_picture_that_has_become_a_stack_or_the_reverse_keeps_its_label(tmp_path, shape, axes, page, options):
    with LabelSet.open(stack(tmp_path, shape, axes, [page], **options)) as labels:
        assert list(labels.keyframes()) == [0]
