import gc
import os
import sys
import time
import weakref

import cv2
import numpy as np
import pytest

import aamcore
import sample_sets
from aamcore.labelset import LabelSet
from aamcore.media import to_display
from aamcore.support.errors import ModelError, StorageError
from annotator import theme
from annotator.app import exception_hook
from annotator.qt import Qt, QtCore, QtGui, QtWidgets
from annotator.shell.command import Tab
from tests.aamcore.labelset.sets import make_folder, picture, truth
from tests.annotator import events
from tests.annotator.workbench import Person, wait_until

TRIANGLE = [(10, 10), (50, 10), (30, 40)]


def drop(window, *paths):
    data = QtCore.QMimeData()
    data.setUrls([QtCore.QUrl.fromLocalFile(str(path)) for path in paths])
    how = QtCore.QPoint(600, 300), Qt.CopyAction | Qt.MoveAction, data, Qt.LeftButton, Qt.ShiftModifier
    for event in QtGui.QDragEnterEvent(*how), QtGui.QDropEvent(*how):
        QtWidgets.QApplication.sendEvent(window, event)
    return event.dropAction()


def test_dropped_files_open_their_folder_and_are_never_moved(person, blank_set):
    assert drop(person.window, blank_set / "f1.png", blank_set / "f2.png") == Qt.CopyAction
    person.wait()
    assert len(person.document.frames) == 30
    assert person.window.view is Tab.LABEL


def test_a_recent_set_reopens_on_the_same_image(person, blank_set):
    person.open(blank_set).press("Ctrl+Right", "D", "Ctrl+W")
    assert person.window.view is Tab.START
    [tile] = person.window.start.recent_tiles
    events.click(tile)
    assert person.wait().document.frames.name(person.document.index) == "f11.png"


def test_a_sample_opens_as_a_copy_with_a_hint_of_what_to_press(person, own_home):
    events.click(person.window.start.sample_tiles["talking"])
    assert person.wait().document.frames.path.is_relative_to(own_home)
    assert person.hint.startswith("Press ] to propagate")


def test_what_cannot_be_opened_is_explained_and_the_open_set_stays(person, blank_set, tmp_path):
    (tmp_path / "<b>.mp4").write_text("not a video")
    person.open(blank_set).press("End").open(tmp_path / "<b>.mp4")
    assert "<b>.mp4" in person.window.banner.label.text()
    assert person.document.index == 29
    assert person.press("Esc").window.banner.isHidden()


def test_the_open_set_can_be_opened_again_but_a_second_window_only_looks(person, blank_set):
    assert person.open(blank_set).open(blank_set).document.writable
    other = Person().open(blank_set)
    banner = other.window.open_set.storage_banner
    assert "another window" in banner.label.text()
    assert not other.window.keymap["accept"].isEnabled()
    person.window.close_set()
    events.click(banner.button)
    assert other.wait().document.writable
    other.leave()


def test_enter_and_letters_in_a_note_are_only_typing(person, blank_set):
    person.open(blank_set).press("P").draw(TRIANGLE).press("Ctrl+T")
    events.type_text(person.window, "add <i>pad</i>")
    person.press("Return")
    assert person.labels.marks(0).note == "add <i>pad</i>"
    assert person.labels.label(0) is None
    assert person.press("Return").labels.label(0) is not None


def test_a_half_typed_note_stays_with_its_frame(person, blank_set):
    person.open(blank_set).press("Ctrl+T")
    events.type_text(person.window, "first")
    events.click(person.window.label.timeline.findChildren(QtWidgets.QToolButton)[3])
    person.press("Ctrl+T")
    events.type_text(person.window, "second")
    person.window.close_set()
    with LabelSet.open(blank_set) as labels:
        assert [labels.marks(frame).note for frame in range(3)] == ["first", "second", ""]


def test_a_full_disk_is_shown_until_the_edit_is_saved(person, blank_set, monkeypatch):
    def full(**options):
        raise StorageError(blank_set, "could not be written: No space left on device")

    person.open(blank_set)
    banner = person.window.open_set.storage_banner
    with monkeypatch.context() as disk:
        disk.setattr(person.label_set, "commit", full)
        person.press("Ctrl+B")
        assert "No space left" in banner.label.text()
        assert person.window.status.saving.text() == "Not saved"
    events.click(banner.button)
    assert banner.isHidden()
    assert person.labels.marks(0).half_done


