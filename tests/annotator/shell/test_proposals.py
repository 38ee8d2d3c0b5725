"""What the finder gives someone at the window: doubts, absent points, several objects, and the order of the images."""

import threading
from dataclasses import replace

import numpy as np
import pytest

import aamcore
from aamcore import backbone
from aamcore.formats import write_shape
from aamcore.labelset import Edit, Flag, Status
from aamcore.media import write_image
from aamcore.shapes import PointState, editing
from annotator.canvas.doubts import DOUBT_COLOUR
from annotator.document import edits
from annotator.panels import ReferenceInset
from annotator.qt import QtGui
from annotator.workflows import labelling_order, training, weights
from tests.aamcore.labelset.sets import SIZE, files_in, make_folder, picture, shifted, truth
from tests.annotator import events
from tests.annotator.workbench import wait_until


@pytest.fixture
def folder(tmp_path):
    return make_folder(tmp_path / "set")


def judge(monkeypatch, scores=None, absent=()):
    """Fits keep their points, and are judged so."""
    fit = aamcore.fit

    def judged(*arguments, **options):
        found = fit(*arguments, **options)
        visible = ~np.isin(np.arange(9), absent)
        return replace(found, scores=found.scores if scores is None else np.array(scores), visible=visible)

    monkeypatch.setattr(aamcore, "fit", judged)


def is_bracketed(person, point):
    x, y = person.on_canvas(person.points[point]).astype(int)
    screen, colour = person.window.canvas.grab().toImage(), QtGui.QColor(DOUBT_COLOUR)
    return any(screen.pixelColor(x + dx, y + dy) == colour for dx in range(6, 10) for dy in range(3, 10))


def test_w_goes_through_the_doubtful_points_worst_first_and_a_drag_settles_one(person, folder, monkeypatch):
    judge(monkeypatch, [0.9, 0.4, 0.9, 0.1, 0.9, 0.9, 0.3, 0.9, 0.9])
    person.open(folder).go_to(4)
    assert [point for point in range(9) if is_bracketed(person, point)] == [1, 3, 6]
    assert "W goes through the doubts" in person.hint
    assert [person.press("W").document.selection for _ in range(4)] == [(3,), (6,), (1,), (3,)]
    person.drag(3, person.points[3] + 2)
    assert not is_bracketed(person, 3)
    assert person.press("W").document.selection == (6,)


def test_an_absent_point_is_proposed_as_missing_and_one_key_brings_it_back(person, folder, monkeypatch):
    judge(monkeypatch, absent=[7])
    person.open(folder).press("End").wait()
    assert person.document.shown.shape.states[7] == PointState.MISSING
    assert "Shift+Q brings back 1 absent point" in person.hint
    person.press("F").wait()
    assert not person.document.shown.pins and person.document.shown.shape.states[7] == PointState.MISSING
    person.press("Shift+Q")
    assert np.linalg.norm(person.points[7] - truth(5).points[7]) < 2
    person.drag(0, person.points[0] + 1)  # the refit judges it absent again
    assert person.document.shown.shape.placed.all() and person.document.shown.shape.scores is not None
    person.press("Shift+H", "Return")
    assert np.flatnonzero(~person.labels.label(5).present).tolist() == [0]


def test_f_moves_only_the_estimated_points_or_the_selected_ones(person, folder):
    document = person.open(folder).document
    person.window.workflows.training.set_automatic(False)
    label = shifted(truth(0), 2).with_state([6, 7], PointState.ESTIMATED)
    document.apply(Edit(labels={0: label}), "Set up")

    def moved(key):
        before = person.wait().points
        after = person.press(key).wait().points
        person.press("Ctrl+Z")
        return np.flatnonzero((before != after).any(axis=1)).tolist()

    document.select([2])
    assert (moved("F"), moved("Shift+F")) == ([6, 7], [2])
    document.select([2, 3])
    assert moved("F") == [2, 3]
    person.press("End").wait().press("Esc").drag(3, truth(5).points[3] + 2)
    document.select([2, 3])
    assert moved("F") == [2]


def test_what_an_older_model_proposed_is_marked_and_is_renewed_on_sight(person, tmp_path):
    person.open(make_folder(tmp_path / "set", count=8, labelled=[0])).press("Ctrl+P").wait()
    old = {index: person.labels.proposal(index).shape for index in range(1, 8)}
    person.press("End").wait().drag(0, truth(7).points[0] + 1)
    assert not np.any(person.labels.flags & Flag.STALE)
    person.press("Home", "Right").wait().correct(truth(1).points, 2).press("Return").wait()
    assert np.flatnonzero(person.labels.flags & Flag.STALE).tolist() == [4, 5, 6]
    assert person.labels.proposal(2).shape != old[2] and person.labels.proposal(4).shape == old[4]
    person.press("Right").wait()
    assert person.labels.proposal(4).shape != old[4] and not person.labels.flags[4] & Flag.STALE


