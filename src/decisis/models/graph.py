"""Builds DeBERTa-v3 as an ONNX graph. The hub has only its weights, and exporting would need PyTorch."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from decisis.models.graph_builder import GraphBuilder
from decisis.models.runtime import Floats
from decisis.models.weights import HEADS, LAYERS, MAX_TOKENS, QUANTISED, WIDTH, ModelWeights, Parts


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


def _attention(
    g: GraphBuilder,
    x: str,
    spread: Floats | None,
    parts: Parts,
    shared: _AttentionInputs,
) -> str:
    """Add one layer's attention, which scores tokens by content and by distance, and return its output."""
    scale = np.float32((3 * WIDTH / HEADS) ** -0.5)

    def against_distances(content: str, table: Floats, index: str) -> str:
        near = g.op("Slice", table, shared.start, shared.end, [2])
        return g.op("GatherElements", g.op("MatMul", content, near), index, axis=3)

    scaled_query = (parts["query"][0] * scale, parts["query"][1] * scale)
    query, key, value = (
        g.heads(flat, HEADS) for flat in g.project(x, spread, scaled_query, parts["key"], parts["value"])
    )
    position_query, position_key = parts["positions"]
    from_keys = against_distances(key, position_query * scale, shared.by_key)
    scores = g.op("MatMul", query, g.op("Transpose", key, perm=[0, 1, 3, 2]))
    scores = g.op("Add", scores, against_distances(query, position_key, shared.by_query))
    scores = g.op("Add", scores, g.op("Transpose", from_keys, perm=[0, 1, 3, 2]))
    return g.attend(g.op("Add", scores, shared.padding), value)


def _attention_inputs(g: GraphBuilder) -> _AttentionInputs:
    """Add the nodes that depend only on the mask, and so serve every layer."""
    batch, length = (g.op("Shape", "mask", start=axis, end=axis + 1) for axis in (0, 1))
    steps = g.op("Range", 0, g.op("Squeeze", length), 1)
    distance = g.op("Sub", g.op("Unsqueeze", steps, [1]), steps)
    middle = g.op("Sub", length, 1)
    shape = g.op("Concat", batch, [HEADS], length, length, axis=0)
    return _AttentionInputs(
        padding=g.padding(),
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
    g = GraphBuilder()
    shared = _attention_inputs(g)
    x = g.norm("words", weights.pair("deberta.embeddings.LayerNorm"))
    for index in range(LAYERS):
        parts = weights.layer(index, adapters)
        spread = {name: adapters[f"{index}.{name}.spread"] if quantise else None for name in QUANTISED}
        x = g.rest_of_layer(x, _attention(g, x, spread["query"], parts, shared), parts, spread)
    first = g.op("Gather", x, 0, axis=1)
    pooled = g.gelu(g.linear(first, *weights.pair("pooler.dense")))
    if adapters:
        summed = g.op("Squeeze", g.op("MatMul", g.op("Unsqueeze", "mask", [1]), x), [1])
        mean = g.op("Div", summed, g.op("ReduceSum", "mask", [1]))
        logits = g.linear(
            g.op("Concat", pooled, mean, axis=1), adapters["head.weight"], adapters["head.bias"]
        )
    else:
        logits = g.linear(pooled, *weights.pair("classifier"))
    g.write(path, logits)
