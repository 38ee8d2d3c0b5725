import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from PIL import Image as Pillow

from aamcore.geometry import Similarity
from aamcore.labelset import Edit, Proposal
from aamcore.media import write_image
from aamcore.shapes import Origin, Shape
from annotator.canvas import ScreenImage, Tone, paint_shape, readout
from annotator.canvas.viewport import Viewport
from annotator.panels import DisplayPanel, ReferenceInset
from annotator.qt import Qt, QtCore, QtGui
from annotator.tools.selection import blank
from tests.annotator import events
from tests.annotator.canvas.scenes import (
    RING,
    SCHEME,
    answer,
    centre,
    drag,
    make_set,
    picture,
    run,
    screen,
    select,
    shade,
    truth,
)

INSIDE, OUTSIDE = centre(0), (20, 60)


def painted(ratio, paint):
    image = QtGui.QImage(round(200 * ratio), round(200 * ratio), QtGui.QImage.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.black)
    with QtGui.QPainter(image) as painter:
        paint(painter)
    pixels = np.frombuffer(image.constBits().asstring(image.sizeInBytes()), np.uint8)
    return pixels.reshape(image.height(), image.width(), 4)[..., :3]


def centroid(pixels, ratio=1):
    """In the widget's coordinates, where a pixel's centre is at a half."""
    weights = pixels.sum(axis=2, dtype=float)
    y, x = np.indices(weights.shape) + 0.5
    return np.array([(x * weights).sum(), (y * weights).sum()]) / weights.sum() / ratio


