import pytest

import sample_sets
from aamcore.fitting import ClassicSearch
from tests.annotator import events
from tests.annotator.viewers.looking import answer, choose, open_model_panel, small_faces, words_on
from tests.annotator.workbench import wait_until


@pytest.fixture
def panel(person, tmp_path):
    return open_model_panel(person.open(small_faces(tmp_path / "faces", labelled=3)))


def says(panel, words):
    wait_until(lambda: words in words_on(panel), timeout=20)


def test_with_no_labels_it_says_what_to_do(person, blank_set):
    panel = open_model_panel(person.open(blank_set))
    says(panel, "Label one image")
    assert not panel.retrain.isEnabled() and not panel.save.isEnabled() and panel.load.isEnabled()


def test_it_lists_what_is_new_then_retrains_and_goes_back(person, panel):
    first = person.document.model
    events.click(panel.automatic, (8, panel.automatic.height() / 2))
    person.go_to(3).correct(sample_sets.truth("faces")[3].points, 2).press("Return").wait()
    says(panel, "1 new")
    says(panel, "2.0 on average")
    events.click(panel.list_labels)
    assert panel.labels.count() == 4 and panel.labels.item(0).text().endswith("(new)")
    events.click(panel.labels, panel.labels.visualItemRect(panel.labels.item(1)).center())
    assert person.document.index == 0

    events.click(panel.retrain)
    says(panel, "Trained on 4 labels")
    events.click(panel.held_out.go_back)
    says(panel, "Trained on 3 labels")
    assert person.document.model is first


def test_a_saved_model_is_extended_by_another_set(person, panel, tmp_path):
    events.click(panel.save)
    answer(person, tmp_path / "three")
    panel = open_model_panel(person.open(small_faces(tmp_path / "other", labelled=1)))
    events.click(panel.load)
    answer(person, tmp_path / "three.amf")
    says(panel, "from the loaded model")
    says(panel, "Extends three.amf")
    events.click(panel.drop_base)
    says(panel, "Trained on 1 label.")


def test_settings_retrain_the_model(person, panel):
    events.click(panel.settings)
    dialog = person.dialog()
    dialog.editors["detail"].setFocus()
    dialog.editors["detail"].selectAll()
    events.type_text(dialog, "128")
    events.click(dialog.editors["colour"], (8, 10))
    dialog.editors["shape_variance"].setValue(0)
    events.click(dialog.confirm)
    settings = person.wait().document.model.settings
    assert (settings.detail, settings.appearance.colour, settings.appearance.shape_variance) == (128, False, -1)


def test_the_classic_search_is_chosen_with_its_options(person, panel):
    events.wheel(panel.search.method, None, -1)
    assert person.window.workflows.proposals.search is None
    choose(panel.search.method, "Classic AAM search")
    choose(panel.search.measure, "Lorentzian")
    choose(panel.search.tuning, "BFGS")
    assert person.window.workflows.proposals.search == ClassicSearch("lorentzian", 3)
    choose(panel.search.method, "Feature patches (default)")
    assert person.window.workflows.proposals.search is None and not panel.search.measure.isVisible()
