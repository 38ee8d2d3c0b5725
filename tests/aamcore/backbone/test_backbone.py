import hashlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import aamcore
from aamcore import backbone
from aamcore.backbone import choice, weights
from aamcore.backbone.cache import BoundedCache
from aamcore.support.errors import Cancelled, FileError
from tests.aamcore.portraits import error, faces

# From timm 1.0.32 and transformers 5.27.1 on PyTorch 2.13, in float32, for `pattern()`.
RESNET_CELL_PLUS_MEAN = [
    [1.5087, 11.5134, 8.9453, 3.7552, 3.4137, 9.5308],
    [2.6738, 0.1078, 0.4497, 0.2488, 0.0236, 0.031],
    [0.0, 7.2847, 3.2588, 4.119, 0.054, 4.5797],
]
DINO_TOKEN = [
    [0.16, 15.71, 0.69, -0.51, 0.56, -4.39, 1.13, -18.25, 0.05, -2.86, -1.36, 2.35],
    [0.69, 12.66, -3.66, 0.04, 0.9, -3.46, 1.27, -17.44, -0.39, -1.0, -3.48, 1.14],
    [-3.48, 3.2, 0.15, -3.55, 1.0, 1.76, -1.05, -4.92, 0.54, 1.47, 0.78, 1.2],
]


def pattern():
    y, x = np.mgrid[:112, :168]
    waves = 127 + 120 * np.sin(x / 9 + y / 23), 127 + 120 * np.cos(y / 7) * np.sin(x / 31)
    return np.dstack([*waves, 255.0 * ((x - 90) ** 2 + (y - 50) ** 2 < 900)]).astype(np.uint8)


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A process that has loaded nothing, and a stand-in for the hub's client, which serves `hub.content`."""
    published = weights.PublishedWeights("some/net", "0" * 40, 7, hashlib.sha256(b"weights").hexdigest())

    def download(repository, name, *, tqdm_class, token, **_):
        download.calls += 1
        assert token is False
        if download.content is None:
            raise ConnectionError
        with tqdm_class(total=7) as bar:
            bar.update(3)
            bar.update(4)
        (tmp_path / name).write_bytes(download.content)
        return str(tmp_path / name)

    download.calls, download.content, download.published = 0, b"weights", published
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.delenv("AAM_WEIGHTS")
    for name, fresh in ("_loaded", {}), ("_failed", set()), ("_notices", []):
        monkeypatch.setattr(choice, name, fresh)
    return download


def test_the_forward_passes_give_the_reference_implementations_values(pretrained):
    resnet, dino = (choice._loaded[each].forward(pattern()) for each in (weights.RESNET, weights.DINO))
    for cells, expected in zip(resnet, RESNET_CELL_PLUS_MEAN, strict=True):
        assert cells[3, 5, :6] + cells.mean(axis=(0, 1))[:6] == pytest.approx(expected, abs=2e-3)
    for tokens, expected in zip(dino, DINO_TOKEN, strict=True):  # ours are rounded to 8 bits
        assert np.linalg.norm(tokens[3, 6, :12] - expected) < 0.2 * np.linalg.norm(expected)


@pytest.mark.parametrize("name", backbone.BACKBONES)
def test_a_cell_has_the_stated_channels_and_about_unit_length(name, request):
    if name != backbone.BUILT_IN:
        request.getfixturevalue("pretrained")
    cell = np.concatenate([each.cells[1, 1] for each in backbone.describe(name, pattern())])
    assert len(cell) == backbone.BACKBONES[name] and np.linalg.norm(cell) == pytest.approx(1, abs=0.01)


def test_a_download_reports_its_progress_and_is_checked(hub):
    reports = []
    progress = aamcore.Progress(lambda done, total, _: reports.append((done, total)))
    assert weights.weights_file(hub.published, progress).read_bytes() == b"weights"
    assert reports == [(0, 7), (3, 7), (7, 7)]
    hub.content = b"altered"
    with pytest.raises(FileError, match="checksum"):
        weights.weights_file(hub.published, progress)


def test_a_cancelled_download_stops_training_and_is_no_failure(hub):
    progress = aamcore.Progress(lambda done, _, activity: progress.cancel() if "Downloading" in activity else None)
    with pytest.raises(Cancelled):
        aamcore.train(faces()[:1], progress=progress)
    assert backbone.fallback_notice() is None


def test_with_no_network_the_built_in_features_serve_and_that_is_said_once(hub):
    hub.content = None
    model = aamcore.train(faces()[:1])
    assert "built-in features" in backbone.fallback_notice()
    model = aamcore.train(faces()[:2], reuse=model)
    assert backbone.fallback_notice() is None and hub.calls == 1
    assert error(aamcore.fit(model, faces()[-1].image).points, faces()[-1].shape.points) < 3


def test_a_chosen_folder_is_searched_by_checksum_and_the_hub_is_left_alone(hub, tmp_path, monkeypatch):
    (tmp_path / "net").mkdir()
    (tmp_path / "other.safetensors").write_bytes(b"altered")
    (tmp_path / "net" / "any name.safetensors").write_bytes(b"weights")
    with pytest.raises(FileError, match=r"no intact copy.*resnet18"):
        backbone.use_weights_folder(tmp_path)
    monkeypatch.setenv("AAM_WEIGHTS", str(tmp_path))
    assert weights.weights_file(hub.published, aamcore.Progress()).name == "any name.safetensors"
    assert backbone.available_backbone("full") == backbone.BUILT_IN and hub.calls == 0


def test_the_cache_drops_the_least_recently_used():
    cache = BoundedCache(10)
    for key in "abac":
        cache.computed(key, key.upper, lambda _: 4)
    assert [cache.get(key) for key in "abc"] == ["A", None, "C"] and cache.size == 8


def test_threads_that_ask_for_one_value_compute_it_once():
    cache, computers = BoundedCache(10), []

    def compute():
        computers.append(threading.get_ident())
        time.sleep(0.02)
        return "value"

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: cache.computed("key", compute, len), range(4))) == {"value"}
    assert len(computers) == 1
