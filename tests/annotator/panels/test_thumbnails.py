import pytest

from annotator.document import edits
from tests.annotator import events
from tests.annotator.workbench import wait_until


@pytest.fixture
def panel(person, blank_set):
    (blank_set / "f2.png").write_bytes(b"")
    return person.open(blank_set).window.label.thumbnails


def test_only_the_rows_in_view_are_decoded_and_a_bad_image_does_not_stop_them(panel):
    pictures = panel.list.thumbnails.pictures
    wait_until(lambda: 5 in pictures)
    assert pictures[2].isNull()
    assert pictures[5].pixelColor(10, 10).red() == 40
    assert max(pictures) < 12


def test_the_list_follows_the_frame_and_a_click_opens_one(person, panel):
    person.press("End")
    events.click(panel.list, panel.list.row_rect(27).center())
    assert person.document.index == 27
    assert panel.list.viewport().rect().contains(panel.list.row_rect(27))


def test_a_filter_keeps_up_with_edits_and_up_and_down_walk_it(person, panel):
    panel.filter.setCurrentText("Excluded")
    assert not panel.list.isVisible()
    person.press("Ctrl+Right", "Ctrl+Shift+X", "Ctrl+Right", "Ctrl+Shift+X")
    wait_until(lambda: panel.list.rows.tolist() == [10, 20])
    panel.list.setFocus()
    assert [person.press(key).document.index for key in ("Up", "Up", "Down")] == [10, 10, 20]


def test_the_search_looks_in_names_and_notes(person, panel):
    edits.set_marks(person.document, [4], note="Like F29, with an implant")
    panel.search.setFocus()
    events.type_text(panel, "f29")
    assert panel.list.rows.tolist() == [4, 29]
