"""The two pretrained networks as ONNX graphs, built from their published weights."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from aamcore.support.arrays import Array

Weights = Mapping[str, Array]

DINO_PATCH = 14
_DINO_WIDTH, _DINO_HEADS = 384, 6
_CONTRIB = "com.microsoft"


class _Graph:
    """Nodes in order. An input is the name of an earlier value, or an array, which becomes a constant."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def add(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(operator, names, [f"value{len(self._nodes)}"], **attributes))
        return str(self._nodes[-1].output[0])

    def serialised(self, inputs: Sequence[str], outputs: Sequence[str]) -> bytes:
        ends = [[helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in each] for each in (inputs, outputs)]
        graph = helper.make_graph(self._nodes, "backbone", ends[0], ends[1], self._constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid(_CONTRIB, 1)]
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString())

    def _constant(self, array: Array) -> str:
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), f"constant{len(self._constants)}"))
        return str(self._constants[-1].name)


def resnet_graph(weights: Weights, stages: Sequence[int]) -> bytes:
    """ResNet-18 (He et al., CVPR 2016), from `picture` (1, 3, h, w) to each of these stages, as (1, h', w', c).

    Stage s has a cell for every 2 ** (s + 1) pixels, and its cell i is centred on pixel i times that.
    """
    graph, outputs = _Graph(), []

    def convolved(x: str, name: str, norm: str, stride: int = 1) -> str:
        kernel = weights[f"{name}.weight"]
        gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
        bias = weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"]
        pads = [kernel.shape[-1] // 2] * 4
        return graph.add("Conv", x, kernel * gain[:, None, None, None], bias, strides=[stride] * 2, pads=pads)

    x = graph.add("Relu", convolved("picture", "conv1", "bn1", 2))
    x = graph.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage in range(1, max(stages) + 1):
        for block in f"layer{stage}.0", f"layer{stage}.1":
            halves = f"{block}.downsample.0.weight" in weights
            y = graph.add("Relu", convolved(x, f"{block}.conv1", f"{block}.bn1", 2 if halves else 1))
            y = convolved(y, f"{block}.conv2", f"{block}.bn2")
            x = convolved(x, f"{block}.downsample.0", f"{block}.downsample.1", 2) if halves else x
            x = graph.add("Relu", graph.add("Add", y, x))
        if stage in stages:
            outputs.append(graph.add("Transpose", x, perm=[0, 2, 3, 1]))
    return graph.serialised(["picture"], outputs)


def dino_graph(weights: Weights, layers: Sequence[int]) -> bytes:
    """DINOv2-small (Oquab et al., 2023), with 8-bit matrix products, to the normalised tokens after these layers.

    Its inputs are `patches` (1, cells, 3 * 14 * 14) and their `positions` (1, cells, 384). Each output is
    (1, 1 + cells, 384), with the class token first.
    """
    graph, outputs = _Graph(), []

    def normalised(x: str, name: str) -> str:
        return graph.add("LayerNormalization", x, weights[f"{name}.weight"], weights[f"{name}.bias"], epsilon=1e-6)

    def linear(x: str, name: str, gain: Array | float = 1) -> str:
        matrix = weights[f"{name}.weight"].T * gain
        # Seven bits, since processors without VNNI add pairs of products in 16 bits, which eight would overflow.
        steps = np.abs(matrix).max(axis=0) / 63 + np.float32(1e-12)
        whole, bias = np.rint(matrix / steps).astype(np.int8), weights[f"{name}.bias"] * gain
        return graph.add("DynamicQuantizeMatMul", x, whole, steps, "", bias, domain=_CONTRIB)

    embedding = "embeddings.patch_embeddings.projection"
    x = graph.add("MatMul", "patches", weights[f"{embedding}.weight"].reshape(_DINO_WIDTH, -1).T)
    x = graph.add("Add", graph.add("Add", x, weights[f"{embedding}.bias"]), "positions")
    x = graph.add(
        "Concat", weights["embeddings.cls_token"] + weights["embeddings.position_embeddings"][:, :1], x, axis=1
    )
    for layer in range(max(layers)):
        name = f"encoder.layer.{layer}"
        y = normalised(x, f"{name}.norm1")
        parts = [linear(y, f"{name}.attention.attention.{part}") for part in ("query", "key", "value")]
        y = graph.add("MultiHeadAttention", *parts, num_heads=_DINO_HEADS, domain=_CONTRIB)
        x = graph.add("Add", x, linear(y, f"{name}.attention.output.dense", weights[f"{name}.layer_scale1.lambda1"]))
        y = graph.add("Gelu", linear(normalised(x, f"{name}.norm2"), f"{name}.mlp.fc1"), domain=_CONTRIB)
        x = graph.add("Add", x, linear(y, f"{name}.mlp.fc2", weights[f"{name}.layer_scale2.lambda1"]))
        if layer + 1 in layers:
            outputs.append(normalised(x, "layernorm"))
    return graph.serialised(["patches", "positions"], outputs)
