"""Scores how much a sentence reads like a lasting rule.

Most rules have no telltale word, so `training/lasting.py` learns a weight for each feature.
"""

import json
import re
from functools import cache
from itertools import pairwise
from pathlib import Path

from decisis.text.scoring import probability

WEIGHTS = Path(__file__).with_name("lasting.json")
LIKELY = 0.9
"""The least probability at which a sentence is taken for a rule."""
BIAS = ""
"""The key of the bias in the table of weights."""


def features(sentence: str) -> set[str]:
    """Return a sentence's words, pairs of words and word endings.

    Endings count because a plural speaks of a kind of thing, and a past tense of an event.
    """
    words = ["^", *re.findall(r"[\w']+|[?,;:]", sentence.lower().replace("’", "'")), "$"]
    return {
        *words,
        *map(" ".join, pairwise(words)),
        *(f"-s{min(position, 3)}" for position, word in enumerate(words) if word.endswith("s")),
        *(f"-{word[-2:]}" for word in words if word.endswith(("ed", "ng"))),
    }


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_text("utf-8")))


def reads_as_lasting(sentence: str) -> bool:
    """Return whether the learned weights find the sentence likely enough to be a lasting rule."""
    weights = _weights()
    return probability(weights, dict.fromkeys(features(sentence), 1.0), bias=weights[BIAS]) >= LIKELY
