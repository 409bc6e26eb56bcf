"""Sets one fact against the decisions in plain words."""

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
    passages = [each for each in passages if each.named & ids or _RESTRICTS.search(each.text)]
    passages.sort(key=lambda each: (-len(each.named & ids), not _RESTRICTS.search(each.text)))
    passages = passages[:_PASSAGES]
    asked = [(passage, conduct) for passage in passages for conduct in conducts]
    scored = zip(asked, chances([conduct.against(passage.text) for passage, conduct in asked]), strict=True)
    found: dict[str, Breach] = {}
    for (passage, conduct), chance in sorted(scored, key=lambda each: -each[1]):
        bar = CONDUCT.likely if passage.named & ids and _RESTRICTS.search(passage.text) else CONDUCT.sure
        if chance <= bar or _is_about_exposure(passage, conduct, chances):
            continue
        if not _is_excused(passage, conduct, ends[0].id, passages, chances):
            found.setdefault(passage.decision.id, Breach(passage, conduct, chance))
    return list(found.values())


def _is_about_exposure(passage: Passage, conduct: Conduct, chances: Chances) -> bool:
    """That a caller is public when it must not be is one finding, and not one for each of its calls."""
    if not conduct.callee or not conduct.subject.public or ROLES[1] in passage.text:
        return False
    return chances([Conduct(conduct.subject).against(passage.text)])[0] > CONDUCT.likely


def _is_excused(
    passage: Passage, conduct: Conduct, subject: str, others: Sequence[Passage], chances: Chances
) -> bool:
    """The rest of the decision, or a later one, may name the caller and grant it an exception."""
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
        text = " ".join(text if text[-1:] in ".!?:" else f"{text}." for text in texts)
        # The model takes "must not be reachable from the internet" for a ban on calls from within.
        if len(ends) == 2 and _OF_EXPOSURE.search(text):
            kept = (each.rstrip(".;! ") for each in _CLAUSE_END.split(text) if not _OF_EXPOSURE.search(each))
            text = " ".join(f"{each}." for each in kept if each)
        if text:
            yield Passage(decision, text, named)
