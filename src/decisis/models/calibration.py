"""Holds the thresholds at which each model's scores are acted on.

They are chosen for one set of weights, so whoever retrains or replaces a model revisits its record here.
The prompt hook's thresholds stay in `search/prompt_relevance.py`, so that a hook need not import this.
"""

from typing import NamedTuple


class Tiers(NamedTuple):
    """The lowest scores that put a pair in the tiers `conflicts` and `possible`."""

    conflicts: float
    possible: float


class SearchCalibration(NamedTuple):
    """Thresholds on the search model's cosines."""

    likely_answer: float = 0.55
    """Above this, a new statement may be the answer to an open point."""
    alike_claims: float = 0.55
    """From this, two claims of different ADRs are alike enough to be compared."""
    twin_claims: float = 0.7
    """From this, a claim is compared with its closest in other ADRs, however many closer pairs there are."""
    counterpart_claims: float = 0.25
    """From this, two claims are compared when their entries are. The closest pair always is."""
    adr_neighbours: float = 0.1
    """From this closeness (word overlap plus a fifth of the titles' cosine), two ADRs are ranked."""


class JudgeCalibration(NamedTuple):
    """Thresholds on the judge's probability that two claims conflict."""

    binds: float = 0.35
    """From this probability of binding, a sentence of a record's decision is a commitment."""
    binds_elsewhere: float = 0.55
    """The same for a sentence of its context, its options or its consequences."""
    follow_up: float = 0.15
    """From this, the model reads further points of the record against the same step."""
    near: float = 0.04
    """From this score, a record comes first among those near a text."""
    steps: Tiers = Tiers(0.4, 0.12)
    """For a statement, a rule or a plan against an ADR, on the score that allows for the pairs tried."""
    compatible: float = 0.15
    """Up to this, the two can both hold. Between this and a conflict, the verdict is `unsure`."""
    reread: tuple[float, float] = (0.3, 0.97)
    """Between these, the pair is also read backwards and without titles, and the scores are averaged."""
    claims: Tiers = Tiers(0.6, 0.35)
    """For two statements or rules. `claims.conflicts` also gives the verdict `conflict`."""
    one_file: Tiers = Tiers(0.95, 0.8)
    """For the rules of one file. They were written side by side, so they seldom conflict."""
    adr_claims: float = 0.9
    """For claims of two ADRs. A folder holds thousands of claim pairs that merely sound alike."""
    adr_twin_claims: float = 0.75
    """For claims of two ADRs that differ only in a word or two, or in an amount."""
    adr_ranker: Tiers = Tiers(0.56, 0.22)
    """For two ADRs as wholes, on the score of the ranker, which takes this model's view as a feature."""
    adr_agreement: Tiers = Tiers(0.7, 0.05)
    """The probability that this model must give as well, since a small folder misleads the ranker.

    There, any two ADRs on one subject stand out. A conflict needs it on a sentence of the decision.
    """
    adr_glanced_at: float = 0.01
    """From this score by words alone, the model reads one view of an ADR and its closest prior."""
    adr_judged: float = 0.03
    """From this, it reads two views of any two ADRs."""
    adr_follow_up: float = 0.08
    """From this score after those, it reads four more."""


class ConductCalibration(NamedTuple):
    """Thresholds on the conduct model's probability that a fact of the system breaks a decision."""

    likely: float = 0.5
    """For a passage that restricts something and names one end of the fact."""
    sure: float = 0.9
    """For any other passage."""
    excused: float = 0.3
    """Below this, a later decision is taken to permit the fact."""


SEARCH = SearchCalibration()
JUDGE = JudgeCalibration()
CONDUCT = ConductCalibration()
