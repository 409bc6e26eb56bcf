"""Reads the entailment model's weights under short names, and merges the trained adapters into them."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from decisis.models.runtime import Floats

LAYERS, HEADS, WIDTH = 12, 12, 768
MAX_TOKENS = 192
"""The length, in tokens, of the longest pair that the model reads."""

_LINEAR = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "mix": "attention.output.dense",
    "up": "intermediate.dense",
    "down": "output.dense",
}
_NORMS = {"norm1": "attention.output.LayerNorm", "norm2": "output.LayerNorm"}
PROJECTIONS = tuple(_LINEAR)
QUANTISED = ("query", "mix", "up", "down")
"""The projections whose inputs are quantised. `key` and `value` share the input of `query`."""

Parts = dict[str, tuple[Floats, Floats]]
"""One layer's (weight, bias) pairs, by short name."""


def _with_adapters(parts: Parts, index: int, adapters: Mapping[str, Floats]) -> Parts:
    """Return the parts of a layer with its adapters merged in."""
    return parts | {
        name: (parts[name][0] + adapters[f"{index}.{name}.b"] @ adapters[f"{index}.{name}.a"], parts[name][1])
        for name in PROJECTIONS
        if f"{index}.{name}.a" in adapters
    }


class ModelWeights:
    """The tensors of a half-precision safetensors file. It is memory-mapped, as most of it is vocabulary."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            self._header = json.loads(file.read(length))
        self._data = np.memmap(path, np.uint8, "r", offset=8 + length)

    def half(self, name: str) -> NDArray[np.float16]:
        """Return the named tensor in half precision, without copying it."""
        start, end = self._header[name]["data_offsets"]
        return np.asarray(self._data[start:end]).view(np.float16).reshape(self._header[name]["shape"])

    @property
    def vocabulary(self) -> NDArray[np.float16]:
        """The table of word vectors, with a row for each token id."""
        return self.half("deberta.embeddings.word_embeddings.weight")

    def pair(self, name: str) -> tuple[Floats, Floats]:
        """Return the (weight, bias) of the named module, in single precision."""
        return self.half(f"{name}.weight").astype(np.float32), self.half(f"{name}.bias").astype(np.float32)

    def layer(self, index: int, adapters: Mapping[str, Floats]) -> Parts:
        """Return one layer's (weight, bias) pairs by short name, with the adapters merged in.

        The key `positions` holds the (query, key) vectors of each distance between two tokens instead.
        """
        prefix = f"deberta.encoder.layer.{index}"
        parts = {name: self.pair(f"{prefix}.{path}") for name, path in (_LINEAR | _NORMS).items()}
        # These depend on no input. Projecting them once saves more than a short pair's own tokens cost.
        distances = self._distances()
        query, key = (distances @ parts[name][0].T + parts[name][1] for name in ("query", "key"))
        parts["positions"] = (_by_head(query), _by_head(key))
        return _with_adapters(parts, index, adapters)

    def _distances(self) -> Floats:
        """Return a vector for each distance from 1 - MAX_TOKENS to MAX_TOKENS - 1."""
        table = self.half("deberta.encoder.rel_embeddings.weight").astype(np.float32)
        scale, shift = self.pair("deberta.encoder.LayerNorm")
        centred = table - table.mean(axis=1, keepdims=True)
        table = centred / np.sqrt(centred.var(axis=1, keepdims=True) + 1e-7) * scale + shift
        distance = np.arange(1 - MAX_TOKENS, MAX_TOKENS)
        size = np.maximum(np.abs(distance), 128)  # Beyond 128, DeBERTa buckets distances by logarithm.
        far = np.ceil(np.log(size / 128) / np.log(511 / 128) * 127) + 128
        bucket = np.where(np.abs(distance) <= 128, distance, np.sign(distance) * far).astype(int)
        return np.asarray(table[bucket + 256], np.float32)


def _by_head(vectors: Floats) -> Floats:
    """Reshape (distance, width) to (head, width of a head, distance)."""
    return np.ascontiguousarray(vectors.reshape(len(vectors), HEADS, -1).transpose(1, 2, 0))
