"""Defines the judge's model and the screen in PyTorch, with low-rank adapters.

They mirror `decisis.models.graph` and `decisis.models.screen_graph`.
"""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from decisis.models import screen_graph
from decisis.models.classifier import LABELS
from decisis.models.screen_graph import ScreenWeights
from decisis.models.weights import HEADS, LAYERS, MAX_TOKENS, PROJECTIONS, WIDTH, ModelWeights, Parts

DROPOUT = 0.05


def _frozen(array: np.ndarray, kind: torch.dtype | None = None) -> nn.Parameter:
    return nn.Parameter(torch.from_numpy(np.array(array)).to(dtype=kind), requires_grad=False)


class Projection(nn.Module):
    def __init__(self, weights: tuple[np.ndarray, np.ndarray], rank: int) -> None:
        super().__init__()
        self.weight, self.bias = (_frozen(each, torch.bfloat16) for each in weights)
        outputs, inputs = self.weight.shape
        self.a = nn.Parameter(torch.randn(rank, inputs) / (3 * inputs) ** 0.5)
        self.b = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, x: Tensor) -> Tensor:
        flat = x.flatten(0, 1).bfloat16()
        plain = functional.linear(flat, self.weight, self.bias)
        return torch.addmm(plain, flat @ self.a.T, self.b.T).unflatten(0, x.shape[:2])


class Norm(nn.Module):
    def __init__(self, weights: tuple[np.ndarray, np.ndarray]) -> None:
        super().__init__()
        self.weight, self.bias = map(_frozen, weights)

    def forward(self, x: Tensor) -> Tensor:
        return functional.layer_norm(x, self.weight.shape, self.weight, self.bias, eps=1e-7)


class Layer(nn.Module):
    def __init__(self, parts: Parts, heads: int, rank: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.ModuleDict({name: Projection(parts[name], rank) for name in PROJECTIONS})
        self.norms = nn.ModuleList(Norm(parts[name]) for name in ("norm1", "norm2"))
        self.positions = nn.ParameterList(map(_frozen, parts.get("positions", ())))

    def forward(self, x: Tensor, padding: Tensor) -> Tensor:
        query, key, value = (
            self.project[name](x).unflatten(2, (self.heads, -1)).transpose(1, 2)
            for name in ("query", "key", "value")
        )
        scale = (query.shape[3] * (3 if self.positions else 1)) ** -0.5
        added = padding + scale * self._by_distance(query, key) if self.positions else padding
        mixed = functional.scaled_dot_product_attention(query, key, value, added.to(query.dtype), scale=scale)
        x = self.norms[0](x + self._dropped(self.project["mix"](mixed.transpose(1, 2).flatten(2))))
        return self.norms[1](x + self._dropped(self.project["down"](functional.gelu(self.project["up"](x)))))

    def _dropped(self, x: Tensor) -> Tensor:
        return functional.dropout(x, DROPOUT, self.training)

    def _by_distance(self, query: Tensor, key: Tensor) -> Tensor:
        """Return DeBERTa's scores of each token's content against its distance to each other token."""
        length = query.shape[2]
        of_query, of_key = (each[:, :, MAX_TOKENS - length : MAX_TOKENS + length] for each in self.positions)
        places = torch.arange(length, device=query.device)
        distance = (places[:, None] - places).expand(*query.shape[:2], -1, -1)
        from_keys = (key @ of_query).gather(3, length - 1 - distance)
        return (query @ of_key).gather(3, length - 1 + distance) + from_keys.mT


class Network(nn.Module):
    """What the two models share: layers with adapters, and a head."""

    layers: nn.ModuleList
    head: nn.Linear

    def encode(self, x: Tensor, mask: Tensor) -> Tensor:
        padding = (mask[:, None, None, :] - 1) * 1e4
        for layer in self.layers:
            x = layer(x, padding)
        return x

    def _trained(self) -> dict[str, nn.Parameter]:
        return {
            name.removeprefix("layers.").replace(".project", ""): parameter
            for name, parameter in self.named_parameters()
            if parameter.requires_grad
        }

    def load(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Set the trained parameters from arrays in the form that `adapters` returns."""
        for name, parameter in self._trained().items():
            parameter.data = torch.from_numpy(arrays[name]).to(parameter)

    def adapters(self) -> dict[str, np.ndarray]:
        return {name: parameter.detach().cpu().numpy().copy() for name, parameter in self._trained().items()}


class JudgeNetwork(Network):
    def __init__(self, weights: ModelWeights, rank: int) -> None:
        super().__init__()
        self.vocabulary = _frozen(weights.vocabulary)
        self.norm = Norm(weights.pair("deberta.embeddings.LayerNorm"))
        self.layers = nn.ModuleList(Layer(weights.layer(index, {}), HEADS, rank) for index in range(LAYERS))
        self.pooler = nn.ParameterList(map(_frozen, weights.pair("pooler.dense")))
        self.head = nn.Linear(2 * WIDTH, len(LABELS))
        # Start from what the model knows: contradiction, entailment, and neutral for the other three.
        known = torch.from_numpy(weights.pair("classifier")[0])
        self.head.weight.data = torch.cat([known[[2, 0, 1, 1, 1]] / 2, torch.zeros(len(LABELS), WIDTH)], 1)
        self.head.bias.data.zero_()

    def forward(self, ids: Tensor, sides: Tensor, mask: Tensor) -> Tensor:
        x = self.encode(self.norm(self.vocabulary[ids].float()), mask)
        pooled = functional.gelu(functional.linear(x[:, 0], *self.pooler))
        mean = (x * mask[:, :, None]).sum(1) / mask.sum(1, keepdim=True)
        return self.head(functional.dropout(torch.cat([pooled, mean], 1), 0.1, self.training)).float()


class ScreenNetwork(Network):
    def __init__(self, weights: ScreenWeights, rank: int) -> None:
        super().__init__()
        self.vocabulary, self.places = (_frozen(weights.table(name)) for name in ("word", "position"))
        # The search model only ever read one text, so it has yet to learn what the second side is.
        self.sides = nn.Parameter(torch.from_numpy(np.array(weights.table("token_type"))))
        self.norm = Norm(weights.pair("embeddings.LayerNorm"))
        self.layers = nn.ModuleList(
            Layer(weights.layer(index, {}), screen_graph.HEADS, rank) for index in range(screen_graph.LAYERS)
        )
        self.head = nn.Linear(screen_graph.WIDTH, len(LABELS))

    def forward(self, ids: Tensor, sides: Tensor, mask: Tensor) -> Tensor:
        side = torch.lerp(self.sides[0], self.sides[1], sides[:, :, None].float())
        x = self.norm(self.vocabulary[ids] + self.places[: ids.shape[1]] + side)
        return self.head(self.encode(x, mask)[:, 0]).float()
