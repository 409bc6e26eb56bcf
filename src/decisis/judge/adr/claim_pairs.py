"""Finds conflicts of detail between ADRs: one claim against another, whatever the rest is about."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from decisis.judge import rules
from decisis.judge.cascade import UNSURE_SCORE, Cascade
from decisis.judge.claims import in_context
from decisis.judge.judgement import Judgement
from decisis.models.calibration import JUDGE, SEARCH
from decisis.records.documents import Claim
from decisis.records.results import Comparison
from decisis.records.states import EntryState, by_decision_date
from decisis.search.vectors import Vectors
from decisis.text.words import terms

_SHORT = 8
_CLAIMS_PER_ADR = 24
_PAIRS_PER_ADR = 2
_CHUNK = 16


class ClaimPair(NamedTuple):
    """Two ADRs, the earlier first, and a claim of each."""

    prior: EntryState
    new: EntryState
    prior_claim: Claim
    new_claim: Claim


def closest_claims(
    adrs: Sequence[EntryState],
    focus: Collection[int],
    eligible: Callable[[EntryState, EntryState], bool],
    vectors: Vectors,
) -> list[ClaimPair]:
    """Return, for each ADR in focus, the few pairs of its claims and others' that are most alike.

    `focus` holds positions in `adrs`. Identical claims, and ADRs that `eligible` rejects, are left out.
    """
    claims = [(position, claim) for position, adr in enumerate(adrs) for claim in _decision_claims(adr)]
    if not claims:
        return []
    owners, texts = np.array([position for position, _ in claims]), [claim.text for _, claim in claims]
    matrix = vectors.or_words(texts)
    cells: set[tuple[int, int]] = set()
    for position in focus:
        own = np.flatnonzero(owners == position)
        likeness = np.where(owners == position, 0, matrix[own] @ matrix.T)
        close = sorted(
            np.argwhere(likeness >= SEARCH.alike_claims).tolist(), key=lambda at: -likeness[at[0], at[1]]
        )
        differing = [
            (int(own[row]), column)
            for row, column in close
            if texts[own[row]] != texts[column] and eligible(adrs[position], adrs[owners[column]])
        ]
        cells |= {(min(cell), max(cell)) for cell in differing[:_PAIRS_PER_ADR]}
    found = []
    for (one, claim), (other, counterpart) in ((claims[i], claims[j]) for i, j in sorted(cells)):
        prior, new = by_decision_date(adrs[one], adrs[other])
        if prior is adrs[one]:
            found.append(ClaimPair(prior, new, claim, counterpart))
        else:
            found.append(ClaimPair(prior, new, counterpart, claim))
    return found


def conflicts(pairs: Sequence[ClaimPair], cascade: Cascade) -> Iterator[Judgement]:
    """Yield a judgement for each pair of claims that conflicts or may conflict. The LLM is not asked."""
    for start in range(0, len(pairs), _CHUNK):
        chunk = pairs[start : start + _CHUNK]
        comparisons = cascade.compare([in_context(*pair) for pair in chunk], ask_llm=False)
        for pair, comparison in zip(chunk, comparisons, strict=True):
            if judgement := _judgement(pair, comparison):
                yield judgement


def _judgement(pair: ClaimPair, comparison: Comparison) -> Judgement | None:
    """Return the pair as a conflict or a possible one, or None if it is neither."""
    claims = pair.prior_claim, pair.new_claim
    if comparison.verdict == "conflict" and comparison.score >= _conflict_threshold(*claims):
        if _are_short_or_alike(*claims):
            return Judgement(*pair, comparison, "conflicts")
        doubt = replace(comparison, verdict="unsure", score=JUDGE.adr_long_claims_score)
        return Judgement(*pair, doubt, "possible")
    rule = rules.compare(pair.prior_claim.text, pair.new_claim.text)
    if rule and rule.sure and comparison.score >= UNSURE_SCORE:
        if _one_title_is_the_subject(pair):
            return Judgement(
                *pair, replace(comparison, verdict="conflict", score=JUDGE.adr_claims), "conflicts"
            )
        return Judgement(*pair, comparison, "possible")
    return None


def _one_title_is_the_subject(pair: ClaimPair) -> bool:
    """Return whether the claims give different amounts for one subject, which just one title names.

    Two titles are usually two scopes. Under "Log retention", though, "Logs are…" is about all logs.
    """
    subject = terms(pair.prior_claim.text)[:1]
    in_prior_title, in_new_title = (
        set(subject) <= set(terms(adr.entry.title or "")) for adr in (pair.prior, pair.new)
    )
    return (
        subject == terms(pair.new_claim.text)[:1]
        and in_prior_title != in_new_title
        and rules.amounts_differ(pair.prior_claim.text, pair.new_claim.text)
    )


def _conflict_threshold(one: Claim, other: Claim) -> float:
    """Return the score from which the two claims count as a conflict.

    It is lower for claims that differ in a word or two, or are short and differ in an amount, since those
    are seldom alike by chance.
    """
    ours, theirs = set(terms(one.text)), set(terms(other.text))
    measured = max(len(ours), len(theirs)) <= _SHORT and rules.amounts_differ(one.text, other.text)
    return (
        JUDGE.adr_twin_claims
        if len(ours & theirs) >= 2 and (measured or len(ours ^ theirs) <= 3)
        else JUDGE.adr_claims
    )


def _are_short_or_alike(one: Claim, other: Claim) -> bool:
    """Return whether both claims are short, or share half the terms of the shorter.

    Between two long and different sentences, the model is often sure and wrong.
    """
    ours, theirs = set(terms(one.text)), set(terms(other.text))
    return max(len(ours), len(theirs)) <= _SHORT or 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def _decision_claims(adr: EntryState) -> list[Claim]:
    """Return the decision's claims, without fragments that are too short to say anything alone."""
    whole = [claim for claim in adr.claims if claim.role == "decision" and len(terms(claim.text)) >= 3]
    return whole[:_CLAIMS_PER_ADR]
