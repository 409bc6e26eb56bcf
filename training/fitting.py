"""Trains a network on tokenised pairs."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack

import numpy as np
import torch
from torch import Tensor

from decisis.config import model_files
from decisis.models.classifier import LABELS
from decisis.models.files import ENTAILMENT
from decisis.models.runtime import open_tokenizer
from decisis.models.weights import MAX_TOKENS, QUANTISED, ModelWeights
from decisis.records.progress import Progress
from training.examples import LIKELY, NOT_CONFLICT, Example
from training.network import Adapters, Network

SEED = 7
BATCH_TOKENS = 1536
OTHER_WORDING = 0.3
"""The share of the examples that are read with their other prior."""
_LABELS = (*LABELS, LIKELY, NOT_CONFLICT)
_WANTED = torch.tensor([{"conflict": 0.98, LIKELY: 0.65}.get(label, 0.005) for label in _LABELS])
"""The probability of conflict that the model should give, by label."""

Batch = tuple[np.ndarray, Tensor, Tensor]
"""The positions of some examples, with their token ids and their mask."""


def losses(logits: Tensor, labels: Tensor) -> Tensor:
    """Return each example's loss. Conflict or not counts in full; the kind of compatible, if known, half."""
    logs = logits.log_softmax(1)
    conflict, compatible = _WANTED[labels], logs[:, 1:].logsumexp(1)
    binary = -(conflict * logs[:, 0] + (1 - conflict) * compatible)
    is_known = (labels > 0) & (labels < len(LABELS))
    return binary + 0.5 * is_known * (compatible - logs.gather(1, (labels * is_known)[:, None])[:, 0])


def _odds(logits: Tensor) -> np.ndarray:
    return (logits[:, 0] - logits[:, 1:].logsumexp(1)).numpy(force=True)


class Trainer:
    """New adapters on top of earlier ones, with a learning rate that falls to nothing over `rounds`."""

    def __init__(self, earlier: Adapters, rank: int, rounds: int, rate: float) -> None:
        torch.manual_seed(SEED)
        home = model_files().fetch(ENTAILMENT, Progress())
        self._tokenizer = open_tokenizer(home / "tokenizer.json")
        earlier = {name: array.astype(np.float32) for name, array in earlier.items()}
        self.network = Network(ModelWeights(home / "model.safetensors"), earlier, rank)
        self._rounds, self._rate, self._done = rounds, rate, 0
        self._trained = [each for each in self.network.parameters() if each.requires_grad]
        self._optimiser = torch.optim.AdamW(self._trained, rate, weight_decay=0.05, fused=True)
        self.rng = np.random.default_rng(SEED)

    def learn(self, examples: Sequence[Example]) -> np.ndarray:
        """Train for one round. Return the log-odds of conflict that each example got as it was learned."""
        self.network.train()
        labels = torch.tensor([_LABELS.index(each.label) for each in examples])
        started, total, odds = time.monotonic(), 0.0, np.full(len(examples), np.nan)
        batches = list(self._batches(examples, OTHER_WORDING))
        for at, (positions, ids, mask) in enumerate(batches, 1):
            progress = (self._done + at / len(batches)) / self._rounds
            self._optimiser.param_groups[0]["lr"] = self._rate * min(progress * 40, 1.01 - progress)
            logits = self.network(ids, mask)
            loss = losses(logits, labels[positions]).sum()
            (loss * len(batches) / len(examples)).backward()
            torch.nn.utils.clip_grad_norm_(self._trained, 1.0)
            self._optimiser.step()
            self._optimiser.zero_grad()
            total, odds[positions] = total + loss.item(), _odds(logits)
        self._done += 1
        if too_long := np.isnan(odds).sum():
            print(f"{too_long} pairs are too long for the model, and were left out")
        seconds = time.monotonic() - started
        print(
            f"round {self._done}: {len(examples)} pairs, loss {total / len(examples):.3f}, {seconds:.0f} s",
            flush=True,
        )
        return odds

    def odds(self, examples: Sequence[Example]) -> np.ndarray:
        """Return each example's log-odds of conflict, or NaN if it is too long."""
        self.network.eval()
        found = np.full(len(examples), np.nan)
        with torch.no_grad():
            for positions, ids, mask in self._batches(examples, 0):
                found[positions] = _odds(self.network(ids, mask))
        return found

    def adapters(self, examples: Sequence[Example]) -> dict[str, np.ndarray]:
        """Return the adapters, with the mean and deviation of each quantised channel on some examples."""
        seen: dict[str, list[Tensor]] = defaultdict(list)
        with ExitStack() as hooks, torch.compiler.set_stance("force_eager"):
            for index, layer in enumerate(self.network.layers):
                for name in QUANTISED:
                    keep, projection = seen[f"{index}.{name}.spread"].append, layer.project[name]
                    hooks.enter_context(projection.register_forward_pre_hook(lambda _, x, k=keep: k(x[0])))
            self.odds([examples[each] for each in self.rng.choice(len(examples), 150)])
        joined = {name: torch.cat(parts) for name, parts in seen.items()}
        spreads = {name: torch.stack([x.mean(0), x.std(0)]).numpy() for name, x in joined.items()}
        return {name: array.astype(np.float16) for name, array in (self.network.adapters() | spreads).items()}

    def _ids(self, example: Example, is_other: bool) -> list[int]:
        """Return an example's token ids, with its other prior only if that fits."""
        ids = self._tokenizer.encode(((is_other and example.other_prior) or example.prior, example.new)).ids
        return self._ids(example, False) if is_other and len(ids) > MAX_TOKENS else ids

    def _batches(self, examples: Sequence[Example], others: float) -> Iterator[Batch]:
        """Yield the examples that fit in the model, those of like length together, in a random order."""
        rows = [self._ids(each, self.rng.random() < others) for each in examples]
        lengths = np.array([-(-len(row) // 4) * 4 for row in rows])
        order, groups = self.rng.permutation(len(rows)), []
        for length in np.unique(lengths[lengths <= MAX_TOKENS]).tolist():
            alike = order[lengths[order] == length]
            groups += np.array_split(alike, -(-len(alike) * length // BATCH_TOKENS))
        for at in self.rng.permutation(len(groups)):
            length = lengths[groups[at][0]]
            ids = torch.tensor([rows[each] + [0] * (length - len(rows[each])) for each in groups[at]])
            yield groups[at], ids, (ids > 0).float()
