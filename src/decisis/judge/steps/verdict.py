"""Turns the model's view of a step and a point into the probability that a text breaks a record.

It allows for the number of chances that the model had to be wrong. `training/verdict.py` fits the weights.
"""

import json
import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

from decisis.text.scoring import probability

WEIGHTS = Path(__file__).with_name("verdict.json")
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
    steps: int
    """The number of steps in the text."""

    @property
    def features(self) -> dict[str, float]:
        """The values that the weights apply to."""
        return {
            "judge": self.judge,
            "sure": max(0, self.judge - SURE),
            "record": self.record,
            "relevance": math.log(min(_MOST_RELEVANCE, max(self.relevance, _LEAST_RELEVANCE))),
            "steps": math.log(self.steps),
        }

    @property
    def chance(self) -> float:
        """The probability that the step breaks the record."""
        chance = probability(weights(), self.features, bias=weights()["bias"])
        # Being on a record's subject does not break it, so the model's own view bounds the score.
        return min(chance, 2 / (1 + math.exp(-self.judge)))


def among_steps(chance: float, steps: int) -> float:
    """Return a probability of conflict, lowered for a step that is one of several."""
    odds = chance * steps ** weights()["steps"]
    return float(odds / (odds + 1 - chance))


@cache
def weights() -> dict[str, float]:
    """Return the weight of each feature, and the bias."""
    return dict(json.loads(WEIGHTS.read_text("utf-8")))
