"""The three jobs of the manual, done on the sample sets with mouse and keys."""

import csv

import numpy as np
import pytest

import aamcore
import sample_sets
from aamcore.labelset import Flag, Key, Status
from aamcore.shapes import PointState
from annotator.qt import QtWidgets
from annotator.shell.command import Tab
from tests.annotator import events
from tests.annotator.workbench import wait_until


def error(points, truth):
    return np.linalg.norm(points - truth, axis=1).mean()


def answer(person, text=""):
    """Type into the dialog that is open, and press Enter."""
    dialog = person.dialog()
    dialog.activateWindow()
    wait_until(dialog.isActiveWindow)
    events.type_text(dialog, text)
    events.key(dialog, "Return")
    person.come_back()
    person.wait()


def export(person, format, folder):
    dialog = person.press("Ctrl+E").dialog()
    dialog.format.setCurrentIndex(dialog.format.findData(format))
    dialog.folder.line.setText(str(folder))
    events.click(dialog.go)
    person.wait()
    for still_open in person.window.findChildren(QtWidgets.QDialog):
        still_open.reject()
    person.look().come_back()
    return sorted(path for path in folder.rglob("*") if path.is_file())


def test_contours_on_16_bit_images_from_nothing(person, tmp_path):
    folder = sample_sets.copy("heart", tmp_path / "source")
    (images := tmp_path / "hearts").mkdir()
    for image in folder.glob("*.png"):
        image.rename(images / image.name)
    truth = [shape.points for shape in sample_sets.truth("heart").values()]
    window = person.open(images).window

    tone = window.canvas.display.tone
    events.drag(window.canvas, (300, 200), (380, 240), events.RIGHT)
    assert window.canvas.display.tone != tone

    # Eight clicks a ring, the first named, and then one evenly spaced point in each gap.
    for ring, name in (truth[0][:16:2], "outer"), (truth[0][16::2], "inner"):
        person.press("P").draw(ring, closed=True).press("V", "S").click(ring[0]).press("F2")
        answer(person, name)
        person.press("Shift+S")
        answer(person, "15")
    assert error(person.points, truth[0]) < 2
    person.press("Return").wait()
    assert person.document.scheme.point_name(16) == "inner"

    for frame in 1, 2, 3:
        assert person.document.index == frame
        before = error(person.points, truth[frame])
        person.correct(truth[frame], drags=3)
        assert error(person.points, truth[frame]) < max(before, 2)
        person.press("Return").wait()
        assert len(person.document.model.exemplars) == frame + 1

    person.click(person.points[5]).press("Q", "Return").wait()
    person.press("Ctrl+Shift+X", "Right").wait().press("Ctrl+B", "Right").wait()
    assert sorted(path.name for path in images.glob("*.asf")) == [f"patient0{n}.asf" for n in range(1, 6)]
    assert aamcore.read_shape(images / "patient05.asf").states[5] == PointState.OCCLUDED

    # Another landmark: the earlier labels get an estimate, and only that point is reviewed.
    person.press("Home", "Shift+P").click(truth[0][16:].mean(axis=0))
    assert "4 other labels" in person.dialog().text()
    answer(person)
    assert np.flatnonzero(person.labels.flags[:5] & Flag.ESTIMATED).tolist() == [1, 2, 3, 4]
    person.press("V", "R")
    for frame in 1, 2, 3, 4:
        assert person.wait().document.index == frame
        person.drag(32, truth[frame][16:].mean(axis=0)).press("Return")
    assert not (person.labels.flags[:5] & Flag.ESTIMATED).any()

    person.press("F5").wait()
    assert person.document.index == 4
    assert person.labels.marks(5).excluded
    assert person.labels.marks(6).half_done
    [tps] = [path for path in export(person, "tps", tmp_path / "tps") if path.suffix == ".tps"]
    assert tps.read_text().count("LM=33") == 5
    assert len([path for path in export(person, "mask", tmp_path / "masks") if path.suffix == ".png"]) >= 5


def test_a_talking_face(person, tmp_path):
    video, truth = sample_sets.copy("talking", tmp_path / "talking"), sample_sets.truth("talking")
    labels = person.open(video).labels
    keyframes = {path: path.read_bytes() for path in video.parent.glob("*.asf")}

    person.press("]")
    wait_until(lambda: np.count_nonzero(labels.status) > 20)
    done = np.count_nonzero(labels.status)
    person.press("Esc").wait()
    assert done <= np.count_nonzero(labels.status)
    person.press("Ctrl+Z").wait()
    assert np.count_nonzero(labels.status) <= len(keyframes) + 2

    person.press("]").wait()
    assert labels.status.all()
    covered = sample_sets.covered("talking")
    assert (labels.status[covered] == Status.LOST).sum() >= len(covered) - 2
    assert np.nanmedian([error(person.document.shown_at(Key(i)).shape.points, truth[i].points) for i in truth]) < 3

    # One correction redoes the frames between the neighbouring labels, and no others.
    assert person.press("N").document.index != 0
    near, far = labels.proposal(71).shape, labels.proposal(20).shape
    person.go_to(70).correct(truth[70].points, drags=2).press("Return").wait()
    assert labels.proposal(71).shape != near
    assert labels.proposal(20).shape == far
    assert all(path.read_bytes() == content for path, content in keyframes.items())

    person.press("Shift+Z", "G").select_frames(1, 30).press("Space")
    wait_until(lambda: person.document.index == 5)
    person.press("Space", "Shift+Return")
    if person.window.workflows.ranges.count_doubtful():
        next(button for button in person.dialog().buttons() if button.text() == "Accept them too").click()
        person.come_back()
    person.wait()
    assert (labels.status[1:31] == Status.ACCEPTED).all()
    [table] = [path for path in export(person, "csv", tmp_path / "table") if path.suffix == ".csv"]
    with table.open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {"frame", "time", "origin", "confidence"} <= rows[0].keys()
    assert len({row["frame"] for row in rows}) == len(keyframes) + 31


def test_auditing_a_model(person, tmp_path):
    folder = sample_sets.copy("faces", tmp_path / "faces")
    right = aamcore.read_shape(folder / "face09.asf")
    wrong = right.points.copy()
    wrong[:13] = wrong[12::-1]
    size = aamcore.read_image(folder / "face09.jpg").shape[1::-1]
    aamcore.write_shape(folder / "face09.asf", right.with_points(wrong), "face09.jpg", size)
    window = person.open(folder).window
    before = person.document.model.calibration.held_out.mean()

    person.press("Alt+3").wait()
    sweep = window.open_set.viewers[Tab.MODES].explore
    mean = sweep.stage.grab().toImage()
    person.press("Space")
    wait_until(lambda: np.abs(sweep.sigmas).max() > 0.5)
    assert person.press("Space").wait() and sweep.stage.grab().toImage() != mean

    person.press("Alt+4").wait()
    suspects = window.open_set.viewers[Tab.REVIEW].suspects
    assert suspects.finding.name == "face09.jpg"
    assert "reversed" in suspects.title.text()
    person.press("Return")
    assert (window.view, person.document.index) == (Tab.LABEL, 8)

    person.press("Alt+4").wait()
    events.click(suspects.adopt)
    person.press("Ctrl+R").wait()
    assert aamcore.read_shape(folder / "face09.asf").points == pytest.approx(right.points, abs=0.01)
    assert person.document.model.calibration.held_out.mean() < before
