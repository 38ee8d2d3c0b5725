import numpy as np
import pytest

from aamcore.formats import read_annotations
from aamcore.labelset import Edit, Proposal, export_labels
from aamcore.shapes import Landmark, LandmarkPath, Scheme, Shape
from annotator.dialogs.exporting import ExportDialog
from annotator.dialogs.importing import ImportDialog
from annotator.document import Document
from annotator.qt import QtWidgets
from tests.aamcore.formats.shapes import SHAPE
from tests.aamcore.labelset.test_renumbered import hyperstack_of_release_01
from tests.aamcore.media.makers import save
from tests.annotator import events


@pytest.fixture
def document(tmp_path):
    for name in "abc":
        save(tmp_path / "set" / f"{name}.png")
    document = Document.open(tmp_path / "set")
    yield document
    document.close()


@pytest.fixture
def open_dialog(qtbot, document, jobs):
    window = QtWidgets.QWidget()
    qtbot.addWidget(window)

    def open_dialog(kind):
        dialog = kind(window, document, jobs)
        dialog.open()
        dialog.activateWindow()
        qtbot.waitUntil(dialog.isActiveWindow)
        return dialog

    return open_dialog


def importing(qtbot, open_dialog, path, expected):
    dialog = open_dialog(ImportDialog)
    events.type_text(dialog, str(path))
    qtbot.waitUntil(lambda: expected in dialog.report.toPlainText())
    return dialog


def tick(box):
    events.click(box, (8, box.height() // 2))


def test_an_import_is_previewed_and_is_one_undo_step(qtbot, open_dialog, document, tmp_path):
    (tmp_path / "in.csv").write_text("image,x,y\nb.png,1,2\nc.png,3,4\n<b>gone.png,5,6\n")
    dialog = importing(qtbot, open_dialog, tmp_path / "in.csv", "2 labels to import")
    assert "<b>gone.png" in dialog.report.toPlainText()
    assert document.labels.labelled == []
    events.key(dialog, "Return")
    assert document.save()
    assert (document.labels.labelled, document.index, (tmp_path / "set" / "c.asf").exists()) == ([1, 2], 1, True)
    document.undo()
    assert document.labels.labelled == []


def test_replacing_and_choosing_an_object_take_a_decision(qtbot, open_dialog, document, tmp_path):
    (tmp_path / "in.csv").write_text("image,object,x,y\na,tom,1,1\na,jerry,9,9\n")
    document.apply(Edit(labels={0: SHAPE}), "Label")
    dialog = importing(qtbot, open_dialog, tmp_path / "in.csv", "2 labels on 2 tracks")
    dialog.object.setFocus()
    events.key(dialog, "End")
    qtbot.waitUntil(lambda: "nothing to import" in dialog.report.toPlainText())
    tick(dialog.overwrite)
    qtbot.waitUntil(dialog.go.isEnabled)
    events.click(dialog.go)
    np.testing.assert_allclose(document.labels.label(0).points, [[9, 9]], atol=1e-4)


def test_names_that_do_not_match_are_paired_in_the_preview(qtbot, open_dialog, document, tmp_path):
    scheme = Scheme((LandmarkPath(1),) * 2, (Landmark("nose"), Landmark("tail")))
    document.apply(Edit(labels={0: Shape([[1, 1], [9, 9]], scheme)}), "Label")
    (tmp_path / "in.csv").write_text("image,point,x,y\nupload7.png,rump,30,30\nupload7.png,snout,20,20\n")
    dialog = importing(qtbot, open_dialog, tmp_path / "in.csv", "no image of that name")
    table = dialog.names.table

    def choose(row, *keys):
        events.click(table, table.visualItemRect(table.topLevelItem(row)).center())
        events.key(dialog, *keys)

    choose(0, "End")
    qtbot.waitUntil(lambda: "other names" in dialog.report.toPlainText())
    choose(1, "End")
    events.click(dialog.names.in_order)
    assert dialog.names.renames == {"upload7.png": "c.png", "rump": "tail", "snout": "nose"}
    qtbot.waitUntil(dialog.go.isEnabled)
    events.click(dialog.go)
    np.testing.assert_allclose(document.labels.label(2).points, [[20, 20], [30, 30]], atol=1e-4)


def test_the_unit_of_a_tps_scale_is_asked_for(qtbot, open_dialog, document, tmp_path):
    (tmp_path / "in.tps").write_text("LM=1\n10 20\nIMAGE=b.png\nSCALE=0.02\n")
    dialog = importing(qtbot, open_dialog, tmp_path / "in.tps", "1 label")
    assert [box.isVisible() for box in (dialog.scale_unit, dialog.first_frame, dialog.object)] == [True, False, False]
    dialog.scale_unit.setFocus()
    events.key(dialog, "Down")
    qtbot.waitUntil(dialog.go.isEnabled)
    events.click(dialog.go)
    assert document.snapshot.scale(1) == (0.2, 0.2)


def test_opening_a_deeplabcut_project_offers_its_labels(qtbot, person, document, tmp_path):
    document.apply(Edit(labels={(0, "tom"): SHAPE, (1, "jerry"): SHAPE}), "Label")
    export_labels(document.snapshot, tmp_path / "project", "dlc")
    person.open(tmp_path / "project")
    banner = person.window.current_set.offer_banner
    qtbot.waitUntil(lambda: "DeepLabCut" in banner.label.text())
    events.click(banner.button)
    dialog = person.window.findChild(ImportDialog)
    qtbot.waitUntil(dialog.go.isEnabled)
    events.click(dialog.go)
    assert ([track.name for track in person.label_set.tracks], banner.isVisible()) == (["tom", "jerry"], False)
    assert person.document.snapshot.label_count == 2


def test_labels_of_release_01_are_offered_their_own_pictures(qtbot, person, tmp_path):
    person.open(hyperstack_of_release_01(tmp_path))
    banner = person.window.current_set.offer_banner
    qtbot.waitUntil(lambda: "Release 0.1" in banner.label.text())
    events.click(banner.button)
    qtbot.waitUntil(lambda: person.document.snapshot.keyframe_keys == [(0, ""), (1, ""), (2, "")])


def test_a_file_that_cannot_be_imported_says_why(qtbot, open_dialog, tmp_path):
    (tmp_path / "in.tps").write_text("LM3=1\n1 2 3\n")
    assert not importing(qtbot, open_dialog, tmp_path / "in.tps", "line 1: holds 3-D").go.isEnabled()


@pytest.mark.parametrize("proposals", [False, True])
def test_enter_exports_beside_the_set(qtbot, open_dialog, document, tmp_path, proposals):
    document.apply(Edit(labels={0: SHAPE}, proposals={1: Proposal(SHAPE)}), "Label")
    dialog = open_dialog(ExportDialog)
    if proposals:
        tick(dialog.proposals)
    with qtbot.waitSignal(dialog.accepted):
        events.key(dialog, "Return")
    assert [found.image for found in read_annotations(tmp_path / "set-csv").found] == ["a.png", "b.png"][
        : 1 + proposals
    ]


def test_a_refused_export_stays_open_with_its_cause(qtbot, open_dialog, document, tmp_path):
    document.apply(Edit(labels={0: SHAPE}), "Label")
    dialog = open_dialog(ExportDialog)
    dialog.format.setCurrentIndex(dialog.format.findData("mask"))
    assert dialog.folder.path == tmp_path / "set-mask"
    dialog.folder.line.setText(str(tmp_path / "set"))
    events.click(dialog.go)
    qtbot.waitUntil(lambda: "own folder" in dialog.report.text())
    assert dialog.isVisible()
    assert dialog.go.isEnabled()
