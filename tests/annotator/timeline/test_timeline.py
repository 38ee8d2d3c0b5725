import itertools
import time

import numpy as np
import pytest

from aamcore.labelset import Edit, Proposal, Status
from aamcore.shapes import Origin, Scheme, Shape
from annotator import theme
from annotator.timeline import STATUS_GLYPHS, Curve
from annotator.timeline.lanes import LANE_HEIGHT, STATUS_TOP
from tests.annotator import events
from tests.annotator.workbench import wait_until


def dot(origin):
    return Shape(np.array([[5.0, 5.0]]), Scheme.isolated(1), origin=origin, confidence=0.5)


@pytest.fixture
def timeline(person, blank_set):
    """Frames 3 and 20 are labelled, 4 to 9 proposed, 7 lost and 12 a draft. Nothing trains."""
    person.open(blank_set).window.workflows.training.close()
    proposals = {i: Proposal(dot(Origin.LOST if i == 7 else Origin.PROPOSAL)) for i in range(4, 10)}
    labels = dict.fromkeys((3, 20), dot(Origin.LABEL))
    person.document.apply(Edit(labels=labels, proposals=proposals, drafts={12: dot(Origin.LABEL)}), "Fill")
    return person.window.label.timeline


def test_dragging_scrubs_and_the_keys_jump_between_labels(person, timeline):
    scrubber = timeline.scrubber
    events.drag(scrubber, (scrubber.x_of(2), 30), (scrubber.x_of(15), 30))
    assert person.document.index == timeline.frame_box.value() == 15
    assert [person.press(key).document.index for key in ("PgDown", "PgDown", "PgUp")] == [20, 20, 3]


def test_scrubbing_through_slow_frames_keeps_showing_some(person, timeline, monkeypatch):
    frames, scrubber, shown = person.document.frames, timeline.scrubber, []
    monkeypatch.setattr(frames, "_read", lambda index, read=frames._read: time.sleep(0.03) or read(index))
    person.document.image_changed.connect(lambda: shown.append(person.document.index))
    places = itertools.cycle(range(10, 30))
    events.press(scrubber, (scrubber.x_of(9), 30))
    wait_until(
        lambda: events.move(scrubber, (scrubber.x_of(next(places)), 30), events.LEFT) or len(shown) > 2, timeout=5
    )
    events.release(scrubber)


def test_a_range_is_accepted_without_its_lost_frames_and_cleared_without_its_labels(person, timeline):
    person.select_frames(8, 2)
    assert person.document.frame_range == range(2, 9)
    person.press("Shift+Return").wait()
    assert np.flatnonzero(person.labels.status == Status.ACCEPTED).tolist() == [4, 5, 6, 8]
    person.window.keymap["clear_range"].trigger()
    assert np.flatnonzero(person.labels.status).tolist() == [3, 9, 12, 20]
    assert person.press("Esc").document.frame_range is None


def test_i_and_o_mark_a_range(person, timeline):
    person.press("Right", "I", "Ctrl+Right", "O")
    assert person.document.frame_range == range(1, 12)


def test_playback_loops_over_the_range_and_enter_only_pauses_it(person, timeline):
    seen = []
    person.document.frame_changed.connect(seen.append)
    timeline.player.set_speed(50)
    person.select_frames(4, 6).press("Space")
    wait_until(lambda: len(seen) >= 7)
    person.press("Return")
    assert seen[:7] == [4, 5, 6, 4, 5, 6, 4]
    assert not timeline.player.playing
    assert np.count_nonzero(person.labels.status == Status.LABELLED) == 2


def test_playback_passes_an_unreadable_image_and_ends_with_the_set(person, timeline, blank_set):
    (blank_set / "f25.png").write_bytes(b"")
    timeline.player.set_speed(50)
    person.press("Ctrl+L", "Space")
    wait_until(lambda: not timeline.player.playing)
    assert person.document.index == 29


def test_each_status_has_a_shape_of_its_own(person, timeline, qtbot):
    def outline(frame):
        x, picture = round(timeline.scrubber.x_of(frame)), timeline.scrubber.grab().toImage()
        box = [(x + across, STATUS_TOP + LANE_HEIGHT // 2 + down) for across in range(-6, 6) for down in range(-6, 6)]
        return tuple(picture.pixelColor(*at).name() != theme.colours().surface for at in box)

    person.select_frames(4, 4).press("Right").select_frames(4, 5).press("Shift+Return").wait().press("Esc")
    frames = {Status(person.labels.status[frame]): frame for frame in range(2, 13)}
    assert frames.keys() == STATUS_GLYPHS.keys()
    qtbot.waitUntil(lambda: len(set(map(outline, frames.values()))) == len(frames))


def test_a_second_curve_is_drawn_and_taken_away(timeline):
    timeline.set_curve(None)
    plain = timeline.scrubber.grab().toImage()
    timeline.set_curve(Curve("Angle", np.linspace(-90, 90, 30)))
    assert timeline.scrubber.grab().toImage() != plain
    timeline.set_curve(None)
    assert timeline.scrubber.grab().toImage() == plain