@pytest.fixture
def crowd(tmp_path):
    """Images with objects in some of three places. The first three have two each, and are labelled."""
    folder, width = tmp_path / "crowd", SIZE[0]
    folder.mkdir()
    for index, places in enumerate([(0, 2), (0, 2), (0, 2), (0, 2), (0, 1, 2), (2,)]):
        ground = np.random.default_rng(index).integers(30, 50, SIZE[::-1], np.uint8)
        write_image(folder / f"{index}.png", np.hstack([picture(index) if at in places else ground for at in range(3)]))
        for track, at in (("", 0), (".right", 2)) if index < 3 else ():
            label = shifted(truth(index), np.array([at * width, 0]))
            write_shape(folder / f"{index}{track}.asf", label, f"{index}.png", (3 * width, SIZE[1]), durable=False)
    return folder


def places(person):
    return {each.track: int(each.shape.points[:, 0].mean() // SIZE[0]) for each in person.document.instances}


def test_each_object_is_proposed_once_and_b_adds_tracks_for_the_others(person, crowd):
    person.open(crowd).press("Right", "Right", "Right").wait()
    assert places(person) == {"": 0, "right": 2}
    person.press("Tab", "Shift+Del").wait().press("Ctrl+R").wait()
    assert places(person) == {"": 0}
    person.press("F").wait()
    assert places(person) == {"": 0, "right": 2}
    person.press("Ctrl+Return").wait()
    assert len(set(places(person).values())) == 2 and "B adds 1 more object" in person.hint
    person.press("B").wait()
    assert sorted(places(person).values()) == [0, 1, 2]
    person.press("Ctrl+Z").wait()
    assert len(person.document.snapshot.tracks) == 2
    person.press("Right").wait()
    assert places(person) == {"right": 2}


def test_enter_can_go_to_the_image_that_teaches_most_and_finds_its_proposal_ready(person, tmp_path, monkeypatch):
    monkeypatch.setattr(labelling_order, "_OFFER_WITH", 4)
    folder, fit = make_folder(tmp_path / "set", count=9), aamcore.fit

    def doubting_the_seventh(model, image, *arguments, **options):
        scores = np.full(9, 0.2 if np.array_equal(image, picture(7)) else 0.9)
        return replace(fit(model, image, *arguments, **options), scores=scores)

    monkeypatch.setattr(aamcore, "fit", doubting_the_seventh)
    offer = person.open(folder).window.open_set.offer_banner
    person.press("Right", "Right", "Right").wait().press("Return").wait()
    assert person.document.index == 4 and offer.isVisible()
    events.click(offer.button)
    person.wait()
    events.key(person.window, "Return")
    assert (person.document.index, person.document.shown.status) == (7, Status.PROPOSED)
    for _ in range(3):
        person.wait().press("Return")
    person.wait().press("Return")
    assert person.labels.labelled == list(range(9)) and not offer.isVisible()


def test_labelling_goes_on_while_the_weights_download_and_esc_stops_that(person, folder, monkeypatch):
    downloads = []

    def slow_hub(wanted, progress):
        downloads.append(wanted)
        while True:
            progress.update(12 * 10**6, 88 * 10**6, "Downloading")
            threading.Event().wait(0.01)

    monkeypatch.setattr(training, "features_at_hand", lambda wanted: None)
    monkeypatch.setattr(backbone, "available_backbone", slow_hub)
    person.window.open(folder)
    wait_until(lambda: person.window.status.activity.text().startswith("Downloading (MB): 12 of 88"))
    person.press("End")
    wait_until(lambda: person.document.shown)
    person.press("Esc").wait().press("Return").wait()
    assert downloads == ["full"] and person.document.model.label_count == 4


def test_a_folder_without_the_weights_is_refused_and_a_fall_back_is_told_once(person, folder, tmp_path, monkeypatch):
    for name, empty in ("_failed", set()), ("_loaded", {}), ("_notices", []):
        monkeypatch.setattr(f"aamcore.backbone.choice.{name}", empty)
    monkeypatch.setenv("AAM_WEIGHTS", str(tmp_path / "unplugged"))
    banner = person.open(folder).window.banner
    assert "built-in features" in banner.label.text()
    person.press("Esc", "End").wait().press("Return").wait()
    assert banner.isHidden() and person.document.model.label_count == 4
    person.window.workflows.weights.use_folder(folder)
    assert "holds no intact copy" in person.wait().window.banner.label.text() and not weights.FOLDER.get()


def test_a_loaded_model_proposes_and_its_blends_serve_as_reference(person, folder, tmp_path):
    person.open(folder).window.workflows.training.save(tmp_path / "blob.amf")
    other = make_folder(tmp_path / "other", labelled=[])
    person.wait().open(other).window.workflows.training.load(tmp_path / "blob.amf")
    inset = person.wait().window.findChild(ReferenceInset)
    assert np.abs(person.points - truth(0).points).max() < 3 and not files_in(other, "*.asf")
    first = inset.exemplar
    events.click(inset._buttons[1])
    assert first.synthetic and inset.exemplar is not first
    person.press("Return").wait()
    assert inset._candidates()[0].name == "0.png"
    person.press("Home").wait()
    edits.change_scheme(person.document, editing.insert_points(person.document.shown.shape, 1, 3, [[82, 60]]))
    assert np.abs(person.wait().press("End").wait().points[:9] - truth(5).points).max() < 3
    assert person.document.model.label_count == 4
