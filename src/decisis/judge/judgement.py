"""Holds `Judgement`, the result of comparing two entries."""

from dataclasses import dataclass
from typing import Literal

from decisis.records.documents import Claim
from decisis.records.entries import ClaimConflict, Conflict
from decisis.records.results import Comparison
from decisis.records.states import EntryState

Tier = Literal["conflicts", "possible", "nearby"]
"""How a pair is reported: as a conflict, as a possible conflict, or as merely close in subject."""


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
