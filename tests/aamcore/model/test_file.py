import io
import json
import zipfile

import numpy as np
import pytest

import aamcore
from aamcore.support import archive
from aamcore.support.errors import FormatError, LimitError
from tests.aamcore.portraits import faces, fitted, model


@pytest.fixture
def saved(tmp_path):
    aamcore.save_model(model(3), tmp_path / "faces.amf")
    return tmp_path / "faces.amf"


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as source:
        members = {member: source.read(member) for member in source.namelist()}
    members[name] = change(members[name])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        for member, content in members.items():
            target.writestr(member, content)


def test_a_loaded_model_fits_as_the_saved_one_did_and_can_be_extended(saved):
    loaded = aamcore.load_model(saved)
    assert (loaded.scheme, loaded.settings) == (model(3).scheme, model(3).settings)
    assert np.array_equal(loaded.held_out, model(3).held_out)
    assert np.allclose(fitted(loaded), fitted(model(3)), atol=1e-6)
    assert len(aamcore.train(faces()[3:5], base=loaded).exemplars) == 5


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
