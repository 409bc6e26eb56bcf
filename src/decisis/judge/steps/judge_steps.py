"""Judges a statement, a rule or a plan against a team's records.

Each step meets the points that bear most on it. The screen reads those pairs, and the judge's model only the
few that the screen suspects.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from decisis.commitments.reading import Reading
from decisis.judge import reasons, rules, wording
from decisis.judge.cascade import Cascade
from decisis.judge.claims import deciding, judged_alone, tier_of
from decisis.judge.judgement import Judgement, Unsettled
from decisis.judge.readable import is_readable
from decisis.judge.scorer import conflict_odds
from decisis.judge.shortlists import pages, rounds
from decisis.judge.steps.relevance import Candidate, Relevance
from decisis.judge.steps.verdict import Evidence
from decisis.models.calibration import JUDGE
from decisis.models.classifier import LABELS
from decisis.records.documents import Claim
from decisis.records.results import Comparison, Verdict
from decisis.records.states import EntryState, by_decision_date
from decisis.text.scoring import log_odds

# The screen first reads this many pairs for a text, within these bounds for each of its steps.
_SCREENED, _FEWEST_FOR_A_STEP, _MOST_FOR_A_STEP = 60, 6, 12
_LEAST_RELEVANCE = 0.001
_POINTS_OF_A_RECORD = 2
_FOREIGN = 10
"""Only the rules and an LLM can read a pair in another language, so they get no more than these."""


@dataclass
class Finding:
    """What the models made of one candidate."""

    candidate: Candidate
    suspicion: float
    """The screen's log-odds of conflict."""
    compatible: Verdict
    """How the two relate if they do not conflict."""
    evidence: Evidence | None = None
    """None unless the judge's model has read the pair."""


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
        self._ranked = relevance.ranked(self._steps)
        self._shares = dict(zip(self._steps, map(_shares, self._ranked), strict=True))
        self._findings: dict[Candidate, Finding] = {}
        self._unread: list[Candidate] = []
        self._foreign: list[Candidate] = []

    def findings(self) -> list[Finding]:
        """Have the models read the shortlist, and return what they found."""
        length = min(_MOST_FOR_A_STEP, max(_FEWEST_FOR_A_STEP, _SCREENED // len(self._steps)))
        shortlists = [self._shortlist(ranked, length) for ranked in self._ranked]
        for taken in rounds(shortlists, self._is_suspect):
            self._screen(taken)
        for chosen in rounds(self._suspects(), self._is_worth_going_on):
            self._read(chosen)
        return list(self._findings.values())

    def judgements(self) -> list[list[Judgement]]:
        """Return, for each record that was compared, the judgements on its claims, the closest pair first."""
        found = sorted(self.findings(), key=lambda each: -each.candidate.relevance)
        # What the rules are sure of, and what the models cannot read, is judged as two sentences would be.
        unread = [*self._unread, *sorted(self._foreign, key=lambda each: -each.relevance)[:_FOREIGN]]
        plain = dict.fromkeys([*self._against_the_rules(), *(each.claims for each in unread)])
        # Settled claims are left out only now, or each ruling would make room for another question.
        judged = judged_alone(
            self._cascade, [self._in_order(*each) for each in plain if self._is_open(*each)]
        )
        judged += [
            self._judgement(each)
            for each in found
            if each.candidate.claims not in plain and self._is_open(*each.candidate.claims)
        ]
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
        for each in self._findings.values():
            if each.evidence and each.evidence.chance >= JUDGE.suspect:
                record = each.candidate.record
                scores[record] = max(scores[record], 0.5) + each.evidence.chance / 2
        return [(record.state, min(1.0, score)) for record, score in scores.items()]

    def _shortlist(self, ranked: list[Candidate], length: int) -> Iterator[list[Candidate]]:
        """Yield a step's candidates in pages. Only a suspect late in the first page is reason to go on."""
        likely = [each for at, each in enumerate(ranked) if each.relevance >= _LEAST_RELEVANCE or not at]
        first, rest = likely[:length], likely[length:]
        self._screen(first)
        yield first[length * 2 // 3 :]
        yield from pages(rest, length // 2)

    def _is_open(self, record: Reading, claim: Claim, step: Claim) -> bool:
        return self._wanted(record.state) and self._unsettled(record.state, self._state, claim, step)

    def _screen(self, candidates: Sequence[Candidate]) -> None:
        fresh = [each for each in candidates if self._wanted(each.record.state)]
        fresh = [each for each in fresh if each not in self._findings]
        readable = [
            each
            for each in fresh
            if is_readable(each.record.state, each.point.claim) and is_readable(self._state, each.step.claim)
        ]
        chances = self._cascade.screen.chances([self._worded(each) for each in readable])
        for each, row, odds in zip(readable, chances, conflict_odds(chances), strict=True):
            if not math.isnan(odds):
                self._findings[each] = Finding(each, odds, cast(Verdict, LABELS[1 + int(np.argmax(row[1:]))]))
            else:
                self._unread.append(each)
        self._foreign += [each for each in fresh if each not in readable]

    def _is_suspect(self, candidate: Candidate) -> bool:
        return candidate in self._findings and self._findings[candidate].suspicion > 0

    def _suspects(self) -> list[Iterator[list[Candidate]]]:
        """Return, for each record, the pairs that the judge's model should read, in pages."""
        by_record: dict[Reading, dict[tuple[str, str], Candidate]] = defaultdict(dict)
        for each in sorted(self._findings.values(), key=lambda each: -each.suspicion):
            if each.suspicion >= log_odds(JUDGE.suspect):
                # A title is read with its main claim, so those two points may be worded alike.
                by_record[each.candidate.record].setdefault(self._worded(each.candidate), each.candidate)
        return [pages(each.values(), _POINTS_OF_A_RECORD) for each in by_record.values()]

    def _is_worth_going_on(self, candidate: Candidate) -> bool:
        """Return whether a pair conflicts, or the screen was so sure that the record's next ones may."""
        evidence = self._findings[candidate].evidence
        return self._is_suspect(candidate) or (
            evidence is not None and evidence.chance >= JUDGE.steps.conflicts
        )

    def _read(self, candidates: Sequence[Candidate]) -> None:
        """Have the judge's model read each pair, and again with the record's main claim if it is in doubt."""
        judge = self._cascade.judge
        narrow = conflict_odds(judge.chances([self._worded(each) for each in candidates]))
        doubtful = [
            each for each, odds in zip(candidates, narrow, strict=True) if odds > log_odds(JUDGE.reread[0])
        ]
        wide = conflict_odds(judge.chances([self._worded(each, wide=True) for each in doubtful]))
        again = dict(zip(doubtful, wide, strict=True))
        for each, odds in zip(candidates, narrow, strict=True):
            if math.isnan(odds):
                self._unread.append(each)
            else:
                mean = float(np.nanmean([odds, again.get(each, odds)]))
                self._findings[each].evidence = self._evidence(each, mean)

    def _evidence(self, candidate: Candidate, odds: float) -> Evidence:
        step, record = candidate.step, candidate.record
        share = self._shares[step][record]
        chose = (
            wording.of_point(record, candidate.point) if candidate.point.kind in ("title", "decision") else ""
        )
        is_swap = bool(reasons.of_swap(self._cascade.catalogue, chose, step.text))
        return Evidence(odds, self._findings[candidate].suspicion, share, is_swap, len(self._steps))

    def _worded(self, candidate: Candidate, *, wide: bool = False) -> tuple[str, str]:
        prior = wording.of_point(candidate.record, candidate.point, wide=wide)
        new = wording.of_step(candidate.step.text, candidate.step.claim.context)
        return wording.with_note(self._cascade.catalogue, prior, new)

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
        score = round(finding.evidence.chance, 3) if finding.evidence else 0.0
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


def _shares(ranked: Sequence[Candidate]) -> dict[Reading, float]:
    """Return the probability that a step is about each record."""
    shares: dict[Reading, float] = defaultdict(float)
    for each in ranked:
        shares[each.record] += each.relevance
    return shares
