from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aamcore import labelset
from aamcore.labelset import Edit, Marks, Proposal, set_attributes, set_scale
from aamcore.morphometry import Measure, Measurement, measure, save_measurements, saved_measurements
from aamcore.shapes import Origin, PointState, Shape, editing
from aamcore.support.errors import ShapeError
from tests.aamcore.morphometry.specimens import KITE, SCHEME

PROJECT = labelset.Project(scheme=SCHEME, point_ids=tuple(range(8)))
KNOWN = [
    (Measure.DISTANCE, [0, 1], 80, 1),
    (Measure.ANGLE, [0, 2, 1], 2 * np.degrees(np.arctan(2)), 0),
    (Measure.ANGLE, [0, 1, 2, 5], 90, 0),
    (Measure.RATIO, [0, 1, 2, 5], 2, 0),
    (Measure.LENGTH, [0, 2, 1], 2 * np.hypot(40, 20), 1),
    (Measure.AREA, [0, 2, 1, 5], 1600, 2),
    (Measure.CENTROID_SIZE, [0, 1], np.sqrt(3200), 1),
]


def length(labels):
    return Measurement.of(labels.snapshot.project, "length", Measure.DISTANCE, [0, 1])


@given(st.sampled_from(KNOWN), st.floats(0.01, 100), st.floats(-4, 4), st.floats(-1000, 1000), st.sampled_from([1, -1]))
def test_a_measurement_follows_size_and_not_place_turn_or_mirroring(known, size, turn, shift, side):
    kind, points, value, power = known
    moved = (KITE[:, 0] * side + 1j * KITE[:, 1]) * size * np.exp(1j * turn) + shift
    found = Measurement.of(PROJECT, "m", kind, points).values(np.c_[moved.real, moved.imag][None], PROJECT)
    assert found == pytest.approx(value * size**power)


@pytest.mark.parametrize("name, points", [("", [0, 1]), ("Frame", [0, 1]), ("a", [0, 1, 2]), ("a", [0, 8])])
def test_a_measurement_that_makes_no_sense_is_refused(name, points):
    with pytest.raises(ShapeError):
        Measurement.of(PROJECT, name, Measure.DISTANCE, points)


def test_each_row_is_in_its_own_unit_and_mixed_units_are_named(labels):
    pixels = measure(labels, [length(labels)]).column("length")
    labels.apply(set_scale(labels, [0, 1], 0.5))
    labels.apply(set_attributes(labels, [0], {"site": "=north"}))
    table = measure(labels, [length(labels)])
    header, first, *_, last = table.rows()
    assert header == ["image", "frame", "time", "track", "unit", "centroid_size", "length", "site"]
    assert (first[0], first[4], first[7], last[4]) == ("000_slim.png", "mm", "=north", "px")
    assert table.column("length") == pytest.approx(pixels * [0.5, 0.5, 1, 1, 1, 1, 1, 1])
    assert table.remarks == ["The units are mixed: 6 of 8 rows have no scale, and are in px."]


def test_missing_estimated_and_lost_points_give_empty_cells_and_proposals_are_asked_for(labels):
    states = {0: PointState.MISSING, 1: PointState.ESTIMATED, 2: PointState.OCCLUDED}
    changed = {index: labels.label(index).with_state([0], state) for index, state in states.items()}
    proposals = {
        at: Proposal(Shape(KITE, SCHEME, origin=origin)) for at, origin in ((3, Origin.LOST), (4, Origin.PROPOSAL))
    }
    marks = {5: Marks(excluded=True), 6: Marks(no_training=True)}
    labels.apply(Edit(labels=changed | {3: None, 4: None}, proposals=proposals, marks=marks))
    assert [key.frame for key in measure(labels).keys] == [0, 1, 2, 6, 7]
    table = measure(labels, [length(labels)], proposals=True)
    assert np.isnan(table.column("length")).tolist() == [True, True, False, True, False, False, False]
    assert "006_slim.png" not in [example.name for example in labels.examples()]


def test_a_saved_measurement_stays_on_its_points_through_a_change_of_scheme(labels):
    depth = Measurement.of(labels.snapshot.project, "depth", Measure.DISTANCE, [2, 5])
    labels.apply(save_measurements([length(labels), depth]))
    before = measure(labels).column("depth")
    labels.apply(labelset.change_scheme(labels, editing.delete_points(labels.label(0), [0])))
    table = measure(labels)
    assert table.column("depth") == pytest.approx(before, abs=1e-4) and np.isnan(table.column("length")).all()
    assert table.remarks == ["length is empty: one of its points has been deleted."]
    labels.apply(save_measurements([replace(depth, name="height")]))
    with labelset.LabelSet.open(labels.path, read_only=True) as again:
        assert [each.name for each in saved_measurements(again)] == ["height"]
