"""Judges ADRs against each other as wholes.

A later ADR seldom negates an earlier one. It answers the same question differently, or removes what the
earlier one brought in. So the model reads the few sentences of the two that bear most on each other, and a
small logistic model, the ranker, combines its view with how close the two are among their neighbours.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from decisis.judge import reasons
from decisis.judge.adr.claim_pairs import ClaimPairJudge
from decisis.judge.adr.close_claims import CloseClaims, are_short_or_alike
from decisis.judge.adr.ranker import Ranked, Ranker
from decisis.judge.adr.views import worded
from decisis.judge.cascade import Cascade
from decisis.judge.judgement import Judgement, Tier, Unsettled
from decisis.judge.shortlists import pages, rounds
from decisis.models.calibration import JUDGE
from decisis.records.progress import Progress
from decisis.records.results import Comparison, Verdict
from decisis.records.states import EntryState, by_decision_date
from decisis.search.vectors import Vectors
from decisis.text.scoring import log_odds

# At first, an ADR meets five earlier and two later ones from among its twelve closest.
_EARLIER, _LATER, _CLOSEST = 5, 2, 12
_RIVALS = 2
_CHUNK = 16
_TIERS: dict[Verdict, Tier] = {"conflict": "conflicts", "unsure": "possible"}

Eligible = Callable[[EntryState, EntryState], bool]
"""A test of whether two ADRs may be ranked as wholes."""


class AdrJudge:
    """The judge for one set of ADRs. Its methods take `focus`, the positions of the ADRs to check."""

    def __init__(
        self,
        adrs: Sequence[EntryState],
        cites: Collection[tuple[int, int]],
        cascade: Cascade,
        vectors: Vectors,
    ) -> None:
        """Index all of a team's `adrs`. `cites` has each (prior, new) of which the new names the prior."""
        self._adrs, self._cascade, self._vectors = adrs, cascade, vectors
        self._cited: dict[int, list[int]] = defaultdict(list)
        for prior, new in sorted(cites):
            self._cited[new].append(prior)
        self.ranker = Ranker(adrs, cites, cascade, vectors)

    def neighbours(self, focus: Iterable[int], eligible: Eligible) -> list[tuple[int, int]]:
        """Return the (prior, new) pairs that are ranked first, for fitting the ranker."""
        return sorted({pair for each in self._shortlists(focus, eligible) for pair in next(each)})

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
        close = CloseClaims(
            self._adrs, self.ranker.index.records, self._vectors, unsettled, self.ranker.are_near
        )
        claims = ClaimPairJudge(close, self._cascade)
        for adrs in ruled:
            claims.judge_all_between(*adrs)
        conflicting, told = set(claims.conflicts(focus, progress)), set[tuple[int, int]]()
        done = total = 0
        shortlists = self._shortlists(focus, eligible)
        for pairs in rounds(shortlists, lambda pair: pair in conflicting or frozenset(pair) in ruled):
            total += len(pairs)
            for chunk in pages(self.ranker.likeliest_first(pairs), _CHUNK):
                for ranked in self.ranker.rank(chunk):
                    pair = ranked.prior, ranked.new
                    if self._is_open(ranked, ruled.get(frozenset(pair), ())):
                        if (judgement := self._judgement(ranked)).tier == "conflicts":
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
        adr, ranked = self._adrs[one], self.ranker.closest(one)

        def pairs(others: Iterable[int]) -> Iterator[tuple[int, int]]:
            for other in others:
                is_earlier = by_decision_date(self._adrs[other], adr)[0] is not adr
                if is_earlier == earlier and eligible(adr, self._adrs[other]):
                    yield (other, one) if earlier else (one, other)

        closest, length = pairs(ranked[:_CLOSEST]), _EARLIER if earlier else _LATER
        cited = pairs(self._cited[one] if earlier else ())
        rivals = pairs(sorted(self.ranker.rivals(one), key=lambda other: abs(other - one)))
        yield [*islice(closest, length), *cited, *islice(rivals, _RIVALS)]
        yield from pages(chain(closest, pairs(ranked[_CLOSEST:])), length)

    def _is_open(self, ranked: Ranked, seen: Collection[str]) -> bool:
        """Return whether two ADRs are still to be judged as wholes, given the claims that a ruling saw.

        They are if the ruling was on a detail, or if it missed the sentence that removes the prior's choice.
        """
        if not seen:
            return True
        records = [self.ranker.index.records[each] for each in (ranked.prior, ranked.new)]
        if ranked.removes and ranked.view.claim.hash not in seen:
            return True
        key_claims = (ranked.view.point.claim, ranked.view.claim, *(record.main for record in records))
        ours, theirs = ([claim for claim in each.state.claims if claim.hash in seen] for each in records)
        are_details = all(any(are_short_or_alike(one, other) for other in theirs) for one in ours)
        return are_details and not any(claim.hash in seen for claim in key_claims)

    def _judgement(self, ranked: Ranked) -> Judgement:
        """Return the judgement of the ranker and the model, or of the LLM if they are unsure."""
        old, young = (self.ranker.index.records[each] for each in (ranked.prior, ranked.new))
        claims, catalogue = (ranked.view.point.claim, ranked.view.claim), self._cascade.catalogue
        verdict, unread, opinion = _verdict(ranked), ranked.unread, self._cascade.opinion
        difference = ""
        if verdict != "related" or unread:
            difference = reasons.difference(
                catalogue, claims[0].text, claims[1].text, old.title, old.state.entry.forks
            )
        comparison = Comparison(verdict, ranked.score, reasons.explain(verdict, difference), unchecked=unread)
        if opinion and (verdict == "unsure" or unread):
            comparison = opinion.on(
                *worded(catalogue, old, young, ranked.view, wide=True), comparison, difference
            )
        tier = _TIERS.get(comparison.verdict, "nearby")
        return Judgement(self._adrs[ranked.prior], self._adrs[ranked.new], *claims, comparison, tier)


def _verdict(ranked: Ranked) -> Verdict:
    """Return the verdict that both the ranker's score and the view of the judge's model reach."""
    odds = max(ranked.odds.values(), default=-float("inf"))
    # A title is short enough to be misread, and the background decides nothing.
    decided = max((each for view, each in ranked.odds.items() if view.claim.role == "decision"), default=odds)
    if ranked.score >= JUDGE.adr_ranker.conflicts and decided > log_odds(JUDGE.adr_agreement.conflicts):
        return "conflict"
    if ranked.score >= JUDGE.adr_ranker.possible and odds > log_odds(JUDGE.adr_agreement.possible):
        return "unsure"
    return "related"
