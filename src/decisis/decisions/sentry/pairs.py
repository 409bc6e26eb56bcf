"""Shortlists the neighbours of incoming entries, and has the judge weigh each pair."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from decisis.decisions.sentry.amended import unless_amended
from decisis.decisions.sentry.gaps import Gaps
from decisis.decisions.sentry.neighbours import Neighbours, is_judged
from decisis.decisions.sentry.settled import Settled
from decisis.judge.cascade import NOT_ENGLISH
from decisis.judge.claims import combined
from decisis.judge.judge import Judge
from decisis.judge.judgement import Judgement, grouped
from decisis.judge.readable import is_foreign
from decisis.judge.shortlists import rounds
from decisis.judge.steps.judge_steps import StepJudge
from decisis.records.limits import MIN_CONFIDENCE
from decisis.records.progress import Progress
from decisis.records.states import EntryState, by_decision_date
from decisis.search.searcher import Match, Searcher
from decisis.text.language import is_english

_CHUNK = 32
_FEW_TEXTS = 200
"""Up to this many stored statements and rules all meet a new ADR. Of more, only those that search finds."""


@dataclass
class JudgedPairs:
    """Every pair that was judged, with the neighbours that were found and what could not be checked."""

    gaps: Gaps
    judgements: list[Judgement] = field(default_factory=list)
    """One judgement for each pair of entries."""
    counted: list[Judgement] = field(default_factory=list)
    """The pairs that conflict or may, each with only those of its claims that count."""
    matches: dict[str, list[Match]] = field(default_factory=dict)


class PairFinder:
    """Pairs incoming entries with their neighbours, and has each pair judged."""

    def __init__(
        self,
        judge: Judge,
        searchers: Sequence[Searcher],
        settled: Settled,
        changed: Mapping[str, EntryState],
        counts: Callable[[Judgement], bool],
        progress: Progress,
    ) -> None:
        """Prepare a search. An entry's state comes from `changed`, else the first searcher with it."""
        self._judge, self._searchers, self._settled = judge, searchers, settled
        self._changed, self._counts, self._progress = changed, counts, progress

    def judge_pairs(self, incoming: Sequence[EntryState]) -> JudgedPairs:
        """Judge each incoming entry against its neighbours, leaving out what is settled."""
        incoming = [state for state in incoming if is_judged(state)]
        result = JudgedPairs(Gaps(incoming))
        adrs = self._all_adrs(incoming) if incoming else []
        self._adr_pairs(incoming, adrs, result)
        self._text_pairs(incoming, result)
        self._text_and_adr_pairs(incoming, adrs, result)
        result.gaps.add(self._unreadable(incoming), NOT_ENGLISH)
        if self._judge.failure:
            result.gaps.model_failed(self._judge.failure)
        return result

    def _all_adrs(self, incoming: Sequence[EntryState]) -> list[EntryState]:
        """Return every ADR that takes part, in the order of entry."""
        stored = {state.id: state for each in self._searchers[::-1] for state in each.index.of_kind("adr")}
        states = {**stored, **self._changed, **{state.id: state for state in incoming}}.values()
        adrs = (state for state in states if state.entry.kind == "adr" and is_judged(state))
        return sorted(adrs, key=lambda state: (state.order, state.id))

    def _adr_pairs(self, incoming: Sequence[EntryState], adrs: list[EntryState], result: JudgedPairs) -> None:
        """Judge the pairs in which both are ADRs. These are ranked among all of the team's ADRs."""
        wanted = {state.id for state in incoming if state.entry.kind == "adr"}
        if not wanted or len(adrs) < 2:
            return
        positions = {state.id: position for position, state in enumerate(adrs)}
        focus = sorted(positions[entry] for entry in wanted)
        ruled = {
            frozenset(positions[entry] for entry in pair): {claim for each in seen for _, claim in each}
            for pair, seen in self._settled.ruled.items()
            if pair <= positions.keys() and not pair.isdisjoint(wanted)
        }
        cites = {
            (positions[prior], positions[new])
            for prior, new in self._settled.mentions
            if {prior, new} <= positions.keys()
        }
        for claims in self._judge.for_adrs(adrs, cites).judge_pairs(
            focus, lambda *pair: not self._settled.covers(*pair), self._settled.leaves, ruled, self._progress
        ):
            judgement = self._record(claims, grouped, result)
            for one, other in ((judgement.new, judgement.prior), (judgement.prior, judgement.new)):
                if one.id in wanted:
                    result.matches.setdefault(one.id, []).append(Match(other, judgement.score))

    def _text_and_adr_pairs(
        self, incoming: Sequence[EntryState], adrs: list[EntryState], result: JudgedPairs
    ) -> None:
        """Judge incoming statements and rules against all ADRs, and stored ones against incoming ADRs.

        Either way a text is ranked among all ADRs, so that a verdict does not depend on which came first.
        """
        ids = {state.id for state in incoming}
        texts = [state for state in incoming if state.entry.kind != "adr"]
        texts += self._stored_texts_near(
            [state for state in incoming if state.entry.kind == "adr"], ids, result
        )
        if not texts or not adrs:
            return
        relevance = self._judge.relevance(adrs)
        for done, text in enumerate(texts, 1):

            def is_wanted(adr: EntryState, text: EntryState = text) -> bool:
                return text.id in ids or adr.id in ids

            judge = StepJudge(text, relevance, self._judge.cascade, is_wanted, self._settled.leaves)
            for claims in judge.judgements():
                self._record(claims, combined, result)
            if text.id in ids:
                near = (Match(*each) for each in judge.closeness())
                result.matches.setdefault(text.id, []).extend(m for m in near if m.score >= MIN_CONFIDENCE)
            if len(texts) > 1:
                self._progress.advance("Comparing with ADRs", done, len(texts))

    def _stored_texts_near(
        self, adrs: list[EntryState], ids: set[str], result: JudgedPairs
    ) -> list[EntryState]:
        """Return the statements and rules that are not incoming, and that incoming ADRs may bear on."""
        stored = {
            state.id: now
            for searcher in (self._searchers[::-1] if adrs else ())
            for state in searcher.index.of_kind("statement", "rule")
            if state.id not in ids
            and is_judged(now := self._changed.get(state.id, state))
            and not now.private
        }
        found: set[str] = set(stored) if len(stored) <= _FEW_TEXTS else set()
        for adr in adrs if stored else ():
            near = Neighbours(adr, self._searchers, self._changed, self._judge.cascade.catalogue)
            for shortlist in near.shortlists():
                next(shortlist, None)
            found.update(match.state.id for match in near.matches)
            result.matches.setdefault(adr.id, []).extend(near.matches)
        return [state for entry, state in stored.items() if entry in found]

    def _text_pairs(self, incoming: Sequence[EntryState], result: JudgedPairs) -> None:
        """Judge the pairs of statements and rules. These are found by search."""
        searching = [state for state in incoming if state.entry.kind != "adr"]
        in_conflict: dict[frozenset[str], bool] = {}
        for start in range(0, len(searching), _CHUNK):
            chunk = searching[start : start + _CHUNK]
            if len(chunk) > 1:
                self._judge.vectors.of([text for state in chunk for text in state.passages])
            self._with_neighbours({state.id: state for state in chunk}, in_conflict, result)
            if len(searching) > 1:
                self._progress.advance("Comparing claims", start + len(chunk), len(searching))

    def _with_neighbours(
        self, states: Mapping[str, EntryState], in_conflict: dict[frozenset[str], bool], result: JudgedPairs
    ) -> None:
        """Judge the entries against their neighbours, and against further ones while those may conflict.

        `in_conflict` holds the outcome for every pair of ids that has been met. A settled pair counts as a
        conflict there, since it was one.
        """
        near = {
            entry: Neighbours(state, self._searchers, self._changed, self._judge.cascade.catalogue)
            for entry, state in states.items()
        }
        shortlists = [shortlist for each in near.values() for shortlist in each.shortlists()]
        for taken in rounds(shortlists, lambda ids: in_conflict[frozenset(ids)]):
            pairs = []
            for entry, neighbour in taken:
                if (ids := frozenset((entry, neighbour))) not in in_conflict:
                    pair = by_decision_date(near[entry].state_of(neighbour), states[entry])
                    in_conflict[ids] = not self._settled.untouched(*pair)
                    if not self._settled.covers(*pair):
                        pairs.append(pair)
            for claims in filter(None, self._judge.judge_claims(pairs, self._settled.leaves)):
                self._record(claims, combined, result)
                if any(each.tier != "nearby" for each in claims):
                    in_conflict[frozenset((claims[0].prior.id, claims[0].new.id))] = True
        for entry, each in near.items():
            result.matches.setdefault(entry, []).extend(each.matches)

    def _record(
        self, claims: list[Judgement], combine: Callable[[list[Judgement]], Judgement], result: JudgedPairs
    ) -> Judgement:
        """Add the judgements on two entries' claims to `result` as one, and tell `progress` of a conflict."""
        claims = [_binding_only(unless_amended(self._judge, each)) for each in claims]
        result.judgements.append(judgement := combine(claims))
        for each in claims:
            if each.comparison.unchecked != self._judge.failure:
                result.gaps.add_pair(each)
        if listed := [each for each in claims if each.tier != "nearby" and self._counts(each)]:
            result.counted.append(counted := grouped(listed))
            if counted.tier == "conflicts":
                self._progress.found(counted.conflict())
        return judgement

    def _unreadable(self, incoming: Sequence[EntryState]) -> list[EntryState]:
        """Return the entries that are not in English, and that there was something to compare with.

        Such text finds too few neighbours, and is found by too few, for their absence to mean anything.
        """
        if self._judge.has_llm or not any(searcher.index.fulltext.size() for searcher in self._searchers):
            return []
        foreign = [
            state
            for state in incoming
            if is_foreign(state) or (state.entry.kind != "adr" and not is_english(" ".join(state.passages)))
        ]
        if len(foreign) == len(incoming):
            return foreign
        others = (self._changed.get(state.id, state) for each in self._searchers for state in each.foreign())
        return foreign + [
            state for state in others if is_judged(state) and not state.private and is_foreign(state)
        ]


def _binding_only(judgement: Judgement) -> Judgement:
    """Return the judgement, but only as `possible` if it is with a proposed ADR, which binds nobody."""
    binds = all(state.stands or state.private for state in (judgement.prior, judgement.new))
    return replace(judgement, tier="possible") if judgement.tier == "conflicts" and not binds else judgement
