import numpy as np

import aamcore
import sample_sets
from aamcore import media, wavelets
from aamcore.labelset import Status
from annotator.qt import QtWidgets
from annotator.shell.command import Tab
from tests.aamcore.wavelets.clips import affine_clip, sample_face
from tests.annotator import events
from tests.annotator.viewers.test_views_study import push
from tests.annotator.workbench import wait_until


def open_page(person, path):
    person.open(path).press("Alt+5").wait()
    studies = person.window.current_set.viewers[Tab.STUDIES]
    middle = studies.tabs.tabRect(list(studies.pages).index("Wavelets")).center()
    events.click(studies.tabs, (middle.x(), middle.y()))
    return studies.page


def draw_box(person, page, *corners):
    view = page.player.view
    wait_until(lambda: view.scene)
    events.drag(view, *view.view(np.array(corners, float)))
    person.wait()


def test_one_click_tracks_the_sample_and_shows_the_network_grow(person, blank_set):
    page = open_page(person, blank_set)
    push(person, page, "Try the sample clip")
    assert "250 frames tracked" in page.player.note.text()
    assert page.player.playback.playing
    person.press("Space")
    assert not page.player.playback.playing
    truth = sample_sets.truth("talking")[150].points
    assert np.linalg.norm((page.player.shapes[150].points - truth).mean(axis=0)) < 0.1 * np.ptp(truth[:, 0])
    assert not person.labels.status.any()

    growth, gaps = page.growth, []
    assert growth.caption.text().startswith("N = 16 ")
    growth.playback.slider.setFocus()
    for key in "Home", "End":
        events.key(growth.playback.slider, key)
        gaps.append(np.std(growth.reconstruction.scene.image - growth.template.scene.image.astype(float)))
    assert gaps[1] < gaps[0] / 3


def test_a_box_is_tracked_in_a_set_with_no_labels_and_a_blank_one_is_a_slip(person, tmp_path):
    image, shape = sample_face(0)
    images, truth = affine_clip(image, shape.points, frames=10)
    media.write_video(tmp_path / "clip.mp4", [np.pad(each, ((0, 0), (0, 160))) for each in images], 25)
    page = open_page(person, tmp_path / "clip.mp4")
    push(person, page, "Use this set")
    draw_box(person, page, (360, 100), (420, 160))
    assert person.window.banner.isVisible()
    assert page.has_content

    low, high = shape.points.min(axis=0), shape.points.max(axis=0)
    draw_box(person, page, high, low)
    centre = np.linalg.lstsq(np.c_[truth[0], np.ones(len(truth[0]))], truth[9])[0].T @ [*(low + high) / 2, 1]
    assert np.linalg.norm(page.player.shapes[9].points.mean(axis=0) - centre) < 2

    (tmp_path / "out").mkdir()
    events.click(page.player.saving, (8, 8))
    dialog = person.dialog(QtWidgets.QFileDialog)
    dialog.findChild(QtWidgets.QLineEdit).setText(str(tmp_path / "out"))
    dialog.accept()
    person.wait()
    saved = aamcore.read_shape(tmp_path / "out" / "clip.0009.asf")
    assert saved.origin.is_machine_output
    assert np.allclose(saved.points, page.player.shapes[9].points, atol=0.01)


def test_propagation_uses_the_wavelets_that_the_page_chose(person, tmp_path):
    page = open_page(person, sample_sets.copy("talking", tmp_path / "talking"))
    events.click(page.propagating, (8, page.propagating.height() / 2))
    page.count.setFocus()
    events.key(page.count, "Up")
    assert person.window.keymap["tracker_wavelets"].isChecked()
    assert person.window.workflows.propagation.tracker == wavelets.WaveletTracker(17)

    person.press("Alt+2", "Ctrl+P").wait()
    assert (person.labels.status > Status.EMPTY).all()
    key, carried = person.labels.label(50).points, person.labels.proposal(60).shape.points
    assert np.linalg.lstsq(np.c_[key, np.ones(len(key))], carried)[1].max() < 0.01  # an affine copy of the label
    person.window.keymap["tracker_default"].trigger()
    assert not page.propagating.isChecked()
