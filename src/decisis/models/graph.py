"""Builds DeBERTa-v3 as an ONNX graph. The hub has only its weights, and exporting would need PyTorch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from decisis.models.runtime import Floats
from decisis.models.weights import HEADS, LAYERS, MAX_TOKENS, WIDTH, ModelWeights

_CONTRIB = "com.microsoft"
_INPUTS = ("query", "mix", "up", "down")


class _AttentionInputs(NamedTuple):
    """The names of the tensors that every layer's attention reads."""

    padding: str
    """A large negative number for each token that is padding."""
    start: str
    end: str
    """`start` and `end` bound the part of the table of distances that a text of this length needs."""
    by_query: str
    by_key: str
    """For each two tokens, the place of their distance in that part, as seen from the query or the key."""


class _GraphBuilder:
    """Collects the nodes and constants of a graph. Tensors are passed around by name."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        """Add a node and return the name of its output. An input that is not a name becomes a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"t{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, value: Any) -> str:
        array = np.array(value, np.int64) if isinstance(value, int | list) else value
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def linear(self, x: str, weight: Floats, bias: Floats) -> str:
        return self.op("Add", self.op("MatMul", x, weight.T), bias)

    def project(self, x: str, spread: Floats | None, *linears: tuple[Floats, Floats]) -> list[str]:
        """Apply each (weight, bias) to x, and return the names of the results.

        Given `spread`, the (mean, deviation) of x's channels, the products are computed in eight bits.
        A few channels are hundreds of times larger than the rest, so plain quantisation ruins this model.
        Here their size moves into the weights, and each token gets its own scale. That also makes a
        pair's result independent of its batch.
        """
        if spread is None:
            return [self.linear(x, *each) for each in linears]
        mean, deviation = spread
        columns = np.sqrt(np.mean([np.square(weight).mean(axis=0) for weight, _ in linears], axis=0))
        size = np.sqrt((deviation + np.median(deviation)) / columns)
        even = self.op("Mul", self.op("Sub", x, mean), 1 / size)
        peak = self.op("ReduceMax", self.op("Abs", even), axes=[2])
        step = self.op("Mul", peak, np.full(1, 1 / 127, np.float32))
        one, zero = np.array(1, np.float32), np.array(128, np.uint8)
        small = self.op("QuantizeLinear", self.op("Div", even, step), one, zero)
        outputs = []
        for weight, bias in linears:
            # Seven bits for weights: on processors without VNNI, eight would overflow the sums.
            scales = np.abs(weight * size).max(axis=1) / np.float32(63)
            packed = np.rint(weight * size / scales[:, None]).astype(np.int8).T
            y = self.op("MatMulIntegerToFloat", small, packed, one, scales, zero, domain=_CONTRIB)
            outputs.append(self.op("Add", self.op("Mul", y, step), bias + weight @ mean))
        return outputs

    def norm(self, x: str, weights: tuple[Floats, Floats]) -> str:
        return self.op("LayerNormalization", x, *weights, epsilon=1e-7)


def _attention(
    g: _GraphBuilder,
    x: str,
    spread: Floats | None,
    parts: Mapping[str, tuple[Floats, Floats]],
    shared: _AttentionInputs,
) -> str:
    """Add one layer's attention, which scores tokens by content and by distance, and return its output."""
    scale = np.float32((3 * WIDTH / HEADS) ** -0.5)

    def against_distances(content: str, table: Floats, index: str) -> str:
        near = g.op("Slice", table, shared.start, shared.end, [2])
        return g.op("GatherElements", g.op("MatMul", content, near), index, axis=3)

    scaled_query = (parts["query"][0] * scale, parts["query"][1] * scale)
    query, key, value = (
        g.op("Transpose", g.op("Reshape", flat, [0, 0, HEADS, -1]), perm=[0, 2, 1, 3])
        for flat in g.project(x, spread, scaled_query, parts["key"], parts["value"])
    )
    position_query, position_key = parts["positions"]
    from_keys = against_distances(key, position_query * scale, shared.by_key)
    scores = g.op("MatMul", query, g.op("Transpose", key, perm=[0, 1, 3, 2]))
    scores = g.op("Add", scores, against_distances(query, position_key, shared.by_query))
    scores = g.op("Add", scores, g.op("Transpose", from_keys, perm=[0, 1, 3, 2]))
    mixed = g.op("MatMul", g.op("Softmax", g.op("Add", scores, shared.padding), axis=3), value)
    return g.op("Reshape", g.op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, WIDTH])


