"""Conflicts of detail between ADRs: one claim against another, whatever the rest of the two is about."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from decisis.judge import rules
from decisis.judge.cascade import Cascade
from decisis.judge.claims import in_context
from decisis.judge.judgement import Judgement
from decisis.models.calibration import JUDGE, SEARCH
from decisis.records.documents import Claim
from decisis.records.states import EntryState, by_decision_date
from decisis.search.vectors import Vectors
from decisis.text.words import terms

_TANGLED = 0.25
_SHORT = 8
_CLAIMS_PER_ADR = 24
_PAIRS_PER_ADR = 2
_CHUNK = 16


def closest_claims(
    adrs: Sequence[EntryState],
    focus: Collection[int],
    eligible: Callable[[EntryState, EntryState], bool],
    vectors: Vectors,
) -> list[tuple[EntryState, EntryState, Claim, Claim]]:
    """(prior, new, its claim, its claim) for the most alike claims of each ADR in focus."""
    claims = [(position, claim) for position, adr in enumerate(adrs) for claim in _stated(adr)]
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
        found.append(
            (prior, new, claim, counterpart) if prior is adrs[one] else (prior, new, counterpart, claim)
        )
    return found


def conflicts(
    pairs: Sequence[tuple[EntryState, EntryState, Claim, Claim]], cascade: Cascade
) -> Iterator[Judgement]:
    for start in range(0, len(pairs), _CHUNK):
        chunk = pairs[start : start + _CHUNK]
        for pair, comparison in zip(
            chunk, cascade.compare([in_context(*each) for each in chunk], consult=False), strict=True
        ):
            if comparison.verdict == "conflict" and comparison.score >= _bar(*pair[2:]):
                if _are_plain(*pair[2:]):
                    yield Judgement(*pair, comparison, "conflicts")
                else:
                    yield Judgement(*pair, replace(comparison, verdict="unsure", score=_TANGLED), "possible")
            elif (
                (rule := rules.compare(pair[2].text, pair[3].text)) and rule.sure and comparison.score >= 0.5
            ):
                if _one_title_is_the_subject(*pair):
                    yield Judgement(
                        *pair, replace(comparison, verdict="conflict", score=JUDGE.adr_claims), "conflicts"
                    )
                else:
                    yield Judgement(*pair, comparison, "possible")


def _one_title_is_the_subject(prior: EntryState, new: EntryState, old: Claim, young: Claim) -> bool:
    """Two titles are usually two scopes. Under "Log retention", though, "Logs are…" is about all logs."""
    subject = terms(old.text)[:1]
    titled = [set(subject) <= set(terms(each.entry.title or "")) for each in (prior, new)]
    return (
        subject == terms(young.text)[:1]
        and titled[0] != titled[1]
        and rules.amounts_differ(old.text, young.text)
    )


def _bar(one: Claim, other: Claim) -> float:
    """Claims that differ in a word or two, or are short and differ in an amount, do not meet by chance."""
    ours, theirs = set(terms(one.text)), set(terms(other.text))
    measured = max(len(ours), len(theirs)) <= _SHORT and rules.amounts_differ(one.text, other.text)
    return (
        JUDGE.adr_twin_claims
        if len(ours & theirs) >= 2 and (measured or len(ours ^ theirs) <= 3)
        else JUDGE.adr_claims
    )


def _are_plain(one: Claim, other: Claim) -> bool:
    """Short, or much alike. Between two long and different sentences the model is often sure and wrong."""
    ours, theirs = set(terms(one.text)), set(terms(other.text))
    return max(len(ours), len(theirs)) <= _SHORT or 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def _stated(adr: EntryState) -> list[Claim]:
    """The decision's claims, without fragments that are too short to say anything alone."""
    whole = [claim for claim in adr.claims if claim.role == "decision" and len(terms(claim.text)) >= 3]
    return whole[:_CLAIMS_PER_ADR]
