"""Finds the older claims of a record that its own amendments withdraw.

A claim that is wrongly found stops being checked, so an amendment must name it, or speak of nothing else.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from decisis.readers.adr.find_references import CITATION
from decisis.readers.adr.parts import claims_named
from decisis.readers.adr.relations import HEDGE, PART_NOUNS
from decisis.records.documents import Claim, Segment
from decisis.text.tokens import Token, tokenise
from decisis.text.words import terms

_WITHDRAWS = re.compile(
    r"(?P<passive>[^:;]+) (?:is|are|was|were|ha(?:s|ve) been) (?:\w+ )?"
    r"(?:replaced|superseded|reversed|withdrawn|dropped|removed|revoked|void)\b"
    r"|(?P<ended>[^:;]+) no longer (?:appl|hold|bind)"
    r"|\b(?:replaces|supersedes|reverses|withdraws) (?P<active>[^:;]+)"
)
_NAMES_A_PART = re.compile(rf'\s*(?:the )?(?:\w+ )?(?:["“]|{PART_NOUNS}\b)')
_LEFT_BEHIND = re.compile(
    r"\b(?:(?P<chosen>(?:[A-Z][\w.+#-]* ){0,2}[\w.+#-]+),? (?:instead of|rather than)|no longer(?: use)?) "
    r"(?P<left>[\w .+#-]{2,40}?)(?=[,;(]|\.(?!\w)| for | as |$)"
)
_REASON = re.compile(r",? (?:because|so that)\b|, (?:since|as|after)\b")
_ADDS_OR_KEEPS = re.compile(r"\b(?:also|too|still|additionally|as well)\b", re.I)
_CHANGES = frozenset(
    terms("raise raised rise lower increase decrease reduce cut extend shorten change bump double halve")
)
_NO_SUBJECT = _CHANGES | frozenset(terms("now use run switch move instead limit cap maximum value new"))
_SHORT_CLAIM, _FEW_CLAIMS = 15, 8
_MOST_COMPARED = 200
_LONGEST = 500


def with_withdrawn(claims: Sequence[Claim], segments: Sequence[Segment]) -> list[Claim]:
    """Return the claims, with those marked as overturned that a later amendment plainly replaces."""
    withdrawn: set[Claim] = set()
    for new in sorted((claim for claim in claims if claim.amended_on), key=_day)[:_MOST_COMPARED]:
        older = [
            claim
            for claim in claims[: 5 * _MOST_COMPARED]
            if claim.role == "decision" and _day(claim) < _day(new)
        ]
        text = _REASON.split(new.text[:_LONGEST])[0]
        withdrawn.update(_named_by(text, older, segments))
        if not _is_hedged(text) and not _ADDS_OR_KEEPS.search(text):
            short = [each for each in older if each not in withdrawn and _is_short_and_plain(each)]
            withdrawn.update(_given_another_value(text, short))
            withdrawn.update(_left_behind(text, short) if len(older) <= _FEW_CLAIMS else ())
    return [replace(claim, role="overturned") if claim in withdrawn else claim for claim in claims]


def _day(claim: Claim) -> date:
    return claim.amended_on or date.min


def _is_hedged(text: str) -> bool:
    """Return whether some words doubt or deny what they say. Those of a quote do not count."""
    return bool(HEDGE.search(re.sub(r'"[^"]*"|“[^”]*”|\bno longer\b', "", text.lower())))


def _is_short_and_plain(claim: Claim) -> bool:
    """Return whether a claim is short enough to say one thing only, and is no ban."""
    return len(claim.text.split()) <= _SHORT_CLAIM and all(
        token.kind != "negation" for token in tokenise(claim.text[:_LONGEST])
    )


def _named_by(text: str, older: Sequence[Claim], segments: Sequence[Segment]) -> list[Claim]:
    """Return the claims that an amendment names by their number or by a quote."""
    text = " ".join(text.lower().replace("§", " section ").split())
    found = _WITHDRAWS.search(text)
    if not found or CITATION.search(text):
        return []
    part, rest = found[found.lastindex or 0], re.split("[:;,—]", text[found.end() :])[0]
    if not _NAMES_A_PART.match(part) or _is_hedged(text[: found.end()] + rest):
        return []
    # An amendment may replace the only claim that there was.
    return claims_named(part, [*older, Claim("")], segments)


def _left_behind(text: str, older: Sequence[Claim]) -> list[Claim]:
    """Return the one claim that chose what "Y instead of X" gives up, if the two have one subject."""
    found = _LEFT_BEHIND.search(text)
    left = set(terms(found["left"])) if found else set()
    holding = [claim for claim in older if left and left <= set(terms(claim.text))]
    if not found or len(holding) != 1:
        return []
    subject = set(terms(f"{text[: found.start()]} {text[found.end() :]}")) - _NO_SUBJECT
    return holding if subject <= set(terms(holding[0].text)) else []


def _given_another_value(text: str, older: Sequence[Claim]) -> list[Claim]:
    """Return the one claim with a single amount that an amendment changes."""
    found = [claim for claim in older if _changes_amount(text, claim.text[:_LONGEST])]
    return found if len(found) == 1 else []


def _changes_amount(new: str, old: str) -> bool:
    amounts, own = _amounts(new), _amounts(old)
    if len(own) != 1 or not amounts:
        return False
    [(was, measure)] = own
    if not measure or amounts[-1][1] != measure or amounts[-1][0].key == was.key:
        return False
    if len(amounts) == 2:
        first, second = (re.escape(token.text) for token, _ in amounts)
        is_a_move = re.search(rf"\bfrom {first}(?: \w+){{0,3}} to {second}", new)
        return bool(is_a_move) and amounts[0][0].key == was.key
    said, before = set(terms(new)) - set(terms(amounts[0][0].text)), set(terms(old)) - set(terms(was.text))
    # A word more, as in "Audit logs are kept…" after "Logs are kept…", makes it another subject.
    is_about_it = len(amounts) == 1 and bool(said & before) and said - _NO_SUBJECT <= before
    return is_about_it and (before <= said or bool(said & _CHANGES))


def _amounts(text: str) -> list[tuple[Token, str]]:
    """Return each amount with what it measures: its unit, or else the word after it."""
    tokens = tokenise(text)
    return [
        (token, token.unit or "".join(each for word in tokens[at + 1 : at + 2] for each in terms(word.text)))
        for at, token in enumerate(tokens)
        if token.kind == "amount"
    ]
