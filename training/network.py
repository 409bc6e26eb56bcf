"""Defines the judge's model in PyTorch, with low-rank adapters. It mirrors `decisis.models.graph`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from decisis.models.classifier import LABELS
from decisis.models.weights import HEADS, LAYERS, MAX_TOKENS, PROJECTIONS, WIDTH, ModelWeights, Parts

FROZEN_LAYERS = 4

Adapters = Mapping[str, np.ndarray]


def _frozen(array: np.ndarray | Tensor, kind: torch.dtype | None = None) -> nn.Parameter:
    return nn.Parameter(torch.as_tensor(array).to(dtype=kind).contiguous(), requires_grad=False)


def _in_eight_bits(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Return the rows as small integers, and a column with the size of each row's unit."""
    unit = rows.abs().amax(1, keepdim=True) / 127 + 1e-30
    return (rows * (1 / unit)).round().to(torch.int8), unit


class _EightBitProduct(torch.autograd.Function):
    """A product with frozen weights, in eight bits both ways. On a CPU it is twice as fast as in sixteen."""

    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, units: Tensor) -> Tensor:
        context.save_for_backward(weight, units)
        small, unit = _in_eight_bits(x)
        return torch._int_mm(small, weight.T) * unit * units

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        weight, units = context.saved_tensors
        small, unit = _in_eight_bits(gradient * units)
        return torch._int_mm(small, weight) * unit, None, None


class Projection(nn.Module):
    def __init__(self, weights: tuple[np.ndarray, np.ndarray], spread: np.ndarray | None, rank: int) -> None:
        """Given `spread`, the frozen weights are quantised as in `GraphBuilder.project`."""
        super().__init__()
        weight, bias = map(torch.tensor, weights)
        self.rank, self.is_quantised = rank, spread is not None
        if spread is None:
            self.weight, self.bias = _frozen(weight), _frozen(bias)
        else:
            mean, deviation = torch.tensor(spread)
            size = ((deviation + deviation.median()) / weight.square().mean(0).sqrt()).sqrt()
            self.weight, units = map(_frozen, _in_eight_bits(weight * size))
            self.units, self.bias = _frozen(units[:, 0]), _frozen(bias + weight @ mean)
            self.mean, self.shrink = _frozen(mean), _frozen(1 / size)
        outputs, inputs = weight.shape
        self.a = nn.Parameter(torch.randn(rank, inputs) / (3 * inputs) ** 0.5, requires_grad=rank > 0)
        self.b = nn.Parameter(torch.zeros(outputs, rank), requires_grad=rank > 0)

    def forward(self, x: Tensor) -> Tensor:
        if self.is_quantised:
            y = _EightBitProduct.apply((x - self.mean) * self.shrink, self.weight, self.units) + self.bias
        else:
            y = functional.linear(x, self.weight, self.bias)
        return y + x.bfloat16() @ self.a.bfloat16().T @ self.b.bfloat16().T if self.rank else y


class Norm(nn.Module):
    def __init__(self, weights: tuple[np.ndarray, np.ndarray]) -> None:
        super().__init__()
        self.weight, self.bias = map(_frozen, weights)

    def forward(self, x: Tensor) -> Tensor:
        return functional.layer_norm(x, self.weight.shape, self.weight, self.bias, eps=1e-7)


