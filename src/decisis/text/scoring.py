"""Scores features with learned weights, as logistic regression does."""

import math
from collections.abc import Mapping


def probability(weights: Mapping[str, float], features: Mapping[str, float], bias: float = 0.0) -> float:
    """Return the probability that the weights give these features. A feature with no weight counts as 0."""
    total = bias + sum(weights.get(name, 0.0) * value for name, value in features.items())
    # This form of the logistic function cannot overflow, however long the text.
    return (1 + math.tanh(total / 2)) / 2


def log_odds(chance: float) -> float:
    """Return the log-odds of a probability between 0 and 1."""
    return math.log(chance / (1 - chance))
