"""Judges ADRs against each other as wholes.

A later ADR seldom negates an earlier one. It answers the same question differently, or removes what the
earlier one brought in. So the model reads the title and key claims of both, and a small logistic model, the
ranker, combines its view with how close the two are among their neighbours.
"""

import json
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice, takewhile
from pathlib import Path
from statistics import fmean

import numpy as np

from decisis.judge.adr.claim_pairs import ClaimPairJudge
from decisis.judge.adr.close_claims import CloseClaims
from decisis.judge.adr.corpus import Corpus, KeyClaims
from decisis.judge.cascade import NOT_ENGLISH, Cascade
from decisis.judge.judgement import Judgement, Tier, Unsettled
from decisis.judge.reasons import explain_adr_pair
from decisis.judge.shortlists import pages, rounds
from decisis.models.calibration import JUDGE, SEARCH
from decisis.models.runtime import Floats
from decisis.records.progress import Progress
from decisis.records.results import Comparison, Verdict
from decisis.records.states import EntryState, by_decision_date
from decisis.search.vectors import Vectors
from decisis.text.language import is_english
from decisis.text.scoring import log_odds, probability

RANKER = Path(__file__).with_name("ranker.json")
# At first, an ADR meets three earlier and two later ones from among its twelve closest.
_EARLIER, _LATER, _CLOSEST = 3, 2, 12
_CHUNK = 4
_TIERS: dict[Verdict, Tier] = {"conflict": "conflicts", "unsure": "possible"}

Eligible = Callable[[EntryState, EntryState], bool]
"""A test of whether two ADRs may be ranked as wholes."""


@dataclass(frozen=True)
class Candidate:
    """Two ADRs, by position in the corpus, and what can be measured of them without the judge's model."""

    prior: int
    new: int
    key_claims: KeyClaims
    features: dict[str, float]

    @property
    def removes(self) -> bool:
        """Whether the new ADR says, in its `mention`, that it does away with what the prior chose."""
        return self.features["ended"] >= 0.5


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(RANKER.read_text("utf-8")))


def chance(features: dict[str, float]) -> float:
    """Return the probability that the new ADR overturns the prior."""
    return probability(_weights(), features, bias=_weights()["bias"])


def _verdict(score: float, model_odds: float) -> Verdict:
    """Return the verdict that both the ranker's score and the model's log-odds reach."""
    if score >= JUDGE.adr_ranker.conflicts and model_odds > log_odds(JUDGE.adr_agreement.conflicts):
        return "conflict"
    if score >= JUDGE.adr_ranker.possible and model_odds > log_odds(JUDGE.adr_agreement.possible):
        return "unsure"
    return "related"


def _is_open(candidate: Candidate, ruled: Mapping[frozenset[int], Collection[str]]) -> bool:
    """Return whether two ADRs are still to be judged as wholes.

    They are not if a ruling saw either of their key claims, unless it missed a removal.
    """
    seen, claims = ruled.get(frozenset((candidate.prior, candidate.new)), ()), candidate.key_claims
    is_unseen = claims.prior.hash not in seen and claims.new.hash not in seen
    return is_unseen or (candidate.removes and claims.mention.hash not in seen)


