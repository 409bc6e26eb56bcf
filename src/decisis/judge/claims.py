"""Judges two entries by comparing their claims one against another."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from decisis.judge.cascade import Cascade, Pair
from decisis.judge.judgement import Judgement, Tier
from decisis.models.calibration import JUDGE, SEARCH
from decisis.records.documents import Claim
from decisis.records.results import Comparison
from decisis.records.states import EntryState
from decisis.search.vectors import Vectors
from decisis.text.words import terms

_COUNTERPARTS = 2
_POINTER = re.compile(r"(?:follow|see|read|apply|obey|refer to)\b.{0,40}?\bADR[- #]*\d", re.I)
_PRONOUN = re.compile(r"(?:it|its|they|their|them|this|these|that|those)\b", re.I)


class _JudgedClaims(NamedTuple):
    prior: Claim
    new: Claim
    comparison: Comparison


def in_context(prior: EntryState, new: EntryState, prior_claim: Claim, new_claim: Claim) -> Pair:
    """Return the two claims as a Pair, each with the context that its entry gives it."""
    contexts = [_context(prior, prior_claim), _context(new, new_claim)]
    if (prior.entry.kind == "adr") != (new.entry.kind == "adr"):
        # A title that only repeats its claim makes the model take the claim for a narrow one.
        contexts = [
            "" if _adds_no_words(each, claim) else each
            for each, claim in zip(contexts, (prior_claim, new_claim), strict=True)
        ]
    return Pair(prior_claim.text, new_claim.text, *contexts)


def _adds_no_words(context: str, claim: Claim) -> bool:
    return set(terms(context)) - {"use"} <= set(terms(claim.text))


def _context(state: EntryState, claim: Claim) -> str:
    """Return a claim's context: its ADR's title, or the first claim if it opens with a pronoun."""
    if claim.role == "title":
        return ""
    if state.entry.kind == "adr":
        return f"{state.entry.title.rstrip('.')}." if state.entry.title else ""
    first = state.claims[0]
    return first.text if claim != first and _PRONOUN.match(claim.text) else ""


class ClaimJudge:
    """The judge for pairs of entries of which at most one is an ADR."""

    def __init__(self, cascade: Cascade, vectors: Vectors) -> None:
        self._cascade, self._vectors = cascade, vectors

    def judge_pairs(
        self, pairs: Sequence[tuple[EntryState, EntryState]], *, ask_llm: bool
    ) -> list[Judgement]:
        """Return a judgement for each (prior, new). Both entries must have a binding claim."""
        chosen = [self._claims_to_compare(prior, new) for prior, new in pairs]
        asked = [
            in_context(*entries, *claims)
            for entries, each in zip(pairs, chosen, strict=True)
            for claims in each
        ]
        comparisons = iter(self._cascade.compare(asked, ask_llm=ask_llm))
        return [
            _combine(*entries, [_JudgedClaims(*claims, next(comparisons)) for claims in each])
            for entries, each in zip(pairs, chosen, strict=True)
        ]

    def _claims_to_compare(self, prior: EntryState, new: EntryState) -> list[tuple[Claim, Claim]]:
        """Pair each claim of the shorter entry with its closest ones in the other, the closest pair first."""
        prior_claims, new_claims = _deciding(prior), _deciding(new)
        if len(prior_claims) == len(new_claims) == 1:
            return [(prior_claims[0], new_claims[0])]
        vectors = self._vectors.or_words([claim.text for claim in (*prior_claims, *new_claims)])
        likeness = vectors[: len(prior_claims)] @ vectors[len(prior_claims) :].T
        if len(prior_claims) < len(new_claims):
            cells = {(i, int(j)) for i, row in enumerate(likeness) for j in np.argsort(-row)[:_COUNTERPARTS]}
        else:
            cells = {
                (int(i), j) for j, row in enumerate(likeness.T) for i in np.argsort(-row)[:_COUNTERPARTS]
            }
        ranked = sorted(cells, key=lambda cell: (-likeness[cell], cell))
        close = [cell for cell in ranked if likeness[cell] >= SEARCH.counterpart_claims] or ranked[:1]
        return [(prior_claims[i], new_claims[j]) for i, j in close]


def _deciding(state: EntryState) -> list[Claim]:
    """Return the claims that state the entry's decision, or its title if it has none.

    A title is read along with each claim of its ADR, so it is judged alone only when there is no other.
    """
    return [claim for claim in state.claims if claim.role == "decision"] or state.binding


def _combine(prior: EntryState, new: EntryState, judged: list[_JudgedClaims]) -> Judgement:
    """Return the judgement on two entries, from the pair of their claims that matters most.

    That is the likeliest conflict, or else a pair that could not be checked, or else the closest pair.
    """
    not_checked = [each for each in judged if each.comparison.unchecked]
    doubts = [
        each
        for each in judged
        if not each.comparison.unchecked and each.comparison.verdict in ("conflict", "unsure")
    ]
    chosen = max(doubts, key=lambda each: each.comparison.score) if doubts else (not_checked or judged)[0]
    comparison = chosen.comparison
    repeats = comparison.verdict == "same"
    if repeats and not _all_claims_repeat(prior, new, judged):
        comparison = replace(
            comparison, verdict="related", reason="one claim is the same, and the rest can hold too"
        )
    tells_nothing = (
        not comparison.was_read or _only_points_to_adr(chosen.prior) or _only_points_to_adr(chosen.new)
    )
    tier = "nearby" if tells_nothing else _tier(prior, new, comparison)
    unchecked = not_checked[0].comparison.unchecked if not_checked else None
    return Judgement(
        prior, new, chosen.prior, chosen.new, replace(comparison, unchecked=unchecked), tier, repeats
    )


def _all_claims_repeat(prior: EntryState, new: EntryState, judged: list[_JudgedClaims]) -> bool:
    """Return whether every deciding claim of each entry was judged the same as one of the other's."""
    same = [each for each in judged if each.comparison.verdict == "same"]
    prior_claims, new_claims = {each.prior for each in same}, {each.new for each in same}
    return len(prior_claims) >= len(_deciding(prior)) and len(new_claims) >= len(_deciding(new))


def _only_points_to_adr(claim: Claim) -> bool:
    """Return whether the claim only refers to an ADR, as `Follow ADR 2` does.

    Such a claim says whatever that record says. `audit` reports it once the record has ended.
    """
    return len(claim.text.split()) <= 12 and bool(_POINTER.match(claim.text))


def _tier(prior: EntryState, new: EntryState, comparison: Comparison) -> Tier:
    """Return the tier that the score reaches. Entries for different paths are at most a possible conflict."""
    tiers = JUDGE.one_file if prior.ref and prior.ref == new.ref else JUDGE.claims
    if comparison.score < tiers.possible:
        return "nearby"
    ours, theirs = set(prior.entry.paths), set(new.entry.paths)
    elsewhere = ours and theirs and not ours & theirs
    return "conflicts" if comparison.score >= tiers.conflicts and not elsewhere else "possible"
