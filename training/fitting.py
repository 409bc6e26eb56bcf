"""Trains a network on tokenised pairs, mining the ones that it gets wrong. It uses a GPU if there is one."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from decisis.models.classifier import LABELS
from decisis.models.weights import QUANTISED
from training.network import Network

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
COMPATIBLE, UNKNOWN = len(LABELS), len(LABELS) + 1
"""The labels beyond the model's own: any but `conflict`, and any at all."""
# A pair that nobody looked at, and that the model is this sure of, is as likely a conflict as a false alarm.
TOO_SURE = 0.85
SCORED_TOKENS = 65_536 if DEVICE == "cuda" else 2048


@dataclass
class Pairs:
    """Examples as arrays. `priors` has a row for each of the two wordings; it and `news` number texts."""

    priors: np.ndarray
    news: np.ndarray
    labels: np.ndarray
    is_mined: np.ndarray
    is_doubtful: np.ndarray
    bags: np.ndarray
    """The number of each pair's bag, or -1."""

    def part(self, rows: slice | np.ndarray) -> "Pairs":
        return Pairs(*(array[..., rows] for array in vars(self).values()))


class Tokens:
    """The token ids of every text, each between the model's opening and closing token."""

    def __init__(self, ids: np.ndarray, lengths: np.ndarray) -> None:
        self.lengths = lengths.astype(np.int64)
        self._ids, self._sizes = (torch.from_numpy(x.astype(np.int64)).to(DEVICE) for x in (ids, lengths))
        self._starts = self._sizes.cumsum(0) - self._sizes

    def batches(
        self, priors: np.ndarray, news: np.ndarray, tokens: int, rng: np.random.Generator
    ) -> Iterator[tuple[np.ndarray, tuple[Tensor, Tensor, Tensor]]]:
        """Yield the positions and the (ids, sides, mask) of pairs of like length, in a random order."""
        lengths = (self.lengths[priors] + self.lengths[news] + 6) // 8 * 8
        order, groups = rng.permutation(len(priors)), []
        for length in np.unique(lengths).tolist():
            alike = order[lengths[order] == length]
            groups += [(each, length) for each in np.array_split(alike, -(-len(alike) * length // tokens))]
        for at in rng.permutation(len(groups)):
            chosen, length = groups[at]
            prior, new = (torch.from_numpy(each[chosen, None]).to(DEVICE) for each in (priors, news))
            places = torch.arange(length, device=DEVICE)
            sides, mask = places >= self._sizes[prior], places < self._sizes[prior] + self._sizes[new] - 1
            source = (
                torch.where(sides, self._starts[new] + 1 - self._sizes[prior], self._starts[prior]) + places
            )
            yield chosen, (self._ids[source * mask] * mask, sides, mask.float())


def losses(logits: Tensor, labels: Tensor) -> Tensor:
    """Return each example's loss. Conflict or not counts in full; the kind of compatible, if known, half."""
    logs = logits.log_softmax(1)
    conflict, compatible = torch.where(labels == 0, 0.98, 0.005), logs[:, 1:].logsumexp(1)
    binary = -(conflict * logs[:, 0] + (1 - conflict) * compatible)
    is_known = (labels > 0) & (labels < COMPATIBLE)
    return binary + 0.5 * is_known * (compatible - logs.gather(1, (labels * is_known)[:, None])[:, 0])


def odds(logits: np.ndarray) -> np.ndarray:
    """Return the log-odds of conflict."""
    return logits[:, 0] - np.logaddexp.reduce(logits[:, 1:], axis=1)


class Trainer:
    """One network, with its optimiser and a learning rate that falls to nothing over `epochs`."""

    def __init__(self, network: Network, tokens: Tokens, epochs: int, rate: float, batch: int) -> None:
        self.network, self._tokens = network.to(DEVICE), tokens
        self._epochs, self._rate, self._batch, self._done = epochs, rate, batch, 0
        self._trained = [each for each in network.parameters() if each.requires_grad]
        self._optimiser = torch.optim.AdamW(self._trained, rate, weight_decay=0.05, fused=True)
        self.rng = np.random.default_rng(0)

    def epoch(
        self,
        priors: np.ndarray,
        news: np.ndarray,
        loss_of: Callable[[Tensor, Tensor], Tensor],
        wanted: np.ndarray,
    ) -> None:
        self.network.train()
        started, seen, total, targets = time.monotonic(), 0, 0.0, torch.from_numpy(wanted).to(DEVICE)
        usual = self._batch / (self._tokens.lengths[priors] + self._tokens.lengths[news]).mean()
        for chosen, inputs in self._tokens.batches(priors, news, self._batch, self.rng):
            seen += len(chosen)
            progress = (self._done + seen / len(priors)) / self._epochs
            self._optimiser.param_groups[0]["lr"] = self._rate * min(progress * 20, 1.01 - progress)
            with torch.autocast(DEVICE, torch.bfloat16):
                logits = self.network(*inputs)
            loss = loss_of(logits, targets[chosen]).sum()
            (loss / usual).backward()
            torch.nn.utils.clip_grad_norm_(self._trained, 1.0)
            self._optimiser.step()
            self._optimiser.zero_grad()
            total += loss.detach()
        self._done += 1
        print(
            f"epoch {self._done}: {seen} pairs, loss {total / seen:.3f}, {time.monotonic() - started:.0f} s",
            flush=True,
        )

    def logits(self, priors: np.ndarray, news: np.ndarray) -> np.ndarray:
        self.network.eval()
        found = torch.zeros(len(priors), len(LABELS), device=DEVICE)
        with torch.no_grad(), torch.autocast(DEVICE, torch.bfloat16):
            for chosen, inputs in self._tokens.batches(priors, news, SCORED_TOKENS, self.rng):
                found[chosen] = self.network(*inputs)
        return found.cpu().numpy()

    def learn(self, pairs: Pairs, suspicion: np.ndarray, mined: int, *, with_bags: bool = True) -> None:
        """Train for one epoch on the labelled pairs, the best pair of each bag, and some likely false alarms.

        `suspicion` is the log-odds of conflict that a model last gave to each pair.
        """
        is_unfair = pairs.is_doubtful & (suspicion > np.log(TOO_SURE / (1 - TOO_SURE)))
        harmless = np.flatnonzero(pairs.is_mined & (pairs.labels == COMPATIBLE) & ~is_unfair)
        # Sampling, and not the very worst, keeps the pairs that are labelled wrongly from taking over.
        keys = np.minimum(suspicion[harmless], -1) + self.rng.gumbel(size=len(harmless))
        bagged = np.flatnonzero(pairs.bags >= 0) if with_bags else np.zeros(0, int)
        bagged = bagged[np.argsort(-suspicion[bagged])]
        best = bagged[np.unique(pairs.bags[bagged], return_index=True)[1]]
        # A step's bag holds only what its labelled sentences left over, so it may have no conflict.
        best = best[suspicion[best] > np.where(pairs.is_doubtful[best], -3, 0)]
        rows = np.concatenate([best, np.flatnonzero(~pairs.is_mined), harmless[np.argsort(-keys)[:mined]]])
        labels = np.where(np.arange(len(rows)) < len(best), 0, pairs.labels[rows])
        self.epoch(pairs.priors[self.rng.integers(2, size=len(rows)), rows], pairs.news[rows], losses, labels)

    def adapters(self, pairs: Pairs) -> dict[str, np.ndarray]:
        """Return the trained weights, with the mean and deviation of each channel that is quantised."""
        seen: dict[str, list[Tensor]] = defaultdict(list)
        with ExitStack() as hooks:
            for index, layer in enumerate(self.network.layers):
                for name in QUANTISED:
                    keep, projection = seen[f"{index}.{name}.spread"].append, layer.project[name]
                    hooks.enter_context(
                        projection.register_forward_pre_hook(lambda _, x, keep=keep: keep(x[0].flatten(0, 1)))
                    )
            rows = self.rng.choice(np.flatnonzero(~pairs.is_mined), 200)
            self.logits(pairs.priors[0, rows], pairs.news[rows])
        joined = {name: torch.cat(parts).float() for name, parts in seen.items()}
        spreads = {name: torch.stack([x.mean(0), x.std(0)]).cpu().numpy() for name, x in joined.items()}
        return {name: array.astype(np.float16) for name, array in (self.network.adapters() | spreads).items()}