@pytest.mark.parametrize("ratio", [1, 1.5, 2])
@pytest.mark.parametrize(("zoom", "spot"), [(32, 1), (3.3, 3), (1, 5), (0.37, 31), (0.06, 161)])
def test_a_point_is_drawn_on_its_pixel_at_any_zoom_and_scale_factor(ratio, zoom, spot):
    image, point = np.zeros((701, 803), np.uint8), np.array([310.0, 420.0])
    image[420 - spot // 2 : 421 + spot // 2, 310 - spot // 2 : 311 + spot // 2] = 255
    view, place = Similarity(zoom, 100.3 + 90.6j - zoom * complex(*point)), (100.3, 90.6)
    pixels = painted(
        ratio, lambda painter: ScreenImage(image).paint(painter, view, QtCore.QRectF(0, 0, 200, 200), Tone())
    )
    assert_allclose(centroid(pixels, ratio), place, atol=0.5 / ratio if zoom == 32 else 0.08)
    shape = blank(SCHEME).with_points([point, *[(np.nan, np.nan)] * 8])
    mark = painted(ratio, lambda painter: paint_shape(painter, shape, view))
    assert_allclose(centroid(mark, ratio), place, atol=0.51 / ratio)


def test_a_click_on_the_centre_of_a_pixel_at_32x_gives_its_integers(person, tmp_path):
    image = np.zeros((40, 30), np.uint8)
    image[20, 10] = 255
    write_image(tmp_path / "dot.png", image)
    canvas = person.open(tmp_path).press("Ctrl+1", "P").window.canvas
    canvas.zoom_by(32)
    white = (screen(canvas) == 255).all(axis=2, keepdims=True)
    assert white.sum() == 32 * 32
    events.click(canvas, centroid(white))
    assert_allclose(person.points, [(10, 20)], atol=0.5 / 32 + 1e-9)


def test_a_point_on_a_turned_jpeg_is_on_the_dot_in_all_eight_orientations(person, tmp_path):
    stored = np.zeros((48, 64), np.uint8)
    stored[8:16, 16:24] = 255
    for orientation in range(1, 9):
        exif = Pillow.Exif()
        exif[0x0112] = orientation
        Pillow.fromarray(stored).save(tmp_path / f"{orientation}.jpg", exif=exif, quality=95)
    canvas, found = person.open(tmp_path).window.canvas, []
    for _ in range(8):
        events.click(person.press("Shift+P").window.canvas, centroid((screen(canvas) > 245).all(axis=2, keepdims=True)))
        found.append(person.points[0])
        person.press("Right")
    x, y, right, bottom = 19.5, 11.5, 63 - 19.5, 47 - 11.5
    upright = [(x, y), (right, y), (right, bottom), (x, bottom), (y, x), (bottom, x), (bottom, right), (y, right)]
    assert_allclose(found, upright, atol=0.2)


def test_an_odd_width_in_colour_is_neither_sheared_nor_swapped():
    image = np.random.default_rng(0).integers(0, 255, (21, 33, 3), np.uint8)
    view, area = Similarity(1, 0.5 + 0.5j), QtCore.QRectF(0, 0, 200, 200)
    pixels = painted(1, lambda painter: ScreenImage(image).paint(painter, view, area, Tone()))
    assert (pixels[:21, :33, ::-1] == image).all()


@pytest.mark.parametrize("kind", ["uint8", "uint16", "int16", "float32"])
def test_every_display_control_works_at_every_depth(person, tmp_path, kind):
    image = picture(0).astype(float)
    image[:3], image[-3:] = 0, 255
    image = {"uint8": image, "uint16": image * 16, "int16": image * 8 - 1000, "float32": image / 1e5}[kind].astype(kind)
    if kind == "float32":
        image[100:110, :10] = np.nan
    Pillow.fromarray(image.astype(np.int32) if kind == "int16" else image).save(tmp_path / "scan.tif")
    person.open(tmp_path)

    def shades():
        return [shade(person, OUTSIDE), shade(person, INSIDE)]

    assert_allclose(shades(), [40, 200], atol=1)
    assert_allclose(person.press("Shift+I") and shades(), [215, 55], atol=1)
    drag(person.press("Shift+W"), (120, 90), (60, 90), button=events.RIGHT)
    assert_allclose(shades(), [0, 255])
    drag(person.press("Shift+W"), (120, 90), (120, 105), button=events.RIGHT)
    assert shade(person, INSIDE) < 180
    person.press("Shift+W").window.label.panels.setCurrentIndex(2)
    person.window.findChild(DisplayPanel).sliders["gamma"].setValue(300)
    assert_allclose(shades(), 255 * (np.array([40, 200]) / 255) ** 0.5, atol=2)
    assert person.window.canvas.scene.picture.value_at(INSIDE + 0.4) == image[70, 110]


def test_a_stack_with_a_dark_first_slice_is_readable_and_does_not_flicker(person, tmp_path):
    slices = [Pillow.fromarray(picture(0).astype(np.uint16) * gain) for gain in (0, 16, 8)]
    slices[0].save(tmp_path / "stack.tif", save_all=True, append_images=slices[1:])
    assert shade(person.open(tmp_path / "stack.tif").press("Right"), OUTSIDE) == pytest.approx(51, abs=1)
    assert shade(person.press("Right"), INSIDE) == pytest.approx(128, abs=1)


def test_a_pinch_zooms_between_the_fingers(labeller):
    canvas, place = labeller.window.canvas, QtCore.QPointF(*labeller.on_canvas(INSIDE))
    zoom = canvas.viewport.zoom
    canvas.event(QtGui.QNativeGestureEvent(Qt.ZoomNativeGesture, None, place, place, place, 0.5, 1, 0))
    assert canvas.viewport.zoom == pytest.approx(1.5 * zoom)
    assert_allclose(labeller.on_canvas(INSIDE), (place.x(), place.y()))


def test_the_contrast_is_remembered_with_the_set(labeller, tmp_path):
    assert shade(labeller.press("Shift+I").open(tmp_path / "set"), OUTSIDE) == 215


@given(st.lists(st.tuples(st.floats(0.1, 10), st.floats(0, 800), st.floats(0, 600)), max_size=12))
def test_zooming_keeps_what_is_under_the_pointer(steps):
    viewport = Viewport()
    viewport.resize(800, 600)
    viewport.set_image_size(6000, 4000)
    for factor, *place in steps:
        under = viewport.view.inverse(np.array(place))
        viewport.zoom_by(factor, np.array(place))
        assert_allclose(viewport.view(under), place, atol=1e-6)
        assert 0.01 < viewport.zoom < 128.001


def test_the_view_is_kept_between_frames_or_locked_on_the_shape(labeller):
    canvas, fitted = labeller.window.canvas, labeller.on_canvas(INSIDE)
    events.wheel(canvas, fitted, 3)
    events.drag(canvas, (300, 300), (320, 290), events.MIDDLE)
    assert_allclose(labeller.press("Right").on_canvas(INSIDE), fitted + np.array([20, -10]))
    assert_allclose(labeller.press("Ctrl+0").on_canvas(INSIDE), fitted)
    first = labeller.press("Home", "Shift+Z").on_canvas(truth(0))
    assert_allclose(labeller.press("Right").on_canvas(truth(1)), first, atol=0.01)
    assert_allclose(labeller.drag(0, (170, 60)).on_canvas(truth(1)), first, atol=0.01)


def test_a_view_that_holds_a_whole_shape_holds_the_next_one_too(labeller):
    labeller.document.apply(Edit(labels={1: Shape(truth(0) + 25, SCHEME)}), "Move")
    viewport = labeller.press("Z").window.canvas.viewport
    zoom = viewport.zoom
    assert not viewport.shows(truth(0) + 25).all()
    assert viewport.shows(labeller.press("Right").points).all() and viewport.zoom == pytest.approx(zoom)


@pytest.mark.parametrize("key", ["T", "M", "G"])
def test_numbers_mesh_and_ghosts_come_and_go(labeller, key):
    plain = screen(labeller.window.canvas)
    assert (screen(labeller.press(key).window.canvas) != plain).any(axis=2).sum() > 200
    assert (screen(labeller.press(key).window.canvas) == plain).all()


def test_a_proposal_that_is_out_of_view_is_not_accepted(labeller):
    events.wheel(labeller.window.canvas, labeller.on_canvas((2, 2)), 12)
    assert labeller.press("End").wait().press("Return").labels.label(2) is None
    assert labeller.press("Z", "Return").labels.label(2) is not None


@pytest.mark.parametrize(
    ("origin", "belief", "ringed"), [(Origin.PROPOSAL, 3, [4]), (Origin.LOST, 3, [4]), (Origin.LOST, 1, [])]
)
def test_only_a_doubtful_point_of_a_shape_on_its_object_is_marked(labeller, origin, belief, ringed):
    uncertainty = np.where(np.arange(9) == 4, 12.0, 4.0)
    labeller.press("End").wait()
    shape = Shape(truth(2), SCHEME, origin=origin, scores=belief / uncertainty)
    labeller.document.apply(Edit(proposals={2: Proposal(shape, uncertainty)}), "")
    before = screen(labeller.window.canvas)
    ring = (before != screen(run(labeller, "show_uncertainty").window.canvas)).any(axis=2)
    places = np.argwhere(ring)[:, None, ::-1]
    assert np.unique(np.linalg.norm(places - labeller.on_canvas(truth(2)), axis=2).argmin(axis=1)).tolist() == ringed


def test_a_path_takes_a_colour(labeller):
    run(select(labeller, *RING), "colour").dialog().setCurrentColor(QtGui.QColor("#ff0000"))
    answer(labeller, "OK")
    x, y = labeller.press("Esc").on_canvas(truth(0)[0]).astype(int)
    assert screen(labeller.window.canvas)[y, x].tolist() == [255, 0, 0]


def test_holding_h_shows_the_bare_image(labeller):
    def coloured():
        return (np.ptp(screen(labeller.window.canvas), axis=2) > 60).sum()

    events.key_down(labeller.window, "H")
    assert coloured() == 0
    events.key_up(labeller.window, "H")
    assert coloured() > 200


def test_an_unreadable_image_shows_no_picture_and_takes_no_clicks(person, tmp_path):
    folder = make_set(tmp_path / "set", [])
    (folder / "1.png").write_bytes(b"")
    person.open(folder).press("Right", "P").click(INSIDE)
    assert person.window.canvas.scene.picture is None
    assert person.document.shown is None


def test_lengths_are_in_millimetres_where_the_pixels_have_a_size():
    shape = blank(SCHEME).with_points(truth(0))
    assert readout.measure(shape, (6, 8), None) == "distance 120.0 px"
    assert readout.measure(shape, (1, 5), (0.5, 0.1)) == "distance 6.9 mm"
    assert readout.measure(shape, RING, (0.5, 0.5)).split(readout.SEPARATOR) == ["length 120.0 mm", "area 1039.2 mm²"]
    assert readout.describe_pixel(np.array([-0.01, 2]), np.array([4095], np.uint16)).endswith("value 4095")


def test_the_list_and_the_canvas_share_the_selection_and_a_row_can_be_named(labeller):
    tree = labeller.window.label.points_panel.tree
    bar = tree.topLevelItem(1)
    events.click(tree, tree.visualItemRect(bar).center())
    assert labeller.document.selection == (6, 7, 8)
    select(labeller, 7)
    assert tree.selectedItems() == [bar.child(1)]
    events.double_click(tree, tree.visualItemRect(bar.child(1)).center())
    events.type_text(labeller.window, "apex & <i>")
    labeller.press("Return").wait()
    assert labeller.document.scheme.point_name(7) == bar.child(1).text(0) == "apex & <i>"
    assert labeller.document.index == 0
    assert "occluded" in labeller.press("Q").window.label.points_panel.tree.topLevelItem(1).child(1).text(1)


def test_the_inset_shows_another_label_on_which_the_point_is_placed(labeller):
    inset = labeller.window.findChild(ReferenceInset)
    assert inset.exemplar.name == "1.png"
    whole = screen(inset)
    assert (screen(select(labeller, 2) and inset) != whole).any()
    labeller.press("Q", "End").wait()
    assert inset.exemplar.name == "1.png"
    assert labeller.press(".").document.selection == (3,)
    assert inset.exemplar.name == "0.png"
