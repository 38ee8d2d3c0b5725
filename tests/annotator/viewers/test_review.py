from dataclasses import replace

import numpy as np
import pytest

import sample_sets
from aamcore.shapes import Landmark, editing
from annotator.document import edits
from tests.aamcore.labelset.sets import make_folder
from tests.annotator import events
from tests.annotator.viewers.looking import answer, choose, move_points, open_model_panel, small_faces, visit, words_on
from tests.annotator.workbench import wait_until


def swap(points):
    points[[2, 9]] = points[[9, 2]]


@pytest.fixture
def faces(tmp_path):
    """Frame 3 has two points swapped, frame 5 a stray point, and frame 7 is shifted."""
    folder = small_faces(tmp_path / "faces", labelled=9, unlabelled=0)
    move_points(folder, 3, swap)
    move_points(folder, 5, lambda points: np.add.at(points, 30, [45, 0]))
    move_points(folder, 7, lambda points: np.add(points, [0, 11], out=points))
    return folder


def pick(person, page, frame):
    row = [finding.index for finding in page.model.findings].index(frame)
    events.click(page.list, page.list.visualRect(page.model.index(row)).center())
    person.wait()


def files(folder):
    return {path: path.read_bytes() for path in folder.glob("*.asf")}


def test_the_job_of_auditing_a_model(person, faces):
    before = files(faces)
    error_before = person.open(faces).document.model.held_out.mean()
    panel = open_model_panel(person)
    events.click(panel.automatic, (8, panel.automatic.height() / 2))

    page = visit(person, "Review")
    assert {finding.index for finding in page.model.findings[:3]} == {3, 5, 7}
    person.press("Down", "Down", "Up").wait()
    assert page.finding is page.model.findings[1] and page.view.scene is not None
    assert files(faces) == before

    pick(person, page, 3)
    assert "swapped" in page.reason.text() and page.view.scene.tags == {2: "2 → 9", 9: "9 → 2"}
    events.click(page.adopt)
    assert person.labels.label(3).points == pytest.approx(sample_sets.truth("faces")[3].points, abs=1e-3)
    pick(person, page, 7)
    events.click(page.exclude)
    assert person.labels.marks(7).excluded

    pick(person, page, 5)
    assert page.close_up.scene.ghost == page.finding.suggestion
    person.press("Return").wait()
    assert person.window.labelling and (person.document.index, person.document.selection) == (5, (30,))
    person.drag(30, sample_sets.truth("faces")[5].points[30])

    wait_until(lambda: "2 changed, 1 removed" in panel.changes.text())
    person.press("Ctrl+R").wait()
    wait_until(lambda: f"from {error_before:.2f}%" in panel.held_out.overall.text())
    assert person.document.model.held_out.mean() < 0.8 * error_before

    assert not any(map(page.model.outcome, visit(person, "Review").model.findings[3:]))
    assert all(map(page.model.outcome, page.model.findings[:3]))
    events.click(page.again)
    person.wait()
    assert all(finding.score < 2 for finding in page.model.findings if finding.index in (3, 5))
    assert 7 not in [finding.index for finding in page.model.findings]


def test_a_decision_can_be_undone_and_a_stale_suggestion_is_not_offered(person, faces):
    page, before = visit(person.open(faces), "Review"), files(faces)
    first = page.finding
    events.click(page.approve)
    assert person.labels.instance(first.index).review.unusual and page.finding is page.model.findings[1]
    second = page.finding
    events.click(page.adopt)
    pick(person, page, second.index)
    assert not page.adopt.isEnabled() and "has changed" in page.reason.text()
    person.press("Ctrl+Z", "Ctrl+Z").wait()
    assert page.adopt.isEnabled() and not person.labels.instance(first.index).review.unusual
    wait_until(lambda: files(faces) == before)


def test_esc_stops_the_check_and_a_button_starts_it_again(person, faces):
    person.open(faces).press("Alt+4", "Esc")
    page = person.window.open_set.viewers[person.window.view].page
    assert not page.computing and "Stopped" in words_on(page)
    events.click(page.start)
    person.wait()
    assert len(page.model.findings) == 9


def test_a_patch_opens_its_point(person, faces):
    page = visit(person.open(faces), "Review", "Patches")
    events.click(page.points, page.points.visualItemRect(page.points.item(2)).center())
    page.points.setFocus()
    person.press(*["Down"] * 28).wait()
    assert page.model.patches[0].name == person.labels.frames.name(5)
    events.click(page.grid, page.grid.visualRect(page.model.index(0)).center())
    assert person.window.labelling and (person.document.index, person.document.selection) == (5, (30,))


def test_evaluation_runs_when_asked(person, tmp_path):
    page = visit(person.open(small_faces(tmp_path / "faces", labelled=4)), "Review", "Evaluation")
    assert not page.has_content
    page.groups.setText("(")
    events.click(page.start)
    assert "not a regular expression" in words_on(person.wait().window)
    page.groups.clear()
    events.click(page.start)
    person.wait()
    assert "Point to curve" in words_on(page) and len(page.cards) == 3
    events.click(page.save_table)
    answer(person, tmp_path / "table")
    assert person.labels.frames.name(3) in (tmp_path / "table.csv").read_text()

    choose(page.tests, "Model quality")
    events.click(page.start)
    person.come_back()
    assert "Compactness" in words_on(person.wait().window)
    person.press("Ctrl+R").wait()
    assert "has changed since" in page.note.text()


@pytest.mark.parametrize("test", ["Leave one out", "Convergence", "Prediction"])
def test_each_other_evaluation_plots_its_figures(person, tmp_path, test):
    page = visit(person.open(make_folder(tmp_path / "set", count=3)), "Review", "Evaluation")
    choose(page.tests, test)
    events.click(page.start)
    person.come_back()
    person.wait()
    assert page.has_content and page.cards
    if test == "Leave one out":
        events.click(page.save_table)
        answer(person, tmp_path / "table")
        searched = {line.split(",")[0] for line in (tmp_path / "table.csv").read_text().splitlines()[1:]}
        assert searched == {"0.png", "1.png", "2.png"}


def test_the_views_follow_a_change_of_scheme(person, faces):
    suspects = visit(person.open(faces), "Review")
    pick(person, suspects, 3)
    scheme = person.document.scheme
    renamed = replace(scheme, landmarks=(Landmark("<b>first</b>"), *scheme.landmarks[1:]))
    edits.set_scheme(person.document, renamed, "Rename")
    assert suspects.adopt.isEnabled()

    patches = visit(person, "Review", "Patches")
    patches.points.setCurrentRow(scheme.size - 1)
    sweep = visit(person, "Modes")
    events.click(sweep.kinds.buttons["shape"])
    person.press("Space")
    edits.change_scheme(person.document, editing.delete_points(person.document.shown.shape, scheme.spans[-1]))
    person.wait()
    assert sweep.stage.scene.shape.scheme.size == scheme.spans[-1].start
    assert visit(person, "Review").point == scheme.spans[-1].start - 1
    assert not visit(person, "Review", "Suspects").adopt.isEnabled()
