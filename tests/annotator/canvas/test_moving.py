from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from aamcore.geometry import Similarity
from aamcore.labelset import Edit, Proposal, Status
from aamcore.shapes import Origin, PointState, Shape
from annotator.document import edits
from annotator.tools import Handle
from tests.annotator import events
from tests.annotator.canvas.scenes import BAR, RADIUS, RING, SCHEME, answer, centre, drag, on_disk, run, select, truth


def hold(person, index, to):
    """Drag a point, and keep the button down."""
    canvas = person.window.canvas
    events.press(canvas, person.on_canvas(person.points[index]))
    events.move(canvas, person.on_canvas(to), events.LEFT)
    return canvas


def test_a_labels_point_moves_alone_even_by_three_pixels_at_137_percent(labeller):
    canvas = labeller.window.canvas
    canvas.zoom_by(1.37 / canvas.viewport.zoom)
    grip = labeller.on_canvas(truth(0)[2]) + np.array([2.5, -4])
    events.drag(canvas, grip, grip + np.array([3, 0]))
    expected = truth(0)
    expected[2, 0] += 3 / 1.37
    assert_allclose(on_disk(labeller, 0).points, expected, atol=1e-3)
    assert_allclose(labeller.press("Ctrl+Z").points, truth(0), atol=1e-3)


def test_a_click_selects_and_moves_nothing(labeller):
    assert labeller.click(truth(0)[4] + 1).document.selection == (4,)
    assert labeller.click(truth(0)[6:8].mean(axis=0)).document.selection == tuple(BAR)
    assert labeller.click((10, 10)).document.selection == ()
    assert not labeller.document.undo_stack.canUndo()


def test_a_proposals_point_is_pinned_and_a_long_drag_spares_the_points_that_were_right(labeller):
    before = labeller.press("End").wait().points
    canvas = hold(labeller, 0, before[0] + (12, 0))
    assert_allclose(labeller.points[1:], before[1:], atol=0.5)
    events.release(canvas, labeller.on_canvas(before[0] + (12, 0)))
    shown = labeller.wait().document.shown
    assert (shown.status, list(shown.pins)) == (Status.PROPOSED, [0])
    assert_allclose(shown.shape.points[0], before[0] + (12, 0), atol=1e-3)
    assert not labeller.press("U").wait().document.shown.pins


def test_escape_cancels_a_drag_and_the_rest_of_it_does_nothing(labeller):
    canvas = hold(labeller, 0, (200, 20))
    labeller.press("Esc")
    events.move(canvas, labeller.on_canvas((210, 30)), events.LEFT)
    events.release(canvas, labeller.on_canvas((210, 30)))
    assert_allclose(labeller.points, truth(0), atol=1e-3)
    assert not labeller.document.undo_stack.canUndo()


def test_a_drag_lands_on_the_frame_where_it_began(labeller):
    canvas = hold(labeller, 0, (200, 20))
    labeller.press("Right")
    events.move(canvas, labeller.on_canvas((210, 30)), events.LEFT)
    events.release(canvas, labeller.on_canvas((210, 30)))
    assert_allclose(on_disk(labeller, 0).points[0], (200, 20), atol=1e-3)
    assert_allclose(on_disk(labeller, 1).points, truth(1), atol=1e-3)


def test_a_drag_whose_release_is_lost_is_kept_and_ends(labeller):
    canvas = hold(labeller, 0, (200, 20))
    events.move(canvas, labeller.on_canvas((10, 10)))
    assert_allclose(on_disk(labeller, 0).points[0], (200, 20), atol=1e-3)


def test_a_box_selects_and_its_handles_move_scale_and_rotate(labeller):
    drag(labeller, (40, 10), (180, 120), modifiers=events.SHIFT)
    assert labeller.document.selection == tuple(RING)
    canvas, ring = labeller.window.canvas, truth(0)[RING] - centre(0)

    def handle(kind):
        return dict(canvas.editor.select_tool.box(canvas.viewport.zoom).handles)[kind]

    middle = centre(0) + np.array([10, 5])
    drag(labeller, centre(0), middle)
    assert_allclose(labeller.points[RING], middle + ring, atol=1e-3)
    drag(labeller, handle(Handle.SCALE), handle(Handle.SCALE) - ring.max(axis=0) / 2)
    assert_allclose(labeller.points[RING], middle + ring / 2, atol=1e-3)
    drag(labeller, handle(Handle.WIDEN), handle(Handle.WIDEN) + np.array([20, 9]))
    assert_allclose(labeller.points[RING], middle + ring * [1, 0.5], atol=1e-3)
    drag(labeller, handle(Handle.ROTATE), middle + np.array([50, 0]))
    assert_allclose(on_disk(labeller, 0).points[RING], middle + Similarity(1j)(ring * [1, 0.5]), atol=1e-3)
    assert_allclose(on_disk(labeller, 0).points[BAR], truth(0)[BAR], atol=1e-3)