class Layer(nn.Module):
    """One layer. It takes a row for each token of the batch."""

    def __init__(self, parts: Parts, spreads: Adapters, rank: int) -> None:
        super().__init__()
        inputs = {name: "query" if name in ("key", "value") else name for name in PROJECTIONS}
        self.project = nn.ModuleDict(
            {name: Projection(parts[name], spreads.get(inputs[name]), rank) for name in PROJECTIONS}
        )
        self.norms = nn.ModuleList(Norm(parts[name]) for name in ("norm1", "norm2"))
        of_query, of_key = parts["positions"]
        padded = (np.pad(each, [(0, 0), (0, 0), (0, 1)]) for each in (of_query, of_key[:, :, ::-1]))
        self.positions = nn.ParameterList(_frozen(each, torch.bfloat16) for each in padded)

    def forward(self, x: Tensor, padding: Tensor) -> Tensor:
        return self._rest(x, self._attended(*self._heads(x), padding))

    @torch.compile(dynamic=True)
    def _heads(self, x: Tensor) -> list[Tensor]:
        """Return the query, the key and the value, each as (head, token, width of a head)."""
        flat = (self.project[name](x).bfloat16() for name in ("query", "key", "value"))
        return [each.unflatten(1, (HEADS, -1)).transpose(0, 1).contiguous() for each in flat]

    def _attended(self, query: Tensor, key: Tensor, value: Tensor, padding: Tensor) -> Tensor:
        """Mix the values, scoring each two tokens by their contents, and each content by their distance."""
        pairs, length = padding.shape
        of_query, of_key = (each[:, :, MAX_TOKENS - length : MAX_TOKENS + length] for each in self.positions)

        def by_distance(content: Tensor, table: Tensor) -> Tensor:
            # Each token's row has every distance. Moving it one further than the last lines up the tokens.
            shape, strides = (HEADS * pairs, length, length), (2 * length * length, 2 * length - 1, 1)
            return (content @ table).as_strided(shape, strides, length - 1)

        added = by_distance(query, of_key) + by_distance(key, of_query).mT
        query, key, value = (each.view(HEADS * pairs, length, -1) for each in (query, key, value))
        scale = (3 * WIDTH / HEADS) ** -0.5
        scores = torch.baddbmm(added, query, key.mT, beta=scale, alpha=scale)
        return ((scores + padding.repeat(HEADS, 1)[:, None]).softmax(2) @ value).view(
            HEADS, pairs * length, -1
        )

    @torch.compile(dynamic=True)
    def _rest(self, x: Tensor, attended: Tensor) -> Tensor:
        x = self.norms[0](x + self.project["mix"](attended.transpose(0, 1).flatten(1).float()))
        return self.norms[1](x + self.project["down"](functional.gelu(self.project["up"](x))))


class Network(nn.Module):
    """The entailment model with earlier adapters merged in, and new ones to train."""

    def __init__(self, weights: ModelWeights, earlier: Adapters, rank: int) -> None:
        super().__init__()
        self._earlier = earlier
        self.vocabulary = _frozen(np.array(weights.vocabulary))
        self.norm = Norm(weights.pair("deberta.embeddings.LayerNorm"))
        self.layers = nn.ModuleList(
            Layer(weights.layer(index, earlier), _spreads(earlier, index), rank * (index >= FROZEN_LAYERS))
            for index in range(LAYERS)
        )
        self.pooler = nn.ParameterList(map(_frozen, weights.pair("pooler.dense")))
        self.head = nn.Linear(2 * WIDTH, len(LABELS))
        # Start from what the model knows: contradiction, entailment, and neutral for the other three.
        known = np.pad(weights.pair("classifier")[0][[2, 0, 1, 1, 1]] / 2, [(0, 0), (0, WIDTH)])
        self.head.weight.data = torch.tensor(earlier.get("head.weight", known))
        self.head.bias.data = torch.tensor(earlier.get("head.bias", np.zeros(len(LABELS), np.float32)))

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        x, padding = self.norm(self.vocabulary[ids.flatten()].float()), ((mask - 1) * 1e4).bfloat16()
        for index, layer in enumerate(self.layers):
            # Layers that are called alike share their compiled code.
            with torch.set_grad_enabled(self.training and index >= FROZEN_LAYERS):
                x = layer(x.requires_grad_() if torch.is_grad_enabled() else x, padding)
        x = x.unflatten(0, ids.shape)
        pooled = functional.gelu(functional.linear(x[:, 0], *self.pooler))
        mean = (x * mask[:, :, None]).sum(1) / mask.sum(1, keepdim=True)
        return self.head(functional.dropout(torch.cat([pooled, mean], 1), 0.1, self.training))

    def adapters(self) -> dict[str, np.ndarray]:
        """Return the earlier adapters, widened by the trained ones."""
        joined = dict(self._earlier)
        for path, parameter in self.named_parameters():
            if parameter.requires_grad:
                name, trained = (
                    path.removeprefix("layers.").replace(".project", ""),
                    parameter.numpy(force=True),
                )
                is_added = name in joined and not name.startswith("head")
                axis = int(name.endswith(".b"))
                joined[name] = np.concatenate([joined[name], trained], axis) if is_added else trained.copy()
        return joined


def _spreads(adapters: Adapters, index: int) -> Adapters:
    """Return the statistics of one layer's inputs, by the name of the projection."""
    names = {name: f"{index}.{name}.spread" for name in PROJECTIONS}
    return {name: adapters[key] for name, key in names.items() if key in adapters}
