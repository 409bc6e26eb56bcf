"""Train the low-rank adapters and the head of the judge's model."""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from decisis.config import model_files
from decisis.models.classifier import JUDGE_ADAPTERS, LABELS
from decisis.models.files import ENTAILMENT
from decisis.models.loader import load_models
from decisis.models.runtime import batches, open_tokenizer
from decisis.models.weights import MAX_TOKENS, ModelWeights
from decisis.records.progress import Progress
from training import examples
from training.examples import HELD_OUT, NOT_CONFLICT, Example
from training.network import Network

SEED = 7
EPOCHS = 2
FROZEN_LAYERS = 4
RATE = 7e-4
BATCH_TOKENS = 384
BATCHES_PER_STEP = 2
# Pairs of these kinds keep their label when the two sides change places.
SYMMETRIC = {"value", "swap", "negation", "implied", "exception", "approach"}
REPORTED = ("rulebook", "gist", "titles", "access")

Split = tuple[list[Example], list[Example]]


def split() -> Split:
    rng = random.Random(SEED)
    rows = [
        replace(row, prior=row.new, new=row.prior)
        if (row.kind in SYMMETRIC or row.label in ("same", "parallel", "unrelated")) and rng.random() < 0.25
        else row
        for row in examples.claims()
    ]
    embed = load_models(model_files(), Progress()).search.embed
    rows += examples.adr_summaries() + examples.rulebooks(embed)
    train = [row for row in rows if row.topic not in HELD_OUT]
    for team in examples.teams():
        train += examples.team_summaries(team) + examples.team_claims(team, embed) if team.adapts else []
    return train, [row for row in rows if row.topic in HELD_OUT]


class Prepared:
    """Examples with the frozen layers already applied, so that each epoch runs only the others."""

    def __init__(self, network: Network, tokenizer: object, rows: list[Example]) -> None:
        encoded = [(row, tokenizer.encode((row.prior, row.new)).ids) for row in rows]
        self.rows = [row for row, ids in encoded if len(ids) <= MAX_TOKENS]
        self.ids = [ids for _, ids in encoded if len(ids) <= MAX_TOKENS]
        self.states: dict[int, Tensor] = {}
        with torch.no_grad():
            for positions, ids, mask in batches(self.ids, 1024):
                for i, x in zip(positions, network.lower(ids, torch.from_numpy(mask).float()), strict=True):
                    self.states[i] = x[: len(self.ids[i])].half()

    def batches(self, rng: random.Random) -> Iterator[tuple[list[Example], Tensor, Tensor]]:
        order = rng.sample(range(len(self.rows)), len(self.rows))
        groups = [
            [order[i] for i in each] for each, _, _ in batches([self.ids[i] for i in order], BATCH_TOKENS)
        ]
        for group in rng.sample(groups, len(groups)):
            x = pad_sequence([self.states[i] for i in group], batch_first=True).float()
            mask = pad_sequence([torch.ones(len(self.ids[i])) for i in group], batch_first=True)
            yield [self.rows[i] for i in group], x, mask


def losses(logits: Tensor, rows: list[Example]) -> Tensor:
    """Return each example's loss. Conflict or not counts in full; the kind of compatible, if known, half."""
    logs = logits.log_softmax(1)
    conflict = torch.tensor([float(row.label == "conflict") for row in rows]) * 0.98 + 0.01
    compatible = logs[:, 1:].logsumexp(1)
    binary = -(conflict * logs[:, 0] + (1 - conflict) * compatible)
    known = torch.tensor([row.label not in ("conflict", NOT_CONFLICT) for row in rows])
    labels = torch.tensor([LABELS.index(row.label) if row.label in LABELS else 0 for row in rows])
    return binary + 0.5 * known * (compatible - logs[torch.arange(len(rows)), labels])


def predict(network: Network, data: Prepared) -> tuple[list[Example], Tensor]:
    network.eval()
    with torch.no_grad():
        done = [(rows, network.upper(x, mask)) for rows, x, mask in data.batches(random.Random(SEED))]
    return [row for rows, _ in done for row in rows], torch.cat([logits for _, logits in done])