def test_nudges_are_one_undo_step(labeller):
    select(labeller, 1, 2).press("Ctrl+1", "Shift+Right", "Shift+Right", "Shift+Up")
    assert_allclose((on_disk(labeller, 0).points - truth(0))[:4], [(0, 0), (2, -1), (2, -1), (0, 0)], atol=1e-3)
    assert_allclose(labeller.press("Ctrl+Z").points, truth(0), atol=1e-3)


def test_a_held_nudge_is_shown_at_once_and_stored_when_the_key_comes_up(labeller):
    select(labeller, 1).press("Ctrl+1")
    for _ in range(3):
        events.key_down(labeller.window, "Shift+Down")
    assert labeller.points[1, 1] - on_disk(labeller, 0).points[1, 1] == pytest.approx(3, abs=1e-3)
    events.key_up(labeller.window, "Shift+Down")
    assert_allclose(on_disk(labeller, 0).points[1], truth(0)[1] + (0, 3), atol=1e-3)


def test_a_point_snaps_back_to_the_edge(labeller):
    labeller.drag(0, truth(0)[0] + (3, 0)).press("E")
    assert np.linalg.norm(labeller.points[0] - centre(0)) == pytest.approx(RADIUS, abs=0.2)


def test_pasting_on_a_label_makes_a_draft_that_enter_accepts(labeller):
    select(labeller, *BAR).press("Ctrl+C", "Right", "Ctrl+V")
    assert labeller.document.shown.status is Status.DRAFT
    assert_allclose(on_disk(labeller, 1).points, truth(1), atol=1e-3)
    labeller.press("Return").wait()
    assert_allclose(on_disk(labeller, 1).points, [*truth(1)[RING], *truth(0)[BAR]], atol=1e-3)
    assert_allclose(labeller.press("End", "Ctrl+D").points, on_disk(labeller, 1).points, atol=1e-3)


def test_a_path_traced_backwards_is_mended_on_its_frame_alone(labeller):
    run(select(labeller, 7), "reverse_here")
    assert_allclose(on_disk(labeller, 0).points[BAR], truth(0)[BAR][::-1], atol=1e-3)
    assert_allclose(on_disk(labeller, 1).points, truth(1), atol=1e-3)


def test_q_marks_a_point_occluded_and_back(labeller):
    select(labeller, 3).press("Q")
    assert on_disk(labeller, 0).states[3] == PointState.OCCLUDED
    assert on_disk(labeller.press("Q"), 0).placed.all()


def test_a_frame_with_no_shape_is_labelled_point_by_point_and_q_passes_one_that_is_hidden(labeller):
    labeller.press("End").wait().press("Ctrl+A", "Del", "L").click(*truth(2)[:4]).press("L").click(*truth(2)[5:])
    assert labeller.document.selection == (4,)
    label = on_disk(labeller.press("Q", "Return").wait(), 2)
    assert np.flatnonzero(label.states == PointState.OCCLUDED).tolist() == [4]
    assert_allclose(label.points, truth(2), atol=0.1)


def test_a_copy_is_forgotten_once_the_points_are_numbered_anew(labeller):
    run(select(labeller.press("Ctrl+C"), 6), "path_reverse")
    answer(labeller, "Change")
    assert labeller.press("Ctrl+V").document.shown.status is Status.LABELLED


def test_points_far_off_the_image_can_be_fetched_and_missing_ones_placed(labeller):
    points = truth(0)
    points[:3] = (-50, -50), (1e9, 1e9), (np.nan, np.nan)
    points[3] = 5e6, 90
    edits.set_shape(labeller.document, Shape(points, SCHEME), "Import")
    canvas = labeller.press("Z", "Ctrl+0").window.canvas
    for point, edge in zip(*canvas.scene.strays(), strict=True):
        events.drag(canvas, edge, labeller.on_canvas(truth(0)[point]))
    labeller.press("L").click(truth(0)[1], truth(0)[2])
    assert on_disk(labeller, 0).placed.all()
    assert_allclose(on_disk(labeller, 0).points, truth(0), atol=1e-3)


@pytest.mark.parametrize("way", ["drag", "click"])
def test_a_lost_shape_comes_home_with_pins(labeller, way):
    labeller.press("End").wait()
    astray = replace(Shape(Similarity(0.7 + 0.2j, -10 - 5j)(truth(2)), SCHEME), origin=Origin.LOST, confidence=0.0)
    labeller.document.apply(Edit(proposals={2: Proposal(astray)}), "Lose it")
    if way == "drag":
        labeller.drag(6, truth(2)[6]).drag(5, truth(2)[5])
    else:
        labeller.press("L")
        for _ in range(3):
            labeller.click(truth(2)[labeller.document.selection[0]]).wait()
    labeller.press("Return").wait()
    assert np.abs(on_disk(labeller, 2).points - truth(2)).max() < 3


def test_a_right_click_selects_the_point_and_opens_the_menu(labeller):
    events.click(labeller.window.canvas, labeller.on_canvas(truth(0)[5]), events.RIGHT)
    assert labeller.document.selection == (5,)
    assert labeller.window.context_menu.isVisible()
    labeller.window.context_menu.close()
