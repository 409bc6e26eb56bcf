"""Trains the judge's model and the screen together: each finds the pairs that the other learns from."""

import numpy as np
from torch import Tensor

from training.fitting import COMPATIBLE, Pairs, Tokens, Trainer, odds
from training.network import JudgeNetwork, ScreenNetwork

JUDGE_RANK, JUDGE_EPOCHS, JUDGE_RATE, JUDGE_BATCH = 32, 4, 8e-4, 8192
SCREEN_RANK, SCREEN_EPOCHS, SCREEN_RATE, SCREEN_BATCH = 64, 10, 3e-3, 24_576
SCOUTING_EPOCHS = 3
MINED = 30_000
"""The number of false alarms that an epoch takes beside the labelled pairs."""
CONTENDERS = 160_000
"""The number of mined pairs that the judge's model scores. The screen picks them."""


def train(
    pairs: Pairs, judge: tuple[JudgeNetwork, Tokens], screen: tuple[ScreenNetwork, Tokens]
) -> tuple[Trainer, Trainer]:
    """Return the trainers of the judge's model and of the screen, once both are done."""
    small = Trainer(*screen, SCREEN_EPOCHS, SCREEN_RATE, SCREEN_BATCH)
    suspicion = np.zeros(len(pairs.news), np.float32)
    for epoch in range(SCOUTING_EPOCHS):
        small.learn(pairs, suspicion, 2 * MINED, with_bags=False)
        if epoch:
            suspicion = odds(small.logits(pairs.priors[0], pairs.news))
    ranked = np.argsort(-np.where(pairs.labels == COMPATIBLE, suspicion, suspicion + 3))
    contenders = np.union1d(ranked[pairs.is_mined[ranked]][:CONTENDERS], np.flatnonzero(pairs.bags >= 0))
    large = Trainer(*judge, JUDGE_EPOCHS, JUDGE_RATE, JUDGE_BATCH)
    for epoch in range(JUDGE_EPOCHS):
        large.learn(pairs, suspicion, MINED, with_bags=epoch > 0)
        if epoch < JUDGE_EPOCHS - 1:
            suspicion = np.full(len(pairs.news), -20, np.float32)
            suspicion[contenders] = odds(large.logits(pairs.priors[0, contenders], pairs.news[contenders]))
    _distil(large, small, pairs, np.union1d(contenders, np.flatnonzero(~pairs.is_mined)))
    return large, small


def _distil(teacher: Trainer, student: Trainer, pairs: Pairs, rows: np.ndarray) -> None:
    """Teach the screen the judge's logits, on these pairs and on a sample of the easy ones."""
    easy = student.rng.permutation(np.setdiff1d(np.arange(len(pairs.news)), rows))[: len(rows) // 4]
    rows = np.concatenate([rows, easy])
    taught = teacher.logits(pairs.priors[0, rows], pairs.news[rows])

    def loss(logits: Tensor, wanted: Tensor) -> Tensor:
        chances = (wanted / 1.5).softmax(1)
        # A conflict that the screen misses is lost for good, and a false alarm costs only time.
        return -(chances * (logits / 1.5).log_softmax(1)).sum(1) * (1 + 2 * chances[:, 0])

    for _ in range(SCREEN_EPOCHS - SCOUTING_EPOCHS):
        student.epoch(pairs.priors[0, rows], pairs.news[rows], loss, taught)
