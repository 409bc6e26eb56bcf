"""Judge two entries claim by claim."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from decisis.judge.cascade import Cascade, Pair
from decisis.judge.judgement import Judgement, Tier
from decisis.models.calibration import JUDGE
from decisis.records.documents import Claim
from decisis.records.limits import MIN_CONFIDENCE
from decisis.records.results import Comparison
from decisis.records.states import EntryState
from decisis.search.vectors import Vectors
from decisis.text.words import terms

_COUNTERPARTS = 2
_POINTER = re.compile(r"(?:follow|see|read|apply|obey|refer to)\b.{0,40}?\bADR[- #]*\d", re.I)
_PRONOUN = re.compile(r"(?:it|its|they|their|them|this|these|that|those)\b", re.I)


def in_context(prior: EntryState, new: EntryState, old: Claim, young: Claim) -> Pair:
    contexts = [_context(prior, old), _context(new, young)]
    if (prior.entry.kind == "adr") != (new.entry.kind == "adr"):
        # A title that only repeats its claim makes the model take the claim for a narrow one.
        contexts = [
            "" if _repeats(each, claim) else each for each, claim in zip(contexts, (old, young), strict=True)
        ]
    return Pair(old.text, young.text, *contexts)


def _repeats(context: str, claim: Claim) -> bool:
    return set(terms(context)) - {"use"} <= set(terms(claim.text))


def _context(state: EntryState, claim: Claim) -> str:
    if claim.role == "title":
        return ""
    if state.entry.kind == "adr":
        return f"{state.entry.title.rstrip('.')}." if state.entry.title else ""
    first = state.claims[0]
    return first.text if claim != first and _PRONOUN.match(claim.text) else ""


class ClaimJudge:
    def __init__(self, cascade: Cascade, vectors: Vectors) -> None:
        self._cascade, self._vectors = cascade, vectors

    def weigh(self, pairs: Sequence[tuple[EntryState, EntryState]], *, consult: bool) -> list[Judgement]:
        """One weighing for each (prior, new). Both must have a binding claim."""
        chosen = [self._claims_to_compare(prior, new) for prior, new in pairs]
        asked = [
            in_context(*entries, *claims)
            for entries, each in zip(pairs, chosen, strict=True)
            for claims in each
        ]
        comparisons = iter(self._cascade.compare(asked, consult=consult))
        return [
            _combine(*entries, [(*claims, next(comparisons)) for claims in each])
            for entries, each in zip(pairs, chosen, strict=True)
        ]

    def _claims_to_compare(self, prior: EntryState, new: EntryState) -> list[tuple[Claim, Claim]]:
        """The closest counterparts of each claim of the shorter entry, the closest pair first."""
        olds, youngs = _deciding(prior), _deciding(new)
        if len(olds) == len(youngs) == 1:
            return [(olds[0], youngs[0])]
        vectors = self._vectors.or_words([claim.text for claim in (*olds, *youngs)])
        likeness = vectors[: len(olds)] @ vectors[len(olds) :].T
        if len(olds) < len(youngs):
            cells = {(i, int(j)) for i, row in enumerate(likeness) for j in np.argsort(-row)[:_COUNTERPARTS]}
        else:
            cells = {
                (int(i), j) for j, row in enumerate(likeness.T) for i in np.argsort(-row)[:_COUNTERPARTS]
            }
        ranked = sorted(cells, key=lambda cell: (-likeness[cell], cell))
        close = [cell for cell in ranked if likeness[cell] >= MIN_CONFIDENCE] or ranked[:1]
        return [(olds[i], youngs[j]) for i, j in close]


def _deciding(state: EntryState) -> list[Claim]:
    """A title is read along with each claim of its ADR, so it is judged alone only when there is no other."""
    return [claim for claim in state.claims if claim.role == "decision"] or state.binding


def _combine(prior: EntryState, new: EntryState, judged: list[tuple[Claim, Claim, Comparison]]) -> Judgement:
    read = [each for each in judged if not each[2].unchecked]
    unchecked = next((each[2].unchecked for each in judged if each[2].unchecked), None)
    doubts = [each for each in read if each[2].verdict in ("conflict", "unsure")]
    if doubts:
        old, young, comparison = max(doubts, key=lambda each: each[2].score)
    else:
        old, young, comparison = next((each for each in judged if each[2].unchecked), judged[0])
    repeats = comparison.verdict == "same"
    if repeats:
        matched = [each for each in judged if each[2].verdict == "same"]
        if len({each[0] for each in matched}) < len(_deciding(prior)) or len(
            {each[1] for each in matched}
        ) < len(_deciding(new)):
            comparison = replace(
                comparison, verdict="related", reason="one claim is the same, and the rest can hold too"
            )
    is_mute = not comparison.was_read or _only_points(old) or _only_points(young)
    tier = "nearby" if is_mute else _tier(prior, new, comparison)
    return Judgement(
        prior,
        new,
        old,
        young,
        replace(comparison, unchecked=unchecked),
        tier,
        repeats,
    )


def _only_points(claim: Claim) -> bool:
    """`Follow ADR 2` says whatever that record says. `audit` reports it once the record has ended."""
    return len(claim.text.split()) <= 12 and bool(_POINTER.match(claim.text))


def _tier(prior: EntryState, new: EntryState, comparison: Comparison) -> Tier:
    tiers = JUDGE.one_file if prior.ref and prior.ref == new.ref else JUDGE.claims
    if comparison.score < tiers.possible:
        return "nearby"
    ours, theirs = set(prior.entry.paths), set(new.entry.paths)
    elsewhere = ours and theirs and not ours & theirs
    return "conflicts" if comparison.score >= tiers.conflicts and not elsewhere else "possible"
