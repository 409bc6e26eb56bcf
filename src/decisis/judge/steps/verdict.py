"""Turns the model's view of a step and a point into the probability that a text breaks a record.

It allows for the number of chances that the model had to be wrong. `training/verdict.py` fits the weights.
"""

import json
import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from decisis.readers.plan_wording import is_order
from decisis.text.scoring import probability

WEIGHTS = Path(__file__).with_name("verdict.json")
_FRAGMENT, _FULL_STEP = 8, 20
# In a small ledger, any step is most likely about one of the few records. That is no evidence.
_LEAST_RELEVANCE, _MOST_RELEVANCE = 0.02, 0.7
SURE = 3
"""The model was taught to stop just above these log-odds, so the last few say the most."""


class Evidence(NamedTuple):
    """What is known about one step and one point of a record."""

    judge: float
    """The log-odds of conflict that the judge's model gives."""
    record: float
    """Their mean over the points of the record that it read against the step, weighed by relevance."""
    relevance: float
    """The probability that the step is about this record, and not another."""
    is_swap: bool
    """Whether the step names a rival of a tool that the point names."""
    steps: int
    """The number of steps in the text."""
    detail: float
    """How much the step says beside the fullest one of its text, up to 1."""

    @property
    def features(self) -> dict[str, float]:
        """The values that the weights apply to."""
        return {
            "judge": self.judge,
            "sure": max(0, self.judge - SURE),
            "record": self.record,
            "relevance": math.log(min(_MOST_RELEVANCE, max(self.relevance, _LEAST_RELEVANCE))),
            "swap": self.is_swap,
            "steps": math.log(self.steps),
            "detail": math.log(self.detail),
        }

    @property
    def chance(self) -> float:
        """The probability that the step breaks the record."""
        chance = probability(weights(), self.features, bias=weights()["bias"])
        # Being on a record's subject does not break it, so the model's own view bounds the score.
        return min(chance, 2 / (1 + math.exp(-self.judge)))


def details(steps: Sequence[str]) -> list[float]:
    """Return how much each step says beside the fullest one.

    A fragment is easily misread, but an order is plain however short.
    """
    lengths = [min(_FULL_STEP, max(len(step.split()), _FRAGMENT)) for step in steps]
    fullest = max(lengths, default=_FULL_STEP)
    return [1 if is_order(step) else length / fullest for step, length in zip(steps, lengths, strict=True)]


def among_steps(chance: float, steps: int) -> float:
    """Return a probability of conflict, lowered for a step that is one of several."""
    odds = chance * steps ** weights()["steps"]
    return float(odds / (odds + 1 - chance))


@cache
def weights() -> dict[str, float]:
    """Return the weight of each feature, and the bias."""
    return dict(json.loads(WEIGHTS.read_text("utf-8")))
