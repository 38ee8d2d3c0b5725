import json

import numpy as np
import pytest

import aamcore
from aamcore.geometry import Similarity
from aamcore.shapes import Origin, PointState, editing, face_58, face_68, load_layout, place_layout, save_layout
from aamcore.support.errors import FormatError


@pytest.mark.parametrize(("layout", "size", "midline"), [(face_58, 58, 4), (face_68, 68, 10)])
def test_a_face_has_distinct_names_and_is_its_own_mirror_image(layout, size, midline):
    face = layout()
    names = [landmark.name for landmark in face.scheme.landmarks]
    assert len(set(names)) == size == 2 * len(face.scheme.mirror_pairs) + midline
    np.testing.assert_array_equal(face.points[face.scheme.mirror_order] * [-1, 1], face.points)
    for right, left in face.scheme.mirror_pairs:
        assert names[right].replace("right", "left") == names[left]


def test_the_68_points_are_numbered_as_in_300w():
    scheme = face_68().scheme
    assert [span.start for span in scheme.spans] == [0, 17, 22, 27, 31, 36, 42, 48, 60]
    known = {
        8: "chin",
        30: "nose tip",
        36: "right eye outer corner",
        45: "left eye outer corner",
        48: "right mouth corner",
    }
    assert {index: scheme.point_name(index) for index in known} == known


def test_the_58_points_are_those_of_the_imm_faces(real_data):
    real, face = aamcore.read_shape(real_data / "stills/faces/01-1m.asf"), face_58()
    assert real.scheme.layout == face.scheme.layout
    placed = Similarity.between(face.points, real.points)(face.points)
    for span in face.scheme.spans:  # The face is only a sketch, so no other numbering of a path may fit better.
        orders = [np.roll(run, start) for run in (span, span[::-1]) for start in range(len(span))]
        assert np.argmin([np.linalg.norm(placed[order] - real.points[span]) for order in orders]) == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_saved_scheme_comes_back_with_names_pairs_and_missing_points(tmp_path, encoding):
    shape = editing.describe_points(face_58(), [3], "", name="é 图", colour="#102030").after
    shape, path = shape.with_state([5], PointState.MISSING), tmp_path / "face.json"
    save_layout(shape, path)
    path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    assert load_layout(path) == shape


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda fields: [], "not a saved scheme"),
        (lambda fields: fields | {"version": 99}, "version 99"),
        (lambda fields: fields | {"points": [[1, 2]]}, "damaged"),
        (lambda fields: fields | {"points": [["a", 2]] * 58}, "damaged"),
        (lambda fields: fields | {"scheme": {"paths": 3}}, "damaged"),
        (lambda fields: {"format": "aam-scheme"}, "has no 'version'"),
    ],
)
def test_a_damaged_scheme_is_refused_with_its_cause(tmp_path, damage, cause):
    path = tmp_path / "face.json"
    save_layout(face_58(), path)
    path.write_text(json.dumps(damage(json.loads(path.read_bytes()))))
    with pytest.raises(FormatError, match=cause):
        load_layout(path)


def test_a_layout_is_placed_in_the_middle_as_a_proposal():
    placed = place_layout(face_68(), (401, 201))
    low, high = placed.points.min(axis=0), placed.points.max(axis=0)
    np.testing.assert_allclose((low + high) / 2, [200, 100])
    assert (high - low)[1] == pytest.approx(100.5)
    assert placed.origin is Origin.PROPOSAL
