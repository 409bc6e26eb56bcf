"""Gathers and tokenises the examples, and trains the adapters of the judge's model and of the screen."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from decisis.catalogue.catalogue import Catalogue
from decisis.config import model_files
from decisis.models.classifier import JUDGE_ADAPTERS, LABELS
from decisis.models.files import EMBEDDER, ENTAILMENT, Pinned
from decisis.models.runtime import open_tokenizer
from decisis.models.screen import SCREEN_ADAPTERS
from decisis.models.screen_graph import ScreenWeights
from decisis.models.weights import MAX_TOKENS, ModelWeights
from decisis.records.progress import Progress
from decisis.search.vectors import Vectors
from training import examples, schedule
from training.examples import NOT_CONFLICT, UNKNOWN, Example
from training.fitting import Pairs, Tokens
from training.network import JudgeNetwork, ScreenNetwork
from training.real_examples import of_supersessions

SEED = 7
# Pairs of these kinds keep their label when the two sides change places.
SYMMETRIC = {"value", "swap", "negation", "implied", "exception", "approach"}

Encoded = tuple[np.ndarray, np.ndarray]
"""The token ids of some texts, one after another, and the length of each."""


def invented(vectors: Vectors, catalogue: Catalogue) -> list[Example]:
    """Return the examples that need no real record."""
    rng = random.Random(SEED)
    rows = [
        replace(row, prior=row.new, new=row.prior)
        if (row.kind in SYMMETRIC or row.label in ("same", "parallel", "unrelated")) and rng.random() < 0.25
        else row
        for row in examples.claims()
    ]
    rows += [*examples.gists(), *examples.rulebooks(vectors.of)]
    return rows + [each for team in examples.teams() for each in of_supersessions(team, catalogue)]


def home(model: Pinned) -> Path:
    return model_files().fetch(model, Progress())


def encode(model: Pinned, texts: list[str]) -> Encoded:
    tokenizer = open_tokenizer(home(model) / "tokenizer.json")
    rows = [np.array(tokenizer.encode(text).ids, np.int32) for text in texts]
    return np.concatenate(rows), np.array(list(map(len, rows)))


def as_arrays(rows: Sequence[Example], *models: Pinned) -> tuple[Pairs, list[Encoded]]:
    """Return the examples that fit in the models, and their texts as each model's tokens."""
    sides = [(row.prior, row.other_prior or row.prior, row.new) for row in rows]
    numbers = {text: at for at, text in enumerate(dict.fromkeys(text for each in sides for text in each))}
    encoded = [encode(model, list(numbers)) for model in models]
    table = np.array([[numbers[text] for text in each] for each in sides]).T
    lengths = np.max([lengths for _, lengths in encoded], axis=0)
    table[1] = np.where(lengths[table[1]] + lengths[table[2]] > MAX_TOKENS, table[0], table[1])
    fits = lengths[table[0]] + lengths[table[2]] <= MAX_TOKENS
    bags = {key: at for at, key in enumerate(dict.fromkeys((row.topic, row.bag) for row in rows))}
    columns = (
        [(*LABELS, NOT_CONFLICT, UNKNOWN).index(row.label) for row in rows],
        [row.is_mined for row in rows],
        [row.is_doubtful for row in rows],
        [bags[row.topic, row.bag] if row.bag else -1 for row in rows],
    )
    return Pairs(table[:2, fits], table[2, fits], *(np.array(each)[fits] for each in columns)), encoded


def judge_network(rank: int) -> JudgeNetwork:
    torch.manual_seed(SEED)
    return JudgeNetwork(ModelWeights(home(ENTAILMENT) / "model.safetensors"), rank)


def fit(rows: Sequence[Example]) -> None:
    pairs, (for_judge, for_screen) = as_arrays(rows, ENTAILMENT, EMBEDDER)
    judge = judge_network(schedule.JUDGE_RANK), Tokens(*for_judge)
    screen = ScreenNetwork(ScreenWeights(home(EMBEDDER) / "onnx/model.onnx"), schedule.SCREEN_RANK)
    trainers = schedule.train(pairs, judge, (screen, Tokens(*for_screen)))
    for trainer, path in zip(trainers, (JUDGE_ADAPTERS, SCREEN_ADAPTERS), strict=True):
        np.savez(path, **trainer.adapters(pairs))