def _attention_inputs(g: _GraphBuilder) -> _AttentionInputs:
    """Add the nodes that depend only on the mask, and so serve every layer."""
    batch, length = (g.op("Shape", "mask", start=axis, end=axis + 1) for axis in (0, 1))
    padding = g.op("Mul", g.op("Sub", "mask", np.ones(1, np.float32)), np.full(1, 1e4, np.float32))
    steps = g.op("Range", 0, g.op("Squeeze", length), 1)
    distance = g.op("Sub", g.op("Unsqueeze", steps, [1]), steps)
    middle = g.op("Sub", length, 1)
    shape = g.op("Concat", batch, [HEADS], length, length, axis=0)
    return _AttentionInputs(
        padding=g.op("Unsqueeze", padding, [1, 2]),
        start=g.op("Sub", MAX_TOKENS, length),
        end=g.op("Add", MAX_TOKENS, middle),
        by_query=g.op("Expand", g.op("Add", middle, distance), shape),
        by_key=g.op("Expand", g.op("Sub", middle, distance), shape),
    )


def write_graph(path: Path, weights: ModelWeights, adapters: Mapping[str, Floats], quantise: bool) -> None:
    """Write an ONNX graph that computes `logits` from word vectors and a mask.

    With no adapters it is the published entailment model. `quantise` needs adapters, since they hold the
    statistics of each channel.
    """
    g = _GraphBuilder()
    shared = _attention_inputs(g)
    x = g.norm("words", weights.pair("deberta.embeddings.LayerNorm"))
    for index in range(LAYERS):
        parts = weights.layer(index, adapters)
        spread = {name: adapters[f"{index}.{name}.spread"] if quantise else None for name in _INPUTS}
        [mixed] = g.project(_attention(g, x, spread["query"], parts, shared), spread["mix"], parts["mix"])
        x = g.norm(g.op("Add", x, mixed), parts["norm1"])
        [inner] = g.project(x, spread["up"], parts["up"])
        [outer] = g.project(g.op("Gelu", inner, domain=_CONTRIB), spread["down"], parts["down"])
        x = g.norm(g.op("Add", x, outer), parts["norm2"])
    first = g.op("Gather", x, 0, axis=1)
    pooled = g.op("Gelu", g.linear(first, *weights.pair("pooler.dense")), domain=_CONTRIB)
    if adapters:
        summed = g.op("Squeeze", g.op("MatMul", g.op("Unsqueeze", "mask", [1]), x), [1])
        mean = g.op("Div", summed, g.op("ReduceSum", "mask", [1]))
        logits = g.linear(
            g.op("Concat", pooled, mean, axis=1), adapters["head.weight"], adapters["head.bias"]
        )
    else:
        logits = g.linear(pooled, *weights.pair("classifier"))
    g.nodes.append(helper.make_node("Identity", [logits], ["logits"]))
    inputs = [
        helper.make_tensor_value_info("words", TensorProto.FLOAT, ["batch", "length", WIDTH]),
        helper.make_tensor_value_info("mask", TensorProto.FLOAT, ["batch", "length"]),
    ]
    outputs = [helper.make_tensor_value_info("logits", TensorProto.FLOAT, None)]
    model = helper.make_model(
        helper.make_graph(g.nodes, "judge", inputs, outputs, g.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)],
        ir_version=8,
    )
    path.write_bytes(model.SerializeToString())
