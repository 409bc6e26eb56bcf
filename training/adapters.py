"""Trains the adapters of the judge's model: on invented pairs first, and then on real records."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from decisis.catalogue.catalogue import Catalogue
from decisis.judge.wording import with_note
from decisis.models.classifier import JUDGE_ADAPTERS
from training import examples, schedule
from training.directions import directions
from training.examples import Example
from training.fitting import SEED, Trainer
from training.network import Adapters

FIRST_RANK, FIRST_EPOCHS, FIRST_RATE = 8, 2, 7e-4
# Pairs of these kinds keep their label when the two sides change places.
SYMMETRIC = {"value", "swap", "negation", "implied", "exception", "approach"}


def invented(catalogue: Catalogue, embed: Callable[[list[str]], np.ndarray]) -> list[Example]:
    """Return the examples that were written as pairs or as rules."""
    rng = random.Random(SEED)
    rows = [
        replace(row, prior=row.new, new=row.prior)
        if (row.kind in SYMMETRIC or row.label in ("same", "parallel", "unrelated")) and rng.random() < 0.25
        else row
        for row in examples.claims()
    ]
    rows += [*examples.gists(), *examples.rulebooks(embed), *directions(catalogue, rng)]
    return [replace(row, new=with_note(catalogue, row.prior, row.new)[1]) for row in rows]


def learned(rows: Sequence[Example], earlier: Adapters) -> Trainer:
    """Return a trainer that has been through all of the examples."""
    trainer = Trainer(earlier, FIRST_RANK, FIRST_EPOCHS, FIRST_RATE)
    for _ in range(FIRST_EPOCHS):
        trainer.learn(rows)
    return trainer


def fit(rows: Sequence[Example]) -> None:
    first = [row for row in rows if row.source == "invented"]
    earlier = learned(first, {}).adapters(first)
    trainer = Trainer(earlier, schedule.RANK, schedule.ROUNDS, schedule.RATE)
    rounds = schedule.Schedule(rows, trainer)
    for _ in range(schedule.ROUNDS):
        rounds.run_round()
    np.savez(JUDGE_ADAPTERS, **trainer.adapters([row for row in rows if not row.is_mined]))
