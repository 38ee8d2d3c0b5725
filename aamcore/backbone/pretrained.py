"""Features from frozen ResNet-18 and DINOv2-small, run by ONNX Runtime."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from safetensors.numpy import load_file

from aamcore.backbone.feature_map import FeatureMap
from aamcore.backbone.graphs import DINO_PATCH, dino_graph, resnet_graph
from aamcore.support.arrays import Array
from aamcore.support.parallel import cores

_MEAN, _DEVIATION = 255 * np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
"""Of ImageNet, which both networks expect to be taken out."""
_MOST_THREADS = 4


class ResNet:
    """Stages 1 to 3, which are sharp and local."""

    def __init__(self, weights: Path) -> None:
        self._session = _session(resnet_graph(load_file(weights), (1, 2, 3)))

    def forward(self, picture: Array) -> list[Array]:
        """Each stage's (h', w', channels) output for an (h, w, 3) uint8 picture."""
        return [out[0] for out in self._session.run(None, {"picture": _standard(picture).transpose(2, 0, 1)[None]})]

    def features(self, picture: Array) -> list[FeatureMap]:
        # The square root keeps a few strong channels from drowning the rest.
        stages = zip(self.forward(picture), (4, 8, 16), strict=True)
        return [FeatureMap.of_length(0.36, np.sqrt(cells), stride) for cells, stride in stages]


class Dino:
    """Layers 6, 9 and 12, which know what a part is and what surrounds it."""

    def __init__(self, weights: Path) -> None:
        arrays = load_file(weights)
        self._session = _session(dino_graph(arrays, (6, 9, 12)))
        positions = arrays["embeddings.position_embeddings"][0, 1:]
        side = round(len(positions) ** 0.5)
        # OpenCV resizes at most 128 channels at once.
        self._positions = [part.copy() for part in np.split(positions.reshape(side, side, -1), 3, axis=2)]

    def forward(self, picture: Array) -> list[Array]:
        """Each layer's (h / 14, w / 14, 384) tokens for an (h, w, 3) uint8 picture with sides that 14 divides."""
        rows, columns = (side // DINO_PATCH for side in picture.shape[:2])
        patches = _standard(picture).reshape(rows, DINO_PATCH, columns, DINO_PATCH, 3).transpose(0, 2, 4, 1, 3)
        positions = np.dstack([cv2.resize(p, (columns, rows), interpolation=cv2.INTER_CUBIC) for p in self._positions])
        inputs = {"patches": patches, "positions": positions}
        outputs = self._session.run(None, {name: a.reshape(1, rows * columns, -1) for name, a in inputs.items()})
        return [tokens[0, 1:].reshape(rows, columns, -1) for tokens in outputs]

    def features(self, picture: Array) -> list[FeatureMap]:
        middle, late, last = self.forward(picture)
        return [FeatureMap.of_length(0.55, cells, DINO_PATCH, (DINO_PATCH - 1) / 2) for cells in (middle, late + last)]


def _standard(picture: Array) -> Array:
    return np.asarray((picture - _MEAN) / _DEVIATION)


def _session(graph: bytes) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is on by default, and the library reads this as it loads
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1 if os.environ.get("OMP_NUM_THREADS") == "1" else min(cores(), _MOST_THREADS)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the window needs the idle core
    options.enable_mem_pattern = False  # pictures differ in size, and it would keep a plan for each
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
