import csv
import threading

import numpy as np
import pytest

import aamcore
from aamcore.formats import write_shape
from aamcore.labelset import Flag, Status, export_labels
from aamcore.shapes import PointState, Scheme, Shape, editing
from aamcore.support.errors import ModelError
from annotator.document import edits
from annotator.workflows import training as training_module
from tests.aamcore.labelset.sets import SIZE, make_folder, picture, truth


def learnt(bench):
    return sorted(("base" if each.inherited else each.name) for each in bench.document.model.exemplars)


@pytest.fixture
def model_file(tmp_path):
    path = tmp_path / "other.amf"
    aamcore.save_model(aamcore.train([aamcore.Example(picture(30), truth(30), "elsewhere")]), path)
    return path


def test_it_trains_unasked_and_learns_each_accepted_label(bench):
    first = bench.document.model
    assert learnt(bench) == ["0.png", "1.png", "2.png"]
    bench.look_at(3)
    bench.enter()
    assert learnt(bench.wait()) == ["0.png", "1.png", "2.png", "3.png"]
    bench.workflows.training.go_back()
    assert bench.wait().document.model is first


def test_without_automatic_retraining_it_says_what_has_changed(bench):
    training, document = bench.workflows.training, bench.document
    training.set_automatic(False)
    edits.move_points(document, {0: (30, 50)})
    edits.set_marks(document, [1], excluded=True)
    bench.look_at(3)
    bench.enter()
    stale = bench.wait().workflows.training.staleness()
    assert (stale.changed, stale.removed, stale.added) == (["0.png"], ["1.png"], ["3.png"])
    training.retrain()
    assert learnt(bench.wait()) == ["0.png", "2.png", "3.png"]
    assert not training.staleness()


def test_proposals_and_frames_accepted_in_bulk_do_not_change_the_model(bench):
    model = bench.document.model
    bench.look_at(3)
    edits.move_points(bench.document, {0: (5000, 5000)})
    bench.wait().workflows.ranges.accept(range(6), with_doubtful=True)
    assert bench.look_at(3).status is Status.ACCEPTED
    assert bench.document.model is model


def test_where_an_occluded_point_lies_changes_neither_the_fit_nor_the_audit(bench):
    def outcome():
        found = aamcore.fit(bench.wait().document.model, picture(4), truth(5).points)
        return found.points, {
            finding.name: finding.score for finding in aamcore.audit(bench.labels.snapshot.examples())
        }

    edits.set_state(bench.document, [3], PointState.OCCLUDED)
    points, scores = outcome()
    edits.move_points(bench.document, {3: (-4000, 9000)})
    assert bench.labels.label(0).states[3] == PointState.OCCLUDED
    points_after, scores_after = outcome()
    assert np.allclose(points_after, points, atol=0.02)  # retraining reuses earlier work, and rounds otherwise
    assert scores_after == pytest.approx(scores, abs=1e-3)


def test_names_keep_their_places_through_a_change_of_scheme_retraining_and_export(bench, tmp_path):
    document = bench.document
    edits.change_scheme(document, editing.describe_points(document.shown.shape, [7], "Name", name="lip"))
    edits.change_scheme(document, editing.insert_points(document.shown.shape, 0, 1, [[44, 40]]))
    edits.change_scheme(document, editing.move_path(document.shown.shape, 1, 0))
    proposal = bench.look_at(4).shape
    assert proposal.scheme.point_name(1) == "lip"
    assert proposal.points[1] == pytest.approx(truth(4).points[7], abs=1.5)
    export_labels(bench.labels, tmp_path / "out", "csv")
    [table] = (tmp_path / "out").glob("*.csv")
    rows = [row for row in csv.DictReader(table.read_text("utf-8-sig").splitlines()) if "lip" in row.values()]
    assert [float(row["x"]) for row in rows] == pytest.approx([truth(i).points[7, 0] for i in range(3)], abs=0.01)


def test_a_failed_training_keeps_the_old_model(bench, monkeypatch):
    def fail(*arguments, **options):
        raise ModelError("No good.")

    model = bench.document.model
    monkeypatch.setattr(aamcore, "train", fail)
    bench.workflows.training.retrain()
    assert (bench.wait().document.model, bench.workflows.training.error) == (model, "No good.")


def test_closing_stops_a_slow_training_and_nothing_arrives(bench, monkeypatch):
    began, ended = threading.Event(), threading.Event()

    def slow(*arguments, progress, **options):
        began.set()
        while not progress.cancelled:
            ended.wait(0.001)
        ended.set()

    model = bench.document.model
    monkeypatch.setattr(aamcore, "train", slow)
    bench.workflows.training.retrain()
    assert began.wait(5)
    bench.close()
    assert ended.wait(5)
    assert bench.wait().document.model is model


