"""Scores how likely each sentence of a record is to bind the team, and not to narrate or to set a task.

`training/binding.py` learns a weight for each feature.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

from decisis.records.documents import Claim
from decisis.text.scoring import probability
from decisis.text.words import terms

WEIGHTS = Path(__file__).with_name("binding.json")
BIAS = ""
"""The key of the bias in the table of weights."""
_WORD = re.compile(r"[a-z']+|\d|[?:;]")


def features(claims: Sequence[Claim]) -> Iterator[dict[str, float]]:
    """Yield the features of each claim of one record: its words, its place, and its tie to the title."""
    title = {term for claim in claims if claim.role == "title" for term in terms(claim.text)}
    sizes, seen = Counter(claim.role for claim in claims), Counter[str]()
    for claim in claims:
        role, words = claim.role, _WORD.findall(claim.text.lower().replace("’", "'"))
        on_subject = len(title.intersection(terms(claim.text)))
        place = (
            f"{role} at {seen[role].bit_length()}",
            f"{role} among {sizes[role].bit_length()}",
            f"{role} of length {len(words).bit_length()}",
            f"{role} with {min(on_subject, 3)} of the title",
        )
        seen[role] += 1
        # A long sentence has more words, and is no likelier to bind for that.
        wording = dict.fromkeys([*words, *map(" ".join, pairwise(words))], 2 / (len(words) + 4) ** 0.5)
        yield wording | dict.fromkeys([f"is {role}:", *place, *(f"^{word}" for word in words[:1])], 1.0)


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_text("utf-8")))


def chances_of_binding(claims: Sequence[Claim]) -> list[float]:
    """Return, for each claim of one record, the probability that it lays down something lasting."""
    weights = _weights()
    return [probability(weights, each, bias=weights[BIAS]) for each in features(claims)]
