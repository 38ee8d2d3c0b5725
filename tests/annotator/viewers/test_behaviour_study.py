import numpy as np

import aamcore
import sample_sets
from annotator.qt import QtWidgets
from annotator.shell.command import Tab
from tests.aamcore.behaviour.clips import film, mouth, syllables
from tests.annotator import events
from tests.annotator.viewers.looking import answer, words_on


def open_page(person, path):
    person.open(path).press("Alt+5").wait()
    view = person.window.current_set.viewers[Tab.STUDIES]
    events.click(view.tabs, view.tabs.tabRect(list(view.pages).index("Behaviour")).center())
    return view.page


def push(page, text):
    [button] = [
        button
        for button in page.findChildren(QtWidgets.QAbstractButton)
        if text in (button.text(), button.accessibleName())
    ]
    events.click(button)


def choose(page, text):
    [entry] = [action for action in page.menu.actions() if action.text() == text]
    entry.trigger()


def step_up(person, box):
    box.setFocus()
    events.key(box, "Up")
    person.wait()


def test_stills_are_refused_and_one_click_shows_the_sample(person, tmp_path):
    page = open_page(person, sample_sets.copy("heart", tmp_path / "heart"))
    push(page, "Use this video")
    person.wait()
    assert "is not a video" in words_on(page)

    push(page, "Try the sample clip")
    person.wait()
    learnt, players = page.behaviour, (page.members, page.generated)
    assert all(player.playback.playing and player.view.scene.image.any() for player in players)
    person.press("Space")
    assert not any(player.playback.playing for player in players)

    chart, piece = page.path.chart, int(np.flatnonzero(learnt.symbols == learnt.symbols.max())[0])
    events.click(chart.view.viewport(), chart.place_of(*learnt.trajectory.places[learnt.spans[piece, 0], :2]))
    assert page.tree.currentItem().text(0) == page.group.cleanText() == str(learnt.symbols.max() + 1)
    events.click(page.tree.viewport(), page.tree.visualItemRect(page.tree.rows[1,]).center())
    members = learnt.spans[learnt.symbols == 1]
    assert page.members.playback.slider.maximum() + 1 == (np.diff(members) + 1).sum()

    before = page.motion
    step_up(person, page.seed)
    assert not np.allclose(page.motion.rows, before.rows)
    step_up(person, page.group_count)
    assert len(page.behaviour.groups) == len(learnt.groups) + 1


def test_the_open_video_is_learnt_with_another_then_saved_loaded_and_exported(person, tmp_path):
    for seed, name in enumerate("ab"):
        (tmp_path / name).mkdir()
        film(tmp_path / name / f"{name}.mp4", [mouth(each) for each in syllables(60, seed)], labelled=[0, 5, 30])
    page = open_page(person, tmp_path / "a" / "a.mp4")
    choose(page, "Learn from this video and another…")
    answer(person, tmp_path / "b" / "b.mp4")
    assert [video_model.name for video_model in page.behaviour.video_models] == ["a.mp4", "b.mp4"]
    assert all(half.any() for half in np.hsplit(page.generated.view.scene.image, 2))

    choose(page, "Save…")
    answer(person, tmp_path / "both.behaviour")
    choose(page, "Learn from this video")
    person.wait()
    assert len(page.behaviour.video_models) == 1
    choose(page, "Load…")
    answer(person, tmp_path / "a" / "a.mp4")
    assert "is not an AAM Workbench behaviour file" in words_on(page.window())
    assert page.has_content
    choose(page, "Load…")
    answer(person, tmp_path / "both.behaviour")
    push(page, "Save as a movie")
    answer(person, tmp_path / "new.mp4")
    assert len(aamcore.open_frames(tmp_path / "new-2.mp4")) == page.frames.value()
