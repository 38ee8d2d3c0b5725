import io
import json
import zipfile

import numpy as np
import pytest

import aamcore
from aamcore.support import archive
from aamcore.support.errors import FormatError, LimitError
from tests.aamcore.portraits import faces, fitted, mean_error, model


@pytest.fixture
def saved(tmp_path):
    aamcore.save_model(model(3), tmp_path / "faces.amf")
    return tmp_path / "faces.amf"


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as source:
        members = {member: source.read(member) for member in source.namelist()}
    members[name] = change(members[name])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=0) as target:
        for member, content in members.items():
            target.writestr(member, content)


def test_a_loaded_model_fits_as_the_saved_one_did_and_can_be_extended(saved):
    loaded = aamcore.load_model(saved)
    assert (loaded.scheme, loaded.settings) == (model(3).scheme, model(3).settings)
    assert np.array_equal(loaded.held_out, model(3).held_out)
    assert np.allclose(fitted(loaded), fitted(model(3)), atol=1e-6)
    assert len(aamcore.train(faces()[3:5], base=loaded).exemplars) == 5


def test_a_loaded_model_finds_and_sweeps_as_the_saved_one_did_even_when_saved_again(saved):
    aamcore.save_model(aamcore.load_model(saved), saved)
    loaded, image = aamcore.load_model(saved), faces()[-1].image
    before, after = aamcore.fit(model(3), image), aamcore.fit(loaded, image)
    assert np.allclose(after.points, before.points, atol=1e-3) and np.allclose(after.scores, before.scores, atol=1e-3)
    pictures = [each.appearance.instance("combined", [2]).render((64, 64)) for each in (loaded, model(3))]
    assert np.array_equal(*pictures) and loaded.label_count == 3


def test_extending_a_loaded_model_is_as_good_as_training_on_all_the_labels(saved):
    extended = aamcore.train(faces()[3:10], base=aamcore.load_model(saved))
    assert mean_error(extended) < 1.1 * mean_error(model()) and extended.label_count == 10
    assert np.abs(aamcore.fit(extended, faces()[-1].image).points - faces()[-1].shape.points).mean() < 1.5
    variances = [each.appearance.shape.pca.variances[:3] for each in (extended, model())]
    assert variances[0] == pytest.approx(variances[1], rel=0.05)


def test_the_file_holds_no_name_shape_or_picture_of_any_one_label(tmp_path):
    aamcore.save_model(model(), tmp_path / "shared.amf")
    assert not any(example.name.encode() in (tmp_path / "shared.amf").read_bytes() for example in faces()[:10])
    loaded, appearance = aamcore.load_model(tmp_path / "shared.amf"), model().appearance
    assert all(exemplar.synthetic and not exemplar.name for exemplar in loaded.exemplars)

    made, real = (np.array([appearance.sample(e.image, e.points)[0] for e in m.exemplars]) for m in (loaded, model()))
    shares = np.linalg.lstsq(real.T, made.T)[0]
    assert 0.3 < shares.max() < 0.75


def test_the_examples_are_saved_on_request(saved):
    aamcore.save_model(model(3), saved, with_examples=True)
    assert [exemplar.name for exemplar in aamcore.load_model(saved).exemplars] == [each.name for each in faces()[:3]]


def test_a_later_version_asks_for_an_update(saved):
    rewrite(saved, "index.json", lambda text: json.dumps(json.loads(text) | {"version": 99}))
    with pytest.raises(FormatError, match=r"version 99.*Upgrade"):
        aamcore.load_model(saved)


def test_the_original_programs_file_is_named_as_such(saved):
    saved.write_bytes(np.float64(0.99).tobytes() * 100)
    with pytest.raises(FormatError, match="original AAM-API"):
        aamcore.load_model(saved)


@pytest.mark.parametrize("damage", [lambda b: b[: len(b) // 2], lambda b: b[:90_000] + b"\xff\0" * 9 + b[90_018:]])
def test_damage_is_noticed(saved, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(FormatError, match="damaged"):
        aamcore.load_model(saved)


def test_a_pickle_is_never_opened(saved):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}], object))
    rewrite(saved, "mean.npy", lambda _: pickled.getvalue())
    with pytest.raises(FormatError, match="not an array of numbers"):
        aamcore.load_model(saved)


def test_an_array_that_claims_more_than_it_holds_is_refused(saved):
    rewrite(saved, "mean.npy", lambda content: content.replace(b"(65, 2), }           ", b"(999999999, 65, 2), }"))
    with pytest.raises(FormatError, match="cut short"):
        aamcore.load_model(saved)


def test_the_unpacked_size_is_limited(saved, monkeypatch):
    monkeypatch.setattr(archive, "MOST_UNPACKED_BYTES", 100_000)
    with pytest.raises(LimitError, match="unpacks to more"):
        aamcore.load_model(saved)
