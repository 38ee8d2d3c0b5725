"""Two look-alike animals, and a study of clips, step by step in the real window."""

import csv

import numpy as np
import pytest

import aamcore
import sample_sets
from aamcore.labelset import Edit, Flag, Key, Status
from aamcore.media import write_video
from annotator.qt import QtWidgets
from annotator.workflows.doubts import doubtful
from tests.aamcore.tracking.puppet import performance
from tests.annotator import events
from tests.annotator.workbench import wait_until

FIRST = 22
"""The sample's frame at which the clip begins: a little before the first crossing, which is on frame 28."""
TRUTH = {track: list(sample_sets.truth("beetles", track).values())[FIRST:] for track in ("", "second")}


def miss(person, frame, track, whose=None):
    points = person.document.snapshot.instance(Key(frame, track)).shape.points
    return np.nanmean(np.linalg.norm(points - TRUTH[track if whose is None else whose][frame].points, axis=1))


@pytest.fixture
def beetles(tmp_path):
    with aamcore.open_frames(sample_sets.folder("beetles") / "beetles.mp4") as frames:
        write_video(tmp_path / "two.mp4", (image for _, image in frames.stream(range(FIRST, FIRST + 48))), 25)
    with aamcore.LabelSet.open(tmp_path / "two.mp4") as labels:
        labels.apply(Edit(labels={(0, track): shapes[0] for track, shapes in TRUTH.items()}))
    return tmp_path / "two.mp4"


def test_two_look_alike_animals(person, beetles, tmp_path):
    person.open(beetles).press("Ctrl+P").wait()
    document = person.document
    assert max(miss(person, 45, track) for track in TRUTH) < 2.5

    person.press("N")
    assert person.labels.flags[document.index] & Flag.IDENTITY_IN_DOUBT
    assert 22 < document.index < 46
    assert "changed places" in person.hint or document.shown.status is Status.LOST
    worst, second = document.index, person.press("Right", "N").document.index
    assert second != worst == person.press("Shift+N").document.index
    person.window.workflows.frame_suggestions.start_over()
    assert person.go_to(second).press("N").document.index == worst

    person.go_to(40).press("Shift+X").wait()
    assert miss(person, 45, "", whose="second") < 2.5
    person.press("Ctrl+Z").wait()

    # One point of one frame is dragged. The frames beside it follow, and one undo takes all that back.
    person.go_to(8)
    track, before = document.key.track, document.snapshot
    wanted = person.points[2] + [0, 7]
    believed, points = document.shown.shape.scores >= 0.5, person.points
    person.drag(2, wanted)
    believed[2] = False
    assert believed.sum() > 3 and np.allclose(person.points[believed], points[believed], atol=0.01)
    beside = [each.proposal(Key(9, track)).shape.points[2] for each in (before, document.snapshot)]
    assert beside[1][1] - beside[0][1] > 3
    assert not np.any(person.labels.flags & Flag.STALE)
    person.press("Ctrl+Z").wait()
    assert document.snapshot.proposal(Key(9, track)).shape == before.proposal(Key(9, track)).shape

    doubts = doubtful(document.snapshot)[document.key.track][1:]
    assert doubts[27]
    assert doubts.mean() < 0.8
    person.select_frames(1, 47).press("Shift+Return")
    box = person.dialog(QtWidgets.QMessageBox)
    assert f"{person.window.workflows.ranges.count_doubtful()} are doubtful" in box.text()
    box.defaultButton().click()
    person.come_back()
    person.wait()
    assert np.array_equal(person.labels.status[1:] == Status.ACCEPTED, ~doubts)

    aamcore.export_labels(document.snapshot, tmp_path / "out", "csv", proposals=True)
    with (tmp_path / "out" / "landmarks.csv").open(newline="") as file:
        scores = {row["score"] for row in csv.DictReader(file) if row["frame"] == "5"}
    assert len(scores) > 5


