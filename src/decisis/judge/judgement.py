"""Holds `Judgement`, the result of comparing two entries."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal, get_args

from decisis.records.documents import Claim
from decisis.records.entries import ClaimConflict, Conflict
from decisis.records.results import Comparison
from decisis.records.states import EntryState

Tier = Literal["conflicts", "possible", "nearby"]
"""How a pair is reported: as a conflict, as a possible conflict, or as merely close in subject."""
Unsettled = Callable[[EntryState, EntryState, Claim, Claim], bool]
"""A test of whether two entries, on a claim of each, still need judging."""


@dataclass(frozen=True)
class Judgement:
    """Two entries, the claim of each that comes closest to a conflict, and the verdict on those claims."""

    prior: EntryState
    new: EntryState
    prior_claim: Claim
    new_claim: Claim
    comparison: Comparison
    tier: Tier
    repeats: bool = False
    """Whether the two claims say the same, whatever else their entries say."""
    more: tuple["Judgement", ...] = ()
    """The judgements on the other claims of the two entries that conflict, the surest first."""

    @property
    def score(self) -> float:
        """The likelihood that the two claims conflict, from 0 to 1."""
        return self.comparison.score

    def conflict(self) -> Conflict:
        """Return the judgement as the Conflict that callers see, with the source of each claim."""
        return Conflict(
            prior=self.prior.entry,
            new=self.new.entry,
            prior_claim=self.prior_claim.text,
            new_claim=self.new_claim.text,
            score=self.score,
            reason=self.comparison.reason,
            prior_source=self.prior.source_of(self.prior_claim),
            new_source=self.new.source_of(self.new_claim),
            more=[each._claim_conflict() for each in self.more],
        )

    def _claim_conflict(self) -> ClaimConflict:
        sources = self.prior.source_of(self.prior_claim), self.new.source_of(self.new_claim)
        return ClaimConflict(
            self.prior_claim.text, self.new_claim.text, self.score, self.comparison.reason, *sources
        )


def grouped(judgements: Iterable[Judgement]) -> Judgement:
    """Return the surest of the judgements on two entries' claims, with the others of its tier in `more`."""
    distinct: dict[tuple[str, str], Judgement] = {}
    for each in sorted(judgements, key=lambda each: (get_args(Tier).index(each.tier), -each.score)):
        distinct.setdefault((each.prior_claim.hash, each.new_claim.hash), each)
    surest, *others = distinct.values()
    return replace(surest, more=tuple(each for each in others if each.tier == surest.tier != "nearby"))
