"""Judges a statement, a rule or a plan against a team's records.

Each step meets the points that bear most on it. Where the judge's model suspects one, it reads more of
that record.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from statistics import fmean

from decisis.commitments.reading import Reading
from decisis.judge import reasons, rules, wording
from decisis.judge.cascade import Cascade
from decisis.judge.claims import deciding, judged_alone, tier_of
from decisis.judge.judgement import Judgement, Unsettled
from decisis.judge.readable import is_readable
from decisis.judge.scorer import conflict_odds, if_compatible
from decisis.judge.shortlists import pages, rounds
from decisis.judge.steps.findings import Finding, bears_by_itself, open_findings
from decisis.judge.steps.relevance import Candidate, Relevance, Step
from decisis.judge.steps.verdict import SURE, Evidence, details
from decisis.models.calibration import JUDGE
from decisis.records.documents import Claim
from decisis.records.results import Comparison, Verdict
from decisis.records.states import EntryState, by_decision_date
from decisis.text.scoring import log_odds

# The model first reads a text's most relevant pairs, and as many more as give each step its fewest.
_READ, _FEWEST_FOR_A_STEP, _MOST_FOR_A_STEP = 24, 2, 12
_RELEVANT_AT_FIRST, _RELEVANT_AT_ALL = 0.01, 0.002
_PAGE = 3
# Below this share, a record would not be listed whatever more of it were read.
_WORTH_A_FOLLOW_UP = 0.03
# How far below these log-odds a point lies says nothing more about its record.
_CLEARLY_COMPATIBLE = -4
_FOREIGN = 10
"""Only the rules and an LLM can read a pair in another language, so they get no more than these."""


class StepJudge:
    """The judge for one statement, rule or plan."""

    def __init__(
        self,
        state: EntryState,
        relevance: Relevance,
        cascade: Cascade,
        wanted: Callable[[EntryState], bool],
        unsettled: Unsettled,
    ) -> None:
        """Only the `wanted` records are judged, and only on the claims that are `unsettled`."""
        self._state, self._relevance, self._cascade = state, relevance, cascade
        self._wanted, self._unsettled = wanted, unsettled
        self._steps = relevance.steps(deciding(state))
        self._details = dict(zip(self._steps, details([step.text for step in self._steps]), strict=True))
        ranked = relevance.ranked(self._steps)
        self._shares = dict(zip(self._steps, map(_shares, ranked), strict=True))
        self._ranked = list(map(_without_twins, ranked))
        self._odds: dict[tuple[Step, Reading], dict[Candidate, float]] = defaultdict(dict)
        self._compatible: dict[Candidate, Verdict] = {}
        self._met: set[Candidate] = set()
        self._unread: list[Candidate] = []
        self._foreign: list[Candidate] = []

    def findings(self) -> list[Finding]:
        """Have the model read the shortlist, and return what it found."""
        every = sorted((each for ranked in self._ranked for each in ranked[:_MOST_FOR_A_STEP]), key=_order)
        lengths = Counter(each.step for each in every[:_READ])
        first, shortlists = [], []
        for step, ranked in zip(self._steps, self._ranked, strict=True):
            likely = [each for at, each in enumerate(ranked) if each.relevance >= _RELEVANT_AT_ALL or not at]
            most = max(1, sum(each.relevance >= _RELEVANT_AT_FIRST for each in likely))
            length = min(most, max(_FEWEST_FOR_A_STEP, lengths[step]))
            first += likely[:length]
            # Only a conflict among the last few is reason to go on.
            shortlists.append(chain([likely[:length][-_PAGE:]], pages(likely[length:], _PAGE)))
        self._read(first)
        for taken in chain(
            rounds(shortlists, self._goes_on), rounds(self._follow_ups(), self._adds_a_breach)
        ):
            self._read(taken)
        return [Finding(each, self._evidence(each), verdict) for each, verdict in self._compatible.items()]

    def judgements(self) -> list[list[Judgement]]:
        """Return, for each record that was compared, the judgements on its claims, the closest pair first."""
        found = sorted(self.findings(), key=lambda each: _order(each.candidate))
        # What the rules are sure of, and what the model cannot read, is judged as two sentences would be.
        unread = [*self._unread, *sorted(self._foreign, key=_order)[:_FOREIGN]]
        plain = dict.fromkeys([*self._against_the_rules(), *(each.claims for each in unread)])
        # Settled claims are left out only now, or each ruling would make room for another question.
        judged = judged_alone(
            self._cascade, [self._in_order(*each) for each in plain if self._is_open(*each)]
        )
        still_open = open_findings(found, self._cascade.catalogue, lambda each: self._is_open(*each.claims))
        judged += [self._judgement(each) for each in still_open if each.candidate.claims not in plain]
        by_record = defaultdict(list)
        for each in judged:
            by_record[each.prior.id, each.new.id].append(each)
        return list(by_record.values())

    def closeness(self) -> list[tuple[EntryState, float]]:
        """Return the records on the text's subject, each with a score like that of a search."""
        scores: dict[Reading, float] = {}
        for step, shares in self._shares.items():
            for record, share in shares.items():
                scores[record] = max(scores.get(record, 0), self._relevance.likeness(step, record, share))
        for each in self._compatible:
            if (chance := self._evidence(each).chance) >= JUDGE.near:
                scores[each.record] = max(scores[each.record], 0.5) + chance / 2
        return [(record.state, min(1.0, score)) for record, score in scores.items()]

    def _is_open(self, record: Reading, claim: Claim, step: Claim) -> bool:
        return self._wanted(record.state) and self._unsettled(record.state, self._state, claim, step)

    def _conflicts(self, candidate: Candidate) -> bool:
        return candidate in self._compatible and self._evidence(candidate).chance >= JUDGE.steps.conflicts

    def _adds_a_breach(self, candidate: Candidate) -> bool:
        return self._conflicts(candidate) and bears_by_itself(candidate, self._cascade.catalogue)

    def _goes_on(self, candidate: Candidate) -> bool:
        """Return whether a pair is a conflict, or would be if the step were about fewer records."""
        if candidate not in self._compatible:
            return False
        return self._odds[candidate.step, candidate.record][candidate] > SURE or self._conflicts(candidate)

    def _follow_ups(self) -> Iterator[Iterator[list[Candidate]]]:
        """Yield, in pages, the further points of each record that a step is suspected of breaking."""
        suspects = {
            (step, record)
            for (step, record), odds in self._odds.items()
            if max(odds.values()) > log_odds(JUDGE.follow_up)
            and self._shares[step][record] >= _WORTH_A_FOLLOW_UP
        }
        further = defaultdict(list)
        for each in chain(*self._ranked):
            if (each.step, each.record) in suspects and each not in self._met:
                further[each.step, each.record].append(each)
        yield from (pages(each, _PAGE) for each in further.values())

    def _read(self, candidates: Sequence[Candidate]) -> None:
        """Have the model read those of the pairs that are wanted, and that it has not met."""
        fresh = [each for each in candidates if each not in self._met and self._wanted(each.record.state)]
        self._met.update(fresh)
        readable = [
            each
            for each in fresh
            if is_readable(each.record.state, each.point.claim) and is_readable(self._state, each.step.claim)
        ]
        self._foreign += [each for each in fresh if each not in readable]
        chances = self._cascade.judge.chances([self._worded(each) for each in readable])
        for each, row, odds in zip(readable, chances, conflict_odds(chances), strict=True):
            if math.isnan(odds):
                self._unread.append(each)
            else:
                self._odds[each.step, each.record][each] = odds
                self._compatible[each] = if_compatible(row)

    def _evidence(self, candidate: Candidate) -> Evidence:
        """Return what is known so far about a pair that the model has read."""
        step, record = candidate.step, candidate.record
        odds = self._odds[step, record]
        mean = fmean(
            [max(_CLEARLY_COMPATIBLE, each) for each in odds.values()], [each.relevance for each in odds]
        )
        return Evidence(
            judge=odds[candidate],
            record=mean,
            relevance=self._shares[step][record],
            is_swap=bool(wording.swap_in(self._cascade.catalogue, *_sides(candidate))),
            steps=len(self._steps),
            detail=self._details[step],
        )

    def _worded(self, candidate: Candidate, *, wide: bool = False) -> tuple[str, str]:
        return wording.with_note(self._cascade.catalogue, *_sides(candidate, wide=wide))

    def _against_the_rules(self) -> Iterator[tuple[Reading, Claim, Claim]]:
        """Yield each claim of a record that a sure rule calls the same as a step, or a conflict with it."""
        for step in deciding(self._state):
            for record in self._relevance.holding(rules.fixed_terms(step.text)):
                for claim in deciding(record.state):
                    rule = rules.compare(claim.text, step.text)
                    if rule and rule.sure:
                        yield record, claim, step

    def _in_order(
        self, record: Reading, claim: Claim, step: Claim
    ) -> tuple[EntryState, EntryState, Claim, Claim]:
        if by_decision_date(record.state, self._state)[0] is record.state:
            return record.state, self._state, claim, step
        return self._state, record.state, step, claim

    def _judgement(self, finding: Finding) -> Judgement:
        step, record, point, _ = candidate = finding.candidate
        score = round(finding.evidence.chance, 3)
        pair = self._in_order(record, point.claim, step.claim)
        verdict: Verdict = finding.compatible if finding.compatible != "same" else "related"
        difference = ""
        if score >= JUDGE.steps.possible:
            verdict = "conflict" if score >= JUDGE.steps.conflicts else "unsure"
            entry = pair[0].entry
            difference = reasons.difference(
                self._cascade.catalogue, pair[2].text, pair[3].text, entry.title or "", entry.forks
            )
        comparison = Comparison(verdict, score, reasons.explain(verdict, difference))
        if verdict == "unsure" and (opinion := self._cascade.opinion):
            comparison = opinion.on(*self._worded(candidate, wide=True), comparison, difference)
        unplaced = Judgement(*pair, comparison, "nearby")
        return replace(unplaced, tier=tier_of(unplaced, JUDGE.steps))


def _sides(candidate: Candidate, *, wide: bool = False) -> tuple[str, str]:
    step = candidate.step
    prior = wording.of_point(candidate.record, candidate.point, wide=wide)
    return prior, wording.of_step(step.text, step.claim.context)


def _order(candidate: Candidate) -> float:
    return -candidate.relevance


def _without_twins(ranked: Sequence[Candidate]) -> list[Candidate]:
    """Return the candidates, with a main claim in the place of a title that the model would read alike."""
    mains = {
        each.record: each
        for each in ranked
        if each.point.kind == "decision" and each.point.claim == each.record.main
    }
    kept = []
    for each in ranked:
        main = mains.get(each.record) if each.point.kind == "title" else None
        is_twin = main and wording.of_point(main.record, main.point) == wording.of_point(
            each.record, each.point
        )
        kept.append(main if main and is_twin else each)
    return list(dict.fromkeys(kept))


def _shares(ranked: Sequence[Candidate]) -> dict[Reading, float]:
    """Return the probability that a step is about each record."""
    shares: dict[Reading, float] = defaultdict(float)
    for each in ranked:
        shares[each.record] += each.relevance
    return shares