def test_an_image_that_breaks_off_is_marked_and_the_rest_train(open_bench, folder):
    (folder / "1.png").write_bytes((folder / "1.png").read_bytes()[:200])
    bench = open_bench(folder).wait()
    assert learnt(bench) == ["0.png", "2.png"]
    assert bench.labels.flags[1] == Flag.PROBLEM


def test_a_loaded_model_starts_a_new_set_and_survives_retraining_and_a_restart(open_bench, tmp_path, model_file):
    folder = make_folder(tmp_path / "new", labelled=[])
    bench = open_bench(folder).wait()
    bench.workflows.training.load(model_file)
    assert bench.wait().document.shown.status is Status.PROPOSED
    bench.enter()
    assert learnt(bench.wait()) == ["0.png", "base"]
    bench.close()
    model_file.unlink()
    bench = open_bench(folder).wait()
    assert (learnt(bench), bench.workflows.training.base_name) == (["0.png", "base"], "other.amf")
    bench.workflows.training.drop_base()
    assert learnt(bench.wait()) == ["0.png"]
    assert not list(folder.glob(".aam/*.amf"))


def test_a_loaded_model_follows_changes_of_scheme(bench, open_bench, folder, model_file):
    def inherited(bench):
        return next(each for each in bench.wait().document.model.exemplars if each.inherited).shape.points

    bench.workflows.training.load(model_file)
    edits.change_scheme(bench.wait().document, editing.delete_points(bench.document.shown.shape, [0]))
    assert bench.document.model is None
    assert inherited(bench) == pytest.approx(truth(30).points[1:])
    bench.document.undo()
    assert inherited(bench) == pytest.approx(truth(30).points)
    bench.document.redo()
    bench.close()
    assert inherited(open_bench(folder)) == pytest.approx(truth(30).points[1:])


def test_a_model_of_other_points_is_refused(open_bench, tmp_path, model_file, qtbot, jobs):
    folder = make_folder(tmp_path / "new", labelled=[])
    write_shape(folder / "0.asf", Shape(truth(0).points[:4], Scheme.isolated(4)), "0.png", SIZE)
    bench = open_bench(folder).wait()
    with qtbot.waitSignal(jobs.failed) as failure:
        bench.workflows.training.load(model_file)
    assert "it has 9 points, and the labels have 4" in failure.args[1]
    assert learnt(bench) == ["0.png"]


def test_settings_and_the_saved_model_last(bench, open_bench, folder, tmp_path):
    bench.workflows.training.set_settings(aamcore.Settings(detail=64))
    bench.wait().workflows.training.save(tmp_path / "saved.amf")
    bench.wait().close()
    assert aamcore.load_model(tmp_path / "saved.amf").settings.detail == 64
    assert open_bench(folder).wait().document.model.settings == aamcore.Settings(detail=64)


def test_a_label_that_is_changed_again_and_again_is_learnt_once(bench, monkeypatch):
    trained, train = [], aamcore.train
    monkeypatch.setattr(aamcore, "train", lambda *given, **options: trained.append(given) or train(*given, **options))
    for x in range(30, 35):
        edits.move_points(bench.document, {0: (x, 50)})
    (exemplar,) = (each for each in bench.wait().document.model.exemplars if each.name == "0.png")
    assert (len(trained), exemplar.shape.points[0, 0]) == (1, 34)


def test_a_large_set_proposes_from_a_few_labels_while_it_learns_the_rest(open_bench, folder, monkeypatch):
    monkeypatch.setattr(training_module, "features_at_hand", lambda wanted: wanted)
    monkeypatch.setattr(training_module, "_MANY_LABELS", 2)
    monkeypatch.setattr(training_module, "_FIRST_LABELS", 1)
    bench, stages = open_bench(folder), []
    document, training = bench.document, bench.workflows.training
    document.model_changed.connect(lambda: stages.append((document.model.settings.finder_labels, training.preliminary)))
    bench.wait()
    assert stages == [(1, True), (aamcore.Settings().finder_labels, False)]
    assert document.previous_model is None


def test_saving_a_model_of_few_labels_says_that_it_shows_them(bench, tmp_path):
    bench.workflows.training.save(tmp_path / "few.amf")
    assert "With only 3 labels, what the images show can be made out" in bench.wait().said[-1]
