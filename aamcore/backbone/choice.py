"""Which features are used, and the fall back to the built-in ones."""

from __future__ import annotations

import os
import threading
from typing import TYPE_CHECKING

from aamcore.backbone.builtin import CHANNELS, builtin_features
from aamcore.backbone.cache import CACHE, content_key
from aamcore.backbone.feature_map import FeatureMap
from aamcore.backbone.weights import DINO, FOLDER_VARIABLE, RESNET, PublishedWeights, weights_file
from aamcore.support.arrays import Array
from aamcore.support.errors import AamError, Cancelled
from aamcore.support.progress import Progress

if TYPE_CHECKING:
    from aamcore.backbone.pretrained import Dino, ResNet

BUILT_IN = "built-in"
BACKBONES = {"full": 1216, "light": 448, BUILT_IN: CHANNELS}
"""Each kind of features, with its number of channels: DINOv2 with ResNet-18, ResNet-18 alone, and our own."""
_NETWORKS = {"full": (RESNET, DINO), "light": (RESNET,), BUILT_IN: ()}

_lock = threading.Lock()
_loaded: dict[PublishedWeights, ResNet | Dino] = {}
_failed: set[tuple[PublishedWeights, str]] = set()
"""With the folder that was tried, so that each training does not wait for the network again."""
_notices: list[str] = []


def available_backbone(wanted: str, progress: Progress | None = None) -> str:
    """`wanted`, whose weights are downloaded and loaded if need be; or `BUILT_IN` if they cannot be had."""
    folder = os.environ.get(FOLDER_VARIABLE, "")
    if folder.lower() == "none":
        return BUILT_IN
    for weights in _NETWORKS[wanted]:
        if weights in _loaded:
            continue
        try:
            _network(weights, progress or Progress(), download=(weights, folder) not in _failed)
        except Cancelled:
            raise
        except AamError as error:
            if not _failed:
                _notices.append(f"{error} Objects are found with built-in features, which need more corrections.")
            _failed.add((weights, folder))
            return BUILT_IN
    return wanted


def fallback_notice() -> str | None:
    """The sentence that says why the built-in features are in use. Only the first call after the fall back gets it."""
    with _lock:
        return _notices.pop() if _notices else None


def describe(backbone: str, picture: Array, *, keep: bool = True) -> list[FeatureMap]:
    """The features of an (h, w, 3) uint8 picture with sides that 14 divides. A cell of all the maps has length 1."""

    def compute() -> list[FeatureMap]:
        if backbone == BUILT_IN:
            return builtin_features(picture)
        maps = [each for weights in _NETWORKS[backbone] for each in _network(weights, Progress()).features(picture)]
        return maps if backbone == "full" else [FeatureMap.of_length(3**-0.5, m.cells, m.stride) for m in maps]

    if not keep:  # a tracker sees each picture once
        return compute()
    return CACHE.computed((backbone, *content_key(picture)), compute, lambda maps: sum(m.cells.nbytes for m in maps))


def _network(weights: PublishedWeights, progress: Progress, *, download: bool = True) -> ResNet | Dino:
    if weights not in _loaded:
        path = weights_file(weights, progress, download=download)
        from aamcore.backbone.pretrained import Dino, ResNet

        with _lock:
            if weights not in _loaded:
                _loaded[weights] = (ResNet if weights is RESNET else Dino)(path)
    return _loaded[weights]