@pytest.mark.qt_no_exception_capture
def test_an_exception_in_a_slot_is_shown_and_the_work_goes_on(person, blank_set, monkeypatch):
    monkeypatch.setattr("sys.excepthook", exception_hook(person.window.report_bug))
    person.open(blank_set).press("P").draw(TRIANGLE).press("V")
    QtCore.QTimer.singleShot(0, lambda: QtCore.QPoint(1.37, 0))
    wait_until(person.window.banner.isVisible)
    assert "TypeError" in person.window.banner.label.text()
    person.window.canvas.zoom_by(1.37 / person.window.canvas.viewport.zoom)
    person.look().drag(0, (2, 3)).press("Return")
    assert aamcore.read_shape(blank_set / "f0.asf").points[0] == pytest.approx((2, 3), abs=0.01)


class TestJobs:
    @pytest.fixture
    def trained(self, person, tmp_path):
        return person.open(sample_sets.copy("heart", tmp_path / "heart"))

    @pytest.fixture
    def slow(self, trained, monkeypatch):
        def train(*examples, progress, **options):
            try:
                while True:
                    progress.update(1, 4, "Learning")
                    time.sleep(0.005)
            finally:
                stopped.append(time.monotonic())

        stopped = []
        monkeypatch.setattr(aamcore, "train", train)
        trained.press("Ctrl+R")
        wait_until(trained.window.status.progress.isVisible)
        return stopped

    def test_a_slow_one_shows_progress_leaves_the_window_live_and_stops_on_esc(self, trained, slow):
        model = trained.document.model
        assert trained.window.status.activity.text() == "Learning: 1 of 4"
        assert trained.press("End").document.image is not None
        trained.press("Esc")
        wait_until(lambda: slow, timeout=1)
        assert trained.document.model is model
        assert trained.window.status.progress.isHidden()

    def test_closing_stops_one(self, trained, slow):
        asked = time.monotonic()
        assert trained.window.close()
        assert slow[0] - asked < 1

    def test_a_failing_one_is_reported_and_the_old_model_stays(self, trained, monkeypatch):
        def train(*examples, **options):
            raise ModelError("These labels lie on one line.")

        model = trained.document.model
        monkeypatch.setattr(aamcore, "train", train)
        trained.press("Ctrl+R").wait()
        assert "lie on one line" in trained.window.status.message.text()
        assert trained.document.model is model


def test_a_closed_set_leaves_neither_its_labels_nor_its_model_in_memory(person, tmp_path):
    person.open(sample_sets.copy("heart", tmp_path / "heart")).press("Alt+3").wait().press("Alt+4", "Alt+5").wait()
    remains = weakref.ref(person.labels), weakref.ref(person.document.model)
    person.press("Ctrl+W").wait()

    def gone():
        gc.collect()
        return not any(each() for each in remains)

    wait_until(gone, timeout=3)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_folder_whose_name_is_not_utf_8_opens_and_is_remembered(person, blank_set):
    odd = blank_set.rename(blank_set.with_name(os.fsdecode(b"r\xf6ntgen & [*]")))
    person.open(odd).press("Ctrl+W")
    events.click(person.window.start.recent_tiles[0])
    assert person.wait().document.frames.path == odd


def test_every_view_fits_a_small_screen_and_survives_a_change_of_theme(person, blank_set):
    person.open(blank_set)
    for number, view in enumerate(Tab, 1):
        person.press(f"Alt+{number}").wait()
        assert person.window.view is view
        assert person.window.size() == QtCore.QSize(1280, 720)
    person.window.keymap["theme_dark"].trigger()
    assert person.look().window.grab().toImage().pixelColor(640, 5).name() == theme.colours().window == "#1f2228"


@pytest.mark.parametrize("spoil", [lambda image: image * 1e35, lambda image: np.where(image < 35, -3.4e38, image)])
def test_float_images_with_huge_values_are_shown_learnt_and_fitted(person, tmp_path, spoil):
    folder = make_folder(tmp_path / "set", count=4)
    for index in range(4):
        (folder / f"{index}.png").unlink()
        cv2.imwrite(str(folder / f"{index}.tif"), spoil(picture(index).astype(float)).astype(np.float32))
    person.open(folder).press("End").wait()
    assert np.abs(person.points - truth(3).points).max() < 3
    assert np.corrcoef(to_display(person.document.image).ravel(), picture(3).ravel())[0, 1] > 0.98


def test_the_menus_are_no_longer_than_in_the_first_release(person):
    menus = [*(each.menu() for each in person.window.menuBar().actions()), person.window.context_menu]
    lengths = [sum(not entry.isSeparator() for entry in menu.actions()) for menu in menus]
    assert all(now <= then for now, then in zip(lengths, [10, 14, 18, 14, 12, 15, 7, 2, 14], strict=True)), lengths
