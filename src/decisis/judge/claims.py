"""Judges two entries by comparing their claims one against another."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from decisis.judge import rules
from decisis.judge.cascade import Cascade, Pair
from decisis.judge.judgement import Judgement, Tier, Unsettled, grouped
from decisis.judge.likeness import Likeness
from decisis.judge.readable import is_readable
from decisis.judge.shortlists import pages, rounds
from decisis.judge.steps.verdict import among_steps
from decisis.judge.wording import bracketed, of_title, swap_in
from decisis.models.calibration import JUDGE, SEARCH, Tiers
from decisis.records.documents import Claim
from decisis.records.states import EntryState
from decisis.search.vectors import Vectors
from decisis.text.words import terms

_COUNTERPARTS = 2
_POINTER = re.compile(r"(?:follow|see|read|apply|obey|refer to)\b.{0,40}?\bADR[- #]*\d", re.I)
_PRONOUN = re.compile(r"(?:it|its|they|their|them|this|these|that|those)\b", re.I)


class _Claims(NamedTuple):
    """A claim of each of two entries, which are named by their position among the pairs to judge."""

    pair: int
    prior: Claim
    new: Claim


def in_context(prior: EntryState, new: EntryState, prior_claim: Claim, new_claim: Claim) -> Pair:
    """Return the two claims as a Pair, each with the context that its entry gives it."""
    contexts = [_context(prior, prior_claim), _context(new, new_claim)]
    if (prior.entry.kind == "adr") != (new.entry.kind == "adr"):
        # A title that only repeats its claim makes the model take the claim for a narrow one.
        contexts = [
            "" if _adds_no_words(each, claim) else each
            for each, claim in zip(contexts, (prior_claim, new_claim), strict=True)
        ]
    english = is_readable(prior, prior_claim) and is_readable(new, new_claim)
    return Pair(prior_claim.text, new_claim.text, contexts[0], contexts[1], english)


def _adds_no_words(context: str, claim: Claim) -> bool:
    return set(terms(context)) - {"use"} <= set(terms(claim.text))


def _context(state: EntryState, claim: Claim) -> str:
    """Return a claim's context: a step's own, its ADR's title, or for a pronoun the first claim."""
    if claim.role == "title" or state.is_plan:
        return bracketed(claim.context)
    if state.entry.kind == "adr":
        return of_title(state.entry.title or "")
    first = state.claims[0]
    return first.text if claim != first and _PRONOUN.match(claim.text) else ""


class ClaimJudge:
    """The judge for two entries that are compared claim by claim, with no regard to any others."""

    def __init__(self, cascade: Cascade, vectors: Vectors) -> None:
        self._cascade, self._vectors = cascade, vectors

    def judge_claims(
        self,
        pairs: Sequence[tuple[EntryState, EntryState]],
        unsettled: Unsettled,
        *,
        ask_llm: bool,
    ) -> list[list[Judgement]]:
        """Return, for each (prior, new), a judgement on each pair of their claims that was compared.

        The closest pair comes first. Both entries must have a binding claim.
        """
        likeness: dict[_Claims, float] = {}
        shortlists = [
            shortlist
            for position, entries in enumerate(pairs)
            for shortlist in self._shortlists(position, *entries, likeness)
        ]
        judged: dict[_Claims, Judgement] = {}

        def conflicts(claims: _Claims) -> bool:
            # A settled pair was a conflict once.
            return claims not in judged or judged[claims].tier == "conflicts"

        for taken in rounds(shortlists, conflicts):
            chosen = [each for each in taken if unsettled(*pairs[each.pair], each.prior, each.new)]
            asked = [(*pairs[each.pair], each.prior, each.new) for each in chosen]
            found = judged_alone(self._cascade, asked, ask_llm=ask_llm)
            judged.update(zip(chosen, found, strict=True))
        result: list[list[Judgement]] = [[] for _ in pairs]
        for each in sorted(judged, key=lambda each: -likeness.get(each, 0)):
            result[each.pair].append(judged[each])
        return result

    def _shortlists(
        self, position: int, prior: EntryState, new: EntryState, noted: dict[_Claims, float]
    ) -> list[Iterator[Sequence[_Claims]]]:
        """Return, for each claim of the shorter entry, its close ones in the other, the closest first.

        One more list holds the closest pair of all, and every pair that the rules call a conflict or in
        which one tool takes another's place. The likeness of each pair is put in `noted`.
        """
        prior_claims, new_claims = deciding(prior), deciding(new)
        if len(prior_claims) == len(new_claims) == 1:
            return [iter([[_Claims(position, prior_claims[0], new_claims[0])]])]
        texts, count = [claim.text for claim in (*prior_claims, *new_claims)], len(prior_claims)
        likeness = Likeness(texts, self._vectors).rows(0, count)[:, count:]
        by_claim: dict[Claim, list[_Claims]] = defaultdict(list)
        always: list[_Claims] = []
        for cell in np.argsort(-likeness, axis=None, kind="stable").tolist():
            row, column = divmod(cell, len(new_claims))
            claims = _Claims(position, prior_claims[row], new_claims[column])
            noted[claims] = float(likeness[row, column])
            close = noted[claims] >= SEARCH.counterpart_claims
            both = claims.prior.text, claims.new.text
            if (
                not always
                or (close and rules.surely_conflict(*both))
                or swap_in(self._cascade.catalogue, *both)
            ):
                always.append(claims)
            if close:
                by_claim[claims.prior if count < len(new_claims) else claims.new].append(claims)
        return [iter([always]), *(pages(each, _COUNTERPARTS) for each in by_claim.values())]