class AdrJudge:
    """The judge for one set of ADRs. Its methods take `focus`, the positions of the ADRs to check."""

    def __init__(self, adrs: Sequence[EntryState], cascade: Cascade, vectors: Vectors):
        """Index `adrs`. Pass all of a team's: closeness means little without others to compare it with."""
        self._adrs, self._cascade, self._vectors = adrs, cascade, vectors
        self._corpus = Corpus(adrs)
        self._leads = vectors.of([self._corpus.lead(position) for position in range(len(adrs))])
        self._titles = vectors.of(self._corpus.subjects)
        self._rows: dict[int, Floats] = {}

    def candidates(self, focus: Iterable[int], eligible: Eligible) -> list[Candidate]:
        """Pair each ADR in focus with its closest eligible neighbours, for training the ranker."""
        return self._candidates({pair for each in self._shortlists(focus, eligible) for pair in next(each)})

    def judge_pairs(
        self,
        focus: Collection[int],
        eligible: Eligible,
        unsettled: Unsettled,
        ruled: Mapping[frozenset[int], Collection[str]],
        progress: Progress,
    ) -> Iterator[list[Judgement]]:
        """Yield, once for each pair of an ADR in focus and one close to it, the judgements on the pair.

        Only `eligible` pairs are ranked as wholes, and only `unsettled` claims are compared. `ruled` gives,
        for two ADRs with a ruling, the hashes of the claims that it saw. Such ADRs have disagreed before,
        so all their close claims are compared. Two ADRs whose single claims conflict are ranked as wholes
        too, since their main decisions may be a second conflict.
        """
        claims = ClaimPairJudge(CloseClaims(self._adrs, self._vectors, unsettled), self._cascade)
        for adrs in ruled:
            claims.judge_all_between(*adrs)
        conflicting, told = set(claims.conflicts(focus, progress)), set[tuple[int, int]]()
        done = total = 0
        shortlists = self._shortlists(focus, eligible)
        for pairs in rounds(shortlists, lambda pair: pair in conflicting or frozenset(pair) in ruled):
            candidates = [each for each in self._candidates(set(pairs) - told) if _is_open(each, ruled)]
            total += len(candidates)
            for start in range(0, len(candidates), _CHUNK):
                chunk = candidates[start : start + _CHUNK]
                for candidate, odds in zip(chunk, self.log_odds(chunk), strict=True):
                    pair, judgement = (candidate.prior, candidate.new), self._judgement(candidate, odds)
                    if judgement.tier == "conflicts":
                        conflicting.add(pair)
                        claims.judge_all_between(*pair)
                    told.add(pair)
                    yield [*claims.judgements.get(pair, ()), judgement]
                done += len(chunk)
                progress.advance("Comparing ADRs", done, total)
        yield from (each for pair, each in claims.judgements.items() if pair not in told)

    def _shortlists(self, focus: Iterable[int], eligible: Eligible) -> list[Iterator[list[tuple[int, int]]]]:
        """Return two lists of (prior, new) for each ADR in focus: with earlier ADRs, and with later ones."""
        return [self._neighbours(one, eligible, earlier) for one in focus for earlier in (True, False)]

    def _neighbours(self, one: int, eligible: Eligible, earlier: bool) -> Iterator[list[tuple[int, int]]]:
        """Yield, in pages, an ADR's pairs with the close ones before it or after it, the closest first."""
        row, adr = self._closeness(one), self._adrs[one]
        ranked = np.argsort(-row, kind="stable")

        def pairs(others: Iterable[np.intp]) -> Iterator[tuple[int, int]]:
            for other in takewhile(lambda other: row[other] >= SEARCH.adr_neighbours, map(int, others)):
                is_earlier = by_decision_date(self._adrs[other], adr)[0] is not adr
                if is_earlier == earlier and eligible(adr, self._adrs[other]):
                    yield (other, one) if earlier else (one, other)

        closest, length = pairs(ranked[:_CLOSEST]), _EARLIER if earlier else _LATER
        yield list(islice(closest, length))
        yield from pages(chain(closest, pairs(ranked[_CLOSEST:])), length)

    def _candidates(self, pairs: Iterable[tuple[int, int]]) -> list[Candidate]:
        """Return the pairs in which the new ADR decides something of its own, likeliest conflicts first."""
        with_claims = [(pair, self._corpus.key_claims(*pair)) for pair in sorted(pairs)]
        found = [
            Candidate(*pair, key_claims, self._features(*pair))
            for pair, key_claims in with_claims
            if key_claims
        ]
        return sorted(found, key=lambda each: -chance(each.features))

    def log_odds(self, candidates: Sequence[Candidate]) -> list[float | None]:
        """Return the model's log-odds of conflict for each candidate, averaged over the corpus's views.

        The result is None for a candidate of which the model could read no view.
        """
        views = [
            [
                view
                for view in self._corpus.views(each.prior, each.new, each.key_claims)
                if all(map(is_english, view))
            ]
            for each in candidates
        ]
        chances = iter(self._cascade.chances([view for each in views for view in each])[:, 0].tolist())
        read = [[p for p in islice(chances, len(each)) if not math.isnan(p)] for each in views]
        return [fmean(math.log((p + 1e-3) / (1 - p + 1e-3)) for p in each) if each else None for each in read]

    def _judgement(self, candidate: Candidate, odds: float | None) -> Judgement:
        """Return the judgement of the ranker and the model, or of the LLM if they are unsure."""
        prior, new, key_claims = self._adrs[candidate.prior], self._adrs[candidate.new], candidate.key_claims
        subjects = self._corpus.subjects
        shown = key_claims.mention if candidate.removes else key_claims.new
        reason = explain_adr_pair(
            subjects[candidate.prior], subjects[candidate.new], key_claims.prior.text, shown.text
        )
        score = 0.0 if odds is None else round(chance(candidate.features | {"model": odds}), 3)
        if (odds or 0) > log_odds(JUDGE.adr_sure):
            score = max(score, JUDGE.adr_sure_score)
        verdict = _verdict(score, odds or 0)
        unread = (self._cascade.failure or NOT_ENGLISH) if odds is None else None
        comparison = Comparison(verdict, score, reason, unchecked=unread)
        if (opinion := self._cascade.opinion) and (verdict == "unsure" or odds is None):
            summaries = self._corpus.views(candidate.prior, candidate.new, key_claims)[0]
            comparison = opinion.on(*summaries, comparison, lambda _: reason)
        return Judgement(
            prior, new, key_claims.prior, shown, comparison, _TIERS.get(comparison.verdict, "nearby")
        )

    def _closeness(self, position: int) -> Floats:
        """Return one ADR's closeness to each: word overlap plus half the cosine, or twice the overlap."""
        if position not in self._rows:
            words = self._corpus.overlap(position)
            row = 2 * words if self._leads is None else words + self._leads @ self._leads[position] / 2
            row[position] = 0
            self._rows[position] = row.astype(np.float32)
        return self._rows[position]

    def _features(self, prior: int, new: int) -> dict[str, float]:
        """Return the ranker's features for a pair, except for the model's view. ranker.json weighs them."""
        corpus, pair = self._corpus, (prior, new)
        lead = fmean(self._lead_over_rivals(*each) for each in (pair, pair[::-1]))
        return {
            "title_meaning": 0.0 if self._titles is None else float(self._titles[prior] @ self._titles[new]),
            "lead": min(SEARCH.adr_largest_lead, lead),
            "named": corpus.named(prior, new),
            "ended": corpus.ended(prior, new),
        }

    def _lead_over_rivals(self, one: int, other: int) -> float:
        """Return how much closer `other` is to `one` than the three closest of the rest are, on average."""
        row = self._closeness(one)
        rivals = np.sort(np.append(np.delete(row, other), [SEARCH.adr_neighbours] * 3))[-3:]
        return float(row[other] - rivals.mean())