def test_a_study_of_clips(person, tmp_path):
    frames, truth = performance(30)
    starts = {"a": 0, "b": 16, "c": 4}
    for name, start in starts.items():
        write_video(tmp_path / f"{name}.mp4", frames[start : start + 10], 25)
    with aamcore.LabelSet.open(tmp_path) as labels:
        labels.apply(Edit(labels={0: truth[0], 8: truth[8]}))
    person.open(tmp_path)
    label, document = person.window.label, person.document
    scrubber, clips = label.timeline.scrubber, label.clips
    assert [clips.item(row).text() for row in range(clips.count())] == ["a.mp4", "b.mp4", "c.mp4"]
    assert scrubber.scale.frames == slice(0, 10)

    person.press("J")
    assert (document.index, scrubber.scale.frames, label.timeline.frame_box.value()) == (10, slice(10, 20), 0)
    events.click(scrubber, (scrubber.width() - 1, 30))
    assert document.index == 19
    assert person.go_to(3).document.index == 13
    events.click(clips.viewport(), (20, clips.visualItemRect(clips.item(2)).center().y()))
    assert document.index == 20

    person.press("Ctrl+P").wait()
    misses = [
        np.abs(document.snapshot.instance(10 * place + at).shape.points - truth[start + at].points).mean()
        for place, start in enumerate(starts.values())
        for at in range(10)
    ]
    assert np.max(misses) < 1.5
    assert [(each.labelled, each.tracked) for each in person.window.workflows.clips.progress()] == [
        (2, 10),
        (0, 10),
        (0, 10),
    ]

    # The scale of one clip leaves the others plotted, in pixels, and Ctrl+E has them all in one table.
    document.select([0, 2])
    person.press("Ctrl+M").answer("gap").press("Shift+L").click((10, 10), (60, 10)).answer("5")
    assert all(
        np.isfinite(person.press(key).window.label.measurement_plot.place_of(document.index).y())
        for key in ("Home", "Shift+J")
    )
    dialog = person.press("Ctrl+E").dialog()
    events.click(dialog.proposals, (8, 8))
    events.key(dialog, "Return")
    with person.wait() and (dialog.folder.path / "measurements.csv").open(encoding="utf-8-sig") as file:
        assert [row["unit"] for row in csv.DictReader(file)] == ["px"] * 20 + ["mm"] * 10


def test_propagation_learns_from_the_labels_of_another_folder(person, tmp_path):
    frames, truth = performance(24)
    for name, part in ("earlier", frames[:12]), ("new", frames[12:]):
        (tmp_path / name).mkdir()
        write_video(tmp_path / name / "clip.mp4", part, 25)
    with aamcore.LabelSet.open(tmp_path / "earlier") as labels:
        labels.apply(Edit(labels={0: truth[0], 8: truth[8]}))
    command = person.open(tmp_path / "new").window.keymap["learn_from"]
    command.trigger()
    assert "has no labels" in person.choose_file(tmp_path / "new").window.banner.label.text()
    assert not command.isChecked()
    command.trigger()
    person.choose_file(tmp_path / "earlier").press("Ctrl+P").wait()
    found = [person.document.snapshot.instance(at).shape.points for at in range(12)]
    assert command.isChecked() and np.abs(found - np.array([each.points for each in truth[12:]])).mean() < 1.5
    command.trigger()
    assert not person.document.snapshot.project.settings.get("learn_from")


def test_a_deeplabcut_projects_labels_and_videos_are_offered_and_the_labels_teach_the_tracker(person, tmp_path):
    frames, truth = performance(20)
    write_video(tmp_path / "earlier.mp4", frames[:10], 25)
    with aamcore.LabelSet.open(tmp_path / "earlier.mp4") as labels:
        labels.apply(Edit(labels={0: truth[0], 8: truth[8]}))
        aamcore.export_labels(labels, tmp_path / "project", "dlc")
    (tmp_path / "project" / "videos").mkdir(exist_ok=True)
    write_video(tmp_path / "project" / "videos" / "new.mp4", frames[10:], 25)
    banner = person.open(tmp_path / "project").window.open_set.offer_banner
    events.click(banner.button)
    wait_until(person.dialog().go.isEnabled)
    assert person.answer("") and "1 video" in banner.label.text()
    events.click(banner.button)
    assert person.wait().press("Ctrl+P").wait().document.title == "new.mp4"
    found = [person.document.snapshot.instance(at).shape.points for at in range(10)]
    assert np.abs(found - np.array([each.points for each in truth[10:]])).mean() < 1.5
