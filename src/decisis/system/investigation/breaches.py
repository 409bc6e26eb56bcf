"""Finds the decisions that one fact breaks, by having a model read their text."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import astuple

from decisis.models.calibration import CONDUCT
from decisis.records.system.analyses import DecisionView, ResourceView
from decisis.system.investigation.conduct import LATER, ROLES, Conduct, with_roles

_PASSAGE_WORDS = 60
_PASSAGES = 32
_RESTRICTS = re.compile(
    r"\b(?:only|never|no|not|no\w*(?:thing|body|ne)|neither|every\w*|all|any\w*|must|shall|sole\w*"
    r"|exclusive\w*|alone|just|private|internal|limited|restricted|reserved|belongs|owns|through|via|behind"
    r"|forbid\w+|prohibit\w+|banned|off|closed|frozen|deprecated|without|except|else)\b|n['’]t",
    re.I,
)
_CLAUSE_END = re.compile(r"(?<=[.;!])\s+|,? (?:and|but) (?=(?:it|they|is|are|must|should|may|never|only)\b)")
_OF_EXPOSURE = re.compile(
    r"\b(?:is|are|be|stays?|remains?|kept)(?: \w+){0,2} "
    r"(?:public|internal|exposed|internet-facing)\b(?! to [^t])"
    r"|\b(?:reachable|accessible|available|exposed|open) (?:from|to|on) "
    r"(?:the )?(?:public|internet|outside|world)",
    re.I,
)
# The model takes almost any mention of the caller for a permission, so the words must sound like one.
_PERMITS = re.compile(
    r"\b(?:may|can|allow|permi[st]|approv|except|exempt|grant|authori[sz]|entitled|cleared|lifted|waive|join|added"
    r"|fine|ok|okay|free to|welcome|signed off|now|also|too)",
    re.I,
)

Chances = Callable[[Sequence[tuple[str, str]]], Sequence[float]]
"""A function that returns, for each (decision, fact) in words, the chance that the fact breaks it."""


class Passage(NamedTuple):
    """A few claims of a decision, as the model reads them. `named` has the ids of the resources they name."""

    decision: DecisionView
    text: str
    named: frozenset[str]


class Breach(NamedTuple):
    """A passage, the conduct that breaks it, and the model's probability that it does."""

    passage: Passage
    conduct: Conduct
    chance: float


def breaches(
    conducts: Sequence[Conduct],
    ends: Sequence[ResourceView],
    decisions: Sequence[DecisionView],
    chances: Chances,
) -> list[Breach]:
    """Return the likeliest breach of each decision that is broken, the likeliest first.

    `conducts` are the ways of stating one fact, and `ends` are its resources, the subject first.
    """
    ids = {each.id for each in ends}
    passages = [each for decision in decisions for each in _passages(decision, ends)]
    # A passage that names neither end can apply only if it is a general rule, such as "no service may".
    passages = [each for each in passages if each.named & ids or _RESTRICTS.search(each.text)]
    passages.sort(key=lambda each: (-len(each.named & ids), not _RESTRICTS.search(each.text)))
    passages = passages[:_PASSAGES]
    asked = [(passage, conduct) for passage in passages for conduct in conducts]
    scored = zip(asked, chances([conduct.against(passage.text) for passage, conduct in asked]), strict=True)
    found: dict[str, Breach] = {}
    for (passage, conduct), chance in sorted(scored, key=lambda each: -each[1]):
        threshold = (
            CONDUCT.likely if passage.named & ids and _RESTRICTS.search(passage.text) else CONDUCT.sure
        )
        if chance <= threshold or _is_about_exposure(passage, conduct, chances):
            continue
        if not _is_excused(passage, conduct, ends[0].id, passages, chances):
            found.setdefault(passage.decision.id, Breach(passage, conduct, chance))
    return list(found.values())


def _is_about_exposure(passage: Passage, conduct: Conduct, chances: Chances) -> bool:
    """Return whether a call seems to break a passage only because its caller is public.

    That is one finding about the caller, and not one for each of its calls.
    """
    if not conduct.callee or not conduct.subject.public or ROLES[1] in passage.text:
        return False
    return chances([Conduct(conduct.subject).against(passage.text)])[0] > CONDUCT.likely


def _is_excused(
    passage: Passage, conduct: Conduct, subject: str, others: Sequence[Passage], chances: Chances
) -> bool:
    """Return whether the rest of the decision, or a later one, names the subject and grants an exception."""
    rank = passage.decision.rank
    later = [
        each
        for each in others
        if each is not passage
        and each.decision.rank >= rank
        and subject in each.named
        and _PERMITS.search(each.text)
    ]
    return any(
        chance < CONDUCT.excused
        for chance in chances([conduct.against(passage.text + LATER + each.text) for each in later])
    )


def _passages(decision: DecisionView, ends: Sequence[ResourceView]) -> Iterator[Passage]:
    """Yield a decision's claims a few at a time, since a rule often depends on the sentence before it."""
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
        text = " ".join(text if text[-1:] in ".!?:" else f"{text}." for text in texts)
        # The model takes "must not be reachable from the internet" for a ban on calls from within.
        if len(ends) == 2 and _OF_EXPOSURE.search(text):
            kept = (each.rstrip(".;! ") for each in _CLAUSE_END.split(text) if not _OF_EXPOSURE.search(each))
            text = " ".join(f"{each}." for each in kept if each)
        if text:
            yield Passage(decision, text, named)
