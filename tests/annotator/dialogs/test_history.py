from annotator.dialogs import HistoryDialog
from annotator.document import Document, edits
from tests.aamcore.labelset.sets import make_folder, picture
from tests.annotator import events


def test_a_label_is_put_back_as_it_was_first_found_and_that_can_be_undone(qtbot, tmp_path):
    file = make_folder(tmp_path) / "0.asf"
    first = file.read_bytes()
    document = Document.open(tmp_path)
    document.show_image(0, picture(0))
    assert not HistoryDialog(document).restore.isEnabled()
    edits.move_points(document, {0: (1, 1)}, "Move <b>point")
    edits.move_points(document, {1: (2, 2)}, "Move <b>point")
    assert document.save()
    latest = file.read_bytes()

    dialog = HistoryDialog(document)
    dialog.open()
    qtbot.waitExposed(dialog)
    assert dialog.list.item(0).text().startswith("Before “Move <b>point”")
    events.key(dialog.list, "Down")
    assert dialog.list.currentItem().text().startswith("As it was first found")
    assert "Points that differ: 2" in dialog.difference.text()
    assert not dialog.grab().isNull()
    events.click(dialog.restore)
    assert document.save() and file.read_bytes() == first
    document.undo()
    assert document.save() and file.read_bytes() == latest
    document.close()
