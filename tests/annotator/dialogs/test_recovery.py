import pytest

from aamcore.labelset import LabelSet
from annotator.dialogs import choose_label_folder, confirm_close
from annotator.document import Document, edits
from annotator.qt import QtCore, QtWidgets
from tests.aamcore.labelset.sets import forbid_writing, make_folder, no_room
from tests.annotator import events


@pytest.fixture
def window(qtbot):
    widget = QtWidgets.QWidget()
    qtbot.addWidget(widget)
    return widget


@pytest.mark.parametrize(("answer", "closes"), [("Keep it open", False), ("Close anyway", True)])
def test_closing_asks_only_while_edits_are_unsaved(window, tmp_path, answer, closes):
    def press_answer():
        box = QtWidgets.QApplication.activeModalWidget()
        events.click(next(button for button in box.buttons() if button.text() == answer))

    document = Document.open(make_folder(tmp_path))
    with no_room():
        edits.set_marks(document, note="unsaved")
        QtCore.QTimer.singleShot(0, press_answer)
        assert confirm_close(window, document) == closes
    assert confirm_close(window, document)
    document.close()


def test_an_unwritable_set_gets_another_place_for_its_labels(window, tmp_path, monkeypatch, qtbot):
    folder, elsewhere, reopened = make_folder(tmp_path / "set"), tmp_path / "elsewhere", []
    elsewhere.mkdir()
    forbid_writing(monkeypatch, folder)
    document = Document.open(folder)
    choose_label_folder(window, document, lambda: reopened.append(True))
    dialog = window.findChild(QtWidgets.QFileDialog)
    dialog.selectFile(str(elsewhere))
    dialog.accept()
    document.close()
    with LabelSet.open(folder) as labels:
        assert (reopened, labels.writable, labels.label_path(0)) == ([True], True, elsewhere / "0.asf")
