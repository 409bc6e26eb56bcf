"""Chooses the examples of each round of training: labelled ones in turn, and the model's own false alarms."""

from collections.abc import Callable, Sequence

import numpy as np

from training.examples import LIKELY, NOT_CONFLICT, Example
from training.fitting import Trainer

RANK, ROUNDS, RATE = 16, 11, 9e-4
LABELLED: list[tuple[int, Callable[[Example], bool]]] = [
    (3600, lambda each: each.source == "steps"),
    (350, lambda each: each.source == "records" and each.label == "conflict"),
    (100, lambda each: each.source == "records" and each.label == LIKELY),
    (450, lambda each: each.source == "records" and each.label == NOT_CONFLICT),
    (700, lambda each: each.source == "invented"),
]
"""The number of labelled pairs of each sort that a round takes."""
SCOUTED = {"steps": 2500, "records": 500}
"""The number of further shortlisted pairs that the model reads before each round, to find false alarms."""
FALSE_ALARMS, ORDINARY = 900, 300
# A pair that nobody looked at, and that the model is this sure of, is as likely a conflict as a false alarm.
TOO_SURE = 1.7


class Schedule:
    def __init__(self, examples: Sequence[Example], trainer: Trainer) -> None:
        self.examples, self._trainer = examples, trainer
        self._uses = np.zeros(len(examples))
        self._odds = np.full(len(examples), np.nan)
        """The log-odds of conflict that the model last gave to each example."""

    def run_round(self) -> None:
        rows = [self._in_turn(count, is_wanted) for count, is_wanted in LABELLED]
        if self._uses.any():
            scouted = np.concatenate([self._unread(count, source) for source, count in SCOUTED.items()])
            self._odds[scouted] = self._trainer.odds([self.examples[each] for each in scouted])
            rows += [self._false_alarms(), self._unread(ORDINARY, "steps")]
        else:
            rows.append(self._unread(ORDINARY + FALSE_ALARMS, "steps"))
        chosen = np.concatenate(rows)
        self._odds[chosen] = self._trainer.learn([self.examples[each] for each in chosen])
        self._uses[chosen] += 1

    def _in_turn(self, count: int, is_wanted: Callable[[Example], bool]) -> np.ndarray:
        """Draw the labelled examples that were used least, and of those the ones that were got wrong."""
        rows = self._where(lambda each: not each.is_mined and is_wanted(each))
        signs = np.array([1 if self.examples[each].label in ("conflict", LIKELY) else -1 for each in rows])
        ease = np.nan_to_num(self._odds[rows] * signs).clip(1, 4)
        return self._draw(rows, -5 * self._uses[rows] - ease, count)

    def _unread(self, count: int, source: str) -> np.ndarray:
        """Draw shortlisted pairs that the model has not met, the relevant ones most often."""
        rows = self._where(lambda each: each.is_mined and each.source == source)
        rows = rows[np.isnan(self._odds[rows])]
        unread = [self.examples[each] for each in rows]
        # A breaking step with a record that it does not break shows that the step alone says nothing.
        keys = [0.7 * np.log(each.relevance + 1e-6) + each.is_doubtful for each in unread]
        return self._draw(rows, np.array(keys), count)

    def _false_alarms(self) -> np.ndarray:
        """Draw harmless pairs that the model suspects. The very worst alone would be wrong labels."""
        rows = self._where(lambda each: each.is_mined)
        rows = rows[~np.isnan(self._odds[rows])]
        is_doubtful = np.array([self.examples[each].is_doubtful for each in rows])
        rows = rows[~is_doubtful | (self._odds[rows] < TOO_SURE)]
        return self._draw(rows, 1.5 * np.minimum(self._odds[rows], -0.5) - 2 * self._uses[rows], FALSE_ALARMS)

    def _where(self, is_wanted: Callable[[Example], bool]) -> np.ndarray:
        return np.flatnonzero([is_wanted(each) for each in self.examples])

    def _draw(self, rows: np.ndarray, log_weights: np.ndarray, count: int) -> np.ndarray:
        return rows[np.argsort(-log_weights - self._trainer.rng.gumbel(size=len(rows)))[:count]]
