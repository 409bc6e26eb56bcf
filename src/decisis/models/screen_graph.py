"""Builds the screen as an ONNX graph: the search model's layers, adapted to read a pair of texts."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper

from decisis.models.graph_builder import GraphBuilder
from decisis.models.runtime import Floats
from decisis.models.weights import MAX_TOKENS, QUANTISED, Parts, with_adapters

LAYERS, HEADS, WIDTH = 6, 12, 384
_LINEAR = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "up": "intermediate.dense",
    "down": "output.dense",
}
_NORMS = {"norm1": "attention.output.LayerNorm", "norm2": "output.LayerNorm"}


class ScreenWeights:
    """The tensors of the search model's published graph."""

    def __init__(self, path: Path) -> None:
        graph = onnx.load(path).graph
        self._tensors = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
        # The export kept no names for the matrices. The nodes that use them still have theirs.
        for node in graph.node:
            if node.op_type == "MatMul" and node.input[1] in self._tensors:
                module = node.name.strip("/").removesuffix("/MatMul").replace("/", ".")
                self._tensors[f"{module}.weight"] = self._tensors[node.input[1]].T

    def table(self, name: str) -> Floats:
        """Return the vectors of each `word`, `position` or `token_type`."""
        return self._tensors[f"embeddings.{name}_embeddings.weight"]

    def pair(self, name: str) -> tuple[Floats, Floats]:
        """Return the (weight, bias) of the named module."""
        return self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]

    def layer(self, index: int, adapters: Mapping[str, Floats]) -> Parts:
        """Return one layer's (weight, bias) pairs by short name, with the adapters merged in."""
        parts = {
            name: self.pair(f"encoder.layer.{index}.{path}") for name, path in (_LINEAR | _NORMS).items()
        }
        return with_adapters(parts, index, adapters)


def write_screen(path: Path, weights: ScreenWeights, adapters: Mapping[str, Floats]) -> None:
    """Write an ONNX graph that computes `logits` from token ids, the side that each is on, and a mask."""
    g = GraphBuilder()
    words = g.op(
        "Cast", g.op("Gather", weights.table("word").astype(np.float16), "ids"), to=TensorProto.FLOAT
    )
    length = g.op("Shape", "mask", start=1, end=2)
    x = g.op("Add", words, g.op("Slice", weights.table("position")[:MAX_TOKENS], [0], length))
    x = g.op("Add", x, g.op("Gather", adapters["sides"], "sides"))
    x, padding = g.norm(x, weights.pair("embeddings.LayerNorm")), g.padding()
    for index in range(LAYERS):
        parts = weights.layer(index, adapters)
        spread = {name: adapters[f"{index}.{name}.spread"] for name in QUANTISED}
        scale = np.float32((WIDTH / HEADS) ** -0.5)
        scaled = (parts["query"][0] * scale, parts["query"][1] * scale)
        if index < LAYERS - 1:
            query, key, value = g.project(x, spread["query"], scaled, parts["key"], parts["value"])
        else:  # The head reads only the first token, so the last layer computes no other.
            key, value = g.project(x, spread["query"], parts["key"], parts["value"])
            x = g.op("Slice", x, [0], [1], [1])
            [query] = g.project(x, spread["query"], scaled)
        keys = g.op("Transpose", g.op("Reshape", key, [0, 0, HEADS, -1]), perm=[0, 2, 3, 1])
        scores = g.op("Add", g.op("MatMul", g.heads(query, HEADS), keys), padding)
        x = g.rest_of_layer(x, g.attend(scores, g.heads(value, HEADS)), parts, spread)
    logits = g.linear(g.op("Gather", x, 0, axis=1), adapters["head.weight"], adapters["head.bias"])
    g.write(path, logits, dict.fromkeys(("ids", "sides"), (TensorProto.INT64, ["batch", "length"])))