def describe(rows: list[Example], logits: Tensor) -> str:
    flagged = logits.softmax(1)[:, 0].numpy() >= 0.5
    real = np.array([row.label == "conflict" for row in rows])
    kinds = np.array([row.kind if row.kind in REPORTED else "claim" for row in rows])
    return "; ".join(
        f"{name} precision {real[part & flagged].mean():.3f} recall {flagged[part & real].mean():.3f}"
        for name, part in ((name, kinds == name) for name in ("claim", *REPORTED))
        if part.any()
    )


def train(network: Network, data: Prepared, epochs: int, rate: float) -> Iterator[int]:
    """Train the network, and yield the number of each epoch when it ends."""
    rng = random.Random(SEED)
    steps = epochs * sum(1 for _ in data.batches(rng)) // BATCHES_PER_STEP + 1
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 40, max(0.0, 1 - step / steps))
    )
    started = time.monotonic()
    for epoch in range(1, epochs + 1):
        network.train()
        seen = []
        for number, (rows, x, mask) in enumerate(data.batches(rng), 1):
            loss = losses(network.upper(x, mask), rows)
            (loss.sum() / 20).backward()
            seen += loss.tolist()
            if number % BATCHES_PER_STEP == 0:
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
            if number % 100 == 0:
                took = time.monotonic() - started
                print(
                    f"  {len(seen)}/{len(data.rows)} loss {np.mean(seen[-1000:]):.3f} {took:.0f}s", flush=True
                )
        yield epoch


def temperature(rows: list[Example], logits: Tensor) -> float:
    return min(np.arange(0.7, 2.5, 0.05).tolist(), key=lambda t: float(losses(logits / t, rows).mean()))


def spreads(network: Network, data: Prepared) -> dict[str, np.ndarray]:
    """Return the mean and deviation of each channel that enters a projection, which quantisation needs."""
    seen: dict[str, list[Tensor]] = defaultdict(list)
    with ExitStack() as hooks, torch.no_grad():
        for index, layer in enumerate(network.layers):
            for name in ("query", "mix", "up", "down"):
                keep, projection = seen[f"{index}.{name}.spread"].append, layer.project[name]
                hooks.enter_context(
                    projection.register_forward_pre_hook(lambda _, x, keep=keep: keep(x[0][0].float()))
                )
        for ids in random.Random(SEED).sample(data.ids, 100):
            mask = torch.ones(1, len(ids))
            network.upper(network.lower(np.array([ids]), mask), mask)
    joined = {name: torch.cat(parts) for name, parts in seen.items()}
    return {name: torch.stack([x.mean(0), x.std(0)]).numpy() for name, x in joined.items()}


def fit(network: Network, tokenizer: object, rows: Split, out: Path) -> None:
    data, held_out = (Prepared(network, tokenizer, each) for each in rows)
    print(
        f"{len(data.rows)} pairs, {sum(map(len, data.ids))} tokens, {len(held_out.rows)} held out", flush=True
    )
    # Saved after every epoch, so that an interrupted hour is not lost whole.
    for epoch in train(network, data, EPOCHS, RATE):
        predicted = predict(network, held_out)
        arrays, best_temperature = network.adapters(), temperature(*predicted)
        print(
            f"epoch {epoch}: temperature {best_temperature:.2f}; held out: {describe(*predicted)}",
            flush=True,
        )
        arrays |= {name: arrays[name] / best_temperature for name in ("head.weight", "head.bias")}
        arrays |= spreads(network, data)
        np.savez(out, **{name: array.astype(np.float16) for name, array in arrays.items()})


def start(description: str, out: Path) -> tuple[Network, object, Path]:
    """Parse the command line, and return the untrained network, its tokenizer and the path to save to."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--bfloat16", action="store_true", help="twice as fast on processors that have it")
    parser.add_argument("--out", type=Path, default=out)
    args = parser.parse_args()
    torch.manual_seed(SEED)
    home = model_files().fetch(ENTAILMENT, Progress())
    dtype = torch.bfloat16 if args.bfloat16 else torch.float32
    network = Network(ModelWeights(home / "model.safetensors"), FROZEN_LAYERS, dtype)
    return network, open_tokenizer(home / "tokenizer.json"), args.out


if __name__ == "__main__":
    network, tokenizer, out = start(__doc__, JUDGE_ADAPTERS)
    fit(network, tokenizer, split(), out)