def deciding(state: EntryState) -> list[Claim]:
    """Return the claims that state the entry's decision, or its title if it has none.

    A title is read along with each claim of its ADR, so it is judged alone only when there is no other.
    """
    return [claim for claim in state.claims if claim.role == "decision"] or state.binding


def judged_alone(
    cascade: Cascade,
    pairs: Sequence[tuple[EntryState, EntryState, Claim, Claim]],
    *,
    ask_llm: bool = True,
) -> list[Judgement]:
    """Return the judgement on each (prior, new, the prior's claim, the new one's claim)."""
    comparisons = cascade.compare([in_context(*each) for each in pairs], ask_llm=ask_llm)
    judgements = []
    for (prior, new, *claims), comparison in zip(pairs, comparisons, strict=True):
        if new.is_plan and not rules.surely_conflict(claims[0].text, claims[1].text):
            comparison = replace(comparison, score=round(among_steps(comparison.score, len(new.binding)), 3))
        tiers = JUDGE.one_file if prior.ref and prior.ref == new.ref else JUDGE.claims
        unplaced = Judgement(prior, new, claims[0], claims[1], comparison, "nearby")
        judgements.append(replace(unplaced, tier=tier_of(unplaced, tiers)))
    return judgements


def combined(judged: Sequence[Judgement]) -> Judgement:
    """Return the judgement on two entries, from those on their claims. The closest pair must come first.

    It rests on the likeliest conflict, or else a pair that could not be checked, or else the closest pair.
    """
    not_checked = [each for each in judged if each.comparison.unchecked]
    doubts = [
        each
        for each in judged
        if not each.comparison.unchecked and each.comparison.verdict in ("conflict", "unsure")
    ]
    chosen = grouped(doubts) if doubts else (not_checked or judged)[0]
    comparison = chosen.comparison
    repeats = comparison.verdict == "same"
    if repeats and not _all_claims_repeat(judged):
        comparison = replace(
            comparison, verdict="related", reason="one claim is the same, and the rest can hold too"
        )
    unchecked = not_checked[0].comparison.unchecked if not_checked else None
    return replace(chosen, comparison=replace(comparison, unchecked=unchecked), repeats=repeats)


def _all_claims_repeat(judged: Sequence[Judgement]) -> bool:
    """Return whether every deciding claim of each entry was judged the same as one of the other's."""
    same = [each for each in judged if each.comparison.verdict == "same"]
    prior_claims, new_claims = {each.prior_claim for each in same}, {each.new_claim for each in same}
    prior, new = judged[0].prior, judged[0].new
    return len(prior_claims) >= len(deciding(prior)) and len(new_claims) >= len(deciding(new))


def _only_points_to_adr(claim: Claim) -> bool:
    """Return whether the claim only refers to an ADR, as `Follow ADR 2` does.

    Such a claim says whatever that record says. `audit` reports it once the record has ended.
    """
    return len(claim.text.split()) <= 12 and bool(_POINTER.match(claim.text))


def tier_of(pair: Judgement, tiers: Tiers) -> Tier:
    """Return the tier that the score reaches. Entries for different paths are at most a possible conflict."""
    points_elsewhere = _only_points_to_adr(pair.prior_claim) or _only_points_to_adr(pair.new_claim)
    if pair.score < tiers.possible or not pair.comparison.was_read or points_elsewhere:
        return "nearby"
    ours, theirs = set(pair.prior.entry.paths), set(pair.new.entry.paths)
    elsewhere = ours and theirs and not ours & theirs
    return "conflicts" if pair.score >= tiers.conflicts and not elsewhere else "possible"
