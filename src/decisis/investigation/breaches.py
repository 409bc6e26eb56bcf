"""Sets one fact against the decisions in plain words."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import astuple

from decisis.judge.conduct import LATER, Conduct, with_roles
from decisis.records.analyses import DecisionView, ResourceView

SURE = 0.7
_PASSAGE_WORDS = 60
_PASSAGES = 32
_GENERAL = re.compile(
    r"\b(?:only|never|no|not|nothing|none|every\w*|all|each|any\w*|must|sole\w*|exclusively)\b|n['’]t", re.I
)

Chances = Callable[[Sequence[tuple[str, str]]], Sequence[float]]
"""For each (decision, fact), the chance that the fact breaks it."""


class Passage(NamedTuple):
    decision: DecisionView
    text: str
    named: frozenset[str]


class Breach(NamedTuple):
    passage: Passage
    conduct: Conduct
    chance: float


def breaches(
    conducts: Sequence[Conduct],
    ends: Sequence[ResourceView],
    decisions: Sequence[DecisionView],
    chances: Chances,
) -> list[Breach]:
    """The surest breach of each decision, the surest first."""
    ids = {each.id for each in ends}
    passages = [each for decision in decisions for each in _passages(decision, ends)]
    # One that names neither end can apply only if it speaks of everything.
    passages = [each for each in passages if each.named & ids or _GENERAL.search(each.text)]
    passages.sort(key=lambda each: (-len(each.named & ids), not _GENERAL.search(each.text)))
    passages = passages[:_PASSAGES]
    asked = [(passage, conduct) for passage in passages for conduct in conducts]
    scored = zip(asked, chances([conduct.against(passage.text) for passage, conduct in asked]), strict=True)
    found: dict[str, Breach] = {}
    for (passage, conduct), chance in sorted(scored, key=lambda each: -each[1]):
        if chance >= SURE and not _is_excused(passage, conduct, ends[0].id, passages, chances):
            found.setdefault(passage.decision.id, Breach(passage, conduct, chance))
    return list(found.values())


def _is_excused(
    passage: Passage, conduct: Conduct, subject: str, others: Sequence[Passage], chances: Chances
) -> bool:
    """The rest of the decision, or a later one, may name the caller and grant it an exception."""
    rank = passage.decision.rank
    later = [
        each
        for each in others
        if each is not passage and each.decision.rank >= rank and subject in each.named
    ]
    return any(
        chance < 1 - SURE
        for chance in chances([conduct.against(passage.text + LATER + each.text) for each in later])
    )


def _passages(decision: DecisionView, ends: Sequence[ResourceView]) -> Iterator[Passage]:
    """A few claims at a time, since a rule often leans on the sentence before it."""
    claims = list(decision.claims)
    while claims:
        taken = [claims.pop(0)]
        while (
            claims
            and len(taken) < 3
            and sum(len(each.text.split()) for each in (*taken, claims[0])) <= _PASSAGE_WORDS
        ):
            taken.append(claims.pop(0))
        named = frozenset(key for claim in taken for each in claim.names for key in each.resources)
        texts = (with_roles(each.text, map(astuple, each.names), [end.id for end in ends]) for each in taken)
        yield Passage(
            decision, " ".join(text if text[-1:] in ".!?:" else f"{text}." for text in texts), named
        )
