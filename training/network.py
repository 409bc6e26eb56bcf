"""Defines the judge's model in PyTorch, with low-rank adapters. It mirrors `decisis.models.graph`."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from decisis.models.classifier import LABELS
from decisis.models.weights import HEADS, LAYERS, MAX_TOKENS, PROJECTIONS, WIDTH, ModelWeights

RANK = 8
STRENGTH = 2.0


def _tensors(pair: tuple[np.ndarray, np.ndarray], dtype: torch.dtype = torch.float32) -> list[Tensor]:
    return [torch.from_numpy(np.array(each)).to(dtype) for each in pair]


class Projection(nn.Module):
    def __init__(self, weights: tuple[np.ndarray, np.ndarray], adapted: bool, dtype: torch.dtype) -> None:
        super().__init__()
        self.weight, self.bias = _tensors(weights, dtype)
        self.adapted = adapted
        if adapted:
            outputs, inputs = self.weight.shape
            self.a = nn.Parameter(torch.randn(RANK, inputs) / (3 * inputs) ** 0.5)
            self.b = nn.Parameter(torch.zeros(outputs, RANK))

    def forward(self, x: Tensor) -> Tensor:
        flat = x.flatten(0, 1).to(self.weight.dtype)
        y = functional.linear(flat, self.weight, self.bias)
        if self.adapted:
            y = y.addmm_(flat @ self.a.T.to(y.dtype), self.b.T.to(y.dtype), alpha=STRENGTH)
        return y.unflatten(0, x.shape[:2])


class Layer(nn.Module):
    def __init__(self, weights: ModelWeights, index: int, adapted: bool, dtype: torch.dtype) -> None:
        super().__init__()
        parts = weights.layer(index, {})
        self.project = nn.ModuleDict({name: Projection(parts[name], adapted, dtype) for name in PROJECTIONS})
        self.norms = [_tensors(parts[name]) for name in ("norm1", "norm2")]
        self.positions = _tensors(parts["positions"])

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        batch, length, _ = x.shape
        query, key, value = (
            self.project[name](x).view(batch, length, HEADS, -1).permute(2, 0, 1, 3).float()
            for name in ("query", "key", "value")
        )
        distance = torch.arange(length)[:, None] - torch.arange(length)

        def against_distances(content: Tensor, table: Tensor, index: Tensor) -> Tensor:
            scores = content.flatten(1, 2) @ table[:, :, MAX_TOKENS - length : MAX_TOKENS + length - 1]
            return scores.view(HEADS, batch, length, -1).gather(3, index.expand(HEADS, batch, -1, -1))

        scores = query @ key.mT + against_distances(query, self.positions[1], length - 1 + distance)
        scores = scores + against_distances(key, self.positions[0], length - 1 - distance).mT
        scores = scores * (3 * WIDTH / HEADS) ** -0.5 + (mask[:, None, :] - 1) * 1e4
        mixed = (scores.softmax(-1) @ value).permute(1, 2, 0, 3).reshape(x.shape)
        x = functional.layer_norm(x + self.project["mix"](mixed), [WIDTH], *self.norms[0], eps=1e-7)
        outer = self.project["down"](functional.gelu(self.project["up"](x)))
        return functional.layer_norm(x + outer, [WIDTH], *self.norms[1], eps=1e-7)


class Network(nn.Module):
    def __init__(self, weights: ModelWeights, frozen_layers: int, dtype: torch.dtype) -> None:
        super().__init__()
        self.frozen_layers = frozen_layers
        self.vocabulary = weights.vocabulary
        self.norm = _tensors(weights.pair("deberta.embeddings.LayerNorm"))
        self.layers = nn.ModuleList(Layer(weights, i, i >= frozen_layers, dtype) for i in range(LAYERS))
        self.pooler = _tensors(weights.pair("pooler.dense"))
        self.head = nn.Linear(2 * WIDTH, len(LABELS))
        # Start from what the model knows: contradiction, entailment, and neutral for the other three.
        weight, _ = _tensors(weights.pair("classifier"))
        self.head.weight.data = torch.cat([weight[[2, 0, 1, 1, 1]] / 2, torch.zeros(len(LABELS), WIDTH)], 1)
        self.head.bias.data.zero_()

    def lower(self, ids: np.ndarray, mask: Tensor) -> Tensor:
        """Run the layers without adapters, whose output can be kept from one epoch to the next."""
        x = functional.layer_norm(torch.from_numpy(self.vocabulary[ids]).float(), [WIDTH], *self.norm, 1e-7)
        for layer in self.layers[: self.frozen_layers]:
            x = layer(x, mask)
        return x

    def upper(self, x: Tensor, mask: Tensor) -> Tensor:
        for layer in self.layers[self.frozen_layers :]:
            x = layer(x, mask)
        pooled = functional.gelu(functional.linear(x[:, 0], *self.pooler))
        mean = (x * mask[:, :, None]).sum(1) / mask.sum(1, keepdim=True)
        return self.head(functional.dropout(torch.cat([pooled, mean], 1), 0.1, self.training))

    def load(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Set the trained parameters from arrays in the form that `adapters` returns."""
        for name, parameter in self.named_parameters():
            key = name.removeprefix("layers.").replace(".project", "")
            parameter.data = torch.from_numpy(arrays[key]).float() / (STRENGTH if key.endswith(".b") else 1)

    def adapters(self) -> dict[str, np.ndarray]:
        arrays = {"head.weight": self.head.weight, "head.bias": self.head.bias}
        for index, layer in enumerate(self.layers):
            for name, projection in layer.project.items():
                if projection.adapted:
                    arrays[f"{index}.{name}.a"] = projection.a
                    arrays[f"{index}.{name}.b"] = projection.b * STRENGTH
        return {name: array.detach().numpy().copy() for name, array in arrays.items()}
